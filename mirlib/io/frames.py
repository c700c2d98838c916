"""Tables that already have types: DataFrames, Parquet files, AnnData objects and h5ad files."""

import io
from typing import Any

import numpy as np
import pandas as pd

from mirlib.errors import InputError, listed
from mirlib.io import files
from mirlib.io import vocabulary as words
from mirlib.io.features import are_features, set_aside_unlike_genes
from mirlib.io.grid import Grid, cell_grid, cell_text
from mirlib.io.matrix import Known, Matrix
from mirlib.io.numbers import matches
from mirlib.io.samples import id_line, text_table


def _with_index(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.reset_index(names=[level or "" for level in frame.index.names], allow_duplicates=True)


def frame_grid(frame: pd.DataFrame, name: str) -> Grid:
    """The cells of a DataFrame under its headings, with its index as the first column."""
    # pandas numbers the columns where the headings are still in the first row.
    is_headed = frame.columns.dtype.kind != "i" or frame.empty or not isinstance(frame.iat[0, -1], str)
    frame = _with_index(frame)
    header = [frame.columns.get_level_values(level) for level in range(frame.columns.nlevels) if is_headed]
    return cell_grid([*header, *frame.to_numpy(object, na_value=None).tolist()], name)


def frame_text(frame: pd.DataFrame, index: pd.Index | None = None) -> pd.DataFrame:
    cells = np.frompyfunc(cell_text, 1, 1)(frame.astype(object).to_numpy(na_value=None))
    return text_table(cells, [str(name).strip() for name in frame.columns], index)


def _likeness(names: pd.Index | pd.Series) -> float:
    """How much these look like the names of features. Spelt-out miRNAs count most, as a sample may be called MIR1."""
    text = names[:500].astype("str")
    return matches(text, words.SPELT_OUT_MIRNA).mean() or matches(text, words.FEATURE).mean() / 2


def read_frame(frame: pd.DataFrame, known: Known) -> Matrix | None:
    """A DataFrame as it is given, with samples in rows.

    None if its names show that it is a file's table that pandas has only split into cells, or has features in rows.
    """
    names = frame.columns.to_flat_index().astype("str").str.strip()
    is_numeric = np.array([dtype.kind in "iuf" for dtype in frame.dtypes.tolist()], dtype=bool)
    if frame.columns.nlevels > 1 or not (len(frame) and is_numeric.any()):
        return None
    margins = [*map(frame.index.get_level_values, range(frame.index.nlevels))]
    margins += [frame.iloc[:, place] for place in np.flatnonzero(~is_numeric)[:5]]
    is_down = any(words.means(margin.name, words.FEATURE_HEADER) for margin in margins[:2])
    is_down |= known.is_id(names[:99].tolist()).mean() > max(0.5, known.is_id(frame.index[:99].tolist()).mean())
    if max(0.1 * is_down, *map(_likeness, margins)) > max(likeness := _likeness(names), 0.09):
        return None
    is_open = not (frame.index.name or known.ids or likeness) and len(frame) > len(names)
    if is_open and words.n_stems(names[:99]) <= 4 and words.are_symbols(frame.index[:99].astype("str")):
        raise InputError(
            f"The DataFrame's rows ({listed(frame.index, 3)}) seem to be genes, and samples belong there. "
            "Transpose it with `.T`, or name its index 'sample' if they are samples."
        )
    is_feature = are_features(names.to_numpy(object), is_numeric | matches(names, words.FEATURE), known)
    if not is_feature.any() or (is_feature & ~is_numeric).any():
        return None
    facts = frame_text(_with_index(frame.iloc[:, ~is_feature]))
    # An index that only counts the rows gives way to a column of ids.
    is_given = frame.index.nlevels == 1 and (frame.index.name or frame.index.dtype.kind != "i")
    heading = facts.columns[0] if is_given else id_line(facts, known, has_header=True)
    index = pd.Index(facts[heading].fillna("").str.strip(), name="sample")
    facts = facts.loc[:, (facts.columns != "") & ((facts.columns != heading) | known.is_column(facts.columns))]
    array = (frame if is_feature.all() else frame.iloc[:, is_feature]).to_numpy(float, copy=True)
    if (array == np.inf).any():
        raise InputError("The DataFrame holds infinite values. Write NaN where nothing was measured.")
    matrix = Matrix(pd.DataFrame(array, index, names[is_feature].rename(None), copy=False), facts.set_axis(index))
    matrix.format = "a DataFrame, with samples in rows"
    matrix.note("Read as facts about the samples", facts.columns)
    set_aside_unlike_genes(matrix, names)
    return matrix


def anndata_matrix(values: Any, obs: pd.DataFrame, names: Any) -> Matrix:
    """AnnData says itself which numbers are features."""
    if _likeness(obs.index) > max(_likeness(pd.Index(names)), 0.5):
        raise InputError("The AnnData has miRNAs in `obs`, where its samples belong. Transpose it with `.T`.")
    if values.shape[0] * values.shape[1] > files.MAX_CELLS:
        raise files.too_large("The AnnData", files.MAX_CELLS, "cells")
    array = np.array(values.toarray() if hasattr(values, "toarray") else values, dtype=float)
    index = pd.Index(obs.index, name="sample", dtype="str")
    return Matrix(pd.DataFrame(array, index, pd.Index(names, dtype="str")), frame_text(obs, index), format="AnnData")


def read_h5ad(content: bytes, name: str) -> Matrix:
    """Read with h5py, because the anndata package does not install beside every pandas."""
    try:
        import h5py
    except ImportError as error:
        raise InputError(f"To read {name}, install the extra: pip install 'mirlib[anndata]'.") from error
    from scipy import sparse

    def column(node: Any) -> Any:
        if isinstance(node, h5py.Dataset):
            return node.asstr()[()] if node.dtype.kind in "OS" else node[()]
        if "codes" in node:
            return pd.Categorical.from_codes(node["codes"][()], column(node["categories"]))
        return np.where(node["mask"][()], None, column(node["values"]))

    with files.reading(name), h5py.File(io.BytesIO(content)) as store:
        if not all(key in store for key in ("X", "obs", "var")) or "__categories" in store["obs"]:
            raise InputError(f"{name} is not an h5ad file of anndata 0.8 or later with values in X. Save it again.")
        values, (ids, names) = store["X"], (column(store[key][store[key].attrs["_index"]]) for key in ("obs", "var"))
        if isinstance(values, h5py.Group):
            layout = sparse.csr_array if values.attrs["encoding-type"] == "csr_matrix" else sparse.csc_array
            values = layout(tuple(values[key][()] for key in ("data", "indices", "indptr")), values.attrs["shape"])
        obs = pd.DataFrame({key: column(store["obs"][key]) for key in store["obs"].attrs["column-order"]}, ids)
        return anndata_matrix(values, obs, names)


def read_parquet(content: bytes, name: str) -> pd.DataFrame:
    from pyarrow import parquet

    with files.reading(name):
        table = parquet.ParquetFile(io.BytesIO(content))
        if table.metadata.num_rows * table.metadata.num_columns > files.MAX_CELLS:
            raise files.too_large(name, files.MAX_CELLS, "cells")
        return table.read().to_pandas()
