import inspect
import subprocess
import sys

import pytest

import traitscope as ts
from traitscope.declarations import resolve
from traitscope.inference.model import COMPARISON, VERDICTS
from traitscope.models import ANALYSES, MODELS, SCENARIOS


@pytest.mark.parametrize(
    "analysis", [*ANALYSES.values(), COMPARISON, VERDICTS], ids=lambda a: a.name
)
def test_a_declaration_has_its_functions_defaults_and_a_public_name(analysis):
    function = resolve(analysis.function)
    taken = inspect.signature(function).parameters
    for setting in analysis.settings:
        assert setting.several or taken[setting.name].default == setting.default, setting.name
    assert "." in function.__qualname__ or getattr(ts, function.__name__) is function


def test_everything_that_a_model_names_exists():
    paths = [scenario.process for scenario in SCENARIOS.values()]
    for model in MODELS.values():
        paths += [row.function for row in model.rows] + [path for _, path in model.rivals]
    assert all(callable(resolve(path)) for path in paths)


def test_the_registry_and_the_commands_help_load_nothing_numerical():
    code = "import sys, traitscope.app.cli as cli; cli.build_parser(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"numpy", "numba", "panel"}.isdisjoint(loaded)
