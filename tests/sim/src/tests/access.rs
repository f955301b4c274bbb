use bytes::Bytes;
use tulgey_teatime::Role::{Editor, Owner, Viewer};
use tulgey_teatime::SendError;
use tulgey_teatime::protocol::*;

use super::*;
use crate::model::NO_PEN;
use crate::network::{Packet, Way};

#[test]
fn time_stands_while_only_watchers_are_there() -> Checked {
    let mut sim = gathered(&[Viewer])?;
    sim.start(Person { attitude: Attitude::Watch, ..Person::FOUNDER });
    let runs = |sim: &mut Sim| -> Result<Duration, Violation> {
        let before = sim.parties[0].heard.time;
        sim.run_for(20 * SECOND)?;
        Ok(sim.parties[0].heard.time.since(before))
    };
    assert_eq!(runs(&mut sim)?, Duration::ZERO);
    let editor = sim.join(Editor)?;
    assert!(runs(&mut sim)? > 19 * SECOND);
    sim.leave(editor)?;
    assert_eq!(runs(&mut sim)?, Duration::ZERO);
    Ok(())
}

#[test]
fn a_viewer_cannot_send_even_past_its_own_checks() -> Checked {
    let mut sim = gathered(&[Viewer, Owner])?;
    assert_eq!(sim.parties[0].send(Deed::Grab), Err(SendError::Watching));

    let (id, journal) =
        (sim.parties[0].connection().unwrap(), sim.host.disk.bytes_in_use("journal"));
    let sealed = Sealed { counter: Counter(1), key: KeyNumber(0), bytes: Bytes::from_static(b"?") };
    sim.net.send(id, Way::Up, Packet::Stream(frame(&Up::Message { sealed, was: None })));
    sim.run_for(SECOND)?;
    assert_ne!(sim.parties[0].connection(), Some(id));
    assert_eq!(sim.host.disk.bytes_in_use("journal"), journal);
    Ok(())
}

#[test]
fn presence_reaches_everyone_else_and_comes_from_no_viewer() -> Checked {
    let mut sim = gathered(&[Owner, Editor, Viewer])?;
    sim.parties[0].present();
    sim.parties[2].present();
    sim.run_for(SECOND)?;
    assert!(sim.parties.iter().map(|party| party.heard.presences).eq([0, 1, 1]));
    Ok(())
}

#[test]
fn a_refused_message_tells_its_sender_why_and_nobody_else() -> Checked {
    let mut sim = gathered(&[Owner, Editor])?;
    sim.send(0, Deed::PutDown)?;
    sim.write(0, 1)?;
    assert_eq!(sim.parties[0].heard.outcomes.0, [Err(NO_PEN.into()), Ok(())]);
    assert_eq!(sim.parties[1].heard.outcomes.0, []);
    let huge = Deed::Write("x".repeat(MAX_MESSAGE_BYTES));
    assert_eq!(sim.parties[0].send(huge), Err(SendError::TooLarge));
    Ok(())
}

#[test]
fn someone_who_goes_silent_lets_go_and_comes_back_by_themselves() -> Checked {
    let mut sim = gathered(&[Owner, Editor])?;
    sim.send(1, Deed::Grab)?;
    sim.parties[1].asleep_until = sim.net.now + 30 * SECOND;
    sim.run_for(11 * SECOND)?;
    sim.send(0, Deed::Grab)?;
    sim.run_for(20 * SECOND)?;
    sim.write(1, 1)?;
    assert_eq!(sim.parties[0].heard.outcomes.0, [Ok(())]);
    assert!(sim.holds(0, 1) == 2 && sim.agree());
    Ok(())
}
