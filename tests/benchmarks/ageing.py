"""Whether a world is slower to join, or larger on the disk, for being old."""

import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from .programs import BINARIES, Json, Row, ask, new_world, running

OBJECTS = 1000
MESSAGES = 10_000
# Store and replay grow between checkpoints, so each world is sampled at several points of that cycle.
SAMPLES = 15
MESSAGES_BETWEEN_SAMPLES = 137


class World:
    """A world of OBJECTS boxes on a reflector of its own, which every message only rearranges."""

    def __init__(self, folder: Path, messages: int) -> None:
        self.folder, self.messages = folder, messages

    def agent(self, invite: str) -> list[str | Path]:
        return [BINARIES / "tulgey", "agent", invite, "--data", self.folder / "person"]

    def samples(self) -> Iterator[tuple[float, int]]:
        """The seconds that a newcomer takes to join, and the bytes stored, while the author stays."""
        store = self.folder / "edge"
        with new_world(self.folder, "empty") as invite:
            with running(*self.agent(invite)) as author:
                ids = [reply["id"] for reply in ask(author, [{"do": "create", "kind": "box"}] * OBJECTS)]

                def edit(count: int) -> None:
                    moves: list[Json] = [
                        {"do": "set", "id": ids[n % OBJECTS], "at": [n % OBJECTS, 1, n % 7]}
                        for n in range(count)
                    ]
                    ask(author, [*moves, {"do": "sync"}, {"do": "wait", "ms": 150}])

                edit(self.messages)
                for _ in range(SAMPLES):
                    edit(MESSAGES_BETWEEN_SAMPLES)
                    size = sum(file.stat().st_size for file in store.rglob("*") if file.is_file())
                    start = time.perf_counter()
                    with running(*self.agent(invite)) as newcomer:
                        ask(newcomer, [{"do": "status"}])
                        seconds = time.perf_counter() - start
                    yield seconds, size


def ageing(folder: Path) -> list[Row]:
    worlds = World(folder / "young", MESSAGES), World(folder / "old", 10 * MESSAGES)
    # In turns, so that a busy moment on the machine weighs on both alike.
    young, old = zip(*zip(*(world.samples() for world in worlds), strict=True))
    join = [statistics.median(seconds for seconds, _ in samples) for samples in (young, old)]
    store = [max(size for _, size in samples) for samples in (young, old)]
    return [
        Row(
            "Join time after ten times the messages",
            round(join[1] / join[0], 2),
            1.5,
            f"{join[1] * 1000:.0f} ms against {join[0] * 1000:.0f} ms",
        ),
        Row(
            "Store size after ten times the messages",
            round(store[1] / store[0], 2),
            2,
            f"{store[1] // 1000} kB against {store[0] // 1000} kB",
        ),
    ]
