"""Cosine similarity of expression profiles, `x'z / (|x| |z|)`, between samples and between classes."""

import numpy as np
import pandas as pd
from sklearn.preprocessing import normalize


def sample_cosines(values: pd.DataFrame, labels: pd.Series, most: int = 600, seed: int = 0) -> pd.DataFrame:
    """All pairs of the samples in `labels`, at most `most` random ones a class, in order of class and named by it."""
    chosen = labels.sample(frac=1, random_state=seed).groupby(labels).head(most).sort_values(kind="stable")
    unit, names = normalize(values.loc[chosen.index].to_numpy(np.float32)), chosen.to_numpy()
    return pd.DataFrame(unit @ unit.T, names, names)


def class_cosines(values: pd.DataFrame, labels: pd.Series) -> pd.DataFrame:
    """The mean cosine between two classes' samples, without a sample's cosine with itself."""
    unit = pd.DataFrame(normalize(values.loc[labels.index].to_numpy())).groupby(labels.to_numpy())
    sums, sizes = unit.sum(), unit.size().to_numpy()
    pairs = np.outer(sizes, sizes) - np.diag(sizes)
    return ((sums @ sums.T - np.diag(sizes)) / pairs).rename_axis(index="class", columns="class")
