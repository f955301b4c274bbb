//! Somebody else's model, through the same reflector.

use std::process::Command;

use crate::programs::{Home, Running, built, refusal_of};

#[test]
fn the_example_shares_a_tally_through_an_unchanged_reflector() {
    let edge = Home::new();
    let (_reflector, link) = Running::with_link(&mut edge.reflector("127.0.0.1:0"));
    let tally = || Command::new(built("examples/tally"));
    let (mut first, invite) = Running::with_link(tally().arg(link));
    let mut second = Running::start(tally().arg(&invite));
    assert_eq!([first.line(), second.line()], ["{}"; 2]);
    first.write(b"tea\n");
    assert_eq!([first.line(), second.line()], [r#"{"tea": 1}"#; 2]);
    second.write(b"\ntea\n");
    assert_eq!([first.line(), second.line()], [r#"{"tea": 2}"#; 2]);
    assert!(first.finish().success() && second.finish().success());
    assert!(second.log().contains("1 to 40 bytes"));

    assert_eq!(Running::start(tally().arg(&invite)).line(), r#"{"tea": 2}"#);
    assert!(refusal_of(&mut edge.tulgey(&["agent", &invite])).contains("tally"));
}
