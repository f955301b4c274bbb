"""What the island adds to the cost of Rhai itself."""

import subprocess

from .programs import BINARIES, Row

CALLS = 200_000


def scripting() -> list[Row]:
    lines = subprocess.check_output([BINARIES / "examples" / "script-load"], text=True).splitlines()

    def row(measure: str, line: str) -> Row:
        ours, bare = (float(seconds) / CALLS * 1e6 for seconds in line.split())
        return Row(measure, round(ours / bare, 2), 2.0, f"{ours:.2f} µs a call, against {bare:.2f}")

    return [
        row("1,000 scripts at 20 calls a second, against bare Rhai", lines[0]),
        row("The same, for scripts that only count", lines[1]),
    ]
