"""Half an hour of agents that build, script, import, leave and join."""

import json
import random
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from .programs import Json, Process, Row, agent, ask, create, memory_mb, reflector

MINUTES = 30
AGENTS = 16
# So many stay throughout, for their memory to be watched.
STAYING = 4
THINGS_EACH = 25
SCRIPT = 'fn on_start() {{ this.n = 0; future(250, "tick"); }} fn tick() {{ this.n += {}; future(250, "tick"); }}'


@dataclass
class Worker:
    folder: Path
    dice: random.Random
    # What each of its things should be called.
    names: dict[str, str] = field(default_factory=dict)
    edits: int = 0
    visits: int = 0
    repairs: int = 0

    def new_thing(self) -> Json:
        at = [self.dice.uniform(-8, 8), self.dice.uniform(0.5, 3), self.dice.uniform(-8, 8)]
        if self.dice.random() < 0.1:
            points = "".join(f"v {self.dice.random()} {self.dice.random()} {self.dice.random()}\n" for _ in range(300))
            (self.folder / "thing.obj").write_text(points + "".join(f"f {n} {n + 1} {n + 2}\n" for n in range(1, 298)))
            return {"do": "import", "path": str(self.folder / "thing.obj"), "at": at}
        kind = self.dice.choice(["box", "sphere", "cylinder", "note"])
        return {"do": "create", "kind": kind, "at": at, "physics": kind == "box" and self.dice.random() < 0.3}

    def edit(self, process: Process) -> None:
        self.edits += 1
        if len(self.names) < THINGS_EACH:
            thing = ask(process, [self.new_thing()])[0]["id"]
        else:
            thing = self.dice.choice(list(self.names))
            if self.dice.random() < 0.3:
                del self.names[thing]
                ask(process, [{"do": "delete", "id": thing}])
                return
        self.names[thing] = f"{self.folder.name} {self.edits}"
        script: Json = {"do": "script", "id": thing, "source": SCRIPT.format(self.edits)}
        ask(process, [{"do": "set", "id": thing, "name": self.names[thing]}, *[script] * (self.dice.random() < 0.05)])

    def work(self, process: Process, until: float) -> None:
        self.visits += 1
        while time.monotonic() < until:
            self.edit(process)
            time.sleep(self.dice.uniform(0, 1))
        self.repairs += ask(process, [{"do": "sync"}, {"do": "status"}])[1]["repairs"]

    def come_and_go(self, invite: str, until: float) -> None:
        while time.monotonic() < until:
            with agent(invite, self.folder) as process:
                self.work(process, min(until, time.monotonic() + self.dice.uniform(10, 90)))
                if self.dice.random() < 0.3:
                    process.kill()


def soak(folder: Path) -> list[Row]:
    workers = [Worker(folder / f"agent-{n}", random.Random(n)) for n in range(AGENTS)]
    with ExitStack() as stack:
        edge, link = stack.enter_context(reflector(folder / "soak"))
        invite, until = create(link, folder, "island"), time.monotonic() + MINUTES * 60
        staying = [stack.enter_context(agent(invite, it.folder)) for it in workers[:STAYING]]
        pool = stack.enter_context(ThreadPoolExecutor(AGENTS))
        jobs = [pool.submit(it.work, process, until) for it, process in zip(workers, staying)]
        jobs += [pool.submit(it.come_and_go, invite, until) for it in workers[STAYING:]]
        samples = []
        while time.monotonic() < until and not any(job.done() for job in jobs):
            checkpoint_mb = max((it.stat().st_size for it in (folder / "soak").rglob("checkpoint*")), default=0) / 1e6
            samples.append([memory_mb(edge), max(map(memory_mb, staying)), checkpoint_mb])
            print("Reflector, replica and checkpoint in MB:", json.dumps(samples[-1]), file=sys.stderr)
            time.sleep(30)
        for job in jobs:
            job.result()
        with agent(invite, folder / "auditor") as auditor:
            listed = ask(auditor, [{"do": "list"}])[0]["objects"]
    found = {(it["id"], it["name"]) for it in listed if it["name"].startswith("agent-")}
    wrong = found ^ {pair for worker in workers for pair in worker.names.items()}
    done = f"{sum(it.edits for it in workers)} edits in {sum(it.visits for it in workers)} visits"
    # The third tenth of the run, by when it has warmed up, and the last.
    tenth = max(1, len(samples) // 10)
    early, late = ([statistics.median(it) for it in zip(*part)] for part in (samples[2 * tenth : 3 * tenth], samples[-tenth:]))
    rows = [
        Row("Soak, repairs", sum(it.repairs for it in workers), 0, done),
        Row("Soak, things that are lost, stale or left over", len(wrong), 0, f"of {len(found)}"),
    ]
    for index, whose in enumerate(["the reflector's", "a replica's"]):
        detail = f"{early[index]:.1f} to {late[index]:.1f} MB, while a checkpoint went from {early[2]:.2f} to {late[2]:.2f}"
        rows.append(Row(f"Soak, growth of {whose} memory against that of the content", round(late[index] / early[index] / (late[2] / early[2]), 2), 1, detail))
    return rows
