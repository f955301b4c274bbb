//! Draws any number of strokes, ink lines and sketches in a few draws.
//!
//! Their meshes are baked together in trays, with a joint for each. So moving, hiding or deleting
//! one changes only its joint. One that changes shape goes to a small hot tray, which is cheap to
//! bake again in every frame, and to a large cold one when it has settled.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use tulgey_scene::{Binding, Color, Instance, Material, Mesh, Model, Shadow};
use tulgey_world::{Material as Stuff, Object, ObjectId, Traits};

use super::Painter;
use super::drawn::{Backing, sculpt, stuff_of};
use super::objects::casts_shadow;
use super::sculpt::Sculpt;

/// In vertices.
const HOT_TRAY: usize = 4_000;
const COLD_TRAY: [usize; 2] = [24_000, 250_000];
/// Cold trays grow between those sizes, so that there are about this many at most.
const COLD_TRAYS: usize = 32;
const SETTLED_FRAMES: u64 = 20;
const ANYWHERE: [Vec3; 2] = [Vec3::splat(-2e4), Vec3::splat(2e4)];

struct Loaf {
    recipe: (Arc<Traits>, [u8; 3], Backing),
    tray: usize,
    slot: usize,
    seen: u64,
}

struct Slot {
    id: ObjectId,
    sculpt: Sculpt,
    made: u64,
}

struct Tray {
    stuff: Stuff,
    is_hot: bool,
    /// An empty one has a joint of zero, which hides what it left in the mesh.
    slots: Vec<Option<Slot>>,
    joints: Vec<Affine3A>,
    /// Of the slots that are filled.
    vertices: usize,
    mesh: Option<Mesh>,
}

impl Tray {
    fn put(&mut self, slot: Slot, joint: Affine3A) -> usize {
        (self.vertices, self.mesh) = (self.vertices + slot.sculpt.vertices.len(), None);
        self.slots.push(Some(slot));
        self.joints.push(joint);
        self.slots.len() - 1
    }

    fn take(&mut self, index: usize) -> Option<(Slot, Affine3A)> {
        let slot = self.slots[index].take()?;
        self.vertices -= slot.sculpt.vertices.len();
        self.mesh.take_if(|mesh| self.vertices * 2 < mesh.data().vertices.len());
        Some((slot, std::mem::replace(&mut self.joints[index], Affine3A::ZERO)))
    }

    fn bake(&mut self, loaves: &mut HashMap<ObjectId, Loaf>) -> Mesh {
        let mut is_filled = self.slots.iter().map(Option::is_some);
        self.joints.retain(|_| is_filled.next() == Some(true));
        self.slots.retain(Option::is_some);
        let (mut vertices, mut bindings, mut indices) = (Vec::new(), Vec::new(), Vec::new());
        for (index, Slot { id, sculpt, .. }) in self.slots.iter().flatten().enumerate() {
            loaves.entry(*id).and_modify(|loaf| loaf.slot = index);
            indices.extend(sculpt.indices.iter().map(|it| it + vertices.len() as u32));
            vertices.extend_from_slice(&sculpt.vertices);
            bindings.resize(
                vertices.len(),
                Binding { joints: [index as u16; 4], weights: [255, 0, 0, 0] },
            );
        }
        Mesh::jointed(vertices, bindings, indices, ANYWHERE)
    }
}

/// In each frame, [`show`](Self::show) it all that there is, and then [`draw`](Self::draw).
#[derive(Default)]
pub(crate) struct Bakery {
    loaves: HashMap<ObjectId, Loaf>,
    trays: Vec<Tray>,
    frame: u64,
    shown: usize,
}

impl Bakery {
    /// With no place, it is hidden for now.
    pub(crate) fn show(
        &mut self,
        id: ObjectId,
        object: &Object,
        backing: Backing,
        place: Option<Affine3A>,
    ) {
        let (recipe, joint) =
            ((object.traits().clone(), object.color.0, backing), place.unwrap_or(Affine3A::ZERO));
        self.shown += 1;
        if let Some(loaf) = self.loaves.get_mut(&id) {
            let (traits, color, backing) = &loaf.recipe;
            if (Arc::ptr_eq(traits, &recipe.0) || *traits == recipe.0)
                && (*color, *backing) == (recipe.1, recipe.2)
            {
                (loaf.recipe, loaf.seen) = (recipe, self.frame);
                self.trays[loaf.tray].joints[loaf.slot] = joint;
                return;
            }
            self.trays[loaf.tray].take(loaf.slot);
        }
        let tray = self.tray_for(stuff_of(object), true, usize::MAX);
        let slot = self.trays[tray]
            .put(Slot { id, sculpt: sculpt(object, &backing), made: self.frame }, joint);
        self.loaves.insert(id, Loaf { recipe, tray, slot, seen: self.frame });
    }

    fn tray_for(&mut self, stuff: Stuff, is_hot: bool, capacity: usize) -> usize {
        let suits =
            |tray: &Tray| tray.stuff == stuff && tray.is_hot == is_hot && tray.vertices < capacity;
        self.trays.iter().position(suits).unwrap_or_else(|| {
            self.trays.push(Tray {
                stuff,
                is_hot,
                slots: Vec::new(),
                joints: Vec::new(),
                vertices: 0,
                mesh: None,
            });
            self.trays.len() - 1
        })
    }

    fn cool(&mut self, hot: usize) {
        let all: usize = self.trays.iter().map(|tray| tray.vertices).sum();
        let capacity = (all / COLD_TRAYS).clamp(COLD_TRAY[0], COLD_TRAY[1]);
        let is_flooded = self.trays[hot].vertices > COLD_TRAY[0];
        for index in 0..self.trays[hot].slots.len() {
            let tray = &mut self.trays[hot];
            let is_due = |slot: &Slot| is_flooded || self.frame > slot.made + SETTLED_FRAMES;
            if tray.slots[index].as_ref().is_some_and(is_due)
                && let Some((slot, joint)) = tray.take(index)
            {
                let (id, stuff) = (slot.id, tray.stuff);
                let cold = self.tray_for(stuff, false, capacity);
                let slot = self.trays[cold].put(slot, joint);
                self.loaves.entry(id).and_modify(|loaf| (loaf.tray, loaf.slot) = (cold, slot));
            }
        }
    }

    /// Gives how many draws that takes.
    pub(crate) fn draw(&mut self, painter: &mut Painter<'_>) -> usize {
        if std::mem::take(&mut self.shown) < self.loaves.len() {
            let gone = self.loaves.extract_if(|_, loaf| loaf.seen != self.frame);
            gone.for_each(|(_, loaf)| _ = self.trays[loaf.tray].take(loaf.slot));
        }
        for index in 0..self.trays.len() {
            let tray = &self.trays[index];
            if tray.is_hot && tray.mesh.is_none() && tray.vertices > HOT_TRAY {
                self.cool(index);
            }
        }
        self.frame += 1;
        let mut draws = 0;
        for tray in self.trays.iter_mut().filter(|tray| tray.vertices > 0) {
            let mesh = tray.mesh.take().unwrap_or_else(|| tray.bake(&mut self.loaves));
            let first_joint = painter.joints.len() as u32;
            painter.joints.extend_from_slice(&tray.joints);
            let instance =
                Instance { first_joint, ..Instance::new(Affine3A::IDENTITY, Color::WHITE) };
            let finish =
                Material::Finished(painter.look.objects.finishes[tray.stuff as usize].clone());
            painter.model(&Model::new(mesh.clone(), finish, Shadow::None), instance);
            if casts_shadow(tray.stuff) {
                painter.model(
                    &Model::new(mesh.clone(), Material::Silhouette, Shadow::Moving),
                    instance,
                );
            }
            draws += 1 + usize::from(casts_shadow(tray.stuff));
            tray.mesh = Some(mesh);
        }
        draws
    }
}
