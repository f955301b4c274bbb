// The model of tests/load/src/simulation.rs, in Croquet's own virtual machine and with no network.
const report = console.log;
console.log = console.warn = () => {};
const Croquet = require("@croquet/croquet");

const [RUNS, OBJECTS, TICK_MS, TICKS] = [7, 10000, 50, 100];

class Drifter extends Croquet.Model {
  init({ index }) {
    for (const field of ["x", "y", "z", "dx", "dy", "dz"]) this[field] = this.random();
    this.count = 0;
    this.future(1 + (index % 50), "tick");
  }

  tick() {
    this.x += this.dx * 0.05;
    this.y += this.dy * 0.05;
    this.z += this.dz * 0.05;
    this.count += 1;
    this.future(TICK_MS, "tick");
  }
}
Drifter.register("Drifter");

class Drifters extends Croquet.Model {
  init() {
    this.all = Array.from({ length: OBJECTS }, (_, index) => Drifter.create({ index }));
  }
}
Drifters.register("Drifters");

// The lesser of wall time and CPU time, so that the collector's other threads don't count against it.
function seconds(work) {
  const [cpu, wall] = [process.cpuUsage(), performance.now()];
  work();
  const { user, system } = process.cpuUsage(cpu);
  return Math.min((user + system) / 1e6, (performance.now() - wall) / 1e3);
}

async function main() {
  const session = { apiKey: "none", appId: "org.example.drifters", name: "drifters", password: "none" };
  const joining = Croquet.Session.join({ ...session, model: Drifters, debug: "offline", step: "manual" });
  const { model } = await joining;
  let machine = globalThis.CROQUETVM;
  const before = model.all[0].count;
  let [running, saving] = [Infinity, Infinity];
  for (let run = 0; run < RUNS; run++) {
    running = Math.min(running, seconds(() => machine.advanceTo(machine.time + TICK_MS * TICKS, Infinity)));
    saving = Math.min(saving, seconds(() => {
      machine.getSummaryHash();
      const bytes = JSON.stringify(machine.snapshot());
      machine = new machine.constructor(JSON.parse(bytes));
    }));
  }
  if (machine.get("modelRoot").all[0].count !== before + RUNS * TICKS) throw Error("a future has not run");
  report(JSON.stringify({ futures_a_second: (OBJECTS * TICKS) / running, saving_ms: saving * 1000 }));
}

main().then(() => process.exit(0));
