"""What a heavy model costs its importer, the renderer, and everyone else while it arrives."""

import json
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .programs import BINARIES, Json, Row, agent, ask, in_rig, memory_mb, new_world, print_rows, running, wait_for

ROUNDS = 3
PING_EVERY_S = 0.005
QUIET_S = 8
EYE_M = 1.6


def building(folder: Path, megabytes: int) -> tuple[Path, Json]:
    """The file, and places to stand in it."""
    path = folder / f"building-{megabytes}.glb"
    return path, json.loads(subprocess.check_output([BINARIES / "examples/building", path, str(megabytes)]))


def cost(folder: Path, file: Path) -> tuple[float, float]:
    """The seconds until it is saved, and the growth of the importer's peak memory in MB."""
    with new_world(folder, "empty") as invite, agent(invite, folder / "importer") as importer:
        before, start = memory_mb(importer, "VmHWM"), time.perf_counter()
        ask(importer, [{"do": "import", "path": str(file)}, {"do": "sync"}])
        return time.perf_counter() - start, memory_mb(importer, "VmHWM") - before


def views(folder: Path, file: Path, places: Json) -> dict[str, list[Json]]:
    """Shots of the building on the island, and within it, each to all four sides."""
    with new_world(folder, "island") as invite, agent(invite, folder / "camera") as camera:

        def around(x: float, y: float, z: float) -> list[Json]:
            shot = {"do": "shot", "path": str(folder / "shot.png"), "from": [x, y, z], "pixels": [320, 180]}
            ways = [(1, 0), (-1, 0), (0, 1), (0, -1)]
            return ask(camera, [{**shot, "toward": [x + dx, y - 0.1, z + dz]} for dx, dz in ways])

        model = ask(camera, [{"do": "import", "path": str(file)}])[0]["id"]
        outside = around(0, 1.2, 1)
        ask(camera, [{"do": "adjust", "id": model, "true_scale": True}])
        outside += around(0, EYE_M, 25) + around(-45, EYE_M, 0)
        ask(camera, [{"do": "step_inside", "id": model, "spot": places["ground"]}])
        spots = [places[name] for name in ("ground", "landing", "room")]
        return {"outside": outside, "inside": [it for x, y, z in spots for it in around(x, y + EYE_M, z)]}


def importing(folder: Path) -> list[Row]:
    (small, _), (large, places) = building(folder, 15), building(folder, 150)
    rounds = [[cost(folder / f"{file.stem}-{n}", file) for file in (small, large)] for n in range(ROUNDS)]
    (small_s, small_mb), (large_s, large_mb) = (map(statistics.median, zip(*it)) for it in zip(*rounds))
    times = round(large.stat().st_size / small.stat().st_size, 1)
    rows = [
        Row("Import time at ten times the size", round(large_s / small_s, 2), times, f"{large_s:.1f} s against {small_s:.1f} s"),
        Row("Import memory at ten times the size", round(large_mb / small_mb, 2), times, f"{large_mb:.0f} MB against {small_mb:.0f} MB"),
    ]
    for side, shots in views(folder / "views", large, places).items():
        for what, most in [("draws", 200), ("triangles", 750_000)]:
            detail = f"the most of {len(shots)} views; the file has {places['triangles']} triangles"
            rows.append(Row(f"A 150 MB building from {side}, {what}", max(it[what] for it in shots), most, detail))
    return rows


def during(event: Callable[[], object], sample: Callable[[], float]) -> list[float]:
    """Samples for as long as the event lasts."""
    with ThreadPoolExecutor(1) as pool:
        under_way, samples = pool.submit(event), []
        while not under_way.done():
            samples.append(sample())
        under_way.result()
        return samples


def against_quiet(measure: str, rounds: list[tuple[float, float]]) -> Row:
    busy, quiet = (statistics.median(it) for it in zip(*rounds))
    return Row(measure, round(busy / quiet, 2), 2, f"{busy:.2f} ms against {quiet:.2f} ms")


def latency(folder: Path, file: Path) -> tuple[float, float]:
    """A third agent's round trips while one imports the file and another fetches it, and before that."""
    with (
        new_world(folder, "empty") as invite,
        agent(invite, folder / "importer") as importer,
        agent(invite, folder / "receiver") as receiver,
    ):
        with agent(invite, folder / "talker") as talker:
            box = ask(talker, [{"do": "create", "kind": "box"}])[0]["id"]
            line = json.dumps({"do": "set", "id": box, "name": "ping"}) + "\n"

            def ping_ms() -> float:
                assert talker.stdin and talker.stdout
                time.sleep(PING_EVERY_S)
                start = time.perf_counter()
                print(line, end="", file=talker.stdin, flush=True)
                assert json.loads(talker.stdout.readline())["ok"]
                return (time.perf_counter() - start) * 1000

            def arrive() -> None:
                model = ask(importer, [{"do": "import", "path": str(file)}])[0]["id"]
                ask(receiver, [{"do": "wait", "ms": 50}, {"do": "save", "id": model, "path": "/dev/null"}])
                ask(importer, [{"do": "sync"}])

            # What earlier rounds left for the disk to do would make the quiet look worse.
            os.sync()
            quiet = during(lambda: time.sleep(QUIET_S), ping_ms)
            busy = during(arrive, ping_ms)
    return statistics.quantiles(busy, n=100)[98], statistics.quantiles(quiet, n=100)[98]


def frames(folder: Path, file: Path) -> tuple[float, float]:
    """A window's worst frame from an import's start until the model is drawn in full, and before that."""
    folder.mkdir()
    log = folder / "frames.log"

    def lines() -> list[str]:
        return log.read_text().splitlines()

    def worst_ms(part: list[str]) -> float:
        return max(int(found[1]) for line in part if (found := re.search(r"Frame: (\d+) us", line))) / 1000

    with new_world(folder, "island") as invite, log.open("w") as errors:
        join: list[str | Path] = [BINARIES / "tulgey", "join", invite, "--desktop", "--data", folder / "window"]
        with running(*join, log="frames=trace", errors=errors), agent(invite, folder / "importer") as importer:
            wait_for(lambda: len(lines()) > 50)
            wait_for(lambda: len(lines()) > 250)
            start = len(lines())
            ask(importer, [{"do": "import", "path": str(file)}, {"do": "sync"}])
            wait_for(lambda: any("waiting" in line for line in lines()[start:]))
            wait_for(lambda: not any("waiting" in line for line in lines()[-20:]))
            end = len(lines())
    return worst_ms(lines()[start:end]), worst_ms(lines()[50:start])


def arriving(folder: Path) -> list[Row]:
    file, _ = building(folder, 100)
    rounds = [latency(folder / f"latency-{n}", file) for n in range(ROUNDS)]
    rows = [against_quiet("Message latency at p99 while a 100 MB model arrives", rounds)]
    return rows + in_rig(__name__, folder, file)


if __name__ == "__main__":
    measured = [frames(Path(sys.argv[1]) / f"frames-{n}", Path(sys.argv[2])) for n in range(ROUNDS)]
    print_rows([against_quiet("The frame thread's worst CPU time while it arrives", measured)])
