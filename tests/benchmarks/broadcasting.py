"""What viewers cost a reflector that serves them itself, one that has a relay, and those who take part."""

import os
import resource
import shutil
import statistics
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import astuple, dataclass
from pathlib import Path

from .programs import LOAD, Process, Row, address_of, at, cpu_s, load, memory_mb, ratio, read, reflector, running

ROUNDS = 5
SECONDS = 6
PEOPLE, RATE = 8, 20


@dataclass
class Stage:
    """A show with so many viewers. The share of a core and the memory are the ordering reflector's."""

    core: float
    mb: float
    median_ms: float
    p99_ms: float
    joining_s: float


@contextmanager
def awake() -> Iterator[None]:
    """Waking an idle core is charged to whoever does it, and would count against a small audience only."""
    with ExitStack() as stack:
        for _ in os.sched_getaffinity(0):
            stack.enter_context(running("chrt", "--idle", "0", sys.executable, "-c", "while True: pass"))
        yield


def measure(edge: Process, talk: Process, joining_s: float) -> Stage:
    print(file=talk.stdin, flush=True)
    read(talk)
    before = cpu_s(edge)
    read(talk)
    core, mb, latency = (cpu_s(edge) - before) / SECONDS, memory_mb(edge), read(talk)
    return Stage(core, mb, latency["median_ms"], latency["p99_ms"], joining_s)


def show(folder: Path, audiences: list[int], is_relayed: bool = False) -> list[Stage]:
    """The audience grows to each of these sizes while the people go on."""
    with ExitStack() as stack:
        edge, link = stack.enter_context(reflector(folder / "edge"))
        invites = load("found", link)
        if is_relayed:
            shutil.copytree(folder / "edge", folder / "relay", ignore=shutil.ignore_patterns("islands"))
            _, link = stack.enter_context(reflector(folder / "relay", "--relay-for", address_of(link)))
        chatter = map(str, [PEOPLE, RATE, SECONDS])
        talk = stack.enter_context(running(LOAD, "talk", "replica", invites["editor"], *chatter, "--poses", "--cued"))
        read(talk)
        began, stages = time.monotonic(), []
        swarms: list[Process] = []
        for before, viewers in zip([0, *audiences], audiences):
            # Each viewer opens and executes everything, which is too much for one core. They stand in
            # for other machines, so they give way to the reflector and the people.
            watch = ["watch", at(address_of(link), invites["viewer"]), str((viewers - before) // 2)]
            joining = time.monotonic()
            halves = [stack.enter_context(running("nice", "-n5", LOAD, *watch)) for _ in range(2 if viewers else 0)]
            for half in halves:
                read(half)
            swarms += halves
            stages.append(measure(edge, talk, time.monotonic() - joining))
        # The people had begun 2 s before, so even the slowest viewer is less than that behind.
        sent = PEOPLE * RATE * (time.monotonic() - began)
        for swarm in swarms:
            assert swarm.stdin
            swarm.stdin.close()
        for fared in map(read, swarms):
            assert fared["messages"] > sent and fared["poses"] and not fared["repairs"], (fared, sent)
    shutil.rmtree(folder)
    return stages


def medians(rounds: list[list[Stage]]) -> list[Stage]:
    return [Stage(*map(statistics.median, zip(*map(astuple, each)))) for each in zip(*rounds)]


def broadcasting(folder: Path) -> list[Row]:
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 8192), most))
    with awake():
        alone, few, many = medians([show(folder / "show", [0, 100, 1000]) for _ in range(ROUNDS)])
        unwatched, relayed = medians([show(folder / "show", [0, 1000], True) for _ in range(ROUNDS)])
    return [
        ratio("CPU for each viewer at 1,000, against 100", many.core - alone.core, (few.core - alone.core) * 10, 1, "ms a second"),
        ratio("Memory for each viewer at 1,000, against 100", many.mb - alone.mb, (few.mb - alone.mb) * 10, 1, "kB"),
        ratio("Ordering CPU with 1,000 viewers at a relay, against none", relayed.core * 100, unwatched.core * 100, 1.1, "% of a core"),
        ratio("The people's median latency with 1,000 viewers, against none", many.median_ms, alone.median_ms, None, "ms"),
        ratio("Their p99", many.p99_ms, alone.p99_ms, None, "ms"),
        Row("Seconds for 900 more viewers to join the show", round(many.joining_s, 1), None, "32 at a time"),
    ]
