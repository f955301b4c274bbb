//! The objects, as `list` tells of them.

use std::collections::BTreeMap;

use glam::{Quat, Vec2, Vec3};
use serde::Serialize;
use serde_json::{Value, json};
use tulgey_client::Island;
use tulgey_world::{
    Color, Dial, Facts, Kind, Material, Mistake, Object, ObjectId, Outline, PersonId, Rule, Source,
    SpaceId, World, mass_of,
};

use super::files::Told;
use super::spaces::as_given;

/// Typed, and not a JSON value, so that 0.1 is printed as 0.1 and not as the nearest double.
#[derive(Serialize)]
struct Listed {
    id: ObjectId,
    kind: Kind,
    name: String,
    at: Vec3,
    rotation: Quat,
    size: Vec3,
    color: Color,
    physics: bool,
    parent: Option<ObjectId>,
    velocity: Vec3,
    spin: Vec3,
    held_by: Option<PersonId>,
    space: SpaceId,
    material: Material,
    locked: bool,
    solid: bool,
    carries: bool,
    state: Option<tulgey_world::Value>,
    #[serde(flatten)]
    script: Option<Scripted>,
    #[serde(flatten)]
    dials: BTreeMap<Dial, f32>,
    #[serde(flatten)]
    drawing: Option<Drawing>,
    #[serde(flatten)]
    exhibit: Option<Exhibit>,
}

/// What a script adds.
#[derive(Serialize)]
struct Scripted {
    source: Source,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    rules: Vec<Rule>,
    parameters: BTreeMap<String, tulgey_world::Value>,
    log: Vec<String>,
    error: Option<Mistake>,
    suspended: Option<String>,
}

impl Scripted {
    fn of(object: &Object) -> Option<Self> {
        let (script, life) = (object.traits().script.as_ref()?, object.life());
        Some(Self {
            source: script.source.clone(),
            rules: script.rules.clone(),
            parameters: object.parameters().map(|(it, value)| (it.name.clone(), value)).collect(),
            log: life.into_iter().flat_map(|it| &it.log).map(|it| it.text.clone()).collect(),
            error: life.and_then(|it| it.fault.clone()),
            suspended: life.and_then(|it| it.suspended.clone()),
        })
    }
}

/// What a sketch, a stroke or a mark adds. A mark's points are in the space.
#[derive(Serialize)]
#[serde(untagged)]
enum Drawing {
    Sketch {
        outline: Vec<Vec2>,
        holes: Vec<Vec<Vec2>>,
        corners: Vec<Vec<u32>>,
        depth: f32,
        scale: Vec3,
    },
    Stroke {
        points: Vec<Vec3>,
        width: f32,
        scale: Vec3,
    },
    Mesh {
        points: Vec<Vec3>,
        triangles: Vec<[u16; 3]>,
        scale: Vec3,
    },
    Label {
        text: String,
    },
    Ink {
        points: Vec<Vec3>,
        width: f32,
    },
    Tape {
        points: Vec<Vec3>,
        width: f32,
        distance: f32,
    },
    Comment {
        point: Vec3,
        text: String,
        resolved: bool,
    },
    Joint {
        other: Option<ObjectId>,
        points: [Vec3; 2],
        axis: Vec3,
    },
}

impl Drawing {
    fn of(world: &World, id: ObjectId, object: &Object) -> Option<Self> {
        let (traits, scale) = (object.traits(), object.traits().scale());
        let in_space = |on, point| world.space_from_pinned(on).transform_point3(point);
        if let Some(outline) = &traits.outline {
            return Self::sketch(outline, scale);
        } else if let Some(mesh) = &traits.mesh {
            return Some(Self::Mesh {
                points: mesh.points.clone(),
                triangles: mesh.triangles.clone(),
                scale,
            });
        } else if object.kind == Kind::Label {
            return Some(Self::Label { text: object.content().text.clone() });
        } else if let Some(pin) = traits.pin {
            let (point, text) = (in_space(object.parent, pin.at), object.content().text.clone());
            return Some(Self::Comment { point, text, resolved: traits.is_resolved });
        } else if let Some(joint) = traits.joint {
            let ([own, theirs], other) = (joint.ends, joint.other);
            let points = [in_space(object.parent, own.at), in_space(other, theirs.at)];
            return Some(Self::Joint {
                other,
                points,
                axis: world.placed(id).rotation * own.frame * Vec3::X,
            });
        }
        let (line, host) = (traits.line.as_ref()?, object.parent.filter(|_| object.kind.is_mark()));
        let points: Vec<_> = line.points.iter().map(|point| in_space(host, *point)).collect();
        let width = line.width;
        Some(match (object.kind, &points[..]) {
            (Kind::Stroke, _) => Self::Stroke { points, width, scale },
            (Kind::Tape, &[from, to]) => Self::Tape { points, width, distance: from.distance(to) },
            _ => Self::Ink { points, width },
        })
    }

    fn sketch(outline: &Outline, scale: Vec3) -> Option<Self> {
        let rings = || outline.rings().iter();
        let mut points = rings().map(|ring| ring.iter().map(|corner| corner.at).collect());
        let corners = rings().map(|ring| ring.iter().map(|corner| corner.id).collect()).collect();
        Some(Self::Sketch {
            outline: points.next()?,
            holes: points.collect(),
            corners,
            depth: scale.z,
            scale,
        })
    }
}

/// What a model or a window adds. Each field is there for the kinds that it means something for.
#[derive(Serialize)]
struct Exhibit {
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    #[serde(flatten)]
    told: Told,
    #[serde(flatten)]
    state: Value,
}

impl Exhibit {
    fn of(island: &Island<World>, id: ObjectId, object: &Object) -> Option<Self> {
        let (content, file) = (object.content(), object.content().file());
        let position_ms = content.playback.position_us(island.now()) / 1000;
        let state = match (object.kind, file.map(|file| file.facts), content.upright()) {
            (Kind::Model, _, Some(upright)) => json!({
                "true_scale": content.fit.is_true_scale,
                "metres_a_unit": as_written(upright.metres_a_unit),
                "z_up": upright.is_z_up,
                "section": content.section,
            }),
            (Kind::Sound, Some(Facts::Sound { ms }), _) => json!({
                "playing": !content.playback.is_paused && position_ms < ms.into(),
                "position_ms": position_ms.min(ms.into()),
            }),
            (Kind::Pdf | Kind::Note, ..) => json!({ "page": u64::from(content.page) + 1 }),
            (Kind::Script, ..) => {
                json!({ "page": u64::from(content.page) + 1, "of": object.traits().subject })
            }
            (Kind::Portal, ..) => {
                json!({ "to": object.goal().map(as_given), "closed": object.traits().is_closed, "has_picture": object.traits().link.as_ref().is_some_and(|it| !it.picture.is_empty()) })
            }
            (Kind::Screen, ..) => {
                let share = island.model().shares().get(&id);
                let by = share.map(|share| PersonId::of(&share.by));
                json!({ "shared_by": by, "others": share.is_some_and(|share| share.is_open) })
            }
            (kind, ..) if kind.is_window() || kind == Kind::Model => json!({}),
            _ => return None,
        };
        let text = object.kind.takes_typing().then(|| content.text.clone());
        let told = Told::of(file.map(|file| file.facts));
        Some(Self { text, file: file.map(|file| file.name.clone()), told, state })
    }
}

#[derive(Serialize)]
pub(super) struct List {
    objects: Vec<Listed>,
}

pub(super) fn list(island: &Island<World>) -> List {
    let world = island.model();
    let value = |id, object: &Object, dial| match dial {
        Dial::Mass => mass_of(&world.branch(id)),
        _ => object.dial(dial),
    };
    let objects = world.objects().map(|(id, object)| Listed {
        id,
        kind: object.kind,
        name: object.name.clone(),
        at: object.placement.at,
        rotation: object.placement.rotation,
        size: object.size,
        color: object.color,
        physics: object.physics,
        parent: object.parent,
        velocity: object.velocity,
        spin: object.spin,
        held_by: world.grips().get(&id).map(|grip| grip.by),
        space: object.space,
        material: object.traits().material,
        locked: object.traits().is_locked,
        solid: object.is_solid(),
        carries: object.traits().carries,
        state: object.life().map(|life| life.state.clone()),
        script: Scripted::of(object),
        dials: Dial::of(object.kind).iter().map(|&it| (it, value(id, object, it))).collect(),
        drawing: Drawing::of(world, id, object),
        exhibit: Exhibit::of(island, id, object),
    });
    List { objects: objects.collect() }
}

/// For a JSON value. It goes by way of its text, so that 0.001 is printed as 0.001.
pub(super) fn as_written(number: f32) -> Option<f64> {
    number.to_string().parse().ok()
}
