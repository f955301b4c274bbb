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
