"""Latency, CPU and memory of the reflector, beside other relays under the same chatter."""

import statistics
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from pathlib import Path

from . import peers
from .programs import LOAD, Process, Row, cpu_s, load, memory_mb, ratio, read, reflector, running

ROUNDS = 3
SECONDS = 5


@dataclass
class Outcome:
    median_ms: float
    p99_ms: float
    cpu_us: float
    memory_mb: float


@contextmanager
def server(kind: str, folder: Path) -> Iterator[tuple[Process, str]]:
    """With what its clients are given."""
    if kind == "nats":
        [port] = peers.free_ports(1)
        with peers.nats(port) as process:
            yield process, f"127.0.0.1:{port}"
    elif kind in ("ws", "quinn"):
        with running(*(peers.node("relay.js") if kind == "ws" else [LOAD, "relay"])) as process:
            yield process, read(process)
    else:
        with reflector(folder / "relaying") as (process, link):
            yield process, load("found", link)["editor"]


def talk(kind: str, people: int, rate: int, folder: Path) -> Outcome:
    """With `replica/N`, all send and receive, and one in N executes."""
    kind, _, sampling = kind.partition("/")
    one_in = int(sampling or 1)
    numbers = [*map(str, [people, rate, SECONDS]), "--one-in", str(one_in)]
    with server(kind, folder) as (relay, to), running(LOAD, "talk", kind, to, *numbers) as talk:
        read(talk)
        before = cpu_s(relay)
        read(talk)
        spent, memory, heard = cpu_s(relay) - before, memory_mb(relay), read(talk)
    # Senders get their own too, and don't time those.
    deliveries = heard["count"] * one_in * people / (people - 1)
    return Outcome(heard["median_ms"], heard["p99_ms"], spent / deliveries * 1e6, memory)


def compare(kinds: list[str], people: int, rate: int, folder: Path) -> list[Outcome]:
    """In turns, so that a busy moment on the machine weighs on all alike."""
    rounds = [[astuple(talk(kind, people, rate, folder)) for kind in kinds] for _ in range(ROUNDS)]
    return [Outcome(*map(statistics.median, zip(*each))) for each in zip(*rounds)]


def relaying(folder: Path) -> list[Row]:
    ours, bare = compare(["client", "quinn"], 2, 100, folder)
    rows = [
        ratio("2 people, median latency, against a bare quinn relay", ours.median_ms, bare.median_ms, 2, "ms"),
        ratio("2 people, 99th percentile, against the same", ours.p99_ms, bare.p99_ms, 2, "ms"),
    ]
    busy = compare(["replica", "nats", "ws", "replica/8"], 64, 20, folder)
    # One core can't open and execute 328,000 messages a second, as 128 devices would.
    overloaded = compare(["replica/8", "nats", "ws"], 128, 20, folder)
    for index, peer in enumerate(["nats-server", "ws"], 1):
        rows += [
            ratio(f"64 people, median latency, against {peer}", busy[0].median_ms, busy[index].median_ms, 1.25, "ms"),
            ratio(f"64 people, 99th percentile, against {peer}", busy[0].p99_ms, busy[index].p99_ms, 1, "ms"),
            ratio(f"64 people, CPU a delivery, against {peer}", busy[0].cpu_us, busy[index].cpu_us, 0.9, "µs"),
            ratio(f"128 people, CPU a delivery, against {peer}", overloaded[0].cpu_us, overloaded[index].cpu_us, 0.5, "µs"),
            ratio(f"128 people, median latency, against {peer}", overloaded[0].median_ms, overloaded[index].median_ms, None, "ms"),
        ]
    for people, (ours, _, ws, *_) in [(64, busy), (128, overloaded)]:
        rows.append(ratio(f"{people} people, memory, against ws", ours.memory_mb, ws.memory_mb, 0.5, "MB"))
    return rows + [
        ratio("64 people, 8 executing, median latency, against nats-server", busy[3].median_ms, busy[1].median_ms, None, "ms"),
        ratio("64 people, 8 executing, 99th percentile, against the same", busy[3].p99_ms, busy[1].p99_ms, None, "ms"),
    ]
