import numpy as np
import panel_material_ui as pmui
import pytest

import traitscope as ts
from traitscope.app.learn import LearnPage, LearnSettings, readings, simulated
from traitscope.app.learn.lesson import STEPS
from traitscope.app.learn.settings import MAX_SEED, STEP_SETTINGS, seed_from
from traitscope.app.learn.state import Classroom


def test_every_setting_but_the_step_and_seed_is_one_step_s_preset():
    own = [name for names in STEP_SETTINGS.values() for name in names]
    assert sorted([*own, "name", "seed", "step"]) == sorted(LearnSettings.param)
    assert STEP_SETTINGS.keys() == STEPS.keys()
    settings = LearnSettings(step=3, seed=5, smoothing=0.1, spread=1)
    settings.restore_presets()
    assert (settings.smoothing, settings.spread, settings.seed) == (10, 1, 5)


@pytest.mark.parametrize(
    "name", ["h_over_tau", "time", "spread", "start", "smoothing", "noise_smoothing"]
)
@pytest.mark.parametrize("value", [np.nan, np.inf, -99])
def test_numbers_have_hard_bounds(name, value):
    with pytest.raises(ValueError, match=name):
        LearnSettings(**{name: value})


def test_the_preset_seed_gives_two_false_discoveries_which_the_tests_reject():
    settings = LearnSettings()
    room = Classroom(settings)
    data = room.data(room.spec("nothing"))
    fit, tests = room.rates(data, settings.param.noise_smoothing), room.tests(data)
    assert readings.false_rates(fit.result)[1] == "verdict"
    settings.noise_smoothing = 0.01
    assert readings.false_rates(fit.result)[1] == "finding"
    assert readings.false_bounds(room.comparison(data).result)[1] == "finding"

    assert [job.result for job in tests] == [None, None]
    settings.tested = True
    assert [job.result.supported for job in tests] == [False, False]
    settings.reseed(8)
    assert [job.result for job in tests] == [None, None]


def test_the_rates_step_is_best_at_a_middling_lambda_as_its_answer_says():
    data = simulated(f"rates_drifting_{LearnSettings.seed}")
    errors = [
        np.std(np.log(ts.fit_multirate(data, lam).branch_rates / data.truth.branch_rates))
        for lam in (0.01, 0.3, 10)
    ]
    assert np.argmin(errors) == 1


def test_any_text_is_a_seed_and_a_name_always_gives_the_same_one():
    assert seed_from(" 2024 ") == 2024
    assert seed_from("Zoë  Li") == seed_from("zoë li") != seed_from("Zoe Li")
    assert all(0 <= seed_from(text) <= MAX_SEED for text in ("", "-5", "1.5", "²", "9" * 40))


def test_a_new_seed_hides_the_mystery_before_its_data_change():
    settings = LearnSettings(guess="ou", stage="reveal")
    stages = []
    settings.param.watch(lambda _: stages.append(settings.stage), "seed")
    settings.reseed(3)
    assert (stages, settings.guess) == (["look"], "none")


def test_each_button_opens_the_data_that_are_on_show():
    settings, opened = LearnSettings(seed=4, h_over_tau=0.25, related=True), []
    page = LearnPage(settings, opened.append, background=False)
    for settings.step in STEPS:
        for button in page.__panel__().select(pmui.Button):
            if button.label == "Open in the dashboard":
                button.clicks += 1
    assert opened == [
        *(f"paths_{process}_0.25_4" for process in ("bm", "bounded", "ou")),
        *("spread_birth_0.02_2.5_4", "rates_drifting_4", "mystery_4", "nothing_4", "nothing_4"),
    ]
