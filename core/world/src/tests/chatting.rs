use super::*;

fn say(play: &mut Play, who: (u8, Role), text: &str) -> Result<(), String> {
    play.send(who, Message::Say { text: text.into() }).map(drop)
}

#[test]
fn what_is_said_is_kept_as_written_through_an_export() {
    let mut play = Play::new(Template::Empty);
    let text = "<b>\"Ünï\"</b> & **not bold** {x} %s \\n\t😀 שלום";
    say(&mut play, GUEST, &format!(" {text}\r\nmore\r\n")).unwrap();
    let exported = play.island.export().unwrap();
    let opened = Island::<World>::import(&exported).unwrap();
    let [remark] = opened.model().chat() else { panic!("one remark") };
    assert_eq!((remark.name.as_str(), &remark.text), ("Guest", &format!("{text}\nmore")));
    let spoilt = Island::<World>::import(&exported.replace("more", "\\u001b[2J"));
    assert!(spoilt.err().unwrap().to_string().contains("control codes"));
}

#[test]
fn only_the_latest_remarks_are_kept() {
    let mut play = Play::new(Template::Empty);
    (0..250).for_each(|number| say(&mut play, ANN, &number.to_string()).unwrap());
    let chat = play.world().chat();
    assert_eq!((chat.len(), chat[0].text.as_str(), chat[199].text.as_str()), (200, "50", "249"));
}

#[test]
fn a_remark_that_can_not_be_kept_is_refused_with_the_reason() {
    let mut play = Play::new(Template::Empty);
    for (who, text, reason) in [
        (ANN, " \n", "empty"),
        (ANN, &"é".repeat(501), "at most 500 characters, and this has 501"),
        (ANN, "a\0b", "control codes"),
        ((9, Role::Editor), "Hello", "enter the world first"),
    ] {
        assert!(say(&mut play, who, text).unwrap_err().contains(reason));
    }
    assert_eq!(play.world().chat(), []);
    say(&mut play, ANN, &"é".repeat(500)).unwrap();
}
