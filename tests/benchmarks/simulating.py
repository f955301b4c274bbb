"""What an island costs, beside Croquet's and beside rapier alone."""

import json
import subprocess

from . import peers
from .programs import Row, load, ratio


def simulating() -> list[Row]:
    ours, croquet, steps = load("futures"), json.loads(subprocess.check_output(peers.node("croquet.js"))), load("steps")
    rates, times = ([it[name] for it in (ours, croquet)] for name in ("futures_a_second", "saving_ms"))

    def step(measure: str, names: tuple[str, str], at_most: float) -> Row:
        one, other = (steps[name] for name in names)
        row = ratio(measure, one["ms"], other["ms"], at_most, "ms")
        row.detail += f", with {one['awake']} and {other['awake']} awake"
        return row

    millions = f"{rates[0] / 1e6:.1f} million against {rates[1] / 1e6:.2f}"
    milliseconds = f"{times[0]:.2f} ms against {times[1]:.0f}"
    return [
        Row("Futures a second, 10,000 objects, against Croquet", round(rates[0] / rates[1], 1), None, millions, at_least=10),
        Row("Hash, snapshot and restore, times faster than Croquet", round(times[1] / times[0], 1), None, milliseconds, at_least=20),
        step("World step with 1,000 awake bodies, against bare rapier", ("pile", "bare"), 1.25),
        step("World step with 10,000 still and 100 moving, against 1,000", ("many", "few"), 1.5),
    ]
