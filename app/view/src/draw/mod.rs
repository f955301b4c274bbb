//! Puts a world, and the person's own hands, into a scene.

mod marks;
mod scripted;

use glam::Vec3;
use tulgey_scene::{Color, Hand, Joints, Pose};
use tulgey_world::{Kind, ObjectId};

use crate::brief::Words;
use crate::grab::{Grabber, RAY_M};
use crate::look::{
    Avatar, Backing, Bakery, HandLook, Highlight, Object, Painter, Side, person_color, stuff_of,
};
use crate::presence::{Presence, unpack_fingers};
use crate::talk::Manner;
use crate::thing::{Shown, shape_of};
use crate::travel::Travel;
use crate::visit::Visit;
pub(crate) use marks::marks;
pub(crate) use scripted::scripted;

/// How much of a ray is drawn when it is on nothing that can be picked up.
const IDLE_RAY_M: f32 = 1.2;

pub(crate) fn color_of(visit: &Visit) -> Color {
    person_color(visit.person().map_or(0, |person| person.number as usize))
}

/// Where a remark stands beside a name, a line of its own could pass for somebody else's.
pub(crate) fn on_one_line(text: &str) -> Words {
    text.chars().map(|letter| if matches!(letter, '\n' | '\t') { ' ' } else { letter }).collect()
}

fn shapes(shown: &Shown, highlight: Option<Highlight>, painter: &mut Painter<'_>) {
    for part in shown.thing.parts.iter().filter(|part| part.exhibit.is_none()) {
        let (pose, object) = (shown.pose * part.thing_from_part, &part.object);
        if let Some(shape) = shape_of(object.kind) {
            let look = Object { shape, pose, size: object.size, color: object.color.0, highlight };
            painter.object_of(stuff_of(object), &look);
        }
    }
}

/// Draws the shapes that have settled in the person's space, and gives how many draws that adds.
/// Those that are `singled_out` are drawn over again.
pub(crate) fn settled(
    visit: &Visit,
    singled_out: impl Iterator<Item = ObjectId>,
    highlight: &dyn Fn(ObjectId) -> Option<Highlight>,
    painter: &mut Painter<'_>,
) -> usize {
    let Some(field) = visit.things.field(visit.space()) else { return 0 };
    let hovered =
        visit.company.people.values().flat_map(|person| person.hovering.into_iter().flatten());
    for id in singled_out.chain(hovered) {
        let shown = visit.things.get_settled(id).filter(|it| it.space == visit.space());
        shown.into_iter().for_each(|shown| shapes(shown, highlight(id), painter));
    }
    let (look, batches) = painter.parts();
    field.draw(batches, |id, batches| {
        shapes(
            &visit.things[&id],
            None,
            &mut look.painter_on(batches, &mut Vec::new(), Vec3::ZERO),
        );
    })
}

/// Draws the other shapes there, and gives the bakery what is drawn.
pub(crate) fn things(
    visit: &Visit,
    highlight: &dyn Fn(ObjectId) -> Option<Highlight>,
    bakery: &mut Bakery,
    painter: &mut Painter<'_>,
) {
    for (id, shown) in visit.seen() {
        let highlight = highlight(id);
        shapes(shown, highlight, painter);
        for part in shown.thing.parts.iter().filter(|part| part.object.kind.is_drawn()) {
            let place = (shown.pose * part.thing_from_part).scaled(Vec3::ONE);
            bakery.show(part.id, &part.object, Backing::of_own(&part.object), Some(place));
        }
        let is_bare = |kind: Kind| kind.is_drawn() && !shown.thing.is_scripted;
        let has_no_outline = shown.thing.parts.iter().any(|part| is_bare(part.object.kind))
            || matches!(
                shown.thing.root().kind,
                Kind::Mesh | Kind::Label | Kind::Sketch | Kind::Stroke
            );
        if let Some(highlight) = highlight.filter(|_| has_no_outline) {
            painter.corners(
                shown.thing.parts[0].middle(shown.pose),
                shown.thing.root().size,
                highlight,
            );
        }
    }
}

fn joints_of(presence: &Presence) -> [Option<Joints>; 2] {
    presence.hands.map(|hand| Some(unpack_fingers(&hand?.fingers?)))
}

fn looks_of<'a>(presence: &Presence, joints: &'a [Option<Joints>; 2]) -> [Option<HandLook<'a>>; 2] {
    std::array::from_fn(|side| {
        let hand = presence.hands[side]?;
        Some(match &joints[side] {
            Some(joints) => HandLook::Tracked { space_from_stage: hand.pose, joints },
            None => HandLook::Simple { grip: hand.pose, gripping: hand.gripping },
        })
    })
}

/// The person as the others see them.
pub(crate) fn reflection(presence: &Presence, color: Color, painter: &mut Painter<'_>) {
    let joints = joints_of(presence);
    let hands = looks_of(presence, &joints);
    painter.avatar(&Avatar {
        head: presence.head,
        hands,
        color,
        name: "",
        speaking: None,
        remark: None,
    });
}

pub(crate) fn people(visit: &Visit, painter: &mut Painter<'_>) {
    let here = visit.space();
    for (id, grip) in visit.company.grips.iter().filter(|(_, grip)| grip.by != visit.me) {
        if let (Some(shown), Some(holder)) =
            (visit.things.get(id), visit.company.people.get(&grip.by))
            && shown.space == here
        {
            painter
                .label(&holder.name, shown.pose.position + Vec3::Y * (shown.thing.radius + 0.03));
        }
    }
    for (id, figure) in &visit.figures {
        let Some(person) = visit.company.people.get(id).filter(|_| figure.shown.space == here)
        else {
            continue;
        };
        let (color, hands) = (person_color(person.number as usize), figure.shown.hands);
        let joints = joints_of(&figure.shown);
        let note = match figure.shown.manner {
            Manner { is_muted: true, .. } => " · muted",
            Manner { is_presenting: true, .. } => " · presenting",
            _ => "",
        };
        let remark = visit.fresh_remarks().find(|remark| remark.by == *id);
        painter.avatar(&Avatar {
            head: figure.shown.head,
            hands: looks_of(&figure.shown, &joints),
            color,
            name: &words!("{}{note}", person.name),
            speaking: figure.is_speaking().then(|| visit.clock.shown_s()),
            remark: remark.map(|remark| on_one_line(&remark.text)).as_deref(),
        });
        for (from, to) in
            hands.iter().flatten().filter_map(|hand| Some((hand.pose.position, hand.ray?)))
        {
            painter.ray(from, to, true, color);
        }
    }
}

pub(crate) fn highlight(id: ObjectId, visit: &Visit, grabbers: &[Grabber]) -> Option<Highlight> {
    let mut others = visit.company.people.iter().filter(|(person, _)| **person != visit.me);
    if grabbers.iter().any(|grabber| grabber.held().is_some_and(|held| held.id == id)) {
        Some(Highlight::HeldByMe)
    } else if visit.company.grips.get(&id).is_some_and(|grip| grip.by != visit.me) {
        Some(Highlight::HeldByOther)
    } else if grabbers.iter().any(|grabber| grabber.target.id == Some(id))
        || others.any(|(_, person)| person.hovering.contains(&Some(id)))
    {
        Some(Highlight::Hovered)
    } else {
        None
    }
}

pub(crate) struct OwnHand<'a> {
    pub(crate) side: Side,
    pub(crate) hand: &'a Hand,
    pub(crate) grabber: &'a Grabber,
    pub(crate) travel: &'a Travel,
    /// How long its ray is, when that is on a panel or is a tool's.
    pub(crate) to_panel: Option<f32>,
}

pub(crate) fn own_hand(
    own: &OwnHand<'_>,
    space_from_stage: Pose,
    color: Color,
    painter: &mut Painter<'_>,
) {
    let OwnHand { side, hand, grabber, travel, to_panel } = *own;
    match &hand.joints {
        Some(joints) => painter.hand(side, HandLook::Tracked { space_from_stage, joints }, color),
        None => painter.controller(
            space_from_stage * hand.stage_from_grip,
            hand.select || hand.squeeze,
            color,
        ),
    }
    let aim = space_from_stage * hand.stage_from_aim;
    let point = |distance: f32| aim.position + aim.forward() * distance;
    if let Some(distance) = to_panel {
        painter.ray(aim.position, point(distance), false, color);
    } else if !travel.arc.is_empty() {
        painter.teleport_arc(&travel.arc, travel.landing.is_some());
    } else if let Some(distance) = grabber.target.distance {
        let on_thing = grabber.target.id.is_some();
        painter.ray(
            aim.position,
            point(if on_thing { distance } else { distance.min(IDLE_RAY_M) }),
            on_thing,
            color,
        );
        if !on_thing && distance < RAY_M {
            painter.dot(point(distance), color);
        }
    }
}
