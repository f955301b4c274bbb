use super::making::*;
use super::*;

fn refusal(text: &str) -> String {
    Island::<World>::import(text).err().unwrap().to_string()
}

#[test]
fn an_export_holds_every_object_in_mid_flight() {
    let mut play = Play::new(Template::Island);
    let id = play.block([0.0, 3.0, 0.0], true);
    play.set(id, Property::Name("“Ünï” \"code\"\n😀".into())).unwrap();
    play.wait(0.3);
    for who in [ANN, BEN, GUEST] {
        play.island.depart(&Origin::pretend(who.0, who.1, 0).sender);
    }
    let text = play.island.export().unwrap();
    let mut opened = Play { island: Island::import(&text).unwrap(), sent: 0 };
    assert_eq!(opened.objects(), play.objects());
    assert_eq!(opened.island.export().unwrap(), text);
    opened.wait(4.0);
    assert_near(opened.at(id), [0.0, 0.25, 0.0], 0.05);
}

#[test]
fn a_mistake_in_a_document_is_named() {
    let mut play = Play::new(Template::Empty);
    let id = play.block([0.0, 3.0, 0.0], false);
    let text = play.island.export().unwrap();
    assert!(refusal(&text.replace("\"color\"", "\"colour\"")).contains("unknown field `colour`"));
    assert!(refusal(&text.replace("#ce9a60", "brown")).contains("\"brown\" is not a colour"));
    assert!(
        refusal(&text.replace("[0.5, 0.5, 0.5]", "[0, 1, 1]"))
            .contains(&format!("object {id}: Each side"))
    );
    assert!(
        refusal(&text.replace("\"kind\"", &format!("\"parent\": \"{id}\", \"kind\"")))
            .contains("itself")
    );
}

#[test]
fn a_document_holds_every_kind_of_thing_that_can_be_built() {
    let mut play = Play::new(Template::Empty);
    let [wall, door, hinge] = play.doorway();
    let [cone, board, note] =
        [Kind::Cone, Kind::Board, Kind::Note].map(|it| play.make(BEN, it, Vec::new()));
    let points = [Vec3::new(0.1, 0.2, 0.5), Vec3::new(-0.3, 1e-20, 0.5)];
    let stroke = play.make(ANN, Kind::Stroke, vec![line(&points), Property::Size(Vec3::ONE)]);
    play.make(ANN, Kind::Ink, vec![line(&points), Property::Parent(Some(board))]);
    play.make(ANN, Kind::Tape, vec![line(&points)]);
    play.join(joining(Kind::Motor, cone, Vec3::ZERO, None));
    play.join(joining(Kind::Spring, note, Vec3::ZERO, Some(board)));
    play.write(BEN, note, 0..0, "Pull 🚪");
    let comment = play.comment(BEN, door, Vec3::X * 0.3);
    play.numbered(ANN, |number| Action::Group { number, ids: vec![board, stroke] });
    for (id, property) in [
        (comment, Property::Resolved(true)),
        (hinge, Property::Dial(Dial::Swing, Some(95.0))),
        (door, Property::Material(Material::Glass)),
        (wall, Property::Locked(true)),
    ] {
        play.set(id, property).unwrap();
    }
    play.act(ANN, Action::Gravity { space: HOME, gravity: Vec3::Y * -1.62 }).unwrap();
    play.wait(0.3);
    let pace = Pace { is_paused: true, rate: 0.5 };
    play.send(ANN, Message::Pace { space: HOME, pace, steps: 0 }).unwrap();

    let opened = play.reopened();
    assert_eq!(opened.objects(), play.objects());
    assert_eq!(opened.world().laws(HOME), Some((Vec3::Y * -1.62, pace)));
    assert_eq!(opened.steps(ANN), play.steps(ANN));
}

#[test]
fn what_was_deleted_before_there_was_a_bin_is_found_in_it() {
    let text = include_str!("../../../../tests/fixtures/format-1/export.json");
    let mut play = Play { island: Island::import(text).unwrap(), sent: 0 };
    let bin: Vec<_> = play.world().bin().iter().map(|(tag, it)| (*tag, it.name())).collect();
    assert_eq!(bin, [(1, "deleted")]);
    play.act(ANN, Action::Recover(1)).unwrap();
    assert!(play.reopened().objects().iter().any(|(_, it)| it.name == "deleted"));
}
