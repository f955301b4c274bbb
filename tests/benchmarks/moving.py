"""How long people wait when their world changes reflectors, on purpose or not."""

import json
import statistics
import time
import urllib.request
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import peers
from .importing import building, during
from .programs import Json, Process, Row, agent, ask, create, reflector

ROUNDS = 3


def longest_wait_s(talker: Process, event: Callable[[], object], until: Sequence[Json] = ()) -> float:
    """For an edit, among a steady stream of them."""
    box = ask(talker, [{"do": "create", "kind": "box"}])[0]["id"]

    def edit_s() -> float:
        time.sleep(0.002)
        start = time.perf_counter()
        ask(talker, [{"do": "set", "id": box, "name": "ping"}, *until])
        return time.perf_counter() - start

    def with_margins() -> None:
        time.sleep(0.2)
        event()
        time.sleep(0.5)

    return max(during(with_margins, edit_s))


def pause_ms(folder: Path, file: Path | None) -> float:
    with ExitStack() as stack:
        links = [stack.enter_context(reflector(folder / f"edge-{n}"))[1] for n in range(1 + ROUNDS)]
        invite = create(links[0], folder, "island")
        mover, talker = (stack.enter_context(agent(invite, folder / name)) for name in ("person", "talker"))
        ask(mover, [{"do": "import", "path": str(file)}, {"do": "sync"}] if file else [])
        moves = [longest_wait_s(talker, lambda: ask(mover, [{"do": "move", "reflector": it}])) for it in links[1:]]
    return statistics.median(moves) * 1000


@dataclass
class Node:
    process: Process
    port: int
    monitor: int

    def jetstream(self) -> Any:
        with urllib.request.urlopen(f"http://127.0.0.1:{self.monitor}/jsz?streams=true") as response:
            return json.load(response)

    def leads_all(self) -> bool:
        """Only the leader lists the others."""
        return [it["current"] for it in self.jetstream().get("meta_cluster", {}).get("replicas", [])] == [True, True]


def launch(stack: ExitStack, folder: Path) -> list[Node]:
    folder.mkdir(parents=True)
    ports = peers.free_ports(9)
    clients, routes, monitors = ports[:3], [f"nats://127.0.0.1:{port}" for port in ports[3:6]], ports[6:]
    nodes = []
    for n in range(3):
        (folder / f"{n}.conf").write_text(f'jetstream {{ store_dir: "{folder}/{n}", sync_interval: always }}')
        cluster = ["--cluster_name", "fleet", "--cluster", routes[n], "--routes", ",".join(routes)]
        flags = ["--config", f"{folder}/{n}.conf", "--name", str(n), "--http_port", str(monitors[n]), *cluster]
        nodes.append(Node(stack.enter_context(peers.nats(clients[n], *flags)), clients[n], monitors[n]))
    return nodes


@contextmanager
def nats_cluster(folder: Path) -> Iterator[list[Node]]:
    """Now and then nats-server 2.10.27 leaves a new node out for good. Such a cluster is replaced."""
    for attempt in range(5):
        with ExitStack() as stack:
            nodes = launch(stack, folder / str(attempt))
            for _ in range(200):
                if any(node.leads_all() for node in nodes):
                    yield nodes
                    return
                time.sleep(0.1)
    raise RuntimeError("The NATS nodes have not formed a cluster.")


def leader(nodes: list[Node]) -> Node:
    """Of the world's stream."""
    streams = nodes[0].jetstream()["account_details"][0]["stream_detail"]
    return next(nodes[int(it["cluster"]["leader"])] for it in streams if "WORLD" in it["name"])


def outage_s(folder: Path, loses_leader: bool) -> float:
    """Until an edit is saved again, after the ordering reflector is killed."""
    with ExitStack() as stack:
        nodes = stack.enter_context(nats_cluster(folder / "nats"))
        url = ",".join(f"127.0.0.1:{node.port}" for node in nodes)
        fleet = [stack.enter_context(reflector(folder / f"member-{n}", "--nats", url)) for n in range(3)]
        talker = stack.enter_context(agent(create(fleet[0][1], folder, "empty"), folder / "talker"))
        time.sleep(2)
        doomed = [fleet[0][0], *([leader(nodes).process] if loses_leader else [])]
        return longest_wait_s(talker, lambda: [it.kill() for it in doomed], until=[{"do": "sync"}])


def moving(folder: Path) -> list[Row]:
    rows = [
        Row(f"A move's pause with {words}, ms", round(pause_ms(folder / f"move-{n}", file)), 100, "the longest wait for an edit")
        for n, (words, file) in enumerate([("no files", None), ("a 100 MB file", building(folder, 100)[0])])
    ]
    for words, loses_leader, at_most in [("its reflector", False, 3), ("that and NATS's leader", True, 15)]:
        each = [outage_s(folder / f"fleet-{loses_leader}-{n}", loses_leader) for n in range(ROUNDS)]
        rows.append(Row(f"Seconds to carry on after a fleet loses {words}", round(max(each), 1), at_most, f"the worst of {ROUNDS}"))
    return rows
