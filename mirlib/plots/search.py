"""How well a panel ranks samples, and whether its probabilities can be believed."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure
from scipy.special import expit
from sklearn.metrics import roc_curve

from mirlib.classify.base import balanced_weights
from mirlib.evaluate.search.performance import Performance, auc_with_interval
from mirlib.plots.style import DASHED


def roc_and_calibration(performances: dict[str, Performance]) -> Figure:
    """ROC curves with their AUC, its 95% interval and the numbers of samples, beside calibration curves.

    The rounds are pooled. For calibration the classes weigh equally, and larger points hold more samples.

    Parameters
    ----------
    performances
        By name: what `nested_performance` returns, or the `performance` of a validation.
    """
    curves = [(name, each, *side) for name, each in performances.items() for side in each.against_rest().items()]
    figure, (left, right) = plt.subplots(1, 2, figsize=(9, 4.3 + 0.25 * len(curves)))
    for name, performance, case, (own, rounds) in curves:
        area = "AUC {:.2f} ({:.2f} to {:.2f})".format(*auc_with_interval(own, rounds, performance.patients))
        weights = balanced_weights(performance.truth.cat.codes.to_numpy()) / rounds.shape[1]
        truth, weights = (each.repeat(rounds.shape[1]) for each in (own, weights))
        label = f"{name}, {case}: {area}, n = {own.sum()} against {(~own).sum()}"
        (line,) = left.plot(*roc_curve(truth, rounds.ravel())[:2], label=label)
        # scikit-learn's `calibration_curve` takes no weights.
        chance = expit(rounds.ravel())
        sums = np.array([np.histogram(chance, 5, (0, 1), weights=weights * each)[0] for each in (1, chance, truth)])
        samples, stated, observed = sums[:, sums[0] > 1e-9]
        right.plot(stated / samples, observed / samples, color=line.get_color(), linewidth=1)
        right.scatter(stated / samples, observed / samples, 15 + 250 * samples / len(own), color=line.get_color())
    for ax, x, y in ((left, "1 - specificity", "Sensitivity"), (right, "Stated probability", "Observed share")):
        ax.plot([0, 1], [0, 1], **DASHED)
        ax.set(xlim=(-0.04, 1.04), ylim=(-0.04, 1.04), xlabel=x, ylabel=y)
    figure.legend(loc="outside lower center")
    return figure
