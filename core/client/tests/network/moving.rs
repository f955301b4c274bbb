//! An island goes to another reflector: by a move, or by an editor who takes over.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use tulgey_client::*;
use tulgey_reflector::Limits;

use crate::support::*;

fn visitor(invite: &Invite) -> Person {
    Person::new(invite).0
}

#[test]
fn a_move_takes_along_the_assets_that_are_added_during_it() {
    let (mut old, new, is_moved) = (Host::new(), Host::new(), AtomicBool::new(false));
    let world = old.world();
    let (ann, ben) = (world.enter(Role::Editor), world.enter(Role::Editor));
    let mut added = vec![(content(0, 20 << 20), ann.import(&content(0, 20 << 20)))];
    let invite = std::thread::scope(|scope| {
        scope.spawn(|| {
            for seed in (1..=255).take_while(|_| !is_moved.load(Relaxed)) {
                added.push((content(seed, 100_000), ben.import(&content(seed, 100_000))));
            }
        });
        let invite = ann.client.move_to(&new.link(), IfThere::Stop);
        is_moved.store(true, Relaxed);
        invite.unwrap()
    });
    wait_until("the last assets", || old.reflector().has_handed_over(world.invite.island));
    drop((ann, ben));
    old.stop();
    let cleo = visitor(&invite);
    assert_eq!(cleo.notes().len(), added.len());
    added.into_iter().for_each(|(content, hash)| assert!(cleo.get(hash).unwrap() == content));
}

#[test]
fn the_first_invite_works_after_any_number_of_moves_and_restarts() {
    let mut hosts = [Host::new(), Host::new(), Host::new()];
    let world = hosts[0].world();
    let ann = world.enter(Role::Editor);
    let asset = ann.import(&content(1, 300_000));
    for (count, to) in [1, 2, 0, 2].into_iter().enumerate() {
        let invite = ann.client.move_to(&hosts[to].link(), IfThere::Stop).unwrap();
        ann.write(b"here");
        hosts.iter_mut().for_each(Host::restart);
        let ben = world.enter(Role::Visitor);
        assert_eq!((ben.client.invite().reach, ben.notes().len()), (invite.reach, count + 2));
        assert!(ben.get(asset).unwrap() == content(1, 300_000));
    }
    assert!(ann.heard().is_empty(), "nothing was forked");
}

#[test]
fn a_move_that_is_refused_says_why_and_changes_nothing() {
    let (old, mut gone) = (Host::new(), Host::new());
    let full = Host::with(Limits { max_islands: 0, ..Limits::default() });
    let world = old.world();
    let (ann, nowhere) = (world.enter(Role::Editor), gone.link());
    gone.stop();
    let wrong = ReflectorLink { secret: nowhere.secret, ..full.link() };
    let why = |by: &Person, to| by.client.move_to(&to, IfThere::Stop).unwrap_err();
    assert_eq!(why(&world.enter(Role::Visitor), full.link()), Error::MayNotMove);
    assert_eq!(why(&ann, old.link()), Error::AlreadyThere);
    assert!(why(&ann, full.link()).to_string().contains("max-islands"));
    assert!(why(&ann, wrong).to_string().contains("link"));
    assert_eq!(why(&ann, nowhere), Error::NoWayThere(gone.address));
    ann.write(b"still here");
    assert_eq!(world.enter(Role::Visitor).client.invite().reach, old.link().reach);
}

#[test]
fn an_editor_takes_over_and_is_told_what_is_missing() {
    let (mut old, new) = (Host::new(), Host::new());
    let world = old.world();
    world.list("Hall");
    let (ann, ben) = (world.enter(Role::Editor), world.enter(Role::Editor));
    let (own, bens) = (ann.import(&content(1, 1000)), ben.import(&content(2, 1000)));
    ann.wait_for_note(bens.to_string().as_bytes());
    old.stop();
    ann.client.send(&b"Ann's, unsaved".to_vec()).unwrap();
    ben.client.send(&b"Ben's, unsaved".to_vec()).unwrap();

    let salvaged = ann.client.take_over(&new.link(), IfThere::Stop).unwrap();
    assert_eq!(salvaged.missing, [bens]);
    ann.client.sync().unwrap();
    ben.client.follow(&wait_for("the listing", || look_at(&new.address).unwrap().pop()));
    ben.client.sync().unwrap();
    let cleo = visitor(&salvaged.invite);
    assert_eq!(cleo.notes()[2..], [b"Ann's, unsaved", b"Ben's, unsaved"]);
    assert!(cleo.get(own).unwrap() == content(1, 1000));
    assert!(cleo.get(bens).unwrap() == content(2, 1000), "Ben still had it");
    assert!(ann.heard().is_empty() && ben.heard().is_empty(), "nothing was forked");
}

#[test]
fn two_histories_that_meet_are_both_kept() {
    let (mut old, new) = (Host::new(), Host::new());
    let world = old.world();
    let ann = world.enter(Role::Editor);
    ann.write(b"shared");
    old.stop();
    ann.client.take_over(&new.link(), IfThere::Stop).unwrap();
    ann.write(b"Ann's");
    old.restart();
    let ben = world.enter(Role::Editor);
    [b"Ben's 1", b"Ben's 2"].iter().for_each(|note| ben.write(*note));

    assert_eq!(ann.client.move_to(&old.link(), IfThere::Stop), Err(Error::Occupied));
    ann.client.move_to(&old.link(), IfThere::SetAside).unwrap();
    ben.wait_to_hear(Heard::Forked(3));
    ben.wait_for_note(b"Ann's");
    assert_eq!(ben.notes(), ann.notes());
    let folders = files_in(old.folder_of(&world).parent().unwrap());
    let is_aside = |it: &&std::path::PathBuf| it.to_string_lossy().contains(".aside-");
    let aside = folders.iter().find(is_aside).unwrap().clone();
    drop((ann, ben));
    old.stop();
    std::fs::remove_dir_all(old.folder_of(&world)).unwrap();
    std::fs::rename(aside, old.folder_of(&world)).unwrap();
    old.restart();
    assert_eq!(world.enter(Role::Visitor).notes(), [&b"shared"[..], b"Ben's 1", b"Ben's 2"]);
}
