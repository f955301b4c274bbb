"""What a frame costs in a headset: in the busy room, and among many still things. It runs in the rig."""

import json
import math
import re
import statistics
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from .importing import building
from .programs import BINARIES, LOAD, Json, Process, Row, agent, ask, create, in_rig, memory_mb, print_rows
from .programs import ratio, read, reflector, running, wait_for

FRAMES = 30
STAGES = ["input", "lobby", "view", "sound", "draw"]
HOPPING = """fn on_start() { future(1 + random() * 900, "hop"); }
fn hop() { me.velocity = vec(0, 4, 0); me.spin = vec(90, 200, 0); future(700, "hop"); }"""

Frame = dict[str, int]


def scatter(builder: Process, still: int, moving: int, apart: float) -> None:
    """In front of where people arrive, with the moving ones nearest."""
    side = math.ceil(math.sqrt(still + moving))
    things: list[Json] = [
        {
            "do": "create",
            "kind": ["box", "box", "cylinder", "cone"][n % 4],
            "at": [(n % side - side / 2) * apart, 0.1, -1 - n // side * apart],
            "size": [0.2] * 3,
            "color": f"#{n * 0x9E3779 % 0x1000000:06x}",
            "physics": n < moving,
        }
        for n in range(still + moving)
    ]
    ask(builder, [{"do": "script", "id": it["id"], "source": HOPPING} for it in ask(builder, things)[:moving]])


def pdf(path: Path) -> Path:
    text = "BT /F1 14 Tf 60 760 Td 20 TL " + "(A design review, with everything on the table.) ' " * 30 + "ET"
    font = "<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources{font}/Contents 4 0 R>>",
        f"<</Length {len(text)}>>\nstream\n{text}\nendstream",
    ]
    body, table = "%PDF-1.4\n", "xref\n0 5\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    path.write_text(f"{body}{table}trailer\n<</Size 5/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF\n")
    return path


@contextmanager
def busy_room(folder: Path) -> Iterator[str]:
    """Its invite, with nobody in it yet. The owner is `folder / "person"`."""
    with ExitStack() as stack:
        _, link = stack.enter_context(reflector(folder / "edge"))
        invite, *others = (create(link, folder, "island") for _ in range(3))
        with agent(invite, folder / "person") as builder:
            scatter(builder, 800, 200, 0.45)
            strokes: list[Json] = [
                {"do": "create", "kind": "stroke", "points": [[n % 25 / 5 - 2.5 + k / 100, 2 + n // 25 / 20 + math.sin(k) / 50, -3] for k in range(20)]}
                for n in range(500)
            ]
            portals: list[Json] = [{"do": "create", "kind": "portal", "to": to, "at": [x, 1.1, -2]} for x, to in zip([-2.4, 2.4], others)]
            files = [(building(folder, 15)[0], [0.6, 0.9, 0.2]), (pdf(folder / "review.pdf"), [-1, 0.8, 0.2])]
            imports: list[Json] = [{"do": "import", "path": str(path), "at": where} for path, where in files]
            ask(builder, [*strokes, *portals, *imports, {"do": "sync"}])
        yield invite


def driver_mb(process: Process) -> float:
    """The software driver's code, and what stands in for a GPU's memory. Its share of the heap can't be told."""
    mappings = re.findall(r"^[0-9a-f]+-.* (\S*)\n(?:.*\n)*?Rss: *(\d+)", Path(f"/proc/{process.pid}/smaps").read_text(), re.M)
    return sum(int(kib) for name, kib in mappings if re.search("libLLVM|libvulkan_lvp|memfd:", name)) * 1024 / 1e6


def wear(invite: str, folder: Path, others: int = 0) -> tuple[list[Frame], float, float]:
    """Frames once all has arrived, with resolution and detail held at full, and in MB the process's peak and the driver's share."""
    log = folder / "frames.log"
    (folder / "person/settings.json").write_text(json.dumps({"keeps_full_picture": True}))

    def lines() -> list[str]:
        return [line for line in log.read_text().splitlines() if "Frame: " in line]

    join: list[str | Path] = [BINARIES / "tulgey", "join", invite, "--xr", "--no-mirror", "--data", folder / "person"]
    with ExitStack() as stack:
        headset = stack.enter_context(running(*join, log="frames=trace", errors=stack.enter_context(log.open("w"))))
        # The first to arrive stands in the middle, and has all of it in sight.
        wait_for(lines)
        if others:
            read(stack.enter_context(running(LOAD, "crowd", invite, str(others))))
        wait_for(lambda: len(lines()) > 2 * FRAMES, 900)
        wait_for(lambda: len(last := lines()[-FRAMES:]) == FRAMES and not any("waiting" in line for line in last), 900)
        start = len(lines())
        wait_for(lambda: len(lines()) > start + FRAMES)
        memory = memory_mb(headset, "VmHWM"), driver_mb(headset)
    fields = (re.findall(r"(\w+):? (\d+)", line.split("] ")[-1]) for line in lines()[start : start + FRAMES])
    return [{name: int(value) for name, value in each} for each in fields], *memory


def median_ms(frames: list[Frame], stage: str = "Frame") -> float:
    return statistics.median(frame[stage] for frame in frames) / 1000


def among(folder: Path, still: int) -> float:
    with reflector(folder / "edge") as (_, link):
        invite = create(link, folder, "empty")
        with agent(invite, folder / "person") as builder:
            scatter(builder, still, 100, 0.5)
            ask(builder, [{"do": "sync"}])
        return median_ms(wear(invite, folder)[0])


def framing(folder: Path) -> list[Row]:
    return in_rig(__name__, folder)


def main(folder: Path) -> None:
    with busy_room(folder / "busy") as invite:
        frames, peak_mb, drivers_mb = wear(invite, folder / "busy", others=16)
    most = {name: max(frame[name] for frame in frames) for name in ("draws", "triangles", "allocations")}
    stages = ", ".join(f"{stage} {median_ms(frames, stage):.2f}" for stage in STAGES)
    few, many = (among(folder / f"still-{still}", still) for still in (1000, 10_000))
    print_rows([
        Row("The busy room, draws", most["draws"], 200, f"the most of {FRAMES} frames"),
        Row("The busy room, triangles", most["triangles"], 750_000, "the same"),
        Row("The busy room, allocations in a frame", most["allocations"], 0, "the same"),
        Row("The busy room, peak memory in MB", round(peak_mb - drivers_mb), 600, f"and {drivers_mb:.0f} of the software driver's"),
        Row("The busy room, the frame thread's CPU in ms", round(median_ms(frames), 2), None, stages),
        ratio("Frame-thread CPU with 10,000 still and 100 moving, against 1,000", many, few, 1.5, "ms"),
    ])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
