"""Bytes on the wire, and a class on one Wi-Fi."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .programs import LOAD, Json, Process, Row, address_of, agent, ask, at, load, new_world, ratio, read, running

SECONDS = 15
PUPILS = 30

Counts = Callable[[], list[list[float]]]


@contextmanager
def link(invite: str, mbit_s: float = 10_000, loss: float = 0) -> Iterator[tuple[str, Counts]]:
    """The invite through it, and a way to get each client's bytes a second, up and down, since the last time."""
    with running(LOAD, "link", address_of(invite), str(mbit_s), str(loss)) as process:
        since = time.monotonic()

        def counts() -> list[list[float]]:
            nonlocal since
            print(file=process.stdin, flush=True)
            each, seconds = read(process), time.monotonic() - since
            since += seconds
            return [[count / seconds for count in client] for client in each]

        yield at(read(process), invite), counts


def kb_s(counts: Counts, meanwhile: Callable[[], object]) -> float:
    counts()
    meanwhile()
    return sum(map(sum, counts())) / 1000


def idle(folder: Path) -> float:
    with new_world(folder, "empty") as invite, link(invite) as (far, counts), agent(far, folder / "person"):
        time.sleep(2)
        return kb_s(counts, lambda: time.sleep(SECONDS))


def tumbling(folder: Path, bodies: int) -> tuple[float, float]:
    """The traffic of a guest, and that of the owner, who also uploads the checkpoints."""

    def tilt(owner: Process) -> None:
        for second in range(SECONDS):
            gravity = [9 * math.sin(second * 2), -6, 9 * math.cos(second * 2)]
            ask(owner, [{"do": "gravity", "gravity": gravity}, {"do": "wait", "ms": 1000}])

    boxes: list[Json] = [
        {"do": "create", "kind": "box", "physics": True, "at": [n % 10, 1 + n // 100, n // 10 % 10]} for n in range(bodies)
    ]
    with new_world(folder, "empty") as invite, link(invite) as (far, owners), agent(far, folder / "person") as owner:
        editors = ask(owner, [{"do": "invite", "role": "editor"}])[0]["invite"]
        with link(at(address_of(invite), editors)) as (far, guests), agent(far, folder / "guest"):
            ask(owner, [*boxes, {"do": "wait", "ms": 1000}])
            owners()
            return kb_s(guests, lambda: tilt(owner)), sum(map(sum, owners())) / 1000


def lesson(folder: Path, *air: float) -> tuple[float, float, Json]:
    """The seconds until the last is in, the most that one downloads in Mbit/s, and the latencies."""
    with new_world(folder, "island") as invite, link(invite, *air) as (far, counts):
        with running(LOAD, "crowd", far, str(PUPILS), "--speakers", "3", "--inputs") as crowd:
            last_in_s = read(crowd)["last_in_s"]
            counts()
            time.sleep(SECONDS)
            most = max(down for _, down in counts()) * 8 / 1e6
            assert crowd.stdin
            crowd.stdin.close()
            return last_in_s, most, read(crowd)


def traffic(folder: Path) -> list[Row]:
    with new_world(folder / "pose", "empty") as invite:
        pose = load("pose", invite)
    few, many = (tumbling(folder / f"tumbling-{bodies}", bodies) for bodies in (10, 1000))
    _, download, _ = lesson(folder / "class")
    last_in_s, _, latencies = lesson(folder / "wi-fi", 30, 0.02)
    rows = [
        Row("Bytes for a held object's pose, sealed and framed", pose, 90, "Croquet's are 272"),
        Row("Traffic of a still, empty world, kB/s", round(idle(folder / "idle"), 2), 1, "both ways; Croquet's is 3.7"),
        ratio("Traffic with 1,000 bodies tumbling, against 10", many[0], few[0], 1.1, "kB/s"),
        ratio("The same for the one who uploads checkpoints", many[1], few[1], 1.1, "kB/s"),
        Row("Download in a class of 30, Mbit/s", round(download, 2), 1, "the most of anyone; bare hands, 3 speaking"),
        Row("On Wi-Fi, seconds until the last of 30 is in", round(last_in_s, 2), None, "30 Mbit/s shared, 2% loss"),
    ]
    for name, words in [("executed", "another's replica"), ("shown", "another's frame")]:
        spread = latencies[name]
        detail = f"median; the 99th percentile is {spread['p99_ms']:.0f}"
        rows.append(Row(f"On Wi-Fi, ms from input to {words}", round(spread["median_ms"], 1), 10 if name == "shown" else None, detail))
    return rows
