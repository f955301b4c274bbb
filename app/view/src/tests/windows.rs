//! Windows, worked by their frames and their surfaces.

use egui::Event;
use tulgey_world::Adjustment;

use super::menus::{Person, WAYS, Way, key};
use super::*;
use crate::window::{Button, Window};
use crate::{Key, Operation};

const MIDDLE: Vec3 = Vec3::new(0.0, 1.6, -2.0);
const SIZE: Vec3 = Vec3::new(1.2, 0.6, 0.02);

impl Bench {
    pub(super) fn window(&mut self, kind: Kind, text: &str) -> ObjectId {
        let properties =
            vec![Property::At(MIDDLE), Property::Size(SIZE), Property::Text(text.into())];
        let id = self.other_sends(Message::Create { space: SpaceId::HOME, kind, properties });
        self.desk(2, Desk::default());
        id
    }

    pub(super) fn frame_of(&self, id: ObjectId) -> Window {
        self.view.gallery.get(id).unwrap().window().unwrap()
    }

    pub(super) fn ray(&mut self, frames: usize, way: Way, at: Vec3, pressed: bool) {
        let from = Vec3::new(0.2, 1.55, -0.2);
        let hand =
            Hand { stage_from_aim: Pose::looking(from, at - from), ..hand_at(from, pressed) };
        match way {
            Way::Mouse => self.desk(frames, self.mouse_on(at, pressed)),
            Way::Controller => self.hand(frames, hand),
            Way::Pinch => self.hand(frames, menus::bare(hand, from)),
            Way::Fingertip => self.hand(frames, menus::bare(hand_at(at, pressed), at)),
        }
    }

    pub(super) fn drag(&mut self, way: Way, from: Vec3, to: Vec3) {
        for (at, pressed) in [(from, false), (from, true), (to, true), (to, false)] {
            self.ray(3, way, at, pressed);
        }
        self.ray(30, way, to, false);
    }

    fn press_button(&mut self, way: Way, id: ObjectId, wanted: Button) {
        let window = self.frame_of(id);
        let (_, area) = window.buttons().find(|(button, _)| *button == wanted).unwrap();
        let at = window.face() * area.centre.extend(0.0);
        self.drag(way, at, at);
    }

    fn operations(&mut self) -> Vec<Operation> {
        std::mem::take(&mut self.outgoing.1.borrow_mut().operations)
    }
}

#[test]
fn the_frame_resizes_turns_and_carries_a_window_in_every_way() {
    for way in WAYS {
        let mut bench = Bench::new(Template::Empty, 50);
        let id = bench.window(Kind::Note, "Hello");
        let on = |bench: &Bench, x: f32, y: f32| {
            let window = bench.frame_of(id);
            let edge = (window.size.truncate() + window.border()) / 2.0;
            window.face() * (edge * Vec2::new(x, y)).extend(0.0)
        };
        bench.drag(way, on(&bench, 0.2, 0.2), on(&bench, 0.205, 0.2));
        assert_eq!((bench.object(id).placement.at, bench.view.work.selected), (MIDDLE, Some(id)));

        bench.drag(way, on(&bench, 1.0, -1.0), on(&bench, 0.5, -0.5));
        assert!(bench.object(id).size.abs_diff_eq(Vec3::new(0.6, 0.3, 0.02), 0.01), "{way:?}");
        bench.drag(way, on(&bench, 1.0, 0.0), on(&bench, 1.5, 0.0));
        let facing = bench.object(id).placement.rotation * Vec3::Z;
        assert!(facing.x > 0.4 && facing.y.abs() < 1e-4, "{way:?}: {facing}");
        assert!(bench.object(id).placement.at.abs_diff_eq(MIDDLE, 1e-5));
        bench.drag(way, on(&bench, 0.0, -1.0), on(&bench, 0.0, -1.0) + Vec3::Y * 0.3);
        assert!((bench.object(id).placement.at.y - 1.9).abs() < 0.03, "{way:?}");
    }
}

#[test]
fn a_resized_window_shows_its_size_at_once_and_never_jumps_back() {
    let mut bench = Bench::new(Template::Empty, 150);
    let id = bench.window(Kind::Note, "");
    let corner = MIDDLE + Vec3::new(0.61, -0.31, 0.01);
    bench.ray(2, Way::Mouse, corner, false);
    bench.ray(1, Way::Mouse, corner, true);
    for frame in 0..60 {
        bench.ray(1, Way::Mouse, corner.lerp(MIDDLE, 0.5), frame < 5);
        assert!((bench.frame_of(id).size.x - 0.6).abs() < 0.02, "in frame {frame}");
    }
    assert!((bench.object(id).size.x - 0.6).abs() < 0.02);
}

#[test]
fn pages_turn_by_button_key_and_wheel_and_closing_takes_two_presses() {
    let mut bench = Bench::new(Template::Empty, 0);
    let id = bench.window(Kind::Note, &"line\n".repeat(200));
    let page = |bench: &Bench| bench.object(id).content().page;
    bench.press_button(Way::Pinch, id, Button::Next);
    assert_eq!(page(&bench), 1);
    for (pressed, wanted) in [(egui::Key::End, 5), (egui::Key::PageDown, 5), (egui::Key::PageUp, 4)]
    {
        bench.desk(1, Desk { events: vec![key(pressed)], ..Desk::default() });
        bench.desk(3, bench.mouse_on(MIDDLE, false));
        assert_eq!(page(&bench), wanted);
    }
    bench.desk(1, Desk { wheel: 2.0, ..bench.mouse_on(MIDDLE, false) });
    bench.desk(3, Desk::default());
    assert_eq!(page(&bench), 2);

    bench.press_button(Way::Mouse, id, Button::Close);
    bench.desk(400, Desk::default());
    bench.press_button(Way::Mouse, id, Button::Close);
    assert!(bench.island.model().object(id).is_some());
    bench.press_button(Way::Mouse, id, Button::Close);
    assert!(bench.island.model().object(id).is_none());
}

#[test]
fn go_to_puts_a_person_square_in_front() {
    for way in [Way::Mouse, Way::Controller] {
        let mut bench = Bench::new(Template::Empty, 0);
        let id = bench.window(Kind::Note, "");
        let turn = Quat::from_rotation_y(0.7);
        bench.other_sends(Message::Set { id, properties: vec![Property::Rotation(turn)] });
        bench.desk(2, Desk::default());
        bench.press_button(way, id, Button::GoTo);
        let seen = bench.head().inverse() * MIDDLE;
        assert!(
            seen.truncate().length() < 0.01 && (-1.2..-0.6).contains(&seen.z),
            "{way:?}: {seen}"
        );
        assert!(bench.head().rotation.angle_between(turn) < 0.01);
    }
}

#[test]
fn a_live_screen_takes_pointer_and_keys_only_while_it_is_open_and_selected() {
    let mut bench = Bench::new(Template::Empty, 0);
    let id = bench.window(Kind::Screen, "");
    let (spot, letter) = (MIDDLE + Vec3::new(0.3, 0.15, 0.01), Key::Letter('w').stroke());
    let typing =
        Desk { keys: vec![letter[0]], events: vec![key(egui::Key::Escape)], ..Desk::default() };
    bench.other_sends(Message::Share { id, channel: 1, is_open: Some(false) });
    bench.drag(Way::Mouse, spot, spot);
    assert!(bench.operations().is_empty() && !bench.view.wants_keys());

    bench.other_sends(Message::Share { id, channel: 1, is_open: Some(true) });
    bench.drag(Way::Mouse, spot, spot);
    let buttons = bench.operations().into_iter().map(|operation| match operation {
        Operation::Pointer { at, buttons }
            if Vec2::from(at).abs_diff_eq(Vec2::new(0.75, 0.25), 0.005) =>
        {
            buttons
        }
        other => panic!("{other:?}"),
    });
    assert_eq!(buttons.collect::<Vec<_>>(), [0, 1, 0]);
    bench.desk(1, typing);
    assert!(bench.view.wants_keys() && !bench.view.is_menu_open());
    bench.drag(Way::Mouse, Vec3::new(0.0, 2.5, -2.0), Vec3::new(0.0, 2.5, -2.0));
    assert_eq!(bench.operations(), letter);
    assert!(!bench.view.wants_keys());
    assert_eq!(bench.object(id).placement.at, MIDDLE);
}

#[test]
fn a_headset_types_into_a_live_screen_and_only_its_user_names_a_server() {
    let mut person = Person::with_menu_open(Way::Pinch);
    let id = person.bench.window(Kind::Screen, "");
    assert_eq!(person.press(&["Files", "Select", "Share a screen here", "Next"]), []);
    let (window, address) = (Some(id), "localhost:1".into());
    assert_eq!(
        person.write("pw"),
        [Request::Share { window, address, password: Some("pw".into()) }]
    );
    person.bench.other_sends(Message::Share { id, channel: 1, is_open: Some(true) });
    assert_eq!(person.press(&["Keys", "l", "Erase"]), []);
    assert_eq!(
        person.bench.operations(),
        [Key::Letter('l').stroke(), Key::BACKSPACE.stroke()].concat()
    );
}

#[test]
fn a_sound_plays_from_its_window_at_the_islands_time() {
    let mut bench = Bench::new(Template::Empty, 0);
    let samples = 8000 * 60_u32;
    let head =
        [b"RIFF", &(36 + samples).to_le_bytes(), b"WAVE", b"fmt ", &[16, 0, 0, 0], &[1, 0, 1, 0]];
    let rates = [8000_u32, 8000, 1 | 8 << 16].map(u32::to_le_bytes);
    let data = [b"data".to_vec(), samples.to_le_bytes().to_vec(), vec![200; samples as usize]];
    let wav = [head.map(|it| *it).concat(), rates.concat(), data.concat()].concat();
    bench.desk(100, Desk::default());
    let id = bench.bring("a.wav", wav, MIDDLE, 1.0);
    let mut heard_after = |how: Option<Adjustment>| {
        how.map(|how| bench.other_sends(Message::Adjust { id, how }));
        bench.desk(100, Desk::default());
        let playing = bench.view.output.sound.playing.first()?;
        assert!(
            playing.at == MIDDLE
                && (playing.clip.start_s()..playing.clip.end_s()).contains(&playing.position_s)
        );
        Some((playing.position_s * 5.0).round() / 5.0)
    };
    assert_eq!(heard_after(None), Some(1.0));
    assert_eq!(heard_after(Some(Adjustment::SeekMs(40_000))), Some(41.0));
    assert_eq!(heard_after(Some(Adjustment::Playing(false))), None);
    bench.press_button(Way::Controller, id, Button::Play);
    assert_eq!(bench.view.output.sound.playing.len(), 1);
    bench.desk(
        1,
        Desk { events: vec![Event::Text(" ".into()), key(egui::Key::Space)], ..Desk::default() },
    );
    bench.desk(3, Desk::default());
    assert!(bench.view.output.sound.playing.is_empty());
}
