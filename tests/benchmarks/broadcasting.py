"""What viewers cost a reflector that serves them itself, one that has a relay, and those who take part."""

import os
import resource
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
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


class Show:
    """People who go on talking, and an audience that can grow meanwhile."""

    def __init__(self, stack: ExitStack, is_relayed: bool = False) -> None:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self.stack, (self.edge, link) = stack, stack.enter_context(reflector(folder / "edge"))
        invites = load("found", link)
        if is_relayed:
            shutil.copytree(folder / "edge", folder / "relay", ignore=shutil.ignore_patterns("islands"))
            _, link = stack.enter_context(reflector(folder / "relay", "--relay-for", address_of(link)))
        self.invite = at(address_of(link), invites["viewer"])
        chatter = map(str, [PEOPLE, RATE, SECONDS])
        self.talk = stack.enter_context(running(LOAD, "talk", "replica", invites["editor"], *chatter, "--poses", "--cued"))
        read(self.talk)
        self.began, self.joining_s = time.monotonic(), 0.0
        self.swarms: list[Process] = []

    def add_viewers(self, viewers: int) -> None:
        # Each viewer opens and executes everything, which is too much for one core. They stand in
        # for other machines, so they give way to the reflector and the people.
        began, watch = time.monotonic(), [str(LOAD), "watch", self.invite, str(viewers // 2)]
        halves = [self.stack.enter_context(running("nice", "-n5", *watch)) for _ in range(2)]
        for half in halves:
            read(half)
        self.swarms += halves
        self.joining_s = time.monotonic() - began

    def measure(self) -> Stage:
        print(file=self.talk.stdin, flush=True)
        read(self.talk)
        before = cpu_s(self.edge)
        read(self.talk)
        core, mb, latency = (cpu_s(self.edge) - before) / SECONDS, memory_mb(self.edge), read(self.talk)
        return Stage(core, mb, latency["median_ms"], latency["p99_ms"], self.joining_s)

    def end(self) -> None:
        # The people had begun 2 s before, so even the slowest viewer is less than that behind.
        sent = PEOPLE * RATE * (time.monotonic() - self.began)
        for swarm in self.swarms:
            assert swarm.stdin
            swarm.stdin.close()
        for fared in map(read, self.swarms):
            assert fared["messages"] > sent and fared["poses"] and not fared["repairs"], (fared, sent)


def served_directly() -> list[Stage]:
    """With no viewers, 100 and 1,000."""
    with ExitStack() as stack:
        show = Show(stack)
        stages = [show.measure()]
        for more in [100, 900]:
            show.add_viewers(more)
            stages.append(show.measure())
        show.end()
        return stages


def served_by_a_relay() -> list[Stage]:
    """With no viewers, with 1,000, and meanwhile another show that has none.

    Shared cores drift by more than the target allows, so the last two are measured at once.
    """
    with ExitStack() as stack, ThreadPoolExecutor(2) as both:
        show, unwatched = Show(stack, is_relayed=True), Show(stack)
        before = show.measure()
        show.add_viewers(1000)
        stages = [before, *both.map(Show.measure, [show, unwatched])]
        show.end()
        return stages


def medians(rounds: list[list[Stage]]) -> list[Stage]:
    return [Stage(*map(statistics.median, zip(*map(astuple, each)))) for each in zip(*rounds)]


def broadcasting() -> list[Row]:
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 8192), most))
    with awake():
        alone, few, many = medians([served_directly() for _ in range(ROUNDS)])
        before, relayed, unwatched = medians([served_by_a_relay() for _ in range(ROUNDS)])
    return [
        ratio("CPU for each viewer at 1,000, against 100", many.core - alone.core, (few.core - alone.core) * 10, 1, "ms a second"),
        ratio("Memory for each viewer at 1,000, against 100", many.mb - alone.mb, (few.mb - alone.mb) * 10, 1, "kB"),
        ratio("Ordering CPU with 1,000 viewers at a relay, against none", relayed.core * 100, unwatched.core * 100, 1.1, "% of a core"),
        ratio("The same, against itself before they came", relayed.core * 100, before.core * 100, None, "% of a core"),
        ratio("The people's median latency with those at a relay, against none", relayed.median_ms, unwatched.median_ms, None, "ms"),
        ratio("That with 1,000 at their own reflector", many.median_ms, alone.median_ms, None, "ms"),
        ratio("Their p99", many.p99_ms, alone.p99_ms, None, "ms"),
        Row("Seconds for 900 more viewers to join the show", round(many.joining_s, 1), None, "32 at a time"),
    ]
