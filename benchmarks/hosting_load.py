"""A class on one server, on loopback: latency, memory, and work left by a closed tab.

python benchmarks/hosting_load.py

The visitors speak Bokeh's protocol without drawing, since 30 browsers would not fit beside the
server. Needs the `test` extra.
"""

import argparse
import asyncio
import json
import os
import random
import re
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from timing import duration
from tornado.httpclient import AsyncHTTPClient
from tornado.websocket import websocket_connect

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from browsing import running_server

LONG_BOOTSTRAP = "?example=liolaemids&lower=fit&upper=fit&se=fit"


def objects(value: Any) -> Iterator[dict]:
    """Every model in a message."""
    if isinstance(value, dict):
        if value.get("type") == "object":
            yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from objects(item)


class Visitor:
    """One tab."""

    def __init__(self) -> None:
        self.slider = self.tree = ""
        self.redrawn, self.ready = asyncio.Event(), asyncio.Event()
        self.progress, self.place = "", 0

    async def open(self, url: str, query: str = "") -> "Visitor":
        page = (await AsyncHTTPClient().fetch(url + query, request_timeout=300)).body.decode()
        token = re.search(r'"token": ?"([^"]+)"', page)[1]
        address = url.replace("http", "ws") + "ws"
        self.socket = await websocket_connect(address, subprotocols=["bokeh", token])
        await self.socket.read_message()  # the server's greeting
        self.reader = asyncio.create_task(self._read())
        self._send("PULL-DOC-REQ", {})
        await asyncio.wait_for(self.ready.wait(), 60)
        return self

    def close(self) -> None:
        self.reader.cancel()
        self.socket.close()

    async def slide(self, position: float) -> float:
        """Seconds until the tree's new colours arrive."""
        self.redrawn.clear()
        start = time.perf_counter()
        self._patch(kind="ModelChanged", model={"id": self.slider}, attr="value", new=position)
        await asyncio.wait_for(self.redrawn.wait(), 30)
        return time.perf_counter() - start

    def _patch(self, **event: Any) -> None:
        self._send("PATCH-DOC", {"events": [event]})

    def _send(self, kind: str, content: dict) -> None:
        for part in ({"msgid": str(time.time_ns()), "msgtype": kind}, {}, content):
            self.socket.write_message(json.dumps(part))

    async def _read(self) -> None:
        while (message := await self.socket.read_message()) is not None:
            if isinstance(message, bytes):
                continue
            if not self.ready.is_set():
                self._look_for_controls(json.loads(message))
            elif f'"id":"{self.tree}"' in message.replace(" ", ""):
                self.redrawn.set()
            elif found := re.search(
                r"Test of the bounds: running, \d+%|vidence of bounds", message
            ):
                self.progress = found[0]

    def _look_for_controls(self, content: dict) -> None:
        if "doc" in content:
            loaded = {"type": "event", "name": "document_ready", "values": {"type": "map"}}
            self._patch(kind="MessageSent", msg_type="bokeh_event", msg_data=loaded)
        for model in objects(content):
            attributes = model.get("attributes", {})
            if "lambda-slider" in attributes.get("css_classes", ()):
                self.slider = attributes["data"]["id"]
            if model["name"] == "Figure" and attributes.get("name") == "tree":
                layers = [renderer["attributes"] for renderer in attributes["renderers"]]
                self.tree = next(x["data_source"]["id"] for x in layers if x["name"] == "branches")
        if self.slider and self.tree:
            self.ready.set()


async def keep_sliding(visitor: Visitor, seconds: int, draw: random.Random) -> list[float]:
    """A move a second, each to another λ/H between 0.01 and 100."""
    begin, found = time.perf_counter() + draw.random(), []
    for second in range(seconds):
        await asyncio.sleep(begin + second - time.perf_counter())
        late = time.perf_counter() - begin - second
        visitor.place = (visitor.place + draw.randrange(1, 80)) % 80
        found.append(late + await visitor.slide(visitor.place / 20 - 1.99))
    return found


async def lesson(visitors: list[Visitor], seconds: int, label: str) -> None:
    runs = (keep_sliding(v, seconds, random.Random(label + str(i))) for i, v in enumerate(visitors))
    found = np.concatenate(await asyncio.gather(*runs))
    median, high = map(duration, np.quantile(found, [0.5, 0.95]))
    print(f"{label}: {len(found)} updates, median {median}, 95% within {high}", flush=True)


async def busy_share(server: psutil.Process) -> str:
    server.cpu_percent()
    await asyncio.sleep(2)
    return f"{server.cpu_percent():.0f}% of a core"


async def classroom(url: str, server: psutil.Process, size: int, seconds: int) -> None:
    start = time.perf_counter()
    visitors = await asyncio.gather(*(Visitor().open(url) for _ in range(size)))
    print(
        f"{size} visitors at once all have a picture after {duration(time.perf_counter() - start)}"
    )
    await asyncio.sleep(5)
    await lesson(visitors, seconds, "Sliding")
    heavy = await Visitor().open(url, LONG_BOOTSTRAP)
    await lesson(visitors, seconds, "Sliding beside a bootstrap")
    print(f"The bootstrap by then: {heavy.progress}, on {await busy_share(server)}")
    heavy.close()
    await asyncio.sleep(12)
    print(f"12 s after its tab closed: {await busy_share(server)}")
    for visitor in visitors:
        visitor.close()


async def memory(url: str, server: psutil.Process, visits: int) -> None:
    async def visit_many(count: int) -> str:
        for _ in range(count):
            visitor = await Visitor().open(url)
            await visitor.slide(1.0)
            visitor.close()
        await asyncio.sleep(20)
        return f"{server.memory_info().rss / 1e6:.0f} MB"

    print(f"Memory after 20 visits: {await visit_many(20)}", flush=True)
    print(f"and after {visits} more: {await visit_many(visits)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--visitors", type=int, default=30)
    parser.add_argument("--seconds", type=int, default=20)
    parser.add_argument("--visits", type=int, default=200)
    parser.add_argument("--example", default="anoles")
    parser.add_argument("--log", default=os.devnull, help="a file for the server's output")
    options = parser.parse_args()

    async def run(url: str, server: psutil.Process) -> None:
        (await Visitor().open(url)).close()  # loads the compiled code
        if options.visitors:
            await classroom(url, server, options.visitors, options.seconds)
        if options.visits:
            await memory(url, server, options.visits)

    with running_server("--example", options.example, log=options.log) as running:
        asyncio.run(run(running.url, psutil.Process(running.pid)))


if __name__ == "__main__":
    main()
