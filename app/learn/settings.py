"""What a student has chosen on the Learn page: all that a link needs to restore it."""

import zlib

import param

from traitscope.app.models.links import Key, plain_keys, private
from traitscope.multirate.scenarios import RATE_SCENARIOS

MAX_SEED = 999_999_999
LONGEST_NAME = 40
H_OVER_TAU = (0.001, 10.0)
LAMS = (0.01, 100.0)
WALLED_PROCESSES = ("bm", "bounded", "ou")
MYSTERY_PROCESSES = (*WALLED_PROCESSES, "drifting")
HEIGHTS = ("height1", "height2", "height3", "height4", "height5")
TALLEST = 6.0
SETTLING = (0.01, 1.0)

STEP_SETTINGS = {
    1: ("h_over_tau", "time"),
    2: ("spread", "start", "mirrors", "related"),
    3: ("scenario", "smoothing"),
    4: ("round", "guess", "stage"),
    5: ("noise_smoothing",),
    6: ("tested",),
    7: (*HEIGHTS, "settling", "playing", "fitted"),
}
"""Each step has settings of its own, so their defaults are its presets, in a link too."""


class LearnSettings(param.Parameterized):
    """Plain numbers, flags and words with hard bounds, since they come from the address bar."""

    step = param.Integer(1, bounds=(1, len(STEP_SETTINGS)))
    seed = param.String("7", regex=f"^.{{1,{LONGEST_NAME}}}$", doc="A number or a name.")
    answered = param.Integer(0, doc="The step whose answer is on show.")

    h_over_tau = param.Number(0.3, bounds=H_OVER_TAU, doc="H/τ of the three processes.")
    time = param.Number(1.0, bounds=(0, 1), doc="How much of their history is shown.")

    spread = param.Number(0.02, bounds=H_OVER_TAU, doc="H/τ of the density.")
    start = param.Number(2.5, bounds=(-5, 5), doc="The root's value, between bounds at ±5.")
    mirrors = param.Boolean(False, doc="Whether the mirror images are drawn.")
    related = param.Boolean(False, doc="Whether the tips share a tree, or evolve each alone.")

    scenario = param.Selector(default="drifting", objects=list(RATE_SCENARIOS))
    smoothing = param.Number(10.0, bounds=LAMS, doc="λ of the fit to the scenario.")

    round = param.Integer(1, bounds=(1, 9999))
    guess = param.Selector(default="none", objects=["none", *MYSTERY_PROCESSES])
    stage = param.Selector(default="look", objects=["look", "fit", "reveal"])

    noise_smoothing = param.Number(100.0, bounds=LAMS, doc="λ of the fit to constant-rate data.")

    tested = param.Boolean(False, doc="Whether the calibrated tests have been asked for.")

    height1, height2, height3, height4, height5 = (
        param.Number(height, bounds=(0, TALLEST), doc="Of the landscape, −V, at one handle.")
        for height in (1.5, 5.0, 3.5, 5.0, 1.5)
    )
    settling = param.Number(0.6, bounds=SETTLING, doc="H/τ of the lineages in the landscape.")
    playing = param.Number(1.0, bounds=(0, 1), doc="How much of their history is shown.")
    fitted = param.Boolean(False, doc="Whether a fit to their tips has been asked for.")

    # These follow from the others.
    number = param.Integer(doc="Decides every tree and every random draw.")
    mystery = param.Integer(doc="The same for this round of the mystery.")
    shape = param.String(doc="Of the tree in step 2.")

    @param.depends("seed", "round", "related", watch=True, on_init=True)
    def _derive(self) -> None:
        number = seed_from(self.seed)
        mystery = number if self.round == 1 else seed_from(f"{number} round {self.round}")
        self.param.update(number=number, mystery=mystery, shape="birth" if self.related else "star")

    @param.depends("step", watch=True)
    def _hide_answer(self) -> None:
        self.answered = 0

    def restore_presets(self) -> None:
        """Put the current step's controls back as they began."""
        self.param.update({name: self.param[name].default for name in STEP_SETTINGS[self.step]})

    def reseed(self, seed: str) -> None:
        """Change the seed, after hiding what was found out about the old one's data."""
        if seed and seed != self.seed:
            self.param.update(guess="none", stage="look", tested=False, fitted=False)
            self.param.update(seed=seed, round=1)

    def next_round(self) -> None:
        self.param.update(guess="none", stage="look")
        self.round = self.round % self.param.round.bounds[1] + 1


def lesson_keys(settings: LearnSettings) -> list[Key]:
    """A link that is sent on must not give the mystery away, so only the tab keeps its stage."""
    secret = ("guess", "stage")
    shown = [name for names in STEP_SETTINGS.values() for name in names if name not in secret]
    kept = private(plain_keys(settings, *secret, prefix="my_"))
    return [*plain_keys(settings, "step", "seed", *shown), *kept]


def seed_from(text: str) -> int:
    """The number that was typed, or for a name or any other text, a number made from it."""
    text = " ".join(text.casefold().split())
    if text.isdecimal() and int(text) <= MAX_SEED:
        return int(text)
    return zlib.crc32(text.encode(errors="replace")) % 1_000_000
