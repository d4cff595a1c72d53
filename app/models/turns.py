"""Work that no one is waiting on takes turns, and visitors at work are served in between."""

import asyncio
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

_GAP = 0.008  # seconds
_MOVE = 0.05  # Enough for a slider's fit and pictures.
_LULL = 0.3  # After so long without a turn, the next need not wait.


@dataclass
class _Queue:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    last: float = -_LULL
    urgent: float = -_LULL


_queues: WeakKeyDictionary[asyncio.AbstractEventLoop, _Queue] = WeakKeyDictionary()


async def wait_for_turn() -> None:
    """Await this just before a long stretch of work on the event loop."""
    loop = asyncio.get_running_loop()
    queue = _queues.setdefault(loop, _Queue())
    async with queue.lock:
        await asyncio.sleep(_GAP if loop.time() - queue.last < _LULL else 0)
        if loop.time() - queue.urgent < _MOVE:
            await asyncio.sleep(_MOVE)
        queue.last = loop.time()


def give_way() -> None:
    """A visitor has just acted, so the next turn can wait a moment."""
    loop = asyncio.get_running_loop()
    _queues.setdefault(loop, _Queue()).urgent = loop.time()
