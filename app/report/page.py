"""The report as one HTML page that needs no other file and no network."""

from base64 import b64encode
from importlib.resources import files as package_files
from typing import Any

import jinja2
import numpy as np

import traitscope as ts
from traitscope.app.report.files import Picture
from traitscope.app.report.steps import Plan, Step

_LARGEST_SVG = 1_000_000  # A browser is slow to paint more, so the page shows the PNG.
_EXTREME_TIPS = 5
_UNTESTED = "Rate variation and bounds were not tested, so what the figures show may be noise."


def findings(plan: Plan) -> tuple[str, tuple[str, ...]]:
    """The paragraph that opens the report, and its verdicts."""
    if found := plan.results.get("verdicts"):
        return found.paragraph, found.verdicts
    return f"{_UNTESTED} {plan.results['rates'].assumption()}", (_UNTESTED,)


def page(
    plan: Plan, pictures: list[Picture], files: dict[str, bytes], texts: dict[str, str]
) -> str:
    """`files` holds the figures and tables, and `texts` the methods and the scripts."""
    said: set[str] = set()

    def part(heading: str, name: str, result: Any) -> dict[str, Any]:
        notes = [note for note in result.notes if note not in said]
        said.update(notes)
        figures = [_figure(picture, files) for picture in pictures if picture.result is result]
        return {
            "name": name,
            "heading": heading,
            "result": result,
            "notes": notes,
            "figures": figures,
        }

    sections: dict[str, list[dict[str, Any]]] = {}
    for step in plan.steps:
        for heading, result in _parts(step, plan.results[step.name]):
            sections.setdefault(step.section, []).append(part(heading, step.name, result))
    template = package_files(__package__).joinpath("report.jinja").read_text(encoding="utf-8")
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    found = plan.results.get("verdicts")
    return environment.from_string(template).render(
        data=plan.data,
        version=ts.__version__,
        paragraph=findings(plan)[0],
        verdicts=found.verdicts if found else (),
        sections=sections,
        tips=_extreme_tips(plan.results["intervals"]),
        texts=texts,
        tables=sorted(name for name in files if not name.startswith("figures/")),
    )


def _parts(step: Step, result: Any) -> list[tuple[str, Any]]:
    if step.name == "verdicts":
        return [(verdict.question, verdict.test) for verdict in result.verdicts]
    return [(step.analysis.heading, result)]


def _figure(picture: Picture, files: dict[str, bytes]) -> dict[str, str]:
    kind, content = "svg+xml", files[f"{picture.stem}.svg"]
    if len(content) > _LARGEST_SVG:
        kind, content = "png", files[f"{picture.stem}.png"]
    source = f"data:image/{kind};base64,{b64encode(content).decode()}"
    return {"caption": picture.caption, "stem": picture.stem, "source": source}


def _extreme_tips(intervals: Any) -> list[tuple]:
    """The fastest and slowest tips as (name, rate, lower, upper); none if there is one rate."""
    if np.isinf(intervals.lam):
        return []
    tips = intervals.tips.query("not fragile").sort_values("rate", ascending=False, kind="stable")
    rows = list(tips[["rate", "lower", "upper"]].itertuples(name=None))
    return rows[:_EXTREME_TIPS] + rows[_EXTREME_TIPS:][-_EXTREME_TIPS:]
