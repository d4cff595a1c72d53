"""What a student has chosen on the Learn page: all that a link needs to restore it."""

import zlib

import param

from traitscope.multirate.scenarios import RATE_SCENARIOS

MAX_SEED = 999_999_999
H_OVER_TAU = (0.001, 10.0)
LAMS = (0.01, 100.0)
WALLED_PROCESSES = ("bm", "bounded", "ou")
MYSTERY_PROCESSES = (*WALLED_PROCESSES, "drifting")

STEP_SETTINGS = {
    1: ("h_over_tau", "time"),
    2: ("spread", "start", "mirrors", "related"),
    3: ("scenario", "smoothing"),
    4: ("guess", "stage"),
    5: ("noise_smoothing",),
    6: ("tested",),
}
"""Each step has settings of its own, so their defaults are its presets, in a link too."""


class LearnSettings(param.Parameterized):
    """Plain numbers, flags and words with hard bounds, since they come from the address bar."""

    step = param.Integer(1, bounds=(1, len(STEP_SETTINGS)))
    seed = param.Integer(7, bounds=(0, MAX_SEED), doc="Decides every tree and every random draw.")

    h_over_tau = param.Number(0.3, bounds=H_OVER_TAU, doc="H/τ of the three processes.")
    time = param.Number(1.0, bounds=(0, 1), doc="How much of their history is shown.")

    spread = param.Number(0.02, bounds=H_OVER_TAU, doc="H/τ of the density.")
    start = param.Number(2.5, bounds=(-5, 5), doc="The root's value, between bounds at ±5.")
    mirrors = param.Boolean(False, doc="Whether the mirror images are drawn.")
    related = param.Boolean(False, doc="Whether the tips share a tree, or evolve each alone.")

    scenario = param.Selector(default="drifting", objects=list(RATE_SCENARIOS))
    smoothing = param.Number(10.0, bounds=LAMS, doc="λ of the fit to the scenario.")

    guess = param.Selector(default="none", objects=["none", *MYSTERY_PROCESSES])
    stage = param.Selector(default="look", objects=["look", "fit", "reveal"])

    noise_smoothing = param.Number(100.0, bounds=LAMS, doc="λ of the fit to constant-rate data.")

    tested = param.Boolean(False, doc="Whether the calibrated tests have been asked for.")

    def restore_presets(self) -> None:
        """Put the current step's controls back as they began."""
        self.param.update({name: self.param[name].default for name in STEP_SETTINGS[self.step]})

    def reseed(self, seed: int) -> None:
        """Change the seed, after hiding what was found out about the old one's data."""
        self.param.update(guess="none", stage="look", tested=False)
        self.seed = seed


def seed_from(text: str) -> int:
    """The number that was typed, or for a name or any other text, a number made from it."""
    text = " ".join(text.casefold().split())
    if text.isdecimal() and int(text) <= MAX_SEED:
        return int(text)
    return zlib.crc32(text.encode(errors="replace")) % 1_000_000
