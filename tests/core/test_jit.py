import importlib
import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import ModuleType

import pytest
from numba.core.dispatcher import Dispatcher

import traitscope
from traitscope import jit

HEAD = "from pack.jit import kernel\n"
CALLEE = HEAD + "@kernel\ndef inner():\n    return {}\n"
CALLER = HEAD + "from pack.callee import inner\n@kernel\ndef outer():\n    return inner()\n"
RUN = "from pack.caller import outer; print(outer(), sum(outer.stats.cache_hits.values()))"


@pytest.fixture
def package(tmp_path):
    folder = tmp_path / "pack"
    folder.mkdir()
    shutil.copy(jit.__file__, folder)
    (folder / "callee.py").write_text(CALLEE.format(1))
    (folder / "caller.py").write_text(CALLER)
    return folder


def run(package, **variables):
    """The kernel's answer, and how often it came from the cache."""
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1", "NUMBA_CACHE_DIR": ""} | variables
    options = {"cwd": package.parent, "env": environment, "text": True}
    return subprocess.check_output([sys.executable, "-c", RUN], **options).split()


def test_a_change_in_another_files_kernel_is_compiled_and_nothing_else_is(package):
    assert [run(package), run(package)] == [["1", "0"], ["1", "1"]]
    (package / "callee.py").write_text(CALLEE.format(2))
    assert run(package) == ["2", "0"]


def test_kernels_run_with_nowhere_to_write_a_cache(package):
    blocked = package / "__pycache__"
    blocked.write_text("A file in the folder's place stops even an administrator.")
    assert run(package, HOME=str(blocked), XDG_CACHE_HOME=str(blocked)) == ["1", "0"]


def test_whatever_a_kernel_imports_is_in_a_file_that_keys_the_cache():
    root, keyed = Path(traitscope.__file__).parent, jit.kernel_files()
    names = [".".join(file.relative_to(root).with_suffix("").parts) for file in keyed]
    modules = [importlib.import_module(f"traitscope.{n}") for n in names if n != "jit"]
    sources = "\n" + "\n".join(file.read_text(encoding="utf-8") for file in keyed)
    used = {
        name
        for module in modules
        for kernel in vars(module).values()
        if isinstance(kernel, Dispatcher)
        for name in kernel.py_func.__code__.co_names
        if name in kernel.py_func.__globals__
        and not isinstance(kernel.py_func.__globals__[name], ModuleType)
    }
    forms = "\ndef {}(", "\nclass {}(", "\n{} =", "\n{}: ", "\n{}, ", ", {} =", ", {}, "
    assert {"UNOBSERVED", "prune_upward"} <= used
    assert {name for name in used if not any(f.format(name) in sources for f in forms)} == set()
