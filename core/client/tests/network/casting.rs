//! Casts, and replies to them.

use std::collections::BTreeMap;
use std::time::Duration;

use tulgey_client::*;
use tulgey_teatime::protocol::{CastId, CastPlace, Counter, SideDown, SideUp};

use crate::raw::Raw;
use crate::support::*;

#[track_caller]
fn next<T>(work: impl Future<Output = Option<T>>) -> T {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    runtime
        .block_on(async { tokio::time::timeout(Duration::from_secs(40), work).await })
        .unwrap()
        .unwrap()
}

/// Takes parts until the slots are as `wanted`, and gives how many that took.
fn catch_up(reception: &Reception, wanted: &BTreeMap<u32, Bytes>) -> usize {
    let (mut slots, mut count) = (BTreeMap::new(), 0);
    while slots != *wanted {
        let (slot, part) = next(reception.part());
        slots.insert(slot, Bytes::from(part));
        count += 1;
    }
    count
}

#[test]
fn prompt_slow_and_late_watchers_all_come_to_have_the_latest_parts() {
    let mut host = Host::new();
    let world = host.world();
    let [ann, ben, cleo] = [Role::Visitor, Role::Viewer, Role::Editor].map(|it| world.enter(it));
    let watch = |person: &Person| person.client.casts().watch(ann.client.sender(), 7);
    let (prompt, slow, cast) = (watch(&ben), watch(&cleo), ann.client.casts().cast(7));
    let (mut slots, decoy) = (BTreeMap::new(), cleo.client.casts().cast(7));
    decoy.set(9, content(0, 10)).unwrap();
    wait_until("the slow one to begin", || slow.state() == CastState::Live);
    for turn in 0..1200 {
        let (slot, part) = (turn % 3, content(1, 20_000 + turn as usize));
        cast.set(slot, part.clone()).unwrap();
        assert!(next(prompt.part()) == (slot, part.to_vec()));
        slots.insert(slot, part);
    }
    assert!(catch_up(&slow, &slots) < 600);
    assert_eq!(catch_up(&watch(&ben), &slots), 3);
    assert!(
        files_in(host.folder_of(&world)).iter().all(|it| it.metadata().unwrap().len() < 20_000)
    );

    host.restart();
    assert_eq!(catch_up(&watch(&cleo), &slots), 3);
    assert_eq!(catch_up(&prompt, &slots), 3);
    drop(cast);
    wait_until("the end", || prompt.state() == CastState::Waiting);
    ben.client.leave(Duration::MAX).unwrap();
    wait_until("the end for good", || prompt.state() == CastState::Ended(Error::Stopped));
}

#[test]
fn replies_come_in_order_with_their_sender_and_never_twice_or_from_a_viewer() {
    let host = Host::new();
    let world = host.world();
    let ann = world.enter(Role::Editor);
    let (cast, id) =
        (ann.client.casts().cast(1), CastId { caster: ann.client.sender(), channel: 1 });
    wait_until("the cast", || cast.state() == CastState::Live);
    let reply = |by: &Raw, counter: u8| {
        let (place, sender) = (CastPlace { cast: id, slot: None }, by.person.client.sender());
        SideUp::Reply(by.keys.seal_cast(place, sender, Counter(counter.into()), &[counter]))
    };

    let viewer = Raw::enter(&world, Role::Viewer);
    assert_eq!(viewer.ask(&SideUp::Cast { channel: 1 }).1, SideDown::Forbidden);
    let (mut errand, _) = viewer.ask(&SideUp::Watch(id));
    viewer.say(&mut errand, &reply(&viewer, 1));
    assert_eq!(viewer.hear(&mut errand), None);

    let eve = Raw::enter(&world, Role::Visitor);
    let (mut errand, _) = eve.ask(&SideUp::Watch(id));
    for up in [reply(&eve, 1), reply(&eve, 1), reply(&viewer, 2), reply(&eve, 3)] {
        eve.say(&mut errand, &up);
    }
    let taken = std::thread::scope(|scope| {
        let taking = scope.spawn(|| [(); 2].map(|()| next(cast.reply())));
        eve.run_until("her replies", || taking.is_finished());
        taking.join().unwrap()
    });
    assert_eq!(taken, [1, 3].map(|it| (eve.person.client.sender(), vec![it])));

    let ben = world.enter(Role::Visitor);
    let reception = ben.client.casts().watch(id.caster, 1);
    wait_until("the watching", || reception.state() == CastState::Live);
    (0..=255).for_each(|it| reception.reply(vec![it]).unwrap());
    (0..=255).for_each(|it| assert_eq!(next(cast.reply()), (ben.client.sender(), vec![it])));
}

#[test]
fn casts_past_a_limit_or_by_a_viewer_are_refused() {
    let host = Host::new();
    let world = host.world();
    let (ann, viewer) = (world.enter(Role::Editor), world.enter(Role::Viewer));
    let casts: Vec<_> = (0..16).map(|channel| ann.client.casts().cast(channel)).collect();
    wait_until("the casts", || casts.iter().all(|cast| cast.state() == CastState::Live));
    assert_eq!(casts[0].set(0, content(0, 70_000)), Err(Error::CastTooLarge));
    for (person, error) in
        [(&ann, Error::TooManyCasts), (&viewer, Error::Send(SendError::Watching))]
    {
        let cast = person.client.casts().cast(16);
        wait_until("the refusal", || cast.state() == CastState::Ended(error.clone()));
    }
    let reception = viewer.client.casts().watch(ann.client.sender(), 0);
    assert_eq!(reception.reply(vec![1]), Err(SendError::Watching));
}
