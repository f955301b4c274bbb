"""What viewers cost a reflector that serves them itself, and one that has a relay."""

import resource
import shutil
import statistics
from contextlib import ExitStack
from pathlib import Path

from .programs import LOAD, Row, address_of, at, cpu_s, load, memory_mb, ratio, read, reflector, running

ROUNDS = 3
SECONDS = 6
PEOPLE, RATE = 8, 20


def show(folder: Path, viewers: int, is_relayed: bool = False) -> tuple[float, float]:
    """The ordering reflector's share of a core, and its MB."""
    with ExitStack() as stack:
        edge, link = stack.enter_context(reflector(folder / "edge"))
        invites = load("found", link)
        if is_relayed:
            shutil.copytree(folder / "edge", folder / "relay", ignore=shutil.ignore_patterns("islands"))
            _, link = stack.enter_context(reflector(folder / "relay", "--relay-for", address_of(link)))
        # Each viewer opens and executes everything, which is too much for one core.
        watch = ["watch", at(address_of(link), invites["viewer"]), str(viewers // 2)]
        halves = [stack.enter_context(running(LOAD, *watch)) for _ in range(2 if viewers else 0)]
        for half in halves:
            read(half)
        chatter = map(str, [PEOPLE, RATE, SECONDS])
        talk = stack.enter_context(running(LOAD, "talk", "replica", invites["editor"], *chatter, "--poses"))
        read(talk)
        before = cpu_s(edge)
        read(talk)
        cost = (cpu_s(edge) - before) / SECONDS, memory_mb(edge)
        for half in halves:
            assert half.stdin
            half.stdin.close()
            # Even the slowest has kept up.
            fared = read(half)
            assert fared["messages"] > PEOPLE * RATE * SECONDS and fared["poses"] and not fared["repairs"], fared
    shutil.rmtree(folder)
    return cost


def broadcasting(folder: Path) -> list[Row]:
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 8192), most))
    cases = [(0, False), (100, False), (1000, False), (1000, True)]
    rounds = [[show(folder / "broadcast", *case) for case in cases] for _ in range(ROUNDS)]
    alone, few, many, relayed = ([statistics.median(it) for it in zip(*each)] for each in zip(*rounds))

    def each(column: int, scale: float) -> tuple[float, float]:
        return (many[column] - alone[column]) / 1000 * scale, (few[column] - alone[column]) / 100 * scale

    return [
        ratio("CPU for each viewer at 1,000, against 100", *each(0, 1000), 1, "ms a second"),
        ratio("Memory for each viewer at 1,000, against 100", *each(1, 1000), 1, "kB"),
        ratio("Ordering CPU with 1,000 viewers at a relay, against none", relayed[0] * 100, alone[0] * 100, 1.1, "% of a core"),
    ]
