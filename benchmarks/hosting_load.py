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

import traitscope as ts

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from browsing import running_server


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
        self.sheet = self.tree = ""
        self.elements: dict[str, dict] = {}
        self.redrawn, self.ready, self.judged = (asyncio.Event() for _ in range(3))
        self.place = self.turn = 0
        self.fetched = 0.0

    async def open(self, url: str, query: str = "") -> "Visitor":
        self.query, start = query, time.perf_counter()
        page = (await AsyncHTTPClient().fetch(url + query, request_timeout=300)).body.decode()
        self.fetched = time.perf_counter() - start
        token = re.search(r'"token": ?"([^"]+)"', page)[1]
        address = url.replace("http", "ws") + "ws"
        self.socket = await websocket_connect(
            address, subprotocols=["bokeh", token], max_message_size=10**9
        )
        self.socket.protocol.set_nodelay(True)  # as a browser does
        await self.socket.read_message()  # the server's greeting
        self.reader = asyncio.create_task(self._read())
        self._send("PULL-DOC-REQ", {})
        await asyncio.wait_for(self.ready.wait(), 300)
        return self

    def close(self) -> None:
        self.tell(next(int(n) for n, e in self.elements.items() if e["kind"] == "frame"), ["leave"])
        self.reader.cancel()
        self.socket.close()

    async def slide(self, position: float) -> float:
        """Seconds until the tree's new colours arrive."""
        self.redrawn.clear()
        start = time.perf_counter()
        self.tell(self.find("lambda-slider"), position)
        await asyncio.wait_for(self.redrawn.wait(), 60)
        return time.perf_counter() - start

    def find(self, css: str) -> int:
        return next(int(n) for n, shown in self.elements.items() if shown.get("css") == css)

    def tell(self, target: int | str, value: Any) -> None:
        self.turn += 1
        entries = [["model", {"id": self.sheet}], ["data", json.dumps([self.turn, target, value])]]
        self._event("data_event", entries)

    def _event(self, name: str, entries: list) -> None:
        event = {"type": "event", "name": name, "values": {"type": "map", "entries": entries}}
        sent = {"kind": "MessageSent", "msg_type": "bokeh_event", "msg_data": event}
        self._send("PATCH-DOC", {"events": [sent]})

    def _send(self, kind: str, content: dict) -> None:
        for part in ({"msgid": str(time.time_ns()), "msgtype": kind}, {}, content):
            self.socket.write_message(json.dumps(part))

    async def _read(self) -> None:
        while (message := await self.socket.read_message()) is not None:
            if isinstance(message, bytes) or len(message) < 100:
                continue
            if self.ready.is_set() and f'"id":"{self.tree}"' in message.replace(" ", ""):
                self.redrawn.set()
            if re.search("vidence of bounds|more confined than", message):
                self.judged.set()
            if not self.ready.is_set():
                self._start_up(json.loads(message))

    def _start_up(self, content: dict) -> None:
        """It is ready once it has all three plots."""
        if "doc" in content:
            self.sheet = content["doc"]["roots"][0]["id"]
            self._event("document_ready", [])
            self.tell("hello", 1)
        for model in objects(content):
            if model["name"] == "Plot" and model["attributes"]["name"] == "tree":
                layers = [renderer["attributes"] for renderer in model["attributes"]["renderers"]]
                named = (x for x in layers if x["name"] in ("branches", "raster"))
                self.tree = next(named)["data_source"]["id"]
        for event in (e for e in content.get("events", ()) if e["kind"] == "MessageSent"):
            update = json.loads(dict(event["msg_data"]["values"]["entries"])["data"])
            if not self.elements:
                self.tell(update["root"], ["open", self.query, ""])
            for number, changed in update["changes"].items():
                self.elements.setdefault(number, {}).update(changed)
        if sum(shown.get("place") is not None for shown in self.elements.values()) == 3:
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


async def keep_testing(url: str) -> None:
    """One tab after another, each on data for which no verdict has been kept."""
    for tip in ts.example("liolaemids").tree.tip_names:
        visitor = await Visitor().open(url, f"?example=liolaemids&without={tip}")
        try:
            await visitor.judged.wait()
        finally:
            visitor.close()


async def lesson(visitors: list[Visitor], seconds: int, label: str) -> None:
    runs = (keep_sliding(v, seconds, random.Random(label + str(i))) for i, v in enumerate(visitors))
    found = np.concatenate(await asyncio.gather(*runs))
    median, high = map(duration, np.quantile(found, [0.5, 0.95]))
    print(f"{label}: {len(found)} updates, median {median}, 95% within {high}", flush=True)


async def busy_share(server: psutil.Process) -> str:
    server.cpu_percent()
    await asyncio.sleep(2)
    return f"{server.cpu_percent():.0f}% of a core"


async def one_at_a_time(url: str, server: psutil.Process) -> None:
    before, fetched = sum(server.cpu_times()[:2]), []
    for _ in range(10):
        visitor = await Visitor().open(url)
        fetched.append(visitor.fetched)
        visitor.close()
    spent = duration((sum(server.cpu_times()[:2]) - before) / 10)
    print(f"Opening a page: {duration(np.median(fetched))} for its HTML, {spent} of CPU in all")


async def classroom(url: str, server: psutil.Process, size: int, seconds: int) -> None:
    working, stalls, start = await Visitor().open(url), [], time.perf_counter()
    arriving = asyncio.gather(*(Visitor().open(url) for _ in range(size)))
    while not arriving.done():
        stalls.append(await working.slide(len(stalls) % 40 / 20 - 1))
        await asyncio.sleep(0.2)
    print(
        f"{size} visitors at once all have their pictures after "
        f"{duration(time.perf_counter() - start)}; someone at work waits {duration(max(stalls))} "
        "at most"
    )
    working.close()
    visitors = await arriving
    await asyncio.sleep(5)
    await lesson(visitors, seconds, "Sliding")
    testing = asyncio.create_task(keep_testing(url))
    await lesson(visitors, seconds, "Sliding beside another visitor's tests")
    print(f"The tests by then take {await busy_share(server)}")
    testing.cancel()
    await asyncio.sleep(2)
    print(f"2 s after its tab closed: {await busy_share(server)}")
    for visitor in visitors:
        visitor.close()


async def memory(url: str, server: psutil.Process, visits: int) -> None:
    async def visit_many(count: int) -> str:
        for _ in range(count):
            visitor = await Visitor().open(url)
            await visitor.slide(1.0)
            visitor.close()
        await asyncio.sleep(45)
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
        await asyncio.sleep(3)
        await one_at_a_time(url, server)
        if options.visitors:
            await classroom(url, server, options.visitors, options.seconds)
        if options.visits:
            await memory(url, server, options.visits)

    with running_server("--example", options.example, log=options.log) as running:
        asyncio.run(run(running.url, psutil.Process(running.pid)))


if __name__ == "__main__":
    main()
