"""A Dask cluster as an executor that does not wait for ever."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future
from contextlib import contextmanager, suppress
from typing import Any

from traitscope.app.cli.failures import UnfinishedError
from traitscope.errors import InputError

PATIENCE = 10.0
"""Seconds to wait for a scheduler that has no workers, or that does not answer."""


@contextmanager
def cluster(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError('--scheduler needs Dask: pip install "dask[distributed]".') from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # One message says it all.
    try:
        client = Client(address, timeout=5, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {address} ({error}). Give the address that "
            "`dask scheduler` printed."
        ) from None
    watched = _Watched(client, address)
    try:
        yield watched
    finally:
        watched.shutdown()


class _Watched(Executor):
    """Fails every job that is waiting, once the cluster has gone too long without a worker."""

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._executor = client.get_executor(pure=False)
        self._waiting: set[Future] = set()
        self._done, self._lock = threading.Event(), threading.RLock()
        self._seen = self._answered = time.monotonic()
        for watcher in (self._ask, self._watch):  # Asking a stopped scheduler can hang.
            threading.Thread(target=watcher, daemon=True).start()

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future:
        outer: Future = Future()
        try:
            inner = self._executor.submit(function, *args, **kwargs)
        except Exception:
            if self._client.status == "running":
                raise
            raise self._stopped() from None
        self._waiting.add(outer)
        inner.add_done_callback(lambda _: self._pass_on(inner, outer))
        return outer

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._done.set()
        with suppress(Exception):  # There may be nothing left to take leave of.
            self._client.close(timeout=2)

    def _pass_on(self, inner: Future, outer: Future) -> None:
        error = CancelledError() if inner.cancelled() else inner.exception()
        lost = error is not None and type(error).__module__.startswith(
            ("distributed", "concurrent")
        )
        self._settle(outer, self._stopped() if lost else error, None if error else inner.result())

    def _settle(self, outer: Future, error: BaseException | None, result: Any = None) -> None:
        with self._lock:
            self._waiting.discard(outer)
            if not outer.done():
                outer.set_exception(error) if error else outer.set_result(result)

    def _ask(self) -> None:
        while not self._done.is_set():
            with suppress(Exception):
                if self._client.nthreads():
                    self._seen = time.monotonic()
                self._answered = time.monotonic()
            self._done.wait(PATIENCE / 10)

    def _watch(self) -> None:
        while not self._done.wait(PATIENCE / 20):
            if time.monotonic() - self._seen > PATIENCE:
                idle = UnfinishedError(
                    f"The Dask scheduler at {self._address} has no workers. Start some with "
                    "`dask worker`, or leave out --scheduler."
                )
                answers = time.monotonic() - self._answered < PATIENCE / 2
                for outer in list(self._waiting):
                    self._settle(outer, idle if answers else self._stopped())

    def _stopped(self) -> UnfinishedError:
        return UnfinishedError(
            f"The Dask cluster at {self._address} stopped before the work was done. Nothing was "
            "written."
        )
