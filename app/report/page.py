"""The report as one HTML page that needs no other file and no network."""

from base64 import b64encode
from importlib.resources import files as package_files
from typing import Any

import jinja2
import numpy as np

import traitscope as ts
from traitscope.app.figures.export import Printed
from traitscope.app.report.parts import SUMMARY, Part, paragraphs
from traitscope.app.report.steps import Plan

_EXTREME_TIPS = 5
_KINDS = {"svg": "svg+xml", "png": "png"}


def page(
    plan: Plan,
    sections: dict[str, list[Part]],
    figures: dict[str, Printed],
    files: dict[str, bytes],
    texts: dict[str, str],
) -> str:
    """`figures` are by stem. `texts` are the methods and the scripts, and `files` the rest."""
    said: set[str] = set()
    numbers = {stem: number for number, stem in enumerate(figures, 1)}

    def figure(stem: str) -> dict[str, Any]:
        contents, caption = figures[stem]
        form = next(iter(contents))
        source = f"data:image/{_KINDS[form]};base64,{b64encode(contents[form]).decode()}"
        links = {form.upper(): f"{stem}.{form}" for form in contents if f"{stem}.{form}" in files}
        return {"number": numbers[stem], "caption": caption, "source": source, "links": links}

    def described(part: Part) -> dict[str, Any]:
        notes = [note for note in part.result.notes if note not in said]
        said.update(notes)
        return part._asdict() | {"notes": notes, "figures": [figure(p.stem) for p in part.pictures]}

    template = package_files(__package__).joinpath("report.jinja").read_text(encoding="utf-8")
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    return environment.from_string(template).render(
        data=plan.data,
        version=ts.__version__,
        paragraphs=paragraphs(plan),
        summary=figure(SUMMARY),
        sections={title: list(map(described, parts)) for title, parts in sections.items()},
        tips=_extreme_tips(plan.results["intervals"]),
        left_out=dict.fromkeys(plan.left_out),
        texts=texts,
        tables=sorted(name for name in files if not name.startswith("figures/")),
    )


def _extreme_tips(intervals: Any) -> list[tuple]:
    """The fastest and slowest tips as (name, rate, lower, upper); none if there is one rate."""
    if np.isinf(intervals.lam):
        return []
    tips = intervals.tips.query("not fragile").sort_values("rate", ascending=False, kind="stable")
    rows = list(tips[["rate", "lower", "upper"]].itertuples(name=None))
    return rows[:_EXTREME_TIPS] + rows[_EXTREME_TIPS:][-_EXTREME_TIPS:]
