"""Commands that cannot finish give one plain message, their exit status, and no traceback."""

import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from distributed import LocalCluster
from sample_files import CLEAN

from traitscope.app.cli import main

COMMAND = [sys.executable, "-m", "traitscope"]
FIT = [*COMMAND, "fit", "--example", "mammals"]
LONG = ["test-bounds", "--example", "turtles", "--replicates", "100000", "-q"]
POSIX = pytest.mark.skipif(os.name != "posix", reason="needs signals and /dev/full")
QUIET = {"host": "127.0.0.1", "dashboard_address": None, "processes": False, "protocol": "tcp://"}


@POSIX
@pytest.mark.parametrize("arguments", [["--version"], FIT[3:], [*FIT[3:], "--json"]])
def test_output_that_is_full(arguments):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(
            [*COMMAND, *arguments], stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert done.returncode == 1
    assert done.stderr == "traitscope: Cannot print the result: No space left on device.\n"


@POSIX
def test_output_that_is_closed():
    done = subprocess.run(FIT, preexec_fn=lambda: os.close(1), stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "standard output is closed" in done.stderr


@POSIX
@pytest.mark.parametrize("command", ["fit", "many"])
def test_an_interrupt_that_lands_in_compiled_code(monkeypatch, capsys, command):
    def interrupted_kernel(*_):
        try:
            signal.raise_signal(signal.SIGINT)
        except KeyboardInterrupt as interrupt:
            raise SystemError("returned a result with an exception set") from interrupt

    monkeypatch.setattr("traitscope.bounded.likelihood.log_likelihood_and_root", interrupted_kernel)
    assert main([command, *map(str, CLEAN), "--log", "--model", "bounded", "--se", "none"]) == 130
    assert capsys.readouterr() == ("", "traitscope: stopped.\n")


def test_signs_are_spelt_out_where_the_output_cannot_hold_them():
    printed = subprocess.check_output(FIT, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert b"lambda" in printed
    assert b"\\u" not in printed


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr("traitscope.app.cli.cluster.PATIENCE", 1.0)


def test_a_scheduler_without_workers(impatient, capsys):
    with LocalCluster(n_workers=0, **QUIET) as cluster:
        assert main([*LONG[:3], "-q", "--scheduler", cluster.scheduler_address]) == 1
    assert "has no workers" in capsys.readouterr().err.splitlines()[-1]


def test_a_scheduler_that_stops(impatient, capsys):
    cluster = LocalCluster(n_workers=1, **QUIET)

    def stop_once_busy():
        while not cluster.scheduler.tasks:
            time.sleep(0.05)
        cluster.close()

    threading.Thread(target=stop_once_busy, daemon=True).start()
    assert main([*LONG[:4], "3000", "-q", "--scheduler", cluster.scheduler_address]) == 1
    assert "The Dask" in capsys.readouterr().err.splitlines()[-1]


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs processor affinity")
def test_only_the_cores_that_the_process_may_use_are_counted():
    code = (
        "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]);"
        "from traitscope.parallel import cores; print(cores())"
    )
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b"1"
