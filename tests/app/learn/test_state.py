import numpy as np
import pytest

import traitscope as ts
from traitscope.app.learn import LearnSettings, answers, evidence_figures, readings, simulated
from traitscope.app.learn.controls import stops
from traitscope.app.learn.lesson import STEPS
from traitscope.app.learn.settings import MAX_SEED, STEP_SETTINGS, seed_from
from traitscope.app.learn.state import Classroom
from traitscope.app.learn.steps import STEP_VIEWS
from traitscope.app.models.analysis import Analysis
from traitscope.app.models.sources import EXAMPLE_SOURCES


def classroom(**settings):
    return Classroom(LearnSettings(**settings), Analysis(EXAMPLE_SOURCES["mammals"]))


def test_each_step_has_presets_of_its_own():
    assert STEP_SETTINGS.keys() == STEPS.keys() == STEP_VIEWS.keys()
    settings = LearnSettings(step=3, seed="5", smoothing=0.1, spread=1)
    settings.restore_presets()
    assert (settings.smoothing, settings.spread, settings.number) == (10, 1, 5)


@pytest.mark.parametrize(
    "name", ["h_over_tau", "time", "spread", "start", "smoothing", "noise_smoothing"]
)
@pytest.mark.parametrize("value", [np.nan, np.inf, -99])
def test_numbers_have_hard_bounds(name, value):
    with pytest.raises(ValueError, match=name):
        LearnSettings(**{name: value})


def test_every_preset_is_a_stop_of_its_slider():
    for name in ("h_over_tau", "spread", "smoothing", "noise_smoothing"):
        assert LearnSettings.param[name].default in stops(LearnSettings.param[name])


@pytest.mark.parametrize("seed", [3, 7, 28])
def test_the_last_two_answers_say_what_the_cards_and_histograms_show(seed):
    room = classroom(seed=str(seed))
    data = room.data("nothing")
    fooled = readings.false_bounds(readings.scores(data.result))[1] == readings.FOUND
    assert answers.fool_yourself(data.result, 0.01).startswith("Yes, twice") == fooled
    work = room.tests(data)
    assert [one.result for one in work] == [None, None]
    room.settings.tested = True
    tests = [one.result for one in work]
    assert ("false alarm" in answers.fair_test(*tests)) == any(test.supported for test in tests)
    for test in tests:
        layers = evidence_figures.rates_against_luck(test).layers
        below, above = layers["luck"].columns, layers["as good"].columns
        assert (below["x1"] < test.statistic).all() and (above["x0"] > test.statistic).all()
        assert above["y1"].sum() == (test.null_statistics >= test.statistic - 1e-6).sum()
        assert f"{above['y1'].sum()} of 99" in readings.against_luck(test, "")[0]
    room.settings.reseed("8")
    assert [one.result for one in work] == [None, None]


def test_the_first_answer_names_the_stops_at_which_the_count_of_bounces_changes():
    ratios = stops(LearnSettings.param.h_over_tau)
    counts = [int(readings.bounces(simulated(f"paths_bounded_{r:g}_7")).split()[0]) for r in ratios]
    first, half = (next(r for r, n in zip(ratios, counts, strict=True) if n >= k) for k in (1, 8))
    answer = answers.wander(simulated("paths_bm_0.3_7"), ratios)
    assert f"H/τ = {first:g}, and half of the species have bounced by {half:g}." in answer


def test_the_third_answer_names_the_lambda_with_the_smallest_error_on_screen():
    room, lams = classroom(step=3), stops(LearnSettings.param.smoothing)
    room.settings.answered = 3
    answer = STEP_VIEWS[3](room, print).answer()
    data = simulated("rates_drifting_7")
    errors = {lam: readings.typical_error(ts.fit_multirate(data, lam)) for lam in lams}
    assert f"λ = {min(errors, key=errors.get):g}:" in answer


def test_three_cards_without_evidence_are_said_to_mean_brownian_motion():
    seed = next(s for s in range(40) if simulated(f"mystery_{s}").truth.model == "bm")
    room = classroom(seed=str(seed), guess="ou", stage="fit")
    data = room.data("mystery")
    prompt = readings.mystery_prompt(data.result, room.evidence(data).result, "ou", "fit")
    assert "points to plain Brownian motion" in prompt


def test_any_text_is_a_seed_and_a_name_always_gives_the_same_one():
    assert seed_from(" 2024 ") == 2024
    assert seed_from("Zoë  Li") == seed_from("zoë li") != seed_from("Zoe Li")
    assert all(0 <= seed_from(text) <= MAX_SEED for text in ("", "-5", "1.5", "²", "9" * 40))


def test_a_new_seed_hides_the_mystery_before_its_data_change():
    settings = LearnSettings(guess="ou", stage="reveal")
    stages = []
    settings.param.watch(lambda _: stages.append(settings.stage), "seed")
    settings.reseed("3")
    assert (stages, settings.guess) == (["look"], "none")


def test_each_round_has_data_of_its_own_and_a_new_name_starts_at_the_first():
    room = classroom(seed="Ada")
    data, specs = room.data("mystery"), []
    for _ in range(3):
        specs.append(data.spec)
        room.settings.next_round()
    assert len(set(specs)) == 3 and specs[0] == f"mystery_{seed_from('Ada')}"
    room.settings.reseed("4")
    assert data.result is simulated("mystery_4")
