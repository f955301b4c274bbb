"""Runs the release binaries, and talks to agents."""

import json
import os
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

ROOT = Path(__file__).resolve().parent.parent.parent
BINARIES = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve() / "release"

Json = dict[str, Any]
Process = subprocess.Popen[str]


@dataclass
class Row:
    measure: str
    value: float
    at_most: float
    detail: str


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
def new_world(folder: Path, template: str) -> Iterator[str]:
    """The invite to a world on a reflector of its own, whose store is `folder / "edge"`."""
    with running(BINARIES / "tulgey-reflector", "--listen", "127.0.0.1:0", "--data", folder / "edge") as edge:
        new = ["new", "bench", "--template", template, "--reflector", line_from(edge)]
        data = ["--data", str(folder / "person")]
        yield subprocess.check_output([BINARIES / "tulgey", *new, *data], text=True).strip()
