//! Seeded random edits, of every kind that there is.

use glam::{Quat, Vec2};

use super::making::*;
use super::*;

/// SplitMix64.
pub(super) struct Dice(pub(super) u64);

impl Dice {
    pub(super) fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % limit as u64) as usize
    }

    pub(super) fn pick<T: Clone>(&mut self, from: &[T]) -> T {
        from[self.below(from.len())].clone()
    }

    pub(super) fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.below(1 << 20) as f32 / (1 << 20) as f32
    }

    fn vector(&mut self, low: f32, high: f32) -> Vec3 {
        [(); 3].map(|()| self.between(low, high)).into()
    }

    fn placement(&mut self) -> Placement {
        let rotation = Quat::from_array([(); 4].map(|()| self.between(-1.0, 1.0)));
        Placement { at: self.vector(0.0, 3.0), rotation }
    }

    /// One of these kinds, if the world has any.
    fn object(&mut self, world: &World, suits: impl Fn(Kind) -> bool) -> Option<ObjectId> {
        let ids: Vec<_> =
            world.objects().filter(|(_, it)| suits(it.kind)).map(|(id, _)| id).collect();
        (!ids.is_empty()).then(|| self.pick(&ids))
    }

    fn thing(&mut self, world: &World) -> Option<ObjectId> {
        self.object(world, |kind| !kind.is_mark())
    }

    fn making(&mut self, world: &World, number: u64) -> Action {
        use Kind::*;
        let kind =
            self.pick(&[Box, Sphere, Cylinder, Cone, Board, Note, Sketch, Stroke, Ink, Tape]);
        let mut properties = match kind {
            Sketch => vec![outline(&[rectangle([0.0; 2], [1.0; 2])]), Property::Depth(0.1)],
            Stroke | Ink | Tape => vec![line(&[self.vector(-0.5, 0.5), self.vector(-0.5, 0.5)])],
            Note => vec![Property::Text("’Twas brillig".into())],
            _ => Vec::new(),
        };
        properties.push(match kind.is_mark() {
            true => Property::Parent(self.thing(world)),
            false => Property::At(self.vector(0.0, 3.0)),
        });
        Action::Make { number, space: HOME, kind, properties }
    }

    fn property(&mut self, world: &World) -> Property {
        match self.below(12) {
            0 => Property::Name(format!("№ {}", self.below(99))),
            1 => Property::Color(Color([self.below(256) as u8; 3])),
            2 => Property::Material(self.pick(&Material::ALL)),
            3 => Property::Locked(self.below(3) == 0),
            4 => Property::Physics(self.below(2) == 0),
            5 => Property::Parent(self.thing(world).filter(|_| self.below(3) > 0)),
            6 => Property::Size(self.vector(0.1, 1.0)),
            7 => Property::Velocity(self.vector(-2.0, 2.0)),
            8 => Property::Text("mimsy".into()),
            9 => Property::Kind(self.pick(&[Kind::Cone, Kind::Note, Kind::Group])),
            10 => Property::Resolved(true),
            _ => {
                let dial = self.pick(&[Dial::Mass, Dial::Friction, Dial::Bounce, Dial::Swing]);
                Property::Dial(dial, Some(self.between(0.1, 1.0)))
            }
        }
    }

    fn reshaping(&mut self, sketch: &Object, id: u32) -> Option<Reshaping> {
        let corner = self.pick(&sketch.traits().outline.as_ref()?.corners().collect::<Vec<_>>());
        let at = corner.at + self.vector(-0.3, 0.3).truncate();
        Some(match self.below(5) {
            0 => Reshaping::Move(Corner { at, ..corner }),
            1 => Reshaping::Add { after: corner.id, corner: Corner { id, at } },
            2 => Reshaping::Remove(corner.id),
            3 => Reshaping::Fill(corner.id),
            _ => {
                let least = self.vector(0.1, 0.8).truncate();
                let hole = rectangle(least.into(), (least + Vec2::splat(0.1)).into());
                Reshaping::Cut(
                    hole.into_iter().zip(id..).map(|(at, id)| Corner { id, at }).collect(),
                )
            }
        })
    }

    /// It may well be refused. `number` has not been used before.
    pub(super) fn action(&mut self, world: &World, number: u64) -> Option<Action> {
        let count = number as u32 * 8;
        Some(match self.below(20) {
            0..=2 => self.making(world, number),
            3..=5 => setting(self.object(world, |_| true)?, self.property(world)),
            6 => Action::Delete(self.object(world, |_| true)?),
            7 => Action::Recover(*world.bin().keys().nth(self.below(world.bin().len() + 1))?),
            8 | 9 => {
                let size = (self.below(2) == 0).then(|| self.vector(0.2, 1.5));
                let (id, placement) = (self.thing(world)?, self.placement());
                match size.filter(|_| self.below(3) == 0) {
                    Some(size) => Action::Scale { id, size },
                    None => Action::Place { id, placement, size },
                }
            }
            10 => {
                let ids = vec![self.thing(world)?, self.thing(world)?];
                Action::Duplicate { number, ids, offset: self.vector(-1.0, 1.0) }
            }
            11 => Action::Group { number, ids: vec![self.thing(world)?, self.thing(world)?] },
            12 => Action::Ungroup(self.object(world, |kind| kind == Kind::Group)?),
            13 => {
                let kind = self.pick(&[Kind::Hinge, Kind::Spring, Kind::Motor]);
                let (host, other) =
                    (self.thing(world)?, self.thing(world).filter(|_| self.below(3) > 0));
                let (at, axis) = (self.vector(-0.5, 0.5), self.vector(-1.0, 1.0));
                Action::Join {
                    number,
                    joining: Joining { kind, host, at, axis, other, other_at: None },
                }
            }
            14 => {
                let pin = Pin { at: self.vector(-0.5, 0.5), seen_from: self.vector(1.0, 2.0) };
                let (on, text) = (self.thing(world), "Why?".into());
                Action::Comment { number, space: HOME, on, pin, text, date_ms: number }
            }
            15 => {
                let id = self.object(world, |kind| matches!(kind, Kind::Stroke | Kind::Ink))?;
                Action::Draw { id, points: vec![self.vector(-0.5, 0.5)] }
            }
            16 => {
                let id = self.object(world, |kind| kind == Kind::Sketch)?;
                Action::Reshape { id, how: self.reshaping(world.object(id)?, count)? }
            }
            17 | 18 => {
                let id = self.object(world, |kind| kind == Kind::Note)?;
                let (start, text) = (self.below(12), self.pick(&["", "é", "slithy", "🦔"]));
                let range = start..start + self.below(3);
                Action::Type { id, typing: world.object(id)?.letters().typing(range, count, text) }
            }
            _ if self.below(2) == 0 => {
                Action::Gravity { space: HOME, gravity: self.vector(-9.0, 0.0) }
            }
            _ => Action::GoBack { version: *world.versions().keys().next()?, date_ms: 0 },
        })
    }
}

impl Play {
    /// One to three random messages, as one gesture. Says if that made a step.
    pub(super) fn whim(&mut self, who: Who, dice: &mut Dice) -> bool {
        let ([before, _], gesture) = (self.steps(who), self.sent);
        for _ in 0..dice.pick(&[1, 1, 1, 3]) {
            let numbers = (0..dice.pick(&[1, 1, 1, 2])).map(|index| 2 * self.sent + index);
            let actions = numbers.filter_map(|number| dice.action(self.world(), number)).collect();
            let outcome = self.send(who, Message::Build { gesture, actions });
            assert!(!outcome.is_err_and(|why| why.contains("fault")), "a message panicked");
        }
        self.steps(who)[0] > before
    }
}
