"""The ways to build a panel that a search compares."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone

from mirlib.classify.linear import fit_estimator, fit_linear_svm, fit_logistic, fit_pca_lda
from mirlib.cohort import label_key
from mirlib.errors import InputError, listed, unknown_name
from mirlib.evaluate.search.study import Study
from mirlib.evaluate.search.training import Candidate, Search, TrainingSet
from mirlib.names import MirBase
from mirlib.preprocess.reference import N_REFERENCE
from mirlib.select.elastic_net import ElasticNetSelector
from mirlib.select.gsmmd import GsMMDSelector
from mirlib.select.lasso import LassoSelector
from mirlib.select.panel import match_panel
from mirlib.select.pca import PCASelector
from mirlib.select.rfe import RFESelector
from mirlib.select.sam import SAMSelector
from mirlib.select.ttest import TTestSelector
from mirlib.select.uff import UFFSelector
from mirlib.stats.classes import as_names

FIXED, OWN = "fixed panel", "your panel"
SELECTORS: dict[str, Any] = {
    "PCA": PCASelector,
    "t-test": TTestSelector,
    "lasso": LassoSelector,
    "elastic net": ElasticNetSelector,
    FIXED: (),
    "SAM": SAMSelector,
    "UFF": UFFSelector,
    "gsMMD up": GsMMDSelector,
    "gsMMD down": partial(GsMMDSelector, direction="down"),
    "RFE": RFESelector,
    "ensemble RFE": partial(RFESelector, n_bootstraps=40),
}
CLASSIFIERS = {"logistic": fit_logistic, "PCA-LDA": fit_pca_lda, "SVM": fit_linear_svm}
SIZES = (3, 5, 10, 20)
LARGEST_PANEL = 100
# Each assay loses some markers. Accuracy at home cannot see that, and many correlated markers insure against it.
TRAVELLING_SIZE = 30


def plan_search(
    study: Study,
    mirbase: MirBase | None = None,
    selectors: Any = ("PCA", "t-test", "lasso", "elastic net", FIXED),
    classifiers: Any = tuple(CLASSIFIERS),
    panel_size: int | None = None,
    *,
    max_assays: int | None = None,
    panel: Sequence[str] | str | None = None,
    measurable: Sequence[str] | None = None,
    site: str | None = None,
    specificity: float | None = None,
    sensitivity: float | None = None,
) -> Search:
    """List the candidates: every selector with every classifier, at 3, 5, 10 and 20 miRNAs.

    With `measurable` or `site` the panel is meant for another laboratory. Then, unless its size is set, only the
    30 best miRNAs by the t-test can be recommended.

    Parameters
    ----------
    study
        From `design_study`. No panel has more miRNAs than half of its samples, unless that is asked for.
    mirbase
        Finds the miRNAs of a fixed panel under their other names. Without it, names match by spelling.
    selectors
        Names (PCA, t-test, lasso, elastic net, fixed panel, SAM, UFF, gsMMD up, gsMMD down, RFE, ensemble RFE) or
        scikit-learn selectors. Such a selector sees the normalised log2 values, and keeps its own panel size.
    classifiers
        Names (logistic, PCA-LDA, SVM) or scikit-learn classifiers with a linear `decision_function`. They see the
        standardised panel. A `class_weight` of None becomes "balanced", and a `random_state` of None becomes 0.
    panel_size
        This size is added, and only it can be recommended.
    max_assays
        The most assays to measure, references included. About a quarter go to the reference.
    panel
        Your own miRNAs, which then take the place of the `selectors`.
    measurable
        The only columns of the cohort that may enter the panel or the reference.
    site
        The column that names each sample's cohort. miRNAs whose effect agrees among the cohorts are preferred.
    specificity, sensitivity
        The share of the controls, or of the cases, that the threshold should call correctly. By default the
        likeliest class is called.
    """
    names, mirbase = study.cohort.values.columns, mirbase or MirBase()
    _check_whole("panel_size", panel_size, 1, LARGEST_PANEL)
    _check_whole("max_assays", max_assays, 2, 10_000)
    own = tuple(dict.fromkeys(names.get_loc(mirbase.find(name, names)[0]) for name in as_names(panel)))
    spare = N_REFERENCE if max_assays is None else max_assays - (len(own) or panel_size or 3 * max_assays // 4)
    search = Search(
        selectors={OWN: own} if own else _named("selector", selectors, SELECTORS),
        classifiers={
            name: partial(fit_estimator, fit) if isinstance(fit, BaseEstimator) else fit
            for name, fit in _named("classifier", classifiers, CLASSIFIERS).items()
        },
        sites=_sites(study, site),
        operating_point=_operating_point(specificity=specificity, sensitivity=sensitivity),
        normalizing={
            "n_reference": int(np.clip(spare, 1, N_REFERENCE)),
            "usable": None if measurable is None else names.isin(measurable),
            "markers": own,
        },
    )
    everyone = TrainingSet(study, search).fit(np.arange(len(study.codes)))
    features, n_reference = everyone.normalization_.features, len(everyone.normalization_.reference)
    if absent := [names[column] for column in own if column not in features]:
        raise InputError(f"These miRNAs of `panel` are controls, references or too seldom detected: {listed(absent)}.")

    room = min(len(features), (max_assays or len(names)) - n_reference * bool(max_assays))
    travels = (measurable is not None or site is not None) and not (own or panel_size)
    wanted = min(TRAVELLING_SIZE, room) if travels else panel_size
    sizes = {min(size, room) for size in SIZES if size <= len(study.codes) / 2} | {wanted or 0}
    panels, chosen = [], dict(search.selectors)
    for name, selector in search.selectors.items():
        if name == FIXED:
            # Matching is slow on a table of genes, few of whose names could be a miRNA's or its accession.
            matches = match_panel([each for each in names[features] if "mi" in str(each).lower()], mirbase)
            chosen[name] = tuple({names.get_loc(found[0]) for found in matches.values() if found})
            panels += [(name, len(chosen[name]))] * (2 * len(chosen[name]) >= len(matches))
        elif isinstance(selector, BaseEstimator | tuple):
            panels.append((name, len(everyone.ranking(name, study.codes))))
        else:
            panels += [(name, size) for size in sizes]
    candidates = tuple(
        Candidate(name, size, classifier)
        for name, size in sorted(panels, key=lambda panel: panel[1])
        for classifier in search.classifiers
        if 0 < size <= min(room, LARGEST_PANEL)
    )
    eligible = tuple(each for each in candidates if panel_size in (None, each.size))
    if travels:
        eligible = tuple(each for each in eligible if each[:2] == ("t-test", wanted)) or eligible
    if not eligible:
        offered = listed(f"{name} has {size}" for name, size in panels if size > 0) or "none has any"
        raise InputError(
            f"No panel fits. Beside {n_reference} reference assays there is room for 1 to "
            f"{max(min(room, LARGEST_PANEL), 0)} miRNAs, and {offered}. Change `selectors`, `panel_size` or "
            "`max_assays`. The fixed panel needs half of its miRNAs to be detected."
        )
    return replace(search, selectors=chosen, candidates=candidates, eligible=eligible)


def _check_whole(name: str, value: object, least: int, most: int) -> None:
    if value is not None and not (isinstance(value, int | np.integer) and least <= value <= most):
        raise InputError(f"`{name}` must be a whole number from {least} to {most}, not {value}.")


def _operating_point(**targets: float | None) -> dict[str, float]:
    given = {name: share for name, share in targets.items() if share is not None}
    if len(given) > 1 or not all(isinstance(share, float) and 0 < share < 1 for share in given.values()):
        raise InputError("Give either `specificity` or `sensitivity`, as a share between 0 and 1, such as 0.95.")
    return given


def _sites(study: Study, site: str | None) -> np.ndarray:
    if site is None:
        return np.zeros(len(study.codes), dtype=int)
    sheet = study.cohort.samples
    if site not in sheet:
        raise unknown_name("`site` column", site, sheet.columns)
    sites = pd.factorize(sheet[site])[0]
    if sites.min() < 0 or not pd.crosstab(sites, study.codes).all(axis=1).any():
        raise InputError(f"Every sample needs a value of '{site}', and some cohort must hold all of the classes.")
    return sites


def _named(what: str, given: Any, known: Mapping[str, Any]) -> dict[str, Any]:
    """Each name's entry in `known`, and each estimator under its own description."""

    def key(name: str) -> str:
        return "".join(filter(str.isalnum, label_key(name)))

    spellings, found = {key(name): name for name in known}, {}
    items = (
        [given] if isinstance(given, BaseEstimator) else given if isinstance(given, list | tuple) else as_names(given)
    )
    for item in items or [""]:
        if isinstance(item, BaseEstimator):
            defaults = {"class_weight": "balanced", "random_state": 0}
            unset = {name: name.split("__")[-1] for name, value in item.get_params().items() if value is None}
            settings = {name: defaults[last] for name, last in unset.items() if last in defaults}
            found[" ".join(repr(item).split())] = clone(item).set_params(**settings)
        elif key(item) in spellings:
            found[spellings[key(item)]] = known[spellings[key(item)]]
        else:
            raise unknown_name(what, item, known)
    return found
