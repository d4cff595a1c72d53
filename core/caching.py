"""A cached property that leaves threads free."""

import functools
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any, TypeVar

Value = TypeVar("Value", covariant=True)


class cached_property(functools.cached_property[Value]):  # noqa: TID251
    """Python 3.11 has one lock for all instances, so that replicates and visitors take turns."""

    def __init__(self, function: Callable[[Any], Value]) -> None:
        super().__init__(function)
        self.lock = nullcontext()
