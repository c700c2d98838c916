"""Sentences and tables as HTML in which users' text stays text."""

import os
import re
from collections.abc import Callable, Iterable
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pandas as pd

# What a sentence would take for markup, or a figure for a formula.
MISREAD = re.compile(r"\*\*|`|\$")


def protect(text: str, words: Iterable[str]) -> str:
    """`text` with a backslash before each star and backtick of the `words` in it."""
    pattern = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
    return re.sub(pattern, lambda word: re.sub(r"[*`]", r"\\\g<0>", word[0]), text) if pattern else text


def inline(text: str) -> str:
    """Escape everything but **bold** and `code`."""
    html = escape(text, quote=False).replace("\\*", "&#42;").replace("\\`", "&#96;")
    html = re.sub(r"\*\*(?!\*)(.+?)\*\*(?!\*)", r"<strong>\1</strong>", html)
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", html)


def links(files: Iterable[Path], folder: Path, page: Path, label: Callable[[Path], str]) -> str:
    """Links to files in `folder`, for a page in the folder `page`. `label` words each from its path in `folder`."""
    # On Windows there is no way from one drive to another.
    way = Path(os.path.relpath(folder, page)) if folder.absolute().drive == page.absolute().drive else folder
    names = [file.relative_to(folder) for file in files]
    return " · ".join(f'<a href="{quote((way / name).as_posix())}">{escape(label(name))}</a>' for name in names)


def prose(text: str) -> str:
    """Paragraphs, and lists of the lines that start with `- `."""
    blocks = []
    for block in re.split(r"\n\s*\n", text.strip()):
        lead, *items = re.split(r"(?m)^\s*- ", block)
        blocks += [f"<p>{inline(lead)}</p>"] if lead.strip() else []
        blocks += ["<ul>", *(f"<li>{inline(item)}</li>" for item in items), "</ul>"] if items else []
    return "".join(blocks)


def cell_text(value: Any) -> str:
    """Three decimals, and fewer or an exponent where that reads better."""
    if isinstance(value, list | tuple):
        return ", ".join(map(cell_text, value))
    if pd.isna(value):
        return ""
    if pd.api.types.is_bool(value):
        return "yes" if value else "no"
    if not pd.api.types.is_float(value):
        return str(value)
    if float(value).is_integer() or abs(value) >= 1000:
        return f"{value:.0f}"
    return f"{value:.1e}" if abs(value) < 1e-3 else f"{value:.1f}" if abs(value) >= 100 else f"{value:.3f}"


def table(frame: pd.DataFrame, style: str | None = None) -> str:
    """A named index is shown, and an unnamed one is not. `style` is a class in the pages' style sheet."""
    shown = frame.reset_index(allow_duplicates=True) if any(frame.index.names) else frame
    text = shown.astype(object).map(cell_text).rename_axis(columns=[None] * shown.columns.nlevels)
    for position, (_, column) in enumerate(shown.items()):
        # Among proportions, 0 and 1 get their decimals too.
        if column.dtype.kind == "f" and column.abs().max() <= 1 and (column % 1 > 0).any():
            text.isetitem(position, text.iloc[:, position].replace({"0": "0.000", "1": "1.000"}))
    html = text.to_html(index=False, border=0, justify="left", classes=style)
    # A short cell, such as 9.4e-04 or hsa-miR-21, must not break at its hyphen.
    return re.sub(r"<td>(?=[^<\s]*-[^<\s]*</td>)", "<td nowrap>", html)
