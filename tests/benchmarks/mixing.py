"""What a crowd costs the audio callback."""

import subprocess

from .programs import BINARIES, Row

WORDS = "Shall we build a tower by the shore, and then a long bridge over the lawn?"


def mixing() -> list[Row]:
    speech = subprocess.check_output(["espeak-ng", "--stdout", WORDS])

    def share(voices: int) -> float:
        """The least of three runs, as other work on the machine can only add to it."""
        command = [BINARIES / "examples" / "mixer-load", str(voices)]
        return min(float(subprocess.check_output(command, input=speech)) for _ in range(3))

    none, sixteen, crowd = share(0), share(16), share(64)
    return [
        Row("Mixing 16 voices and 32 sources, of real time", round(sixteen, 3), 0.1, f"{none:.3f} with no voices"),
        Row("Mixing with 64 speaking, against 16", round(crowd / sixteen, 2), 1.2, f"{crowd:.3f} of real time"),
    ]
