"""Runs the release binaries, and talks to agents."""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import IO, Any

ROOT = Path(__file__).resolve().parent.parent.parent
BINARIES = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve() / "release"
LOAD = BINARIES / "tulgey-load"
RIG = ROOT / "tests/rig/xr-rig"

Json = dict[str, Any]
Process = subprocess.Popen[str]


@dataclass
class Row:
    """One with neither bound is only reported."""

    measure: str
    value: float
    at_most: float | None
    detail: str
    at_least: float | None = None

    def json(self) -> Json:
        return {name: value for name, value in asdict(self).items() if value is not None}

    def verdict(self) -> str:
        if self.at_most is not None:
            return f"at most {self.at_most}: {'met' if self.value <= self.at_most else 'MISSED'}"
        if self.at_least is not None:
            return f"at least {self.at_least}: {'met' if self.value >= self.at_least else 'MISSED'}"
        return ""


def ratio(measure: str, ours: float, theirs: float, at_most: float | None, unit: str) -> Row:
    return Row(measure, round(ours / theirs, 2), at_most, f"{ours:.3g} {unit} against {theirs:.3g}")


@contextmanager
def running(*command: str | Path, log: str = "tulgey=warn", errors: IO[str] | None = None) -> Iterator[Process]:
    pipe, quiet = subprocess.PIPE, {**os.environ, "RUST_LOG": log}
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=errors, text=True, env=quiet) as process:
        try:
            yield process
        finally:
            process.terminate()


def line_from(process: Process) -> str:
    assert process.stdout
    return process.stdout.readline().strip()


def read(process: Process) -> Any:
    return json.loads(line_from(process))


def load(*arguments: str | Path) -> Any:
    return json.loads(subprocess.check_output([LOAD, *arguments]))


def cpu_s(process: Process) -> float:
    """Of all of its threads. The number is Linux's for another process's CPU clock."""
    return time.clock_gettime(~process.pid << 3 | 2)


def memory_mb(process: Process, field: str = "VmRSS") -> float:
    found = re.search(field + r":\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
    assert found
    return int(found[1]) * 1024 / 1e6


def wait_for(condition: Callable[[], object], seconds: float = 300) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "It never came to that."
        time.sleep(0.1)


def address_of(link: str) -> str:
    return link.split("/")[2]


def at(address: str, link: str) -> str:
    return link.replace(address_of(link), address)


def in_rig(module: str, *arguments: str | Path) -> list[Row]:
    """The rows that a module prints, or none where the rig can't run."""
    if problem := subprocess.run([RIG, "check"], capture_output=True, text=True).stderr:
        print(f"Frames are left out. {problem}", file=sys.stderr)
        return []
    subprocess.run([RIG, "setup"], stdout=sys.stderr, check=True)
    inside: list[str | Path] = [RIG, "run", "--", sys.executable, "-B", "-m", module, *arguments]
    return [Row(**row) for row in json.loads(subprocess.check_output(inside, cwd=ROOT / "tests"))]


def print_rows(rows: list[Row]) -> None:
    print(json.dumps([asdict(row) for row in rows]))


def ask(agent: Process, commands: list[Json]) -> list[Json]:
    """Sends every command without waiting, and gives the replies."""

    def send() -> None:
        assert agent.stdin
        agent.stdin.writelines(json.dumps(command) + "\n" for command in commands)
        agent.stdin.flush()

    with ThreadPoolExecutor(1) as sender:
        sender.submit(send)
        replies: list[Json] = [json.loads(line_from(agent)) for _ in commands]
    assert all(reply["ok"] for reply in replies), replies
    return replies


@contextmanager
def reflector(data: Path, *flags: str) -> Iterator[tuple[Process, str]]:
    """With its link."""
    with running(BINARIES / "tulgey-reflector", "--listen", "127.0.0.1:0", "--data", data, *flags) as process:
        yield process, line_from(process)


def create(link: str, folder: Path, template: str) -> str:
    """The invite to a new world, whose owner is `folder / "person"`."""
    new = ["new", f"bench-{time.monotonic_ns()}", "--template", template, "--reflector", link]
    return subprocess.check_output([BINARIES / "tulgey", *new, "--data", folder / "person"], text=True).strip()


@contextmanager
def new_world(folder: Path, template: str) -> Iterator[str]:
    """The invite to a world on a reflector of its own, whose store is `folder / "edge"`."""
    with reflector(folder / "edge") as (_, link):
        yield create(link, folder, template)


@contextmanager
def agent(invite: str, data: Path) -> Iterator[Process]:
    with running(BINARIES / "tulgey", "agent", invite, "--data", data) as process:
        ask(process, [{"do": "sync"}])
        yield process
