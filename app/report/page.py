"""The report as one HTML page that needs no other file and no network."""

from base64 import b64encode
from importlib.resources import files as package_files
from typing import Any, NamedTuple

import jinja2
import numpy as np

import traitscope as ts
from traitscope.app.report.files import Picture

# Each section's title, and a heading for each result in it. "clade" stands for every clade.
_SECTIONS = {
    "Rates": {
        "rates": "The fit",
        "rate_test": "Is the variation real?",
        "intervals": "How sure is each rate?",
        "clade": "A clade against the rest",
    },
    "Which λ?": {"path": "The evidence", "cross_validation": "A second opinion"},
    "Bounds": {
        "bounded": "The fit",
        "models": "Are the bounds real?",
        "profiles": "How sure is each estimate?",
        "grids": "Is the grid fine enough?",
    },
}
_LARGEST_SVG = 1_000_000  # A browser is slow to paint more, so the page shows the PNG.
_EXTREME_TIPS = 5


class Verdict(NamedTuple):
    question: str
    text: str
    supported: bool


def verdicts(results: dict[str, Any]) -> list[Verdict]:
    test, models = results.get("rate_test"), results["models"]
    untested = "Rate variation was not tested: the colours may be noise."
    return [
        Verdict(
            "Do rates vary?", test.verdict if test else untested, bool(test and test.supported)
        ),
        Verdict("Are there bounds?", models.verdict, models.supported),
    ]


def page(
    results: dict[str, Any], pictures: list[Picture], files: dict[str, bytes], texts: dict[str, str]
) -> str:
    """`files` holds the figures and tables, and `texts` the methods and the scripts."""
    data = results["rates"].data
    said: set[str] = set()

    def part(heading: str, name: str) -> dict[str, Any]:
        notes = [note for note in results[name].notes if note not in said]
        said.update(notes)
        figures = [_figure(picture, files) for picture in pictures if picture.name == name]
        return {
            "name": name,
            "heading": heading,
            "result": results[name],
            "notes": notes,
            "figures": figures,
        }

    sections = {
        title: [
            part(heading, name)
            for kind, heading in headings.items()
            for name in results
            if name.rstrip("_0123456789") == kind
        ]
        for title, headings in _SECTIONS.items()
    }
    template = package_files(__package__).joinpath("report.jinja").read_text(encoding="utf-8")
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    return environment.from_string(template).render(
        data=data,
        assumption=results["rates"].assumption(),
        version=ts.__version__,
        verdicts=verdicts(results),
        sections=sections,
        tips=_extreme_tips(results["intervals"]),
        texts=texts,
        tables=sorted(name for name in files if not name.startswith("figures/")),
    )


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
