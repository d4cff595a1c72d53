import asyncio
import threading

import param
import pytest

import traitscope as ts
from traitscope.app import BoundedModel, MultirateModel
from traitscope.app.models.capacity import CAPACITY
from traitscope.app.models.live import Live, Slow, on_screen


class Dial(param.Parameterized):
    value = param.Integer(0)


async def until(holds):
    async with asyncio.timeout(30):
        while not holds():
            await asyncio.sleep(0.002)


def test_a_model_holds_the_fit_of_its_settings():
    data = ts.example("mammals")
    model = MultirateModel(data, lam=1)
    model.lam = 10
    assert model.result.log_likelihood == ts.fit_multirate(data, lam=10).log_likelihood


def test_a_bound_inside_the_data_gives_a_message_and_keeps_the_last_fit():
    model = BoundedModel(ts.example("mammals"))
    good = model.result
    model.lower = 3
    assert model.result is good
    assert "inside the data" in model.error
    model.lower = 0
    assert (model.result.lower, model.error) == (0, "")


def test_a_fit_is_not_kept_beside_other_data():
    model = BoundedModel(ts.example("anoles"), lower=3)
    model.data = ts.example("mammals")
    assert model.result is None
    assert model.error


def test_the_last_value_wins_and_overtaken_ones_are_skipped():
    async def drag():
        dial, calls, release = Dial(), [], threading.Event()

        def slow(value):
            calls.append(value)
            release.wait()
            return value

        live = Live(slow, {"value": dial.param.value}, background=True)
        await until(lambda: calls)
        for value in range(1, 50):
            dial.value = value
        release.set()
        await until(lambda: live.state == "done")
        return calls, live.result

    assert asyncio.run(drag()) == ([0, 49], 49)


def test_a_resting_result_is_cleared_by_a_change_and_catches_up_when_it_wakes():
    dial = Dial()
    live = Live(lambda value: value, {"value": dial.param.value})
    live.active = False
    assert live.result == 0
    dial.value = 5
    assert live.result is None
    live.active = True
    assert live.result == 5


def endless(started, stopped):
    def run(value, progress):
        if value:
            return value
        started.set()
        try:
            while True:
                progress(1, 2)
                stopped.wait(0.002)
        finally:
            stopped.set()

    return run


@pytest.mark.parametrize("stop", [Live.cancel, Live.close])
def test_slow_work_reports_progress_and_stops_when_told(stop):
    async def run():
        started, stopped = threading.Event(), threading.Event()
        job = Live(endless(started, stopped), {"value": 0}, background=True, slow=Slow())
        await until(lambda: job.progress == 0.5)
        stop(job)
        await until(stopped.is_set)
        return job.state, job.result

    assert asyncio.run(run()) == ("waiting", None)


def test_slow_work_drops_its_result_at_once_and_starts_again_on_new_inputs():
    async def run():
        dial, started, stopped = Dial(value=1), threading.Event(), threading.Event()
        job = Live(
            endless(started, stopped), {"value": dial.param.value}, background=True, slow=Slow()
        )
        await until(lambda: job.result == 1)
        dial.value = 0
        assert (job.result, job.state) == (None, "running")
        await until(started.is_set)
        dial.value = 2
        await until(lambda: job.state == "done")
        return job.result, stopped.is_set()

    assert asyncio.run(run()) == (2, True)


@pytest.mark.parametrize(("public", "runs"), [(True, 1), (False, 3)])
def test_only_public_work_is_shared_between_visitors(public, runs):
    calls = []

    def work(value):
        calls.append(value)
        return value

    jobs = [Live(work, {"value": 7}, slow=Slow(shared=lambda _: public)) for _ in range(3)]
    assert [job.result for job in jobs] == [7, 7, 7]
    assert len(calls) == runs


def test_slow_work_is_stopped_politely_when_memory_runs_out(monkeypatch):
    monkeypatch.setattr(CAPACITY, "memory", 1)
    work = Live(endless(threading.Event(), threading.Event()), {"value": 0}, slow=Slow())
    assert "too little memory" in work.error


def test_code_gets_its_fit_at_once_even_while_one_from_the_screen_is_under_way():
    async def run():
        model = MultirateModel(ts.example("mammals"), lam=1)
        with on_screen():
            model.lam = 2
        assert (model.result.lam, model.state) == (1, "running")
        await asyncio.sleep(0)
        model.lam = 3
        at_once = model.result.lam
        await asyncio.sleep(0.1)
        return at_once, model.result.lam

    assert asyncio.run(run()) == (3, 3)
