//! Each of the reflector's limits is met, and costs no work.

use std::time::{Duration, Instant};

use tulgey_client::*;
use tulgey_reflector::Limits;
use tulgey_teatime::protocol::*;

use crate::quic::connect;
use crate::rogue::Rogue;
use crate::support::*;

#[test]
fn a_message_over_the_size_is_refused_to_its_sender_and_the_next_goes_through() {
    let host = Host::with(Limits { max_message_kib: 1, ..Limits::default() });
    let (world, (tell, outcomes)) = (host.world(), std::sync::mpsc::channel());
    let client = Client::<Notes>::join(
        &world.invite,
        &world.founder,
        Options::default(),
        move |_, event| {
            if let Event::Outcome(_, outcome) = event {
                tell.send(outcome).unwrap();
            }
        },
    );
    let client = client.unwrap();
    // Its length takes two bytes.
    for size in [1023, 1022] {
        client.send(&vec![7; size]).unwrap();
    }
    assert!(outcomes.recv().unwrap().unwrap_err().contains("limit on the size"));
    assert_eq!((outcomes.recv().unwrap(), client.standing().forgeries), (Ok(()), 0));
}

#[test]
fn messages_beyond_the_rate_wait_however_many_connections_a_device_has() {
    let host = Host::with(Limits { max_message_rate: 100, ..Limits::default() });
    let (world, began) = (host.world(), Instant::now());
    let runs = [world.owner(), world.owner()];
    runs.iter().for_each(|run| (0..100).for_each(|_| _ = run.client.send(&vec![1]).unwrap()));
    runs.iter().for_each(|run| run.client.sync().unwrap());
    assert!(began.elapsed() >= Duration::from_secs(1));
    wait_until("all of them", || runs[0].notes().len() == 200);
}

#[test]
fn presence_beyond_the_rate_is_dropped() {
    let host = Host::with(Limits { max_presence_rate: 10, ..Limits::default() });
    let (world, began) = (host.world(), Instant::now());
    let (talker, listener) = (world.owner(), world.enter(Role::Viewer));
    (0..300).for_each(|_| talker.client.present(vec![0]));
    wait_until("the one after them", || {
        talker.client.present(vec![0; 2]);
        listener.heard().contains(&Heard::Presence(2))
    });
    assert!(listener.heard().len() as f32 <= 11.0 + 10.0 * began.elapsed().as_secs_f32());
}

#[test]
fn worlds_people_and_connections_are_counted_and_their_places_come_back() {
    let mut host = Host::with(Limits { max_islands: 1, max_people: 1, ..Limits::default() });
    let world = host.world();
    let second = tulgey_client::found(
        &host.reflector().link(),
        &world.founder,
        Island::new(0, |_| Notes::<1>::default()),
    );
    assert!(second.unwrap_err().to_string().contains("--max-islands"));
    let (first, invite) = (world.enter(Role::Editor), world.invite_for(Role::Editor));
    assert!(refusal(&invite, &Device::ephemeral()).contains("full"));
    drop((world.enter(Role::Viewer), world.owner(), first));

    let by_address = Limits { max_per_address: Some(2), ..Limits::default() };
    for (limits, flag) in [
        (by_address, "--max-per-address"),
        (Limits { max_connections: 2, ..Limits::default() }, "--max-connections"),
    ] {
        host.limits = limits;
        host.restart();
        let [stays, leaves] = [(); 2].map(|()| world.enter(Role::Editor));
        assert!(refusal(&invite, &Device::ephemeral()).contains(flag));
        stays.write(b"still here");
        drop(leaves);
        wait_until("the place", || {
            Client::<Notes>::join(&invite, &world.founder, Options::default(), |_, _| {}).is_ok()
        });
    }
}

#[test]
fn handshakes_beyond_the_limit_wait_until_one_has_finished() {
    let host = Host::with(Limits { max_handshakes: 1, ..Limits::default() });
    let (world, runtime) =
        (host.world(), tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap());
    let (silent, _) = runtime.block_on(connect(&host.address, false));
    std::thread::scope(|scope| {
        let joining = scope.spawn(|| world.owner());
        runtime.block_on(async { tokio::time::sleep(Duration::from_millis(300)).await });
        assert!(!joining.is_finished());
        silent.close(0_u32.into(), b"");
        runtime.block_on(async { tokio::time::sleep(Duration::from_millis(50)).await });
        joining.join().unwrap().write(b"in");
    });
}

#[test]
fn a_world_at_its_limit_on_disk_holds_changes_back_until_an_editor_makes_room() {
    let host = Host::with(Limits { max_island_mib: 8, ..Limits::default() });
    let world = host.world();
    let visitor = world.enter(Role::Visitor);
    // Only an editor's checkpoint lets the journal be cut, and each pair leaves the world empty.
    for note in (0..20).flat_map(|_| [vec![7; 50_000], vec![]]).chain([b"last".to_vec()]) {
        visitor.client.send(&note).unwrap();
    }
    assert!(
        wait_for("the limit", || visitor.client.standing().trouble).contains("--max-island-mib")
    );
    let sizes = files_in(host.folder_of(&world)).into_iter().filter_map(|it| it.metadata().ok());
    assert!(sizes.map(|it| it.len()).sum::<u64>() < 700_000);

    let editor = world.enter(Role::Editor);
    editor.wait_for_note(b"last");
    visitor.client.sync().unwrap();
    assert_eq!((editor.notes().len(), visitor.client.standing().trouble), (1, None));
    let adds = |person: &Person, seed, mib: usize| {
        person
            .client
            .assets()
            .add(content(seed, mib << 20))
            .and_then(|_| person.client.assets().saved())
    };
    assert_eq!(
        [adds(&visitor, 1, 4), adds(&editor, 2, 4), adds(&editor, 3, 2)],
        [Err(Error::AssetsFull), Ok(()), Err(Error::AssetsFull)]
    );
}

#[test]
fn an_upload_that_nobody_has_asked_for_is_not_read() {
    let host = Host::new();
    let mut rogue = Rogue::join::<Notes>(&host.world().invite_for(Role::Editor));
    let length = (MAX_BULK_BYTES as u32).to_le_bytes();
    assert!(!rogue.upload(&[&length[..], &vec![0; 16 << 20]].concat()));
    assert!(rogue.catch_up().is_ok());
}
