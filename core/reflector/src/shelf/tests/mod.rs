//! What every shelf has to do, asked of both.

mod fencing;
mod nats;

use std::sync::Arc;

use tulgey_teatime::protocol::*;
use tulgey_teatime::{IslandId, Time};

use super::{Folders, Found, Shelf};
use crate::fleet::Fleet;
use crate::history::{Fate, History, Kept};
use crate::store::{Block, Folder, Keeper, Listing, Store, StoreError, Write};
use nats::Cluster;

const MIB: usize = 1 << 20;

fn checkpoint(seq: u64, bytes: usize) -> Kept {
    let blob = || Blob { key: KeyNumber(0), nonce: [1; 24], bytes: vec![seq as u8; bytes].into() };
    Kept {
        simulation: Simulation { model: "notes".into(), version: 1 },
        ledger: Ledger { seq: Seq(seq), ..Ledger::default() },
        grants: Vec::new(),
        provisional: false,
        checkpoint: Checkpoint { at: Seq(seq), snapshot: blob(), document: blob() },
        assets: None,
    }
}

/// Every tenth is a marker.
fn entries(seqs: impl Iterator<Item = u64>, (filling, bytes): (u8, usize)) -> Vec<Entry> {
    let entry = |seq| {
        let sealed =
            Sealed { counter: Counter(seq), key: KeyNumber(0), bytes: vec![filling; bytes].into() };
        let what = if seq % 10 == 0 {
            Happening::Marker
        } else {
            Happening::Message { seat: Seat(0), sealed }
        };
        Entry { seq: Seq(seq), time: Time(seq), what }
    };
    seqs.map(entry).collect()
}

fn open(shelf: &dyn Shelf, island: IslandId) -> (Box<dyn Keeper + Send>, History) {
    match shelf.open(island).unwrap() {
        Found::Here(keeper, history) => (keeper, history),
        Found::Elsewhere(addresses) => panic!("it is at {addresses:?}"),
    }
}

fn new(shelf: &dyn Shelf) -> (IslandId, Box<dyn Keeper + Send>) {
    let island = IslandId(crate::random());
    shelf.create(island, checkpoint(0, 10)).unwrap();
    (island, open(shelf, island).0)
}

fn is_created_once_and_deleted_for_good(shelf: &dyn Shelf) {
    let (island, before) = (IslandId(crate::random()), shelf.count().unwrap());
    assert!(matches!(shelf.open(island), Err(StoreError::Missing)));
    shelf.create(island, checkpoint(0, 10)).unwrap();
    assert!(shelf.create(island, checkpoint(0, 20)).is_err());
    assert_eq!(open(shelf, island).1.checkpoints, [checkpoint(0, 10).into()]);
    assert_eq!(shelf.count().unwrap(), before + 1);
    shelf.delete(island).unwrap();
    assert!(matches!(shelf.open(island), Err(StoreError::Missing)));
}

fn gives_back_all_that_was_written(shelf: &dyn Shelf) {
    let (island, mut keeper) = new(shelf);
    let journal = [entries(1..15, (1, 30)), entries(15..25, (2, MIB / 4))].concat();
    keeper.add(journal.clone(), Time(500)).unwrap();
    keeper.write(&Write::Listing(Listing::Named("Hall".into()))).unwrap();
    let fate = Fate { came_by: vec![MoveId([7; 16])], ..Fate::default() };
    keeper.write(&Write::Fate(fate.clone())).unwrap();
    keeper.add(Vec::new(), Time(900)).unwrap();
    drop(keeper);
    let (mut keeper, history) = open(shelf, island);
    assert!(history.entries == journal);
    assert_eq!(
        (history.reserved, history.listing.as_deref(), history.fate),
        (Time(900), Some("Hall"), fate)
    );
    keeper.write(&Write::Listing(Listing::Unlisted)).unwrap();
    drop(keeper);
    assert_eq!(open(shelf, island).1.listing, None);
}

fn takes_a_write_twice_without_doubling_it(shelf: &dyn Shelf) {
    let (island, mut keeper) = new(shelf);
    for last in [3, 3, 6] {
        keeper
            .write(&Write::Journal(Block { reserved: Time(9), entries: entries(1..=last, (1, 5)) }))
            .unwrap();
    }
    drop(keeper);
    assert_eq!(open(shelf, island).1.entries, entries(1..=6, (1, 5)));
}

fn keeps_the_journal_from_its_oldest_checkpoint(shelf: &dyn Shelf) {
    let (island, mut keeper) = new(shelf);
    let mut keep = vec![Arc::new(checkpoint(0, 10))];
    for last in [10, 20, 30] {
        keeper.add(entries(last - 9..=last, (1, 5)), Time(last)).unwrap();
        keep = vec![keep.pop().unwrap(), checkpoint(last, MIB).into()];
        keeper.write(&Write::Checkpoint { keep: keep.clone(), upgrade: last == 20 }).unwrap();
        drop(keeper);
        keeper = open(shelf, island).0;
    }
    drop(keeper);
    let (_, history) = open(shelf, island);
    assert!(history.checkpoints == keep);
    assert_eq!((history.entries, history.reserved), (entries(21..=30, (1, 5)).into(), Time(30)));
}

fn puts_an_arrival_in_the_place_of_what_was_there(shelf: &dyn Shelf, staging: &Folders) {
    let (island, mut keeper) = new(shelf);
    keeper.add(entries(1..50, (1, 5)), Time(50)).unwrap();
    drop(keeper);
    for (filling, set_aside) in [(2, true), (3, false)] {
        let (checkpoints, journal) =
            (vec![checkpoint(10, 10).into()], entries(11..25, (filling, 5)));
        let arrived = History {
            checkpoints,
            entries: journal.into(),
            reserved: Time(25),
            listing: None,
            fate: Fate::default(),
        };
        let staged = staging.stage().unwrap();
        Store::empty(Folder(staged.path().into())).fill(&arrived).unwrap();
        shelf.install(island, (staged.path(), &arrived), set_aside).unwrap();
        open(shelf, island).0.add(entries(25..28, (filling, 5)), Time(28)).unwrap();
        let (_, history) = open(shelf, island);
        assert_eq!(
            (history.checkpoints, history.entries),
            (arrived.checkpoints, entries(11..28, (filling, 5)).into())
        );
    }
}

fn check(shelf: &dyn Shelf, staging: &Folders) {
    is_created_once_and_deleted_for_good(shelf);
    gives_back_all_that_was_written(shelf);
    takes_a_write_twice_without_doubling_it(shelf);
    keeps_the_journal_from_its_oldest_checkpoint(shelf);
    puts_an_arrival_in_the_place_of_what_was_there(shelf, staging);
}

#[test]
fn a_folder_is_a_shelf() {
    let folder = tempfile::tempdir().unwrap();
    let folders = Folders(folder.path().into());
    check(&folders, &folders);
}

#[test]
fn a_fleet_is_a_shelf() {
    let (cluster, folder) = (Cluster::start(3), tempfile::tempdir().unwrap());
    let fleet = Fleet::join(&cluster.url(), "a:1".into(), folder.path().into()).unwrap();
    check(&fleet, &Folders(folder.path().into()));
}
