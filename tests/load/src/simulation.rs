//! What an island costs, with no network. Times are this thread's CPU time, and the least of several runs.

use std::hint::black_box;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use glam::Vec3;
use rapier3d::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder, SharedShape};
use rustix::time::{ClockId, clock_gettime};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tulgey_client::{Context, Event, Island, Model, Origin, Role};
use tulgey_view::{Courier, courier};
use tulgey_world::{Kind, Message, ObjectId, Property, STEP, Signal, SpaceId, Template, World};

const RUNS: usize = 7;
const OBJECTS: usize = 10_000;
const TICK: Duration = Duration::from_millis(50);
const TICKS: u32 = 100;
const STEPS: u32 = 180;
const SIDE_M: f32 = 0.5;

fn cpu_s(work: impl FnOnce()) -> f64 {
    let now = || Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default();
    let before = now();
    work();
    (now() - before).as_secs_f64()
}

/// The same model as in `tests/benchmarks/peers/croquet.js`.
#[derive(Serialize, Deserialize)]
struct Drifters(Vec<([f64; 3], [f64; 3], u64)>);

impl Model for Drifters {
    const NAME: &'static str = "drifters";
    const VERSION: u32 = 1;
    type Message = ();
    type Future = usize;
    type Signal = ();

    fn receive(&mut self, _: &Origin, (): (), _: &mut Context<Self>) -> Result<(), String> {
        Ok(())
    }

    fn wake(&mut self, index: usize, cx: &mut Context<Self>) {
        let (at, velocity, count) = &mut self.0[index];
        at.iter_mut().zip(velocity).for_each(|(at, velocity)| *at += *velocity * 0.05);
        *count += 1;
        cx.future(TICK, index);
    }
}

pub(crate) fn futures() -> Result<()> {
    let mut island = Island::new(1, |cx| {
        let drifter = |index| {
            cx.future(Duration::from_millis(1 + index as u64 % 50), index);
            let mut vector = || [(); 3].map(|()| cx.random() as f64 / u64::MAX as f64);
            (vector(), vector(), 0)
        };
        Drifters((0..OBJECTS).map(drifter).collect())
    });
    let (mut running_s, mut saving_s) = (f64::MAX, f64::MAX);
    for _ in 0..RUNS {
        running_s = running_s.min(cpu_s(|| island.advance(island.now() + TICK * TICKS)));
        let mut restored = None;
        saving_s = saving_s.min(cpu_s(|| {
            black_box(island.hash());
            restored = Island::restore(&island.snapshot());
        }));
        island = restored.context("it can't be restored")?;
    }
    ensure!(
        island.model().0.iter().all(|it| it.2 == u64::from(TICKS) * RUNS as u64),
        "a future has not run"
    );
    println!(
        "{}",
        json!({ "futures_a_second": (OBJECTS as f64 * f64::from(TICKS)) / running_s, "saving_ms": saving_s * 1000.0 })
    );
    Ok(())
}

/// A world with all that its replica does round a step: the hand-off to a view, and a hash each second.
struct Stepped {
    island: Island<World>,
    courier: Courier,
    sent: u64,
    moves: u32,
}

impl Stepped {
    fn new() -> Self {
        Self { island: Template::Empty.begin(1), courier: courier().0, sent: 0, moves: 0 }
    }

    fn add(&mut self, at: Vec3, spin: Option<Vec3>) -> ObjectId {
        self.sent += 1;
        let mut properties = vec![Property::At(at), Property::Size(Vec3::splat(SIDE_M))];
        properties.extend(
            spin.into_iter().flat_map(|spin| [Property::Physics(true), Property::Spin(spin)]),
        );
        let from = Origin::pretend(1, Role::Editor, self.sent);
        let made = self
            .island
            .receive(&from, Message::Create { space: SpaceId::HOME, kind: Kind::Box, properties });
        made.map(|()| ObjectId::made_by(&from.sender, from.ticket)).expect("there is room")
    }

    /// It is opened anew, so that all go in at once, and takes the step that puts them in.
    fn open(mut self) -> Result<Self> {
        self.island = Island::import(&self.island.export()?)?;
        self.courier.hear(&self.island, &Event::Loaded);
        self.step(1);
        Ok(Self { moves: 0, ..self })
    }

    fn step(&mut self, count: u32) {
        for step in 1..=count {
            self.island.advance(self.island.now() + STEP);
            for signal in self.island.take_signals() {
                self.moves += u32::from(matches!(signal, Signal::Moved(_)));
                self.courier.hear(&self.island, &Event::Signal(signal));
            }
            self.courier.hear(&self.island, &Event::Advanced);
            if step % 60 == 0 {
                black_box(blake3::keyed_hash(&[0; 32], &self.island.digest()));
            }
        }
    }
}

/// Boxes that fall on each other in columns of ten, each with its spin.
fn pile(count: usize) -> impl Iterator<Item = (Vec3, Vec3)> {
    (0..count).map(|index| {
        let [y, x, z] = [1, 10, 100].map(|step| (index / step % 10) as f32);
        let wobble = Vec3::from([1.3, 2.1, 3.7].map(|rate| (index as f32 * rate).sin()));
        (Vec3::new(x, y + 1.0, z) * 0.9 + wobble * 0.12, wobble * 3.0)
    })
}

fn bare_pile() -> PhysicsWorld {
    let mut world = PhysicsWorld::default();
    world
        .insert_collider(ColliderBuilder::new(SharedShape::halfspace(Vec3::Y)).friction(0.7), None);
    for (at, spin) in pile(1000) {
        let body = world.insert_body(
            RigidBodyBuilder::dynamic().translation(at).angvel(spin).angular_damping(0.2),
        );
        let shape = ColliderBuilder::cuboid(SIDE_M / 2.0, SIDE_M / 2.0, SIDE_M / 2.0);
        world.insert_collider(shape.friction(0.7).restitution(0.15), Some(body));
    }
    world.step();
    world
}

fn among(still: usize, moving: usize) -> Result<Stepped> {
    let mut world = Stepped::new();
    pile(moving).for_each(|(at, spin)| _ = world.add(at, Some(spin)));
    (0..still).for_each(|index| {
        _ = world
            .add(Vec3::new((index % 100) as f32 - 50.0, 0.25, -8.0 - (index / 100) as f32), None)
    });
    world.open()
}

pub(crate) fn steps() -> Result<()> {
    let (mut least_s, mut awake) = ([f64::MAX; 4], [0; 4]);
    for _ in 0..RUNS {
        let (mut bare, mut moves) = (bare_pile(), 0);
        least_s[0] = least_s[0].min(cpu_s(|| {
            for _ in 0..STEPS {
                bare.step();
                moves += bare.islands.num_active_bodies() as u32;
            }
        }));
        awake[0] = moves / STEPS;
        for (index, (still, moving)) in (1..).zip([(0, 1000), (1000, 100), (10_000, 100)]) {
            let mut world = among(still, moving)?;
            least_s[index] = least_s[index].min(cpu_s(|| world.step(STEPS)));
            awake[index] = world.moves / STEPS;
        }
    }
    let [bare, pile, few, many] = [0, 1, 2, 3]
        .map(|it| json!({ "ms": least_s[it] * 1000.0 / f64::from(STEPS), "awake": awake[it] }));
    println!("{}", json!({ "bare": bare, "pile": pile, "few": few, "many": many }));
    Ok(())
}
