#!/usr/bin/env python3
"""Keeps a game's best scores in SQLite: high_scores.py INVITE DATABASE [AGENT OPTIONS]

Set TULGEY to the program's path if it is not installed.
"""

import json
import os
import sqlite3
import subprocess
import sys
from typing import IO


def tell(agent: IO[str], **command: object) -> None:
    print(json.dumps(command), file=agent, flush=True)


def main(invite: str, path: str, *options: str) -> None:
    database = sqlite3.connect(path)
    database.execute("CREATE TABLE IF NOT EXISTS scores (game TEXT, name TEXT, strokes INTEGER)")
    command = [os.environ.get("TULGEY", "tulgey"), "agent", invite, "--name", "Scorer", *options]
    agent = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")
    assert agent.stdin and agent.stdout
    tell(agent.stdin, do="watch")
    for line in agent.stdout:
        match json.loads(line):
            case {"event": "score", "id": game, "args": [str(name), int(strokes)]}:
                with database:
                    database.execute("INSERT INTO scores VALUES (?, ?, ?)", (game, name, strokes))
                query = "SELECT name, strokes FROM scores WHERE game = ? ORDER BY strokes LIMIT 3"
                best = [{"name": name, "strokes": strokes} for name, strokes in database.execute(query, (game,))]
                tell(agent.stdin, do="send", id=game, message="best", args=[best])
            case {"ok": False, "error": why}:
                print(why, file=sys.stderr)
    sys.exit(agent.wait())


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
