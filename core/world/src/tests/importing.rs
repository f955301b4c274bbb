use std::sync::Arc;

use tulgey_teatime::{AssetHash, Model};

use super::*;

fn file(name: &str, facts: Facts) -> File {
    let hash = AssetHash::of(name.as_bytes());
    File { name: name.into(), hash, bytes: 9, facts, thumbnail: vec![0, 255, 7] }
}

/// In millimetres with z up, and well away from its origin.
pub(super) fn house(name: &str, length_mm: f32) -> File {
    let least = Vec3::new(50_000.0, 0.0, 0.0);
    let bounds = [least, least + Vec3::new(length_mm, 10_000.0, 5000.0)];
    file(name, Facts::Model { bounds, triangles: 12, metres_a_unit: 0.001, is_z_up: true })
}

impl Play {
    pub(super) fn import(&mut self, file: File) -> ObjectId {
        let upright = Upright::of(&file.facts, &Fit::default());
        let size = upright.map_or(Vec3::new(1.0, 1.0, 0.02), |it| it.table_size());
        let (kind, at) = (file.facts.kind(), Vec3::Y * (0.75 + size.y / 2.0));
        let files = Property::Files(Some(file.into()));
        self.create(kind, vec![files, Property::Size(size), Property::At(at)]).unwrap()
    }

    fn adjust(&mut self, who: (u8, Role), id: ObjectId, how: Adjustment) -> Result<(), String> {
        self.send(who, Message::Adjust { id, how }).map(drop)
    }

    fn spaces(&self) -> Vec<SpaceId> {
        let mut people: Vec<_> = self.world().people().values().collect();
        people.sort_by_key(|person| person.number);
        people.into_iter().map(|person| person.space).collect()
    }
}

#[test]
fn true_scale_stands_a_house_on_the_ground_and_table_size_puts_it_back() {
    let mut play = Play::new(Template::Empty);
    let id = play.import(house("house.stl", 20_000.0));
    assert_near(play.object(id).size, [0.8, 0.2, 0.4], 1e-5);
    play.adjust(ANN, id, Adjustment::TrueScale(true)).unwrap();
    assert_near(play.object(id).size, [20.0, 5.0, 10.0], 1e-4);
    assert_near(play.at(id), [0.0, 2.52, 0.0], 1e-4);

    let block = play.block([0.0, 1.0, 0.0], true);
    play.wait(2.0);
    assert_near(play.at(block), [0.0, 0.25, 0.0], 0.01);

    let why = play.adjust(ANN, id, Adjustment::MetresAUnit(1.0)).unwrap_err();
    assert!(why.contains("20000 m long") && why.contains("units"), "{why}");
    play.adjust(ANN, id, Adjustment::ZUp(false)).unwrap();
    assert_near(play.object(id).size, [20.0, 10.0, 5.0], 1e-4);
    play.adjust(ANN, id, Adjustment::TrueScale(false)).unwrap();
    assert_near(play.at(id), [0.0, 0.95, 0.0], 1e-4);
    assert!(play.adjust(GUEST, id, Adjustment::TrueScale(true)).is_err());
}

#[test]
fn a_revision_leaves_what_it_did_not_change_in_place_and_flips_back() {
    let mut play = Play::new(Template::Empty);
    let id = play.import(house("1.stl", 20_000.0));
    play.set(id, Property::Rotation(glam::Quat::from_xyzw(0.0, 0.6, 0.0, 0.8))).unwrap();
    let corner = |play: &Play| {
        let object = play.object(id);
        let in_box = object.content().upright().unwrap().box_from_file(object.size);
        let at = in_box.transform_point3(Vec3::new(50_000.0, 10_000.0, 5000.0));
        (object.placement.at + object.placement.rotation * at).to_array()
    };
    let before = corner(&play);
    play.adjust(ANN, id, Adjustment::Replace(Arc::new(house("2.stl", 30_000.0)))).unwrap();
    assert_near(play.object(id).size, [1.2, 0.2, 0.4], 1e-5);
    assert_near(corner(&play).into(), before, 1e-4);
    play.adjust(ANN, id, Adjustment::Earlier(true)).unwrap();
    assert_eq!(play.object(id).content().file().unwrap().name, "1.stl");
    assert_near(play.at(id), [0.0, 0.85, 0.0], 1e-4);

    let picture = Arc::new(file("a.png", Facts::Picture { pixels: [2, 1] }));
    assert!(play.adjust(ANN, id, Adjustment::Replace(picture)).unwrap_err().contains("kind"));
}

#[test]
fn a_deleted_import_keeps_its_files_for_undo_and_a_document_keeps_everything() {
    let mut play = Play::new(Template::Empty);
    let [kept, deleted] = ["a", "b"].map(|name| play.import(house(name, 900.0)));
    play.adjust(ANN, kept, Adjustment::Replace(Arc::new(house("c", 800.0)))).unwrap();
    let section = Section { axis: Axis::Y, at: 0.4, flipped: true };
    play.adjust(GUEST, kept, Adjustment::Section(Some(section))).unwrap();
    play.create(Kind::Note, vec![Property::Text("\"Zoë\"\n<b>".into())]).unwrap();
    play.send(ANN, Message::Delete { id: deleted }).unwrap();

    let opened = Island::<World>::import(&play.island.export().unwrap()).unwrap();
    let mut wanted = ["a", "b", "c"].map(|name| AssetHash::of(name.as_bytes()));
    wanted.sort();
    assert_eq!(opened.model().assets(), wanted);
    let objects: Vec<_> = opened.model().objects().map(|(id, it)| (id, it.clone())).collect();
    assert_eq!(objects, play.objects());
}

#[test]
fn anyone_turns_pages_and_plays_sounds_by_the_islands_time() {
    let mut play = Play::new(Template::Empty);
    let pdf = play.import(file("a.pdf", Facts::Pdf { pages: 3, points: [595, 842] }));
    play.adjust(GUEST, pdf, Adjustment::Page(3)).unwrap();
    assert_eq!(play.adjust(GUEST, pdf, Adjustment::Page(4)).unwrap_err(), "There is no page 4.");
    assert!(play.adjust(GUEST, pdf, Adjustment::Page(0)).is_err());
    assert_eq!(play.object(pdf).content().page, 2);

    play.wait(5.0);
    let sound = play.import(file("a.wav", Facts::Sound { ms: 4000 }));
    let mut after = |how: Option<Adjustment>, seconds| {
        how.into_iter().for_each(|how| play.adjust(GUEST, sound, how).unwrap());
        play.wait(seconds);
        play.object(sound).content().playback.position_us(play.island.now()) / 1000
    };
    assert_eq!(after(None, 1.0), 1000);
    assert_eq!(after(Some(Adjustment::Playing(false)), 1.0), 1000);
    assert_eq!(after(Some(Adjustment::SeekMs(3000)), 1.0), 3000);
    assert_eq!(after(Some(Adjustment::Playing(true)), 2.0), 5000);
    assert_eq!(after(Some(Adjustment::Playing(true)), 0.5), 500);
}

#[test]
fn stepping_inside_takes_everyone_and_ends_with_the_model() {
    let mut play = Play::new(Template::Island);
    let id = play.import(house("house.stl", 20_000.0));
    let step = Message::StepInside { id, spot: Vec3::new(55_000.0, 2000.0, 3000.0) };
    assert!(play.send(GUEST, step.clone()).is_err());
    play.send(ANN, step).unwrap();
    let tour = play.world().tour().unwrap();
    assert_near(tour.spot, [-5.0, 3.0, 3.0], 1e-3);

    let late = Message::Enter { space: SpaceId::HOME, name: "Late".into() };
    play.send((4, Role::Visitor), late).unwrap();
    play.send(GUEST, Message::StepOut).unwrap();
    let inside = tour.space();
    assert_eq!(play.spaces(), [inside, inside, SpaceId::HOME, inside]);
    play.send(GUEST, Message::Enter { space: inside, name: "Guest".into() }).unwrap();
    assert_eq!(play.spaces(), [inside; 4]);

    play.send(BEN, Message::Delete { id }).unwrap();
    assert_eq!((play.world().tour(), play.spaces()), (None, vec![SpaceId::HOME; 4]));
}

#[test]
fn a_screen_has_one_sharer_until_its_window_is_gone() {
    let mut play = Play::new(Template::Empty);
    let id = play.create(Kind::Screen, Vec::new()).unwrap();
    play.send(ANN, Message::Share { id, channel: 7, is_open: Some(false) }).unwrap();
    for is_open in [Some(true), None] {
        let why = play.send(BEN, Message::Share { id, channel: 8, is_open }).unwrap_err();
        assert_eq!(why, "Ann is sharing a screen there.");
    }
    assert!(!play.world().shares()[&id].is_open);
    play.send(BEN, Message::Delete { id }).unwrap();
    assert!(play.world().shares().is_empty());
}

#[test]
fn facts_that_no_file_could_have_are_refused() {
    let mut play = Play::new(Template::Empty);
    let model = |most: Vec3, metres_a_unit| Facts::Model {
        bounds: [Vec3::ZERO, most],
        triangles: 1,
        metres_a_unit,
        is_z_up: false,
    };
    for facts in [
        model(Vec3::NAN, 1.0),
        model(Vec3::ZERO, 1.0),
        model(Vec3::NEG_ONE, 1.0),
        model(Vec3::ONE, 0.0),
        Facts::Picture { pixels: [4, 0] },
        Facts::Pdf { pages: 0, points: [1, 1] },
    ] {
        let files = Property::Files(Some(file("x", facts).into()));
        assert!(play.create(facts.kind(), vec![files]).is_err(), "{facts:?}");
    }
    assert!(play.create(Kind::Note, vec![Property::Text("x".repeat(MAX_TEXT_BYTES + 1))]).is_err());
    assert_eq!(play.objects(), []);
}
