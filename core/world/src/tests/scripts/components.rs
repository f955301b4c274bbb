use super::*;

const LAMP: &str = "\
tulgey_component: 1
name: Lämpchen
at: [0, 1, 0]
parameters: { pace: 2 }
children:
  - name: bulb
    kind: light
    dials: { brightness: 3 }
    rules:
      - { when: pressed, do: [turn red] }
script: |
  const pace = 1;
  fn on_start() {
    this.word = `é${pace}`;
    create(\"box\", #{ parent: me });
  }
";

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let clean = Component::read("a.yaml", LAMP).unwrap();
    let tabbed = LAMP.replace("\n    ", "\n\t\t").replace("\n  ", "\n\t");
    for text in [LAMP.replace('\n', "\r\n"), tabbed, format!("---\n# A lamp\n{LAMP}\n\n")] {
        assert_eq!(Component::read("A.YML", &text).unwrap(), clean, "{text}");
    }
    for name in ["a.json", "a.yaml"] {
        assert_eq!(Component::read(name, &clean.write(name).unwrap()).unwrap(), clean);
    }
}

#[test]
fn a_mistake_is_named_with_its_line_and_column() {
    for (from, to, words) in [
        ("kind:", "knid:", ["line 7, column 5", "knid"]),
        ("light", "lihgt", ["line 7, column 11", "lihgt"]),
        ("[0, 1, 0]", "[0, 1e9, 0]", ["line 3", "within 10000 m"]),
        ("turn red", "turn mauve", ["line 10", "turn mauve"]),
        ("name: Lämpchen", "color: #ff0000", ["line ", "quotes"]),
        ("= 1;", "= ;", ["line 12", "line 1, column 14"]),
        ("component: 1", "component: 2", ["newer", "update"]),
    ] {
        let why = Component::read("a.yaml", &LAMP.replace(from, to)).unwrap_err();
        assert!(words.iter().all(|it| why.contains(it)), "{why}");
    }
    let why = Component::read("a.json", "{\n\"name\": \"éé\", \"colour\": 1 }").unwrap_err();
    assert!(why.contains("line 2, column 22") && why.contains("`colour`"), "{why}");
    let unfit = Component::read("a.yaml", &LAMP.replace("brightness", "mass")).unwrap();
    let mut play = Play::new(Template::Empty);
    assert_eq!(play.put(&unfit, [0.0; 3]).unwrap_err(), "In “bulb”: That light has no mass.");
    assert_eq!(play.objects(), []);
}

#[test]
fn what_is_saved_is_what_was_built_and_not_what_has_happened_since() {
    let mut play = Play::new(Template::Empty);
    let id = play.put(&Component::read("a.yaml", LAMP).unwrap(), [2.0, 0.0, 0.0]).unwrap();
    assert_eq!((play.at(id), play.state(id)), (Vec3::new(2.0, 1.0, 0.0), json!({ "word": "é2" })));
    let outline =
        Outline::new(&[[[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]].map(Into::into).into()]).unwrap();
    let leaf = play
        .create(Kind::Sketch, vec![Property::Parent(Some(id)), Property::Outline(outline.into())])
        .unwrap();
    let joining = Joining {
        kind: Kind::Hinge,
        host: leaf,
        at: Vec3::X,
        axis: Vec3::Z,
        other: None,
        other_at: None,
    };
    play.perform(Action::Join { number: 1, joining }).unwrap();
    play.set(id, Property::Locked(true)).unwrap();

    let (saved, warnings) = Component::of(play.world(), id).unwrap();
    let read = Component::read("a.yaml", &saved.write("a.yaml").unwrap()).unwrap();
    assert_eq!((&read, warnings.len()), (&saved, 0));
    let (count, copy) = (play.objects().len(), play.put(&read, [0.0; 3]).unwrap());
    assert_eq!((play.objects().len(), play.state(copy)), (2 * count, play.state(id)));
    assert_eq!(
        Component::of(play.world(), copy).unwrap().0.write("a.json").unwrap().lines().count(),
        saved.write("a.json").unwrap().lines().count()
    );
    play.send(ANN, Message::Undo).unwrap();
    assert_eq!(play.objects().len(), count);
}

#[test]
fn a_file_may_say_things_as_a_script_does() {
    let text = "tulgey_component: 1\ncolor: Red\nsize: 2\nrotation: [0, 90, 0]\n";
    let mut play = Play::new(Template::Empty);
    let id = play.put(&Component::read("a.yaml", text).unwrap(), [0.0; 3]).unwrap();
    let object = play.object(id);
    assert_eq!(
        (object.color.0, object.size, play.at(id)),
        ([0xe5, 0x39, 0x35], Vec3::splat(2.0), Vec3::Y)
    );
    assert!((object.placement.rotation * Vec3::Z).distance(Vec3::X) < 1e-4);

    let note = Component::read("a.json", r#"{"tulgey_component": 1, "text": "a\n\tb"}"#).unwrap();
    assert_eq!(Component::read("a.yaml", &note.write("a.yaml").unwrap()).unwrap(), note);
}
