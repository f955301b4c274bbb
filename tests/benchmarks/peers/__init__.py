"""Installs and starts what Tulgey is compared with."""

import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ..programs import ROOT, Process, running, wait_for

# bufferutil is the native masking that ws recommends for speed.
PACKAGES = ["@croquet/croquet@2.0.4", "ws@8.23.4", "bufferutil@4.3.0"]
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "tulgey/peers"
NATS = ROOT / "tests/nats-server"


def node(script: str) -> list[str | Path]:
    """The command that runs one of the scripts here."""
    done = CACHE / "installed"
    if not done.exists() or done.read_text() != str(PACKAGES):
        CACHE.mkdir(parents=True, exist_ok=True)
        flags = ["--loglevel=error", "--ignore-scripts", "--no-audit", "--no-fund", "--no-save"]
        subprocess.run(["npm", "install", "--prefix", CACHE, *flags, *PACKAGES], stdout=sys.stderr, check=True)
        done.write_text(str(PACKAGES))
    return ["env", f"NODE_PATH={CACHE / 'node_modules'}", "node", Path(__file__).parent / script]


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


@contextmanager
def nats(port: int, *flags: str | Path) -> Iterator[Process]:
    def answers() -> bool:
        with socket.socket() as caller:
            return caller.connect_ex(("127.0.0.1", port)) == 0

    with running(NATS, "--addr", "127.0.0.1", "--port", str(port), "--log", os.devnull, *flags) as server:
        wait_for(answers)
        yield server
