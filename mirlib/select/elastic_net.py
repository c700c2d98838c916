"""Selection by order of entry into the elastic net's path (Zou and Hastie 2005, JRSS B 67:301)."""

import numpy as np

from mirlib.preprocess.scales import standardized
from mirlib.select.base import RankingSelector, one_against_rest
from mirlib.solvers.lars import lasso_path

RIDGE = 0.3
_FEWEST_POOLED = 100


class ElasticNetSelector(RankingSelector):
    r"""Keep the first `n_features` features to enter as :math:`\lambda` falls.

    The class indicator is regressed on the standardised features, minimising
    :math:`\|y - X\beta\|^2 + 0.3\,n \|\beta\|^2 + \lambda \|\beta\|_1`. Unlike the lasso, this lets correlated
    features enter together. Only the 100 features most correlated with the class take part, or twice
    `n_features` if that is more.
    """

    def score_features(self, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        def score(is_case: np.ndarray) -> np.ndarray:
            response, scores = is_case - is_case.mean(), np.zeros(X.shape[1])
            strength = np.abs(response @ X) / (X.std(axis=0) + 1e-12)
            pool = np.argsort(-strength, kind="stable")[: max(_FEWEST_POOLED, 2 * self.n_features)]
            # Extra rows turn the ridge penalty into a lasso problem. Opposite pairs keep the columns centred.
            ridge = np.sqrt(RIDGE * len(X) / 2) * np.eye(len(pool))
            design = np.vstack([standardized(X[:, pool]), ridge, -ridge])
            scores[pool] = lasso_path(design, np.pad(response, (0, 2 * len(pool))), self.n_features).entry
            return scores

        return one_against_rest(score, y)
