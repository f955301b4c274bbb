use tulgey_teatime::Role::{Editor, Owner};

use super::*;
use crate::disk::Health;
use crate::model::NO_PEN;

/// From now until the next restart, no write gets as far as the disk.
fn stall_disk(sim: &mut Sim) -> Checked {
    sim.run_for(SECOND / 10)?;
    sim.host.disk_delay = 100_000 * SECOND;
    Ok(())
}

#[test]
fn resends_after_a_power_cut_keep_their_old_order() -> Checked {
    let mut sim = gathered(&[Owner, Editor, Editor])?;
    stall_disk(&mut sim)?;
    for author in [2, 0, 1, 1, 0, 2, 1, 2, 0] {
        sim.send(author, Deed::Write(String::new()))?;
        sim.run_for(SECOND / 50)?;
    }
    let order = |sim: &Sim| sim.parties[0].pages().unwrap().recent.clone();
    let before = order(&sim);
    assert_eq!((before.len(), sim.parties[0].standing().saved.number()), (9, 0));

    for party in &sim.parties {
        sim.net.cut(party.connection().unwrap(), &[crate::network::Way::Down]);
    }
    sim.restart(Ending::PowerCut);
    sim.net.paths[2].blocked_until = sim.net.now + SECOND;
    sim.settle()?;
    sim.run_for(SECOND)?;
    assert_eq!(order(&sim), before);
    assert!(sim.agree());
    Ok(())
}

#[test]
fn a_resend_that_no_longer_applies_is_reported_to_its_author() -> Checked {
    let mut sim = gathered(&[Owner])?;
    sim.send(0, Deed::Grab)?;
    stall_disk(&mut sim)?;
    sim.send(0, Deed::PutDown)?;
    sim.run_for(SECOND)?;
    assert_eq!(sim.parties[0].heard.outcomes.0, [Ok(()), Ok(())]);
    sim.restart(Ending::PowerCut);
    sim.settle()?;
    assert_eq!(sim.parties[0].heard.outcomes.0, [Ok(()), Err(NO_PEN.into())]);
    Ok(())
}

#[test]
fn a_full_disk_is_reported_and_saves_nothing_until_there_is_room() -> Checked {
    let mut sim = gathered(&[Owner, Editor])?;
    sim.write(0, 2)?;
    sim.host.disk.drive().health = Health::Full;
    sim.send(0, Deed::Toil)?;
    sim.run_for(30 * SECOND)?;
    let late = sim.start(Person::new(9, Editor));
    sim.run_for(SECOND)?;
    for party in &sim.parties {
        assert!(party.standing().trouble.as_ref().unwrap().contains("space"));
        assert_eq!(sim.holds(party.author, 0), 3, "people can still work");
    }
    assert_eq!(sim.parties[0].standing().saved.number(), 2);

    sim.heal();
    sim.until("saving", 2 * SECOND, |sim| sim.parties[0].standing().saved.number() == 3)?;
    assert_eq!(sim.parties[late].standing().trouble, None);
    Ok(())
}

#[test]
fn what_a_failed_sync_left_in_the_cache_is_not_built_on() -> Checked {
    let mut sim = gathered(&[Owner])?;
    sim.host.disk.drive().health = Health::Failing;
    while sim.parties[0].standing().trouble.is_none() {
        sim.send(0, Deed::Write(String::new()))?;
        sim.run_for(SECOND / 10)?;
    }
    sim.restart(Ending::Kill);
    sim.write(0, 3)?;
    sim.parties[0].crash(&mut sim.net);
    sim.restart(Ending::PowerCut);
    let reader = sim.join(Editor)?;
    checks::nothing_saved_is_lost(&sim, &sim.parties[reader])
}
