"""The page on whether the bounds are real, what lies between them, and how sure that is."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from traitscope.app.figures.density import density_image, density_through_time
from traitscope.app.figures.landscape import over_tips
from traitscope.app.figures.spec import Figure
from traitscope.app.figures.uncertainty import grid_curve, profile_curve
from traitscope.app.models.analysis import Analysis
from traitscope.app.models.fits import SIDES
from traitscope.app.pages.page import Page, block, blocks
from traitscope.app.views.controls.verdicts import bounds_verdict, remedies, verdict_words
from traitscope.app.views.plots.inference_scenes import inference_scenes
from traitscope.app.views.plots.scene import Scene
from traitscope.app.views.widgets.cards import Words, work_card
from traitscope.app.views.widgets.elements import (
    Element,
    TableView,
    about,
    caption,
    heading,
    line,
    stack,
    text,
)
from traitscope.app.views.widgets.inputs import Slider, Switch
from traitscope.bounded.fit import fit_bounded
from traitscope.bounded.result import BoundedFit
from traitscope.inference.comparison import TRUST, ModelComparison, compare_models
from traitscope.inference.profiles import LABELS, BoundedProfiles, grid_convergence, profile_bounded
from traitscope.landscape.fit import fit_landscape
from traitscope.landscape.result import LandscapeFit
from traitscope.landscape.verdicts import landscape_test
from traitscope.wording import format_number, upper_first

_HEIGHT, _TALL = 185, 240


class BoundsPage(Page):
    def __init__(self, analysis: Analysis) -> None:
        super().__init__(analysis)
        off = "Both bounds are off. Switch one on to test it, and to see how well it is known."
        self.lay_out(
            stack(bounds_verdict(analysis), remedies(analysis), visible=self._has_bounds),
            text(off, "card", visible=lambda: not self._has_bounds()),
            self._landscape(),
            self._comparison(),
            self._profiles(),
            self._details(),
        )

    def _has_bounds(self) -> bool:
        model = self.analysis.bounded
        return model.lower is not None or model.upper is not None

    def _landscape(self) -> Element:
        focus, bounded = self.analysis.focus, self.analysis.bounded
        fit = self.slow(fit_landscape, bounded.inputs(*SIDES, "se"))
        tests = self.slow(landscape_test, bounded.inputs("se"))
        followed = {"fit": fit, "following": focus.param.landscape, "time": focus.param.time}
        draw = partial(_density, heat=lru_cache(maxsize=2)(density_image))
        missing = "This appears once the landscape has been fitted."
        shape = block(
            "The landscape",
            "Where lineages would gather in the long run, with a 95% band, over where the tips "
            "are now. Any fit has some shape: the tests below say what is real.",
            self.plot(Scene("landscape", over_tips, fit, missing=missing), _TALL),
            work_card(fit, "The landscape", _describe_landscape),
        )
        density = block(
            "The density over time",
            "Where a lineage is likely to be, starting from wherever the root may have been. "
            "Greener is likelier. The orange shape is one slice, and grey bars count the species.",
            self.plot(Scene("spreading", draw, bounded, followed, missing=missing), _TALL),
            line(
                Switch("Follow the landscape", focus.param.landscape),
                caption("Time of the slice:"),
                Slider("Time of this slice", focus.param.time, (0, 1, 0.005), css="slice-slider"),
            ),
        )
        peaks = about(tests, lambda found: (found.peaks_verdict, found.two_peaks), ("", False))
        return stack(
            blocks(shape, density),
            work_card(tests, "Tests of a pull and of two peaks", verdict_words),
            text(lambda: peaks()[0], lambda: "card" + " finding" * peaks()[1]),
            subjects=[focus],
        )

    def _comparison(self) -> Element:
        inputs = self.analysis.questions | {"replicates": 0}
        some = self.slow(compare_models, inputs | {"models": ()}, automatic=lambda: True)
        every = self.slow(compare_models, inputs)
        few, many = (about(found, self._rows, []) for found in (some, every))
        models = block(
            "The models side by side",
            "A lower AIC is a better fit for the number of parameters, k.",
            TableView(rows=lambda: many() or few(), css="models"),
            work_card(every, "The other models"),
            caption(TRUST),
            caption(about(some, lambda found: found.assumption())),
            css="wide",
        )
        scenes = inference_scenes(self.analysis)
        tests = [
            block(
                f"Against {name}",
                f"The real data among data simulated under {name}.",
                self.plot(scenes[f"against {null}"], _HEIGHT + 20),
                css="narrow",
                visible=self._has_bounds,
            )
            for null, name in (("bm", "plain Brownian motion"), ("ou", "a pull to an optimum"))
        ]
        return blocks(models, *tests)

    def _rows(self, comparison: ModelComparison) -> list:
        """Without bounds, the bounded rows would only repeat others."""
        head, *rows = comparison.facts()
        keyed = zip(comparison.scores, rows, strict=True)
        return [head, *(row for key, row in keyed if self._has_bounds() or "bounded" not in key)]

    def _profiles(self) -> Element:
        bounded = self.analysis.bounded
        work = self.slow(_profile, bounded.inputs(*bounded.settings))

        def cell(name: str) -> Element:
            scene = Scene(f"{name} profile", partial(_curve, name=name), work)
            return stack(
                text(about(work, partial(_interval, name)), f"{name}-interval"),
                self.plot(scene, _HEIGHT),
                css="block narrow",
                visible=lambda: bool(work.result and name in work.result.profiles),
            )

        return stack(
            heading("How well the bounded model is pinned down"),
            caption(
                "Profile likelihoods, with 95% intervals shaded. They take the bounds as real."
            ),
            work_card(work, "Profile likelihoods"),
            blocks(*map(cell, LABELS)),
            css="tight",
            visible=self._has_bounds,
        )

    def _details(self) -> Element:
        grids = Scene("grid", lambda fit: grid_curve(grid_convergence(fit)), self.analysis.bounded)
        return blocks(
            block(
                "How often lineages met the bounds",
                "The more often a lineage has crossed from one bound to the other, the less "
                "today's species say about the past.",
                text(self._crossing, "crossing follows"),
                caption(
                    "Bounds taken from the data are only the extremes of this sample. For limits "
                    "that can never be reached, such as zero, transform the trait instead."
                ),
                css="wide",
            ),
            block(
                "Is the grid fine enough?",
                "It is if the curve is flat from the orange point on.",
                self.plot(grids, _HEIGHT),
            ),
            visible=self._has_bounds,
        )

    def _crossing(self) -> str:
        fit, test = self.analysis.bounded.result, self.analysis.bounds_test.result
        if fit is None:
            return ""
        if fit.saturated:
            return str(next(note for note in fit.notes if note.code == "saturated"))
        return f"{upper_first(fit.describe_crossings(bool(test and test.supported)))}."


def _describe_landscape(fit: LandscapeFit) -> Words:
    time = f"{format_number(fit.time_to_equilibrium, 2)} {fit.data.time_unit or 'units of time'}"
    said = f"The best fit is {fit.describe_shape()}. Settling takes {time}: {fit.describe_time()}."
    return " ".join([said, *(note for note in fit.notes if note not in fit.errors.notes)]), "card"


def _density(
    flat: BoundedFit, fit: LandscapeFit | None, following: bool, time: float, heat: Callable
) -> Figure | None:
    if (shown := fit if following else flat) is None or shown.data is not flat.data:
        return None
    figure = density_through_time(shown, time=time * flat.data.tree.height, heat=heat(shown, None))
    return replace(figure, colour_bar=False)


def _profile(executor: Any, progress: Any, **settings: Any) -> BoundedProfiles | None:
    fit = fit_bounded(**settings)
    walled = fit.lower is not None or fit.upper is not None
    return profile_bounded(fit, executor=executor, progress=progress) if walled else None


def _curve(profiles: BoundedProfiles, name: str) -> Figure | None:
    return profile_curve(profiles, name) if name in profiles.profiles else None


def _interval(name: str, profiles: BoundedProfiles) -> str:
    if not (profile := profiles.profiles.get(name)):
        return ""
    low, high = (f"{end:.4g}".replace("inf", "∞") for end in (profile.low, profile.high))
    return f"{LABELS[name]}: {profile.estimate:.4g} ({low} to {high})"
