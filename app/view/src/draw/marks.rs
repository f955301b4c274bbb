//! Puts ink, comments, tapes and joints into a scene.

use glam::Vec3;
use tulgey_world::{Kind, Object, ObjectId};

use super::on_one_line;
use crate::brief::Many;
use crate::look::{Backing, Bakery, Painter};
use crate::measures::length;
use crate::visit::Visit;

/// Only so many of the nearest marks have words or coils, and only within this distance.
const DETAILED: (usize, f32) = (24, 15.0);
/// A comment is opened by looking or pointing within this angle of its pin.
const OPENS_RADIANS: f32 = 0.07;

/// How long a tape is. On a model, that is at true scale.
fn measured(tape: &Object, [from, to]: [Vec3; 2], visit: &Visit) -> String {
    let model = tape.parent.and_then(|host| visit.object(host)?.content().upright());
    match (model, tape.traits().line.as_deref()) {
        (Some(upright), Some(line)) => {
            length(line.points[0].distance(line.points[1]) * upright.metres_a_unit)
        }
        _ => length(from.distance(to)),
    }
}

/// `rays` are where the person looks and points: origins and directions.
pub(crate) fn marks(
    visit: &Visit,
    rays: &[[Vec3; 2]],
    bakery: &mut Bakery,
    painter: &mut Painter<'_>,
) {
    let mut others = Many::<(f32, ObjectId, &Object, [Vec3; 2])>::new();
    for (id, mark) in &visit.marks {
        let (place, traits) = (visit.space_from_mark(mark), mark.traits());
        if mark.kind == Kind::Ink {
            let backing =
                Backing::of_ink(*id, mark, mark.parent.and_then(|host| visit.object(host)));
            bakery.show(*id, mark, backing, place.map(|place| backing.placed(place)));
            continue;
        }
        let pinned = traits.pin.map(|pin| [pin.at, pin.seen_from]);
        let pinned = pinned.or(traits.line.as_ref().map(|line| [line.points[0], line.points[1]]));
        let ends = match place.filter(|_| !traits.is_resolved) {
            None => None,
            Some(_) if mark.kind.is_joint() => {
                visit.ends_of(mark).map(|ends| ends.map(|it| it.position))
            }
            Some(place) => pinned.map(|ends| ends.map(|end| place.transform_point3(end))),
        };
        others.extend(ends.map(|ends| (ends[0].distance(rays[0][0]), *id, mark, ends)));
    }
    others.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    let mut has_opened = false;
    for (rank, (distance, _, mark, ends)) in others.into_iter().enumerate() {
        let is_detailed = rank < DETAILED.0 && distance < DETAILED.1;
        match mark.kind {
            Kind::Comment => {
                let head = painter.pin(ends[0], ends[1]);
                let (author, text) =
                    (mark.credit().map_or("", |it| &it.author), on_one_line(&mark.content().text));
                let is_on_it = |[from, along]: &[Vec3; 2]| {
                    (head - *from).angle_between(*along) < OPENS_RADIANS
                };
                if is_detailed && !has_opened && rays.iter().any(is_on_it) {
                    has_opened = true;
                    painter.pinned_words(&words!("{author}: {text}"), head, true);
                } else if is_detailed {
                    painter.pinned_words(&text, head, false);
                }
            }
            Kind::Tape => {
                painter.tape(ends, is_detailed.then(|| measured(mark, ends, visit)).as_deref())
            }
            Kind::Spring => painter.spring(ends, is_detailed),
            kind => visit
                .ends_of(mark)
                .into_iter()
                .for_each(|[own, _]| painter.hinge(own, kind == Kind::Motor)),
        }
    }
}
