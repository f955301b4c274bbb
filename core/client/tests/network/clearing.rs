//! Which assets a reflector lets go of.

use std::time::Duration;

use tulgey_client::*;

use crate::support::*;

/// The last one out leaves a checkpoint, and waits for it.
fn checkpoint<const VERSION: u32>(host: &Host, world: &World, role: Role, note: &[u8]) {
    let newest = || {
        let files =
            files_in(host.folder_of(world)).into_iter().filter(|it| it.extension().is_none());
        files.filter(|it| it.file_name().unwrap().to_str().unwrap().starts_with("check")).max()
    };
    let (before, invite) = (newest(), world.founder.invite(&world.invite, role));
    // Whoever was here before may still have a seat.
    wait_until("a checkpoint", || {
        let device = Device::ephemeral();
        let client =
            Client::<Notes<VERSION>>::join(&invite, &device, Options::default(), |_, _| {});
        let Ok(client) = client else { return false };
        client.send(&note.to_vec()).unwrap();
        client.sync().and_then(|()| client.leave(Duration::MAX)).unwrap();
        newest() > before
    });
}

/// Lets checkpoints pass until an asset that nothing ever named has been cleared, and gives how
/// many files are left.
fn left_after_clearing<const VERSION: u32>(host: &Host, world: &World) -> usize {
    let (before, device) = (host.assets_of(world), Device::ephemeral());
    let client = wait_for("a way in", || {
        Client::<Notes<VERSION>>::join(&world.invite, &device, Options::default(), |_, _| {}).ok()
    });
    client.assets().add(content(99, 10)).unwrap();
    client.leave(Duration::MAX).unwrap();
    let bait = host.assets_of(world).into_iter().find(|it| !before.contains(it)).unwrap();
    wait_until("the clearing", || {
        checkpoint::<VERSION>(host, world, Role::Editor, b"more");
        !bait.exists()
    });
    checkpoint::<VERSION>(host, world, Role::Editor, b"more");
    host.assets_of(world).len()
}

#[test]
fn an_asset_stays_while_a_kept_checkpoint_names_it_and_then_goes() {
    let mut host = Host::new();
    let (world, file) = (host.world(), content(1, 1000));
    let hash = world.enter(Role::Editor).import(&file);
    host.restart();
    assert_eq!(left_after_clearing::<1>(&host, &world), 1);

    // Visitors' checkpoints push out none of the editors'.
    (0..3).for_each(|_| checkpoint::<1>(&host, &world, Role::Visitor, b""));
    assert!(world.enter(Role::Viewer).get(hash).unwrap() == file);
    left_after_clearing::<1>(&host, &world);
    wait_until("it to go", || host.assets_of(&world).is_empty());
}

#[test]
fn an_asset_that_is_not_named_yet_stays_while_whoever_added_it_is_connected() {
    let mut host = Host::new();
    let (world, old, new) = (host.world(), content(1, 1000), content(2, 1000));
    world.enter(Role::Editor).client.assets().add(old.clone()).unwrap();
    let ann = world.enter(Role::Editor);
    let hashes = [&old, &new].map(|file| ann.client.assets().add(file.clone()).unwrap());
    ann.client.sync().unwrap();
    host.restart();
    // By the time this is saved, her new side connection has asked for the others.
    ann.client.assets().add(content(3, 10)).and_then(|_| ann.client.sync()).unwrap();

    let before = host.assets_of(&world);
    let ben = world.enter(Role::Editor);
    ben.client.assets().add(content(99, 10)).and_then(|_| ben.client.leave(Duration::MAX)).unwrap();
    assert_eq!(host.assets_of(&world).len(), 4);
    wait_until("the clearing", || {
        // A journal this long calls for a checkpoint.
        [&[7; 100_000][..], b""].into_iter().for_each(|note| ann.write(note));
        host.assets_of(&world).len() < 4
    });
    assert_eq!(host.assets_of(&world), before);
    assert!(world.enter(Role::Viewer).get(hashes[0]).unwrap() == old);
}

#[test]
fn the_assets_from_before_an_upgrade_stay_with_its_copies() {
    let mut host = Host::new();
    let world = host.world();
    world.enter(Role::Editor).import(&content(1, 1000));
    checkpoint::<2>(&host, &world, Role::Editor, b"");
    host.restart();
    assert_eq!(left_after_clearing::<2>(&host, &world), 2);
    std::fs::remove_file(host.folder_of(&world).join("assets/kept-before-2")).unwrap();
    left_after_clearing::<2>(&host, &world);
    wait_until("it to go", || host.assets_of(&world).is_empty());
}
