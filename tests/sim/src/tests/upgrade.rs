use tulgey_reflector::parts::Disk;
use tulgey_teatime::Role::{Editor, Owner, Visitor};

use super::*;
use crate::disk::Health;

/// An older version's world with edits both in its checkpoint and after it.
fn older_world() -> Result<Sim, Violation> {
    let mut sim = gathered(&[Owner])?;
    sim.write(0, 4)?;
    sim.checkpoint(0)?;
    sim.write(0, 5)?;
    sim.version = 2;
    Ok(sim)
}

#[test]
fn an_upgrade_keeps_every_edit_and_the_old_files() -> Checked {
    let mut sim = older_world()?;
    sim.leave(0)?;
    let disk = sim.host.disk.clone();
    let old: Vec<_> =
        disk.in_use("").into_iter().map(|name| (disk.read(&name).unwrap(), name)).collect();

    let editor = sim.join(Editor)?;
    let visitor = sim.join(Visitor)?;
    checks::store_is_bounded(&mut sim, editor)?;
    assert!(sim.holds(visitor, 0) == 10 && sim.agree());
    for (bytes, name) in old {
        assert!(disk.read(&format!("{name}.before-2")).unwrap().starts_with(&bytes), "{name}");
    }
    Ok(())
}

#[test]
fn a_message_sent_during_an_upgrade_waits_for_its_end() -> Checked {
    let mut sim = older_world()?;
    sim.leave(0)?;
    sim.host.disk_delay = SECOND;
    let editor = sim.start(Person::new(9, Editor));
    sim.until("connecting", SECOND, |sim| sim.parties[editor].standing().connected)?;
    assert!(sim.parties[editor].pages().is_none());
    sim.write(editor, 1)?;
    assert_eq!(sim.holds(editor, editor), 1);
    Ok(())
}

#[test]
fn an_upgrade_is_refused_on_a_disk_that_is_already_full() -> Checked {
    let mut sim = older_world()?;
    sim.leave(0)?;
    sim.host.disk.drive().health = Health::Full;
    let editor = sim.join(Editor)?;
    assert!(sim.failure(editor).contains("space"));
    Ok(())
}

#[test]
fn an_upgrade_whose_maker_vanishes_is_left_to_the_next() -> Checked {
    let mut sim = older_world()?;
    sim.leave(0)?;
    let first = sim.start(Person::new(9, Editor));
    sim.parties[first].slow = (Duration::MAX, u32::MAX);
    sim.run_for(SECOND)?;
    sim.parties[first].crash(&mut sim.net);
    let second = sim.join(Editor)?;
    assert_eq!(sim.holds(second, 0), 10);
    Ok(())
}

#[test]
fn an_upgrade_on_a_full_disk_is_refused_and_leaves_the_world_as_it_was() -> Checked {
    let mut sim = older_world()?;
    sim.leave(0)?;
    let editor = sim.start(Person::new(9, Editor));
    sim.net.paths[editor].latency = SECOND / 10;
    sim.until("connecting", SECOND, |sim| sim.parties[editor].standing().connected)?;
    sim.host.disk.drive().health = Health::Full;
    sim.settle()?;
    assert!(sim.failure(editor).contains("space"));

    sim.heal();
    sim.version = 1;
    let older = sim.join(Editor)?;
    assert_eq!(sim.holds(older, 0), 10);
    Ok(())
}

#[test]
fn watching_upgrades_nothing() -> Checked {
    let mut sim = Sim::new(0);
    sim.version = 2;
    let attitude = tulgey_teatime::protocol::Attitude::Watch;
    let watcher = sim.start(Person { attitude, ..Person::FOUNDER });
    sim.run_for(SECOND)?;
    assert!(sim.failure(watcher).contains("must enter it first"));
    sim.version = 1;
    sim.join(Role::Editor).map(drop)
}

#[test]
fn whoever_cannot_join_is_told_who_must_update() -> Checked {
    let mut sim = older_world()?;
    let too_early = sim.join(Editor)?;
    assert!(sim.failure(too_early).contains("its people must update"));
    sim.leave(0)?;
    let visitor = sim.join(Visitor)?;
    assert!(sim.failure(visitor).contains("an owner or editor must enter it first"));

    sim.join(Editor)?;
    sim.version = 1;
    let too_late = sim.join(Owner)?;
    assert!(sim.failure(too_late).contains("update this program"));
    Ok(())
}
