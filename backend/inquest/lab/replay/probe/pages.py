"""Reads a web page as its figures, which outlast a restyling where its markup and wording do not.

A test that asserts on a page gets a copy of `figures_on`, so it must stand alone.
"""

import html
import re
from typing import Any


def figures_on(response: Any) -> dict[str, list[float]]:
    """The numbers in a page's text, under their column's heading or the words before them."""
    page = response.text if hasattr(response, "text") else response.content.decode()
    page = re.sub(r"(?is)<!--.*?-->|<(script|style|nav|footer)\b.*?</\1>", "", page)
    figures: dict[str, list[float]] = {}
    headings: dict[int, str] = {}
    label, column = "", 0
    for tag, markup in re.findall(r"<(/?\w*)[^>]*>([^<]*)", page):
        text = html.unescape(markup)
        column = 0 if tag in ("tr", "/tr") else column + (tag in ("td", "th"))
        if tag == "th":
            headings[column] = text.strip()
        elif tag == "/table":
            headings.clear()
        for words, number in re.findall(r"(\D*?)(-?\d[\d,]*(?:\.\d+)?|$)", text):
            label = " ".join(re.findall(r"[^\W\d]+", words)[-4:]) or label
            if number:
                figures.setdefault(headings.get(column) or label, []).append(float(number.replace(",", "")))
    return figures


def is_page(response: Any) -> bool:
    return bool(response.status_code == 200 and response.headers.get("Content-Type", "").startswith("text/html"))


def is_figure_of_a_page(expression: str) -> bool:
    return f"{figures_on.__name__}(" in expression
