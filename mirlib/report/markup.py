"""Sentences and tables as HTML in which users' text stays text."""

import re
from html import escape
from typing import Any

import pandas as pd


def inline(text: str) -> str:
    """Escape everything but **bold** and `code`."""
    html = re.sub(r"\*\*(?!\*)(.+?)\*\*(?!\*)", r"<strong>\1</strong>", escape(text, quote=False))
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", html)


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


def table(frame: pd.DataFrame) -> str:
    """A named index is shown, and an unnamed one is not."""
    shown = frame.reset_index(allow_duplicates=True) if any(frame.index.names) else frame
    text = shown.astype(object).map(cell_text).rename_axis(columns=[None] * shown.columns.nlevels)
    for position, (_, column) in enumerate(shown.items()):
        # Among proportions, 0 and 1 get their decimals too.
        if column.dtype.kind == "f" and column.abs().max() <= 1 and (column % 1 > 0).any():
            text.isetitem(position, text.iloc[:, position].replace({"0": "0.000", "1": "1.000"}))
    html = text.to_html(index=False, border=0, justify="left")
    # A short cell, such as 9.4e-04 or hsa-miR-21, must not break at its hyphen.
    return re.sub(r"<td>(?=[^<\s]*-[^<\s]*</td>)", "<td nowrap>", html)
