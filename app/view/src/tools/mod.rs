//! The building tools. Each is written once, for a pointer, and shows its work in the same frame.

mod commands;
mod erasing;
mod inking;
mod joining;
mod making;
mod marking;
mod moving;
mod passing;
mod reshaping;
mod shelving;
mod sketching;
mod snap;

use std::time::Duration;

use glam::Vec3;
use tulgey_scene::Pose;
use tulgey_world::{Color, Kind, Material, ObjectId, Property};

use crate::gallery::Gallery;
use crate::grab::{Outbound, RAY_M};
use crate::look::Guide;
use crate::menu::Deed;
use crate::pointer::Pointer;
use crate::portals::Doorway;
use crate::visit::{Aim, Visit};
pub(crate) use commands::Command;
pub(crate) use sketching::Sheet;
pub(crate) use snap::Snap;

/// A hand's ray starts this far behind it, so that a pen that is pushed in still meets the surface.
const BACKSWING_M: f32 = 0.1;
/// How far away a mouse works when it points at nothing.
const ARM_M: f32 = 2.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Tool {
    /// No tool: it picks up and presses.
    #[default]
    Hand,
    Move,
    Paint,
    Pen,
    Eraser,
    Make(Kind),
    Sketch,
    Tape,
    Comment,
    Join(Kind),
    /// Places this component of the shelf.
    Shelf(usize),
}

impl Tool {
    fn craft(self) -> Option<Box<dyn Craft>> {
        Some(match self {
            Self::Hand => return None,
            Self::Move => Box::<moving::Moving>::default(),
            Self::Paint => Box::new(making::Painting),
            Self::Pen => Box::<inking::Inking>::default(),
            Self::Eraser => Box::<erasing::Erasing>::default(),
            Self::Make(kind) => Box::new(making::Making::new(kind)),
            Self::Sketch => Box::<sketching::Sketching>::default(),
            Self::Tape => Box::<marking::Measuring>::default(),
            Self::Comment => Box::new(marking::Commenting),
            Self::Join(kind) => Box::new(joining::Joiner::new(kind)),
            Self::Shelf(index) => {
                Box::new(shelving::Shelving::new(tulgey_world::shelf().get(index)?))
            }
        })
    }
}

/// What has been chosen on the palette.
#[derive(Clone, Copy)]
pub(crate) struct Options {
    /// With none, each kind has its usual one.
    pub(crate) color: Option<Color>,
    pub(crate) material: Material,
    pub(crate) pen_width_m: f32,
    pub(crate) is_air_only: bool,
    pub(crate) sheet: Sheet,
    pub(crate) snap: Snap,
    /// A press adds to the selection.
    pub(crate) is_adding: bool,
}

impl Default for Options {
    fn default() -> Self {
        let (color, material, is_air_only, sheet, snap, is_adding) = Default::default();
        Self { color, material, pen_width_m: 0.008, is_air_only, sheet, snap, is_adding }
    }
}

impl Options {
    fn looks(&self) -> impl Iterator<Item = Property> + use<> {
        self.color.map(Property::Color).into_iter().chain([Property::Material(self.material)])
    }
}

/// The hand that has the tool, in one frame.
#[derive(Clone, Copy)]
struct Use {
    pointer: Pointer,
    began: bool,
    /// The other hand, while that presses.
    other: Option<Pointer>,
}

/// What a tool works with.
pub(crate) struct Job<'a> {
    pub(crate) visit: &'a mut Visit,
    pub(crate) gallery: &'a Gallery,
    pub(crate) doorways: &'a [Doorway],
    pub(crate) head: Pose,
    pub(crate) now: Duration,
    pub(crate) modifiers: egui::Modifiers,
    pub(crate) deeds: Vec<Deed>,
}

/// What is kept from frame to frame, whatever the tool.
#[derive(Default)]
pub(crate) struct Bench {
    pub(crate) options: Options,
    /// Roots.
    pub(crate) selection: Vec<ObjectId>,
    /// The corner of the selected sketch that was last taken hold of.
    pub(crate) corner: Option<u32>,
    /// This frame's, and where the tool's ray ends in it.
    pub(crate) guides: Vec<Guide>,
    pub(crate) point: Option<Vec3>,
    /// What is being dragged beyond a portal in this frame, as it would be there.
    pub(crate) beyond: Vec<Outbound>,
    /// What has just been given over to another world.
    pub(crate) outbound: Vec<Outbound>,
}

trait Craft {
    /// `hand` is absent while it is on a panel or isn't tracked.
    fn work(&mut self, hand: Option<Use>, bench: &mut Bench, job: &mut Job<'_>);

    /// Whether it is in the middle of a drag.
    fn is_busy(&self) -> bool {
        false
    }

    /// Whether it waits for a further press, with work that is not in the world yet.
    fn has_begun(&self) -> bool {
        false
    }

    /// Takes back the last press of that work.
    fn step_back(&mut self) {}

    /// The person is going through this doorway.
    fn go_through(&mut self, _: &Doorway, _: &mut Bench, _: &mut Visit) {}
}

impl Job<'_> {
    fn aim(&self, pointer: &Pointer) -> Option<Aim> {
        let back = if pointer.touch.is_some() { BACKSWING_M } else { 0.0 };
        self.visit.aim(self.gallery, pointer.aim * Pose::at(Vec3::Z * back), RAY_M, &[])
    }
}

/// Where a pointer works in the air.
fn in_air(pointer: &Pointer) -> Vec3 {
    pointer.touch.map_or(pointer.along(ARM_M), |touch| touch.tip)
}

/// Where a ray meets a plane, from either side.
fn on_plane(pointer: &Pointer, origin: Vec3, normal: Vec3) -> Option<Vec3> {
    let distance = (origin - pointer.aim.position).dot(normal) / pointer.aim.forward().dot(normal);
    (-BACKSWING_M..RAY_M).contains(&distance).then(|| pointer.along(distance))
}

/// A person's tools.
#[derive(Default)]
pub(crate) struct Kit {
    pub(crate) bench: Bench,
    tool: Tool,
    craft: Option<Box<dyn Craft>>,
    /// Which hand has it. Either can move things.
    side: usize,
    was_pressed: [bool; 2],
}

impl Kit {
    pub(crate) fn tool(&self) -> Tool {
        self.tool
    }

    /// Taking the same tool again gives up what it had begun.
    pub(crate) fn take(&mut self, tool: Tool, side: usize) {
        if !self.is_busy() {
            (self.tool, self.craft, self.side) = (tool, tool.craft(), side);
        }
    }

    pub(crate) fn is_busy(&self) -> bool {
        self.craft.as_ref().is_some_and(|craft| craft.is_busy())
    }

    pub(crate) fn has_begun(&self) -> bool {
        self.craft.as_ref().is_some_and(|craft| craft.has_begun())
    }

    pub(crate) fn step_back(&mut self) {
        self.craft.iter_mut().for_each(|craft| craft.step_back());
    }

    /// What is being dragged goes along.
    pub(crate) fn go_through(&mut self, doorway: &Doorway, visit: &mut Visit) {
        self.craft.iter_mut().for_each(|craft| craft.go_through(doorway, &mut self.bench, visit));
    }

    /// Whether a hand's trigger, pinch or click is the tool's.
    pub(crate) fn is_in(&self, side: usize) -> bool {
        self.tool == Tool::Move || (self.tool != Tool::Hand && side == self.side)
    }

    /// Where a hand's tool is working.
    pub(crate) fn point(&self, side: usize) -> Option<Vec3> {
        self.bench.point.filter(|_| side == self.side)
    }

    /// What is left of a hand's pointer for picking things up and pressing their buttons.
    pub(crate) fn leaves(&self, side: usize, pointer: &Pointer) -> Option<Pointer> {
        match self.tool {
            _ if !self.is_in(side) => Some(*pointer),
            Tool::Move => (!self.is_busy()).then_some(Pointer {
                pressed: false,
                is_selecting: false,
                ..*pointer
            }),
            _ => pointer.is_squeezed.then_some(*pointer),
        }
    }

    pub(crate) fn work(&mut self, pointers: [Option<&Pointer>; 2], job: &mut Job<'_>) {
        let is_moving = self.tool == Tool::Move;
        let pointers = pointers.map(|it| it.copied().filter(|it| is_moving || !it.is_squeezed));
        let pressed = pointers.map(|it| it.is_some_and(|it| it.pressed));
        let was = std::mem::replace(&mut self.was_pressed, pressed);
        let began = [0, 1].map(|side| pressed[side] && !was[side]);
        if is_moving && !self.is_busy() && began[1 - self.side] {
            self.side = 1 - self.side;
        }
        let (bench, space) = (&mut self.bench, job.visit.space());
        bench.guides.clear();
        bench.beyond.clear();
        bench.point = None;
        bench
            .selection
            .retain(|id| job.visit.things.get(id).is_some_and(|it| it.thing.space == space));
        let other = pointers[1 - self.side].filter(|it| it.pressed);
        let hand =
            pointers[self.side].map(|pointer| Use { pointer, began: began[self.side], other });
        if let Some(craft) = &mut self.craft {
            craft.work(hand, bench, job);
        }
    }
}
