"""Whether something other than the miRNAs tells the classes apart, and what a panel adds to it."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mirlib.cohort import Cohort, label_key
from mirlib.errors import InputError, listed, unknown_name
from mirlib.evaluate.classes import as_names
from mirlib.evaluate.metrics import auc
from mirlib.evaluate.search.nested import NestedResult
from mirlib.evaluate.search.performance import Performance
from mirlib.evaluate.search.study import Study
from mirlib.evaluate.splits import patient_codes

_BATCH_NAME = re.compile(r"batch|plate\b|plate_|\brun\b|site|lane|chip|cent(re|er)", re.I)
_WORD = re.compile(r"[^\W\d_]{2,}")
_TECHNICAL = {"depth": "sequencing depth", "detected": "miRNAs detected", "haemolysis": "miR-451a / miR-23a-3p"}


def _typed(column: pd.Series) -> pd.Series:
    """Floats for a measurement, text for categories. Batch 3 is not more than batch 2."""
    numbers = pd.to_numeric(column, errors="coerce").astype(float).where(column.notna())
    is_batch = _BATCH_NAME.search(str(column.name)) and column.nunique() <= column.count() / 3
    if numbers.count() >= 0.9 * column.count() and not is_batch:
        return numbers.where(np.isfinite(numbers))
    return column.astype(object).map(label_key, na_action="ignore").astype("str")


def confounders(cohort: Cohort, quality: pd.DataFrame | None = None) -> pd.DataFrame:
    """Test every column of the sample sheet, and the `quality` measures, against the classes; strongest first.

    A patient counts once in each class. `p` is from the Kruskal-Wallis test for numbers and the chi-squared test
    for categories, times the number of columns tested. `AUC` is that of the class which the column separates
    best; for categories it is not cross-validated. Identifiers, and copies of the label, are passed over.
    """
    sheet, labels = cohort.samples, cohort.labels
    columns = [("sample sheet", _typed(sheet[name])) for name in sheet if name not in ("label", "patient")]
    if quality is not None:
        measures = quality.filter(list(_TECHNICAL)).rename(columns=_TECHNICAL).astype(float)
        columns += [("assay", column) for _, column in measures.items()]
    once = ~pd.MultiIndex.from_arrays([patient_codes(cohort.patients, len(labels)), labels]).duplicated()
    rows = []
    for source, column in columns:
        known = once & column.notna()
        if test := _association(column[known], labels[known]):
            rows.append((column.name, source, *test))
    table = pd.DataFrame(rows, columns=["column", "source", "AUC", "p", "by class"])
    table["p"] = np.minimum(table["p"].astype(float) * len(table), 1)
    table["confounded"] = table["p"] < 0.05
    return table.sort_values(["confounded", "AUC"], ascending=False, ignore_index=True)


def _association(column: pd.Series, labels: pd.Series) -> tuple[float, float, str] | None:
    if labels.nunique() < 2 or column.nunique() < 2:
        return None
    by_class = column.groupby(labels)
    if column.dtype == float:
        areas = [abs(auc(labels == name, column) - 0.5) + 0.5 for name, _ in by_class]
        medians = ", ".join(f"{name} {float(f'{median:.3g}'):,.10g}" for name, median in by_class.median().items())
        return max(areas), stats.kruskal(*(part for _, part in by_class)).pvalue, f"median: {medians}"
    if column.nunique() > len(column) / 2 or _restates(column, labels):
        return None
    counts = pd.crosstab(column, labels)
    areas = [auc(labels == name, column.map(counts[name] / counts.sum(axis=1))) for name in counts]
    shares = counts / counts.sum()
    level = (shares.max(axis=1) - shares.min(axis=1)).idxmax()
    summary = ", ".join(f"{name} {share:.0%}" for name, share in shares.loc[level].items())
    return max(areas), stats.chi2_contingency(counts).pvalue, f"'{level}': {summary}"


def _restates(column: pd.Series, labels: pd.Series) -> bool:
    """Whether a column is the label in other words, as `control_plasma` is for `control group`."""
    pairs = set(zip(column, labels.map(label_key), strict=True))
    if not len(pairs) == column.nunique() == labels.nunique() or _BATCH_NAME.search(str(column.name)):
        return False
    return any(own == label or set(_WORD.findall(own)) & set(_WORD.findall(label)) for own, label in pairs)


def confounding_warning(table: pd.DataFrame) -> str:
    """The columns that `confounders` flagged, in words; "" if there are none."""
    openings = {
        "sample sheet": "**Confounding.** The classes differ in",
        "assay": "A quality measure differs by class:",
    }
    sentences = []
    for source, opening in openings.items():
        rows = table[table["confounded"] & (table["source"] == source)].to_dict("records")
        if parts := [f"{row['column']} (AUC {row['AUC']:.3f} alone; {row['by class']})" for row in rows]:
            sentences.append(f"{opening} {listed(parts, 3)}.")
    advice = "Unless that is part of the condition or another name for it, a panel may be measuring it instead."
    return " ".join([*sentences, advice]) if sentences else ""


def _mostly_missing(column: pd.Series, labels: pd.Series) -> list[str]:
    known = column.notna().groupby(labels).mean()
    return list(known.index[known < 0.5])


def strongest_confounder(cohort: Cohort, table: pd.DataFrame) -> list[str]:
    """The first column of the sample sheet that `confounders` flagged and that can serve as a covariate, if any."""
    flagged = table.loc[table["confounded"] & (table["source"] == "sample sheet"), "column"]
    return [name for name in flagged if not _mostly_missing(_typed(cohort.samples[name]), cohort.labels)][:1]


def covariate_matrix(study: Study, covariates: Sequence[str] | str | None) -> pd.DataFrame:
    """The named columns of the sample sheet as numbers, with an indicator for each category but the first."""
    sheet = study.cohort.samples
    spellings = {label_key(name): name for name in sheet.columns if name not in ("label", "patient")}
    parts = [sheet[[]]]
    for key, name in {label_key(name): name for name in as_names(covariates)}.items():
        if key not in spellings:
            raise unknown_name("covariate", name, spellings.values())
        column = _typed(sheet[spellings[key]])
        if column.nunique() < 2:
            raise InputError(f"The covariate '{name}' does not vary among these samples. Leave it out.")
        if lacking := _mostly_missing(column, study.cohort.labels):
            raise InputError(f"The covariate '{name}' is missing for most samples of {listed(lacking)}. Leave it out.")
        if column.dtype != float and column.nunique() > column.count() / 2:
            raise InputError(
                f"The covariate '{name}' is text with {column.nunique()} different values. Make it plain numbers "
                "or a few categories; if it names the patient, pass it as `group`."
            )
        numbers = pd.get_dummies(column.to_frame(), drop_first=True, dtype=float)
        parts.append(numbers.where(column.notna(), axis=0))
    return pd.concat(parts, axis=1)


def added_value(result: NestedResult, covariates: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """The AUC of the covariates alone, the panel alone and both, on the outer folds; and the gain from the panel.

    Logistic regression learns to weigh the panel from its inner, held-out scores, so it is not fooled by the
    panel's fit to its own training samples. The gain's interval is from 300 bootstrap samples of the patients.
    Only samples with every covariate are scored: a filled gap would weaken the covariates and flatter the panel.
    """
    study, given = result.study, covariates.to_numpy()
    alone, both = np.empty((2, *result.probabilities.shape))
    model = make_pipeline(
        SimpleImputer(keep_empty_features=True), StandardScaler(), LogisticRegression(class_weight="balanced")
    )
    for number, repeat in enumerate(result.repeats):
        for fold, scores in enumerate(repeat.winner_scores):
            test = repeat.folds == fold
            for target, X in ((alone, given), (both, np.hstack([given, scores[:, 1:] - scores[:, :1]]))):
                target[number, test] = model.fit(X[~test], study.codes[~test]).predict_proba(X[test])

    complete = covariates.notna().all(axis=1).to_numpy()
    if len(set(study.codes[complete])) < len(study.classes):
        raise InputError("Some class has no sample with all the covariates. Leave out those that are often missing.")

    def judged(probabilities: np.ndarray, rows: np.ndarray = complete) -> Performance:
        return Performance(study.classes, study.codes[rows], study.patients[rows], probabilities[:, rows])

    models = {"covariates alone": judged(alone), "panel alone": judged(result.probabilities), "both": judged(both)}
    table: dict[str, tuple[float, ...]] = {name: (each.auc, *each.auc_interval) for name, each in models.items()}
    rng, n_patients, gains = np.random.default_rng(seed), study.patients.max() + 1, []
    for counts in rng.multinomial(n_patients, np.full(n_patients, 1 / n_patients), size=300):
        rows = np.repeat(np.arange(len(given)), counts[study.patients] * complete)
        if len(set(study.codes[rows])) > 1:
            gains.append(judged(both, rows).auc - judged(alone, rows).auc)
    table["gain from the panel"] = (table["both"][0] - table["covariates alone"][0], *np.percentile(gains, [2.5, 97.5]))
    return pd.DataFrame.from_dict(table, orient="index", columns=["AUC", "low", "high"]).rename_axis("model")
