//! On a slow link, what a person does shows in the frame of the input, and never goes back.

use egui::Event;
use tulgey_scene::Material;
use tulgey_world::{Action, Line};

use super::menus::{Person, Way};
use super::*;

const DELAY_MS: u64 = 150;
/// Enough for the last echo, and for anything that would follow it.
const AFTERWARDS: usize = 60;

impl Bench {
    /// The furthest to the right that a stroke is drawn in the scene.
    fn ink_reaches(&self) -> f32 {
        let space = &self.view.scene().spaces[0];
        let trays =
            space.batches.iter().filter(|it| matches!(it.model.material, Material::Finished(_)));
        let points = trays.flat_map(|tray| {
            let (mesh, first) = (tray.model.mesh.data(), tray.instances[0].first_joint as usize);
            let bound = mesh.vertices.iter().zip(&mesh.bindings);
            bound.map(move |(vertex, it)| {
                space.joints[first + usize::from(it.joints[0])]
                    .transform_point3(vertex.position.into())
            })
        });
        points.map(|point| point.x).fold(0.0, f32::max)
    }
}

#[test]
fn ink_is_at_the_pens_point_in_every_frame() {
    let mut person = Person::with_palette(Way::Controller, DELAY_MS);
    person.press(&["Pen"]);
    let point = |frame: usize| {
        Vec3::new(0.3 + frame.min(99) as f32 * 0.005, 1.5 + (frame as f32 / 5.0).sin() * 0.02, -0.5)
    };
    person.bench.hand(1, hand_at(point(0), false));
    for frame in 0..100 + AFTERWARDS {
        person.bench.hand(1, hand_at(point(frame), frame < 100));
        let ahead = person.bench.ink_reaches() - point(frame).x;
        assert!((0.0..0.006).contains(&ahead), "{ahead} in frame {frame}");
        // It grows for the others while it is being drawn.
        let points = |it: &tulgey_world::Object| it.traits().line.as_ref().unwrap().points.len();
        let theirs: usize = person.bench.island.model().objects().map(|(_, it)| points(it)).sum();
        assert!(theirs + 22 > frame.min(100), "{theirs} in frame {frame}");
    }
    assert!(person.bench.outgoing.0.borrow().len() < 25);
}

#[test]
fn a_thing_that_is_moved_and_scaled_is_in_the_hands_in_every_frame() {
    let mut person = Person::with_palette(Way::Controller, DELAY_MS);
    let at = Vec3::new(0.5, 1.2, -0.5);
    let properties = vec![Property::At(at), Property::Size(Vec3::splat(0.2))];
    let id = person.bench.other_sends(Message::Create {
        space: SpaceId::HOME,
        kind: Kind::Box,
        properties,
    });
    person.press(&["Move", "Arrange", "No grid"]);
    for pressed in [[false; 2], [false, true], [true; 2]] {
        person.bench.hands(
            1,
            [
                Some(hand_at(at - Vec3::X * 0.1, pressed[0])),
                Some(hand_at(at + Vec3::X * 0.1, pressed[1])),
            ],
        );
    }
    for frame in 1..50 + AFTERWARDS {
        let spread = frame.min(49) as f32 * 0.02;
        let hands = [-0.1, 0.1 + spread].map(|x| Some(hand_at(at + Vec3::X * x, frame < 50)));
        person.bench.hands(1, hands);
        let size = person.bench.view.visits[0].object(id).unwrap().size.x;
        assert!((size - 0.2 - spread).abs() < 1e-3, "{size} in frame {frame}");
        assert!(
            person.bench.shown(id).distance(at + Vec3::X * spread / 2.0) < 1e-3,
            "frame {frame}"
        );
    }
}

#[test]
fn typed_text_shows_at_once_and_stays_while_someone_types_before_it() {
    let mut person = Person::with_palette(Way::Mouse, DELAY_MS);
    let note = person.bench.window(Kind::Note, "|");
    person.bench.view.perform(crate::menu::Deed::Write(note));
    let (bench, mut typed) = (&mut person.bench, String::new());
    let mut letters = "Beware the Jabberwock, my son! 🐉".chars();
    for frame in 0..100 + AFTERWARDS as u32 {
        let letter = (frame % 3 == 0).then(|| letters.next()).flatten();
        typed.extend(letter);
        if frame % 7 == 0 {
            let typing =
                bench.island.model().object(note).unwrap().letters().typing(0..0, frame, "·");
            bench.other_sends(Message::Build {
                gesture: 0,
                actions: vec![Action::Type { id: note, typing }],
            });
        }
        let events = letter.map(|it| Event::Text(it.into())).into_iter().collect();
        bench.desk(1, Desk { events, ..Desk::default() });
        let shown = &bench.view.gallery.get(note).unwrap().exhibit.content.text;
        assert_eq!(*shown, format!("{}|{typed}", "·".repeat(frame as usize / 7 + 1)));
    }
    assert!(bench.island.model().object(note).unwrap().content().text.ends_with("son! 🐉"));
}

#[test]
fn an_edit_of_what_someone_has_just_deleted_is_taken_back_with_a_reason() {
    let mut person = Person::with_palette(Way::Mouse, DELAY_MS);
    let board = person.bench.window(Kind::Board, "");
    person.press(&["Pen"]);
    for pressed in [false, true] {
        person.bench.ray(1, Way::Mouse, Vec3::new(-0.3, 1.6, -1.99), pressed);
    }
    assert_eq!(person.bench.view.visits[0].marks.len(), 1);
    person.bench.other_sends(Message::Delete { id: board });
    assert!(person.all(Kind::Ink).is_empty() && person.bench.view.visits[0].marks.is_empty());
    assert!(person.bench.view.notices.text().unwrap().contains("may have been deleted"));
}

#[test]
fn strokes_that_come_change_and_go_are_each_drawn_where_they_are() {
    let mut bench = Bench::new(Template::Empty, 0);
    let zigzag =
        (0..100_u8).map(|it| Vec3::new(0.0, f32::from(it) * 0.02, f32::from(it % 2) * 0.02));
    let line = Property::Line(Line { points: zigzag.collect(), width: 0.001 }.into());
    let mut strokes = Vec::new();
    for x in 1..=200_u8 {
        let properties = vec![line.clone(), Property::At(Vec3::X * f32::from(x))];
        strokes.push(bench.other_sends(Message::Create {
            space: SpaceId::HOME,
            kind: Kind::Stroke,
            properties,
        }));
        bench.desk(1, Desk::default());
        assert_eq!(bench.ink_reaches().round(), f32::from(x));
    }
    assert!(bench.view.scene().spaces[0].batches.iter().count() < 12);
    while let Some(id) = strokes.pop() {
        let properties = vec![Property::Color(tulgey_world::Color([9; 3]))];
        strokes.get(strokes.len() / 2).into_iter().for_each(|id| {
            _ = bench.other_sends(Message::Set { id: *id, properties: properties.clone() })
        });
        bench.other_sends(Message::Delete { id });
        bench.desk(1, Desk::default());
        assert_eq!(bench.ink_reaches().round(), strokes.len() as f32);
    }
}
