use tulgey_reflector::parts::Disk;
use tulgey_teatime::Role::{Editor, Owner};
use tulgey_teatime::protocol::*;

use super::*;
use crate::disk::FakeDisk;

pub(super) const PREFIX_BYTES: usize = 16;
const HEADING_BYTES: usize = PREFIX_BYTES + 7;

/// A stopped reflector with two checkpoints. The last of its ten notes is in a block of its own.
pub(super) fn stopped_world() -> Result<(Sim, FakeDisk), Violation> {
    let mut sim = gathered(&[Owner])?;
    for _ in 0..2 {
        sim.write(0, 3)?;
        sim.checkpoint(0)?;
    }
    sim.write(0, 1)?;
    sim.write(0, 1)?;
    sim.parties[0].crash(&mut sim.net);
    sim.restart(Ending::Kill);
    let disk = sim.host.disk.clone();
    Ok((sim, disk))
}

/// A record as `docs/storage.md` describes it.
pub(super) fn record(body: &[u8]) -> Vec<u8> {
    let (length, hash) = (body.len() as u32, blake3::hash(body));
    [&length.to_le_bytes()[..], &(!length).to_le_bytes(), &hash.as_bytes()[..8], body].concat()
}

fn damage(disk: &FakeDisk, name: &str, at: usize) -> Vec<u8> {
    disk.alter(name, |bytes| bytes[at] ^= 1);
    disk.read(name).unwrap()
}

fn files(disk: &FakeDisk) -> Vec<(String, Vec<u8>)> {
    let names = disk.list().unwrap().into_iter();
    names.map(|name| (name.clone(), disk.read(&name).unwrap())).collect()
}

fn set_aside(disk: &FakeDisk) -> Vec<Vec<u8>> {
    let aside = files(disk).into_iter().filter(|(name, _)| name.contains(".damaged-"));
    aside.map(|(_, bytes)| bytes).collect()
}

#[test]
fn a_torn_tail_is_dropped() -> Checked {
    let (mut sim, disk) = stopped_world()?;
    disk.alter(&disk.in_use("journal").pop().unwrap(), |bytes| bytes.truncate(bytes.len() - 5));
    let editor = sim.join(Editor)?;
    sim.write(editor, 2)?;
    sim.restart(Ending::PowerCut);
    let reader = sim.join(Editor)?;
    assert_eq!((sim.holds(reader, 0), sim.holds(reader, editor)), (9, 2));
    assert!(set_aside(&disk).is_empty());
    Ok(())
}

#[test]
fn a_damaged_checkpoint_falls_back_to_the_one_before_and_is_set_aside() -> Checked {
    let (mut sim, disk) = stopped_world()?;
    let damaged = damage(&disk, &disk.in_use("checkpoint")[1], 100);
    let editor = sim.join(Editor)?;
    checks::store_is_bounded(&mut sim, editor)?;
    assert_eq!(sim.holds(editor, 0), 10);
    assert_eq!(set_aside(&disk), [damaged]);
    Ok(())
}

/// Only a replica can tell, as the checksum is right.
fn break_seal(file: &mut Vec<u8>) {
    let mut kept: (Simulation, Ledger, Vec<Grant>, bool, Checkpoint) =
        decode(&file[HEADING_BYTES + PREFIX_BYTES..]).unwrap();
    kept.4.snapshot.nonce[0] ^= 1;
    file.splice(HEADING_BYTES.., record(&encode(&kept)));
}

#[test]
fn a_replica_that_can_read_no_checkpoint_says_what_to_do() -> Checked {
    let (mut sim, disk) = stopped_world()?;
    disk.in_use("checkpoint").iter().for_each(|name| disk.alter(name, break_seal));
    let editor = sim.join(Editor)?;
    assert!(sim.failure(editor).contains("raise the model's VERSION"));
    Ok(())
}

#[test]
fn a_checkpoint_whose_seal_is_broken_falls_back_too() -> Checked {
    let (mut sim, disk) = stopped_world()?;
    disk.alter(&disk.in_use("checkpoint")[1], break_seal);
    let editor = sim.join(Editor)?;
    assert_eq!((crate::logbook::count("is unreadable"), sim.holds(editor, 0)), (1, 10));
    Ok(())
}

#[test]
fn a_damaged_journal_that_a_checkpoint_covers_loses_nothing() -> Checked {
    let (mut sim, disk) = stopped_world()?;
    let damaged = damage(&disk, &disk.in_use("journal")[0], 60);
    let editor = sim.join(Editor)?;
    checks::store_is_bounded(&mut sim, editor)?;
    assert_eq!(sim.holds(editor, 0), 10);
    assert_eq!(set_aside(&disk), [damaged]);
    Ok(())
}

#[test]
fn what_follows_a_break_in_the_journal_is_set_aside_whole() -> Checked {
    let (mut sim, disk) = stopped_world()?;
    let editor = sim.join(Editor)?;
    sim.write(editor, 1)?;
    sim.parties[editor].crash(&mut sim.net);
    sim.restart(Ending::Kill);
    let names = disk.in_use("journal");
    let expected = [damage(&disk, &names[1], 60), disk.read(&names[2]).unwrap()];

    let reader = sim.join(Editor)?;
    checks::store_is_bounded(&mut sim, reader)?;
    assert_eq!((sim.holds(reader, 0), sim.holds(reader, editor)), (8, 0));
    assert_eq!(set_aside(&disk), expected);
    Ok(())
}

/// Says why the folder is refused once `change` is made, and sees that nothing is written to it.
fn refusal(change: impl FnOnce(&FakeDisk)) -> Result<String, Violation> {
    let (mut sim, disk) = stopped_world()?;
    change(&disk);
    let before = files(&disk);
    let editor = sim.join(Editor)?;
    assert_eq!(files(&disk), before);
    Ok(sim.failure(editor).to_owned())
}

#[test]
fn a_folder_with_no_good_checkpoint_is_refused_and_left_alone() -> Checked {
    let why =
        refusal(|disk| disk.in_use("checkpoint").iter().for_each(|it| _ = damage(disk, it, 99)))?;
    assert!(why.contains("put back a backup"));
    Ok(())
}

#[test]
fn newer_data_is_refused_and_left_alone() -> Checked {
    let later_version = |bytes: &mut Vec<u8>| *bytes = record(b"tulgey\x02");
    // A block with one entry, whose kind this version doesn't know.
    let later_entry = |bytes: &mut Vec<u8>| bytes.extend(record(&[0, 1, 99, 0, 0x7f]));
    for why in [
        refusal(|disk| disk.alter(&disk.in_use("checkpoint")[1], later_version))?,
        refusal(|disk| disk.alter(&disk.in_use("journal")[1], later_entry))?,
    ] {
        assert!(why.contains("newer version"), "{why}");
    }
    Ok(())
}

#[test]
fn a_running_sender_carries_on_when_a_backup_is_put_back() -> Checked {
    let (mut sim, mut disk) = stopped_world()?;
    let backup = files(&disk);
    let editor = sim.join(Editor)?;
    sim.write(editor, 3)?;
    sim.restart(Ending::Kill);
    disk.list().unwrap().iter().for_each(|name| disk.remove(name).unwrap());
    backup.iter().for_each(|(name, bytes)| disk.write_at(name, 0, bytes).unwrap());

    // The notes that it had saved are gone, so its own count starts again.
    sim.parties[editor].sent.clear();
    sim.net.disk_has_failed = true;
    sim.host.clock.excuse();
    sim.until("reloading", 10 * SECOND, |sim| sim.holds(editor, editor) == 0)?;
    sim.send(editor, Deed::Grab)?;
    sim.until("saving", 3 * SECOND, |sim| sim.parties[editor].standing().saved.number() == 4)?;
    assert_eq!((sim.holds(editor, 0), sim.holds(editor, editor)), (10, 1));
    Ok(())
}
