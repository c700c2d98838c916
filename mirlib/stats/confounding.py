"""Whether something other than the miRNAs tells the classes apart."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.metrics import roc_auc_score

from mirlib.cohort import Cohort, label_key
from mirlib.errors import InputError, listed, unknown_name
from mirlib.names import MirBase
from mirlib.stats.classes import as_names, people
from mirlib.stats.quality import assay_measures

_BATCH = re.compile(
    r"batch|plate(?!let)|(?<![a-z])(run|lot|kit|lab|pool)(?![a-z])|site|lane|chip|slide|flow.?cell|cent(re|er)|hospital"
    r"|clinic(?!al)|bank|operator",
    re.IGNORECASE,
)
_LABEL_HEADING = r"(is|has|sample|study)? ?(label|class|diagnosis|dx|condition|group|disease|phenotype|case control|y)"
_DATE = r"\d+[-/.]\d+[-/.]\d\d.*|\d{4}[-/]\d.*|\d+/\d{4}|(\d+[- ]?)?(jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec).*\d"


def confounders(cohort: Cohort, mirbase: MirBase | None = None) -> pd.DataFrame:
    """Test every column of the sample sheet, and what the assay records of its own working, against the classes.

    The assay's measures are the depth, the detection, haemolysis, the RNA input and the controls. A patient counts
    once in each class. Categories, of any number of levels, get a chi-squared test, by simulation where counts are
    small. Numbers and dates get that test in bands, and a rank test as well. Columns that are constant, that name
    each sample, or that are the label itself have no row.

    Parameters
    ----------
    cohort
        A cohort with labels.
    mirbase
        Finds the haemolysis markers under old names and accessions. Without it, they are found by spelling.

    Returns
    -------
    One row a `column`, strongest first. `AUC` is that of the class which the column separates best; for
    categories it is not cross-validated. `q` is Benjamini and Hochberg's adjusted `p` within a `source`. A column is
    `confounded` if q < 0.05 or if it determines a class, and `adjustable` if it can serve as a covariate.
    """
    cohort = cohort.take(cohort.labels.notna())
    labels, rows = cohort.labels, []
    once = ~pd.concat([people(cohort), labels], axis=1).duplicated()
    for source, column in _columns(cohort, mirbase):
        # A batch that holds one patient's samples is still a batch, and not an identifier.
        known = column.notna() & (once | bool(_BATCH.search(str(column.name)) and column[once].is_unique))
        own, classes = column[known], labels[known]
        is_identifier = own.dtype != float and own.is_unique
        if classes.nunique() > 1 and own.nunique() > 1 and not is_identifier and not _is_label(own, classes):
            rows.append((column.name, source, *_association(own, classes), not _unfit(column, labels)))
    table = pd.DataFrame(rows, columns=["column", "source", "AUC", "p", "by class", "adjustable"])
    table = table.astype({"AUC": float, "p": float, "adjustable": bool})
    table.insert(4, "q", table.groupby("source")["p"].transform(stats.false_discovery_control))
    # With three samples a class, even a perfect split has p = 0.1.
    table.insert(6, "confounded", (table["q"] < 0.05) | (table["AUC"] > 1 - 1e-9) & (table["p"] < 0.12))
    return table.sort_values(["confounded", "AUC"], ascending=False, ignore_index=True)


def covariate_matrix(cohort: Cohort, names: Sequence[str] | str | None, mirbase: MirBase | None = None) -> pd.DataFrame:
    """Columns of the sheet, or measures of the assay, as numbers, with an indicator for each category but the first."""
    wanted = {label_key(name): name for name in as_names(names)}
    columns = {label_key(column.name): column for _, column in reversed(_columns(cohort, mirbase) if wanted else [])}
    parts = [cohort.samples[[]]]
    for key, name in wanted.items():
        if key not in columns:
            raise unknown_name("covariate", name, (column.name for column in columns.values()))
        if reason := _unfit(columns[key], cohort.labels):
            raise InputError(f"The covariate '{name}' {reason}")
        numbers = pd.get_dummies(columns[key].to_frame(), drop_first=True, dtype=float)
        parts.append(numbers.where(columns[key].notna(), axis=0))
    return pd.concat(parts, axis=1)


def _columns(cohort: Cohort, mirbase: MirBase | None) -> list[tuple[str, pd.Series]]:
    sheet = cohort.samples.drop(columns=["label", "patient"], errors="ignore")
    measures = assay_measures(cohort, mirbase).astype(float)
    return [("sample sheet", _typed(sheet[name])) for name in sheet] + [("assay", measures[name]) for name in measures]


def _typed(column: pd.Series) -> pd.Series:
    """Floats for a measurement, years for a date, and text for categories. Batch 3 is not more than batch 2."""
    text = column.astype(object).map(label_key, na_action="ignore").astype("str")
    bare = text.replace({r"^[<>] ?|( \D+|%)$": "", r"^(\d+)[,:](\d\d?)\b(:\d\d$)?": r"\1.\2"}, regex=True)
    numbers = pd.to_numeric(bare, errors="coerce").astype(float)
    if numbers.count() < 0.9 * text.count() <= text.str.fullmatch(_DATE).sum():
        day_first = bool(text.str.match(r"(1[3-9]|[23]\d)[-/]|\d\d?\.").any())
        dates = pd.to_datetime(text.str.upper(), errors="coerce", format="mixed", dayfirst=day_first, utc=True)
        numbers = dates.dt.year + (dates.dt.day_of_year - 1 + (dates - dates.dt.normalize()).dt.seconds / 86400) / 366
    elif _BATCH.search(str(column.name)) and text.nunique() <= text.count() / 2:
        return text
    # A word such as "unknown" among many numbers is a blank, however often it stands there.
    is_number = numbers.count() >= 0.9 * text.count() or text[numbers.notna()].nunique() >= 0.9 * text.nunique()
    return numbers.where(np.isfinite(numbers)) if is_number else text


def _unfit(column: pd.Series, labels: pd.Series) -> str:
    """Why a column cannot be a covariate; "" if it can."""
    known = column.notna().groupby(labels).mean()
    if column.nunique() < 2:
        return "does not vary among these samples. Leave it out."
    if (known < 0.5).any():
        return f"is missing for most samples of {listed(known.index[known < 0.5])}. Leave it out."
    if column.dtype != float and column.nunique() > column.count() / 2:
        return (
            f"is text with {column.nunique()} different values. Make it plain numbers or a few categories; if it names "
            "the patient, pass it as `group`."
        )
    return ""


def _is_label(column: pd.Series, labels: pd.Series) -> bool:
    """Whether a column matches the classes one to one, and its heading or its values say that it is the class."""
    pairs = set(zip(column.map(_words), labels.map(_words), strict=True))
    if not len(pairs) == column.nunique() == labels.nunique() or _BATCH.search(f"{column.name} {column.unique()}"):
        return False
    heading = "|".join([_LABEL_HEADING, *(f"(is|has)? ?{label}" for _, label in pairs)])
    # `case plasma` and `control plasma` say nothing but the class. `case series` and `blood donors` do.
    remainders = {frozenset(own.split()) - frozenset(label.split()) for own, label in pairs}
    return len(remainders) == 1 or bool(re.fullmatch(f"({heading})( state| status| code)?", _words(column.name)))


def _words(text: object) -> str:
    return re.sub(r"[\W_]+", " ", label_key(text)).strip() or re.escape(label_key(text))


def _association(column: pd.Series, labels: pd.Series) -> tuple[float, float, str]:
    """The AUC, the p-value, and the classes' medians or their shares of the most telling category."""
    # Bands find a class that lies in the middle, as when the cases were run between two lots of controls.
    is_banded = column.dtype == float and column.nunique() > len(column) / 2
    bands = pd.qcut(column, np.clip(len(column) // 5, 2, 8), duplicates="drop") if is_banded else column
    counts = pd.crosstab(bands, labels)
    is_sparse = stats.contingency.expected_freq(counts).min() < 5 and len(counts) > 1
    method = stats.MonteCarloMethod(9999, batch=500, rng=np.random.default_rng(0)) if is_sparse else None
    p = stats.chi2_contingency(counts, correction=False, method=method).pvalue
    if column.dtype == float:
        ranked = stats.kruskal(*(part for _, part in column.groupby(labels))).pvalue
        p, is_banded = min(2 * min(p, ranked), 1), is_banded or ranked <= p
    if is_banded:
        areas = [roc_auc_score(labels == name, column) for name in counts]
        medians = ", ".join(f"{name} {median:g}" for name, median in column.groupby(labels).median().round(2).items())
        return max(*areas, 1 - min(areas)), p, f"median: {medians}"
    areas = [roc_auc_score(labels == name, column.map(counts[name] / counts.sum(axis=1))) for name in counts]
    shares = counts / counts.sum()
    level = (shares.max(axis=1) - shares.min(axis=1)).idxmax()
    return max(areas), p, f"'{level}': " + ", ".join(f"{name} {share:.0%}" for name, share in shares.loc[level].items())
