//! An object.

use std::sync::{Arc, LazyLock};

use glam::{Affine3A, Quat, Vec3};
use serde::{Deserialize, Serialize};
use tulgey_teatime::PublicKey;

use crate::fit::longest;
use crate::ids::DeviceId;
use crate::placement::{SIZES_M, bounds};
use crate::record::{Maker, Record};
use crate::script::Activity;
use crate::{
    Color, Content, Credit, Dial, Kind, Letters, ObjectId, Placement, Property, SpaceId, Traits,
};

/// A node of a space's tree. A root and all below it move as one rigid thing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Object {
    pub space: SpaceId,
    pub kind: Kind,
    pub name: String,
    pub parent: Option<ObjectId>,
    /// In its parent, or for a root in its space.
    pub placement: Placement,
    /// Full extents, round [`Object::centre`]. They don't scale its parts.
    pub size: Vec3,
    pub color: Color,
    /// Whether it is loose: it falls, and can be knocked. Only a root's counts.
    pub physics: bool,
    pub velocity: Vec3,
    pub spin: Vec3,
    /// Where it was last put by an edit. It comes back there if it is lost at sea.
    pub(crate) home: Vec3,
    centre: Vec3,
    /// Each of these is absent while it is all as in a new object, which keeps a plain shape small.
    pub(crate) content: Option<Arc<Content>>,
    pub(crate) traits: Option<Arc<Traits>>,
    pub(crate) record: Option<Arc<Record>>,
    pub(crate) activity: Option<Arc<Activity>>,
}

fn change<T: Clone + Default + PartialEq>(shared: &mut Option<Arc<T>>, how: impl FnOnce(&mut T)) {
    how(Arc::make_mut(shared.get_or_insert_default()));
    shared.take_if(|it| **it == T::default());
}

impl Object {
    pub(crate) fn new(space: SpaceId, kind: Kind) -> Self {
        let (at, size, color) = match kind {
            Kind::Note => (Vec3::Y * 1.4, Vec3::new(0.4, 0.4, 0.02), [0xff, 0xf0, 0xa8]),
            Kind::Script => (Vec3::Y * 1.4, Vec3::new(0.85, 0.92, 0.02), [0x1b, 0x1e, 0x2b]),
            Kind::Label => (Vec3::Y * 1.4, Vec3::new(1.0, 0.2, 0.01), [0xff; 3]),
            Kind::Light => (Vec3::Y * 1.4, Vec3::splat(0.1), [0xff, 0xe8, 0xc0]),
            Kind::Board => (Vec3::Y * 1.4, Vec3::new(1.8, 1.2, 0.02), [0xff; 3]),
            Kind::Portal => (Vec3::Y * 1.1, crate::PORTAL_SIZE, [0x2a, 0xb2, 0xaa]),
            Kind::Mirror => (Vec3::Y * 1.2, Vec3::new(1.0, 1.8, 0.06), [0xc9, 0xcc, 0xd6]),
            _ if kind.is_window() => (Vec3::Y * 1.4, Vec3::new(1.2, 0.8, 0.02), [0xff; 3]),
            Kind::Sketch | Kind::Mesh => (Vec3::ZERO, Vec3::ONE, [0xe8, 0xe0, 0xd0]),
            _ if kind.is_mark() || kind == Kind::Stroke => {
                (Vec3::ZERO, Vec3::ONE, [0x22, 0x26, 0x30])
            }
            _ => (Vec3::Y * 0.25, Vec3::splat(0.5), [0xce, 0x9a, 0x60]),
        };
        Self {
            space,
            kind,
            name: String::new(),
            parent: None,
            placement: Placement { at, rotation: Quat::IDENTITY },
            size,
            color: Color(color),
            physics: false,
            velocity: Vec3::ZERO,
            spin: Vec3::ZERO,
            home: at,
            centre: Vec3::ZERO,
            content: None,
            traits: None,
            record: None,
            activity: None,
        }
    }

    pub fn content(&self) -> &Arc<Content> {
        static EMPTY: LazyLock<Arc<Content>> = LazyLock::new(Arc::default);
        self.content.as_ref().unwrap_or(&EMPTY)
    }

    pub fn traits(&self) -> &Arc<Traits> {
        static EMPTY: LazyLock<Arc<Traits>> = LazyLock::new(Arc::default);
        self.traits.as_ref().unwrap_or(&EMPTY)
    }

    pub(crate) fn record(&self) -> &Record {
        static EMPTY: LazyLock<Record> = LazyLock::new(Record::default);
        self.record.as_deref().unwrap_or(&EMPTY)
    }

    pub(crate) fn with_content(&mut self, how: impl FnOnce(&mut Content)) {
        change(&mut self.content, how);
    }

    pub(crate) fn with_traits(&mut self, how: impl FnOnce(&mut Traits)) {
        change(&mut self.traits, how);
    }

    pub(crate) fn with_record(&mut self, how: impl FnOnce(&mut Record)) {
        change(&mut self.record, how);
    }

    /// The tree's index follows it, so an object in a tree changes through that.
    pub(crate) fn with_activity(&mut self, how: impl FnOnce(&mut Activity)) {
        change(&mut self.activity, how);
    }

    pub fn is_made_by(&self, device: &PublicKey) -> bool {
        self.record().made.1 == DeviceId::of_key(device)
    }

    pub(crate) fn maker(&self) -> Option<Maker> {
        self.record.as_ref()?.maker
    }

    /// Whether things can hit it.
    pub fn is_solid(&self) -> bool {
        self.kind.is_solid() && !self.traits().is_ghost
    }

    /// Its text, for typing in.
    pub fn letters(&self) -> Arc<Letters> {
        self.record().letters.clone().unwrap_or_else(|| Letters::of(&self.content().text).into())
    }

    pub fn credit(&self) -> Option<&Credit> {
        self.record().credit.as_ref()
    }

    /// A dial other than its mass, which [`mass_of`](crate::mass_of) gives.
    pub fn dial(&self, dial: Dial) -> f32 {
        self.traits().dial(dial).unwrap_or(dial.usual(self.kind))
    }

    /// Its name, or else its kind.
    pub fn title(&self) -> String {
        if self.name.is_empty() { self.kind.word() } else { self.name.clone() }
    }

    /// The middle of its box. That is its origin, unless it is drawn.
    pub fn centre(&self) -> Vec3 {
        self.centre
    }

    /// The corners of its box.
    pub fn corners(&self) -> [Vec3; 8] {
        std::array::from_fn(|index| {
            let side = |bit: usize| if index & bit == 0 { -0.5 } else { 0.5 };
            self.centre + self.size * Vec3::new(side(1), side(2), side(4))
        })
    }

    /// Where the points of the marks on it are. They are points of a model's file or of a sketch,
    /// and otherwise shares of its size. So marks follow it through scaling and revisions.
    pub fn own_from_pinned(&self) -> Affine3A {
        match self.content().upright().filter(|_| self.kind == Kind::Model) {
            Some(upright) => upright.box_from_file(self.size),
            None if self.kind.is_drawn() => Affine3A::from_scale(self.traits().scale()),
            None => Affine3A::from_scale(self.size),
        }
    }

    /// The box round the points of what is drawn, before its scale.
    pub(crate) fn drawn_bounds(&self) -> Option<[Vec3; 2]> {
        let traits = self.traits();
        match self.kind {
            Kind::Sketch => {
                let corners = traits.outline.as_ref()?.corners();
                bounds(corners.flat_map(|it| [it.at.extend(0.0), it.at.extend(1.0)]))
            }
            Kind::Stroke => {
                let line = traits.line.as_ref()?;
                let [least, most] = bounds(line.points.iter().copied())?;
                Some([least - line.width / 2.0, most + line.width / 2.0])
            }
            Kind::Mesh => {
                let [least, most] = bounds(traits.mesh.as_ref()?.points.iter().copied())?;
                Some([least - SIZES_M[0] / 2.0, most + SIZES_M[0] / 2.0])
            }
            _ => None,
        }
    }

    /// Checks that it has what its kind needs, and works out what follows from that.
    pub(crate) fn settle(&mut self) -> Result<(), String> {
        let traits = self.traits();
        let lacks = match self.kind {
            Kind::Sketch => traits.outline.is_none().then_some("an outline"),
            Kind::Stroke | Kind::Ink => traits.line.is_none().then_some("points"),
            Kind::Mesh => traits.mesh.is_none().then_some("points"),
            Kind::Script => traits.subject.is_none().then_some("a thing to be the script of"),
            Kind::Tape => (traits.points() != 2).then_some("two points"),
            Kind::Comment => traits.pin.is_none().then_some("a point to be pinned to"),
            kind if kind.is_joint() => {
                (traits.joint.is_none() || self.parent.is_none()).then_some("a thing to hold")
            }
            _ => None,
        };
        if let Some(what) = lacks {
            return Err(format!("That {} needs {what}.", self.kind.word()));
        }
        if let Some([least, most]) = self.drawn_bounds() {
            let (scale, [shortest, limit]) = (traits.scale(), SIZES_M);
            let size = (most - least) * scale;
            // Dividing by the bounds and multiplying again can round a side up.
            if !size.is_finite()
                || [size, (most * scale).abs()].iter().any(|it| longest(*it) > limit * 1.001)
            {
                return Err(format!("A {} may be at most {limit} m across.", self.kind.word()));
            }
            Property::Scale(scale).checked()?;
            self.size = size.map(|side| side.clamp(shortest, limit));
            self.centre = (least + most) / 2.0 * scale + Vec3::ZERO;
        }
        Ok(())
    }

    /// Leaves out the points of lines, scripts' text and a note's erased letters, which would be most of it.
    pub(crate) fn digest(&self) -> impl Serialize {
        let Self {
            space,
            kind,
            name,
            parent,
            placement,
            size,
            color,
            physics,
            velocity,
            spin,
            home,
            centre,
            content,
            traits,
            record,
            activity,
        } = self;
        let traits = traits.as_deref().map(|it| {
            let Traits {
                material,
                is_locked,
                dials,
                scale,
                line,
                outline,
                joint,
                pin,
                is_resolved,
                is_ghost,
                carries,
                mesh,
                script,
                parameters,
                subject,
                link,
                is_closed,
            } = it;
            let link = link.as_ref().map(|it| (&it.to, it.picture.len()));
            let line = line.as_ref().map(|line| (line.points.len(), line.width));
            let mesh = mesh.as_ref().map(|mesh| (mesh.points.len(), mesh.triangles.len()));
            let script = script.as_ref().map(|it| (it.source.fingerprint(), it.rules.len()));
            let scripted = (is_ghost, carries, mesh, script, parameters, subject, link, is_closed);
            (material, is_locked, dials, scale, line, outline, joint, pin, is_resolved, scripted)
        });
        let record = record.as_deref().map(|it| (it.made, &it.changed, &it.credit, it.maker));
        let motion = (placement, physics, velocity, spin, home);
        (space, kind, name, parent, motion, size, centre, color, content, traits, record, activity)
    }
}
