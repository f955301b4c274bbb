//! Assets on their way to the reflector and back.

use std::time::Duration;
use std::{fs, thread};

use tulgey_client::*;
use tulgey_teatime::protocol::{CHUNK_BYTES, MAX_ISLAND_ASSET_BYTES, SideDown, SideUp};

use crate::raw::Raw;
use crate::support::*;

fn holds(haystack: &[u8], needle: &[u8]) -> bool {
    haystack.windows(needle.len()).any(|window| window == needle)
}

#[test]
fn a_viewer_gets_assets_of_any_size_after_the_importer_has_left_and_the_reflector_restarted() {
    let mut host = Host::new();
    let world = host.world();
    let contents = [0, 1, CHUNK_BYTES, CHUNK_BYTES + 1, 3_000_000].map(|size| content(1, size));
    let ann = world.enter(Role::Visitor);
    let hashes = contents.each_ref().map(|it| ann.client.assets().add(it.clone()).unwrap());
    ann.client.leave(Duration::MAX).unwrap();
    host.restart();
    let ben = world.enter(Role::Viewer);
    for (hash, content) in hashes.into_iter().zip(contents) {
        assert_eq!(ben.client.assets().progress(hash), Progress::Unknown);
        assert!(ben.get(hash).unwrap() == content);
        assert_eq!(ben.client.assets().progress(hash), Progress::Here);
    }
}

#[test]
fn the_reflector_sees_neither_content_nor_hash_nor_that_two_islands_share_a_file() {
    let host = Host::new();
    let (secret, mut names) = (content(2, 200_000), Vec::new());
    for world in [host.world(), host.world()] {
        let hash = world.enter(Role::Editor).import(&secret);
        let raw = tulgey_teatime::protocol::encode(&hash);
        let [asset] = &host.assets_of(&world)[..] else { panic!() };
        names.push(asset.file_name().unwrap().to_owned());
        let files = files_in(host.folder_of(&world)).into_iter().filter(|file| file.is_file());
        for file in files.chain([asset.clone()]) {
            let bytes = [fs::read(&file).unwrap(), file.to_str().unwrap().into()].concat();
            for needle in [&secret[800..832], &raw, hash.to_string().as_bytes()] {
                assert!(!holds(&bytes, needle), "{file:?}");
            }
        }
    }
    assert_ne!(names[0], names[1]);
}

#[test]
fn a_stored_asset_is_neither_uploaded_again_nor_replaced() {
    let mut host = Host::new();
    let (world, file) = (host.world(), content(3, 300_000));
    let hash = world.enter(Role::Editor).import(&file);
    let stored = fs::read(&host.assets_of(&world)[0]).unwrap();
    for _ in 0..2 {
        let eve = Raw::enter(&world, Role::Owner);
        assert_eq!(eve.ask(&eve.upload_of(hash, b"something else").0).1, SideDown::Stored);
        assert_eq!(world.enter(Role::Editor).import(&file), hash);
        host.restart();
    }
    // Each sealing has nonces of its own.
    assert!(host.assets_of(&world).iter().map(|it| fs::read(it).unwrap()).eq([stored]));
}

#[test]
fn a_download_waits_for_an_upload_follows_it_and_resumes_where_it_was_cancelled() {
    let host = Host::new();
    let (world, file) = (host.world(), content(4, 4 * CHUNK_BYTES));
    let (ann, ben) = (Raw::enter(&world, Role::Editor), world.enter(Role::Viewer));
    let (hash, assets) = (AssetHash::of(&file), ben.client.assets());
    let (put, chunks) = ann.upload_of(hash, &file);
    let half = Progress::Fetching { done: 2 * CHUNK_BYTES as u64, total: file.len() as u64 };
    let mut errand = thread::scope(|scope| {
        let getting = scope.spawn(|| assets.get(hash, || assets.progress(hash) != half));
        wait_until("its absence", || assets.progress(hash) == Progress::Absent);
        let (mut errand, _) = ann.ask(&put);
        chunks[..2].iter().for_each(|chunk| ann.say(&mut errand, chunk));
        ann.run_until("half of it", || getting.is_finished());
        assert_eq!(getting.join().unwrap(), Err(Error::Cancelled));
        errand
    });
    // It may have stalled for long enough to be dropped.
    drop(errand);
    let from;
    (errand, from) = wait_for("the upload to resume", || match ann.ask(&put) {
        (errand, SideDown::SendFrom(from)) => Some((errand, from)),
        _ => None,
    });
    assert_eq!(from, 2);
    chunks[2..].iter().for_each(|chunk| ann.say(&mut errand, chunk));
    assert_eq!(ann.hear(&mut errand), Some(SideDown::Stored));
    flip_a_bit(&host.assets_of(&world)[0], 1000);
    assert!(ben.get(hash).unwrap() == file);
}

#[test]
fn an_upload_resumes_after_a_restart_but_never_from_another_devices_chunks() {
    for is_own in [true, false] {
        let mut host = Host::new();
        let (world, file) = (host.world(), content(5, 4 * CHUNK_BYTES));
        let (ann, hash) = (Raw::enter(&world, Role::Editor), AssetHash::of(&file));
        let (put, chunks) = ann.upload_of(hash, &file);
        let (mut errand, _) = ann.ask(&put);
        ann.say(&mut errand, &chunks[0]);
        let SideUp::Chunk(first) = &chunks[0] else { panic!() };
        let has_first = |host: &Host| holds(&fs::read(&host.assets_of(&world)[0]).unwrap(), first);
        ann.run_until("the first chunk", || has_first(&host));
        host.restart();
        let device = if is_own { ann.device.clone() } else { Device::ephemeral() };
        Person::join(&world.invite, &device, Options::default()).import(&file);
        assert_eq!(has_first(&host), is_own);
        assert!(world.enter(Role::Viewer).get(hash).unwrap() == file);
    }
}

#[test]
fn a_large_asset_rides_out_a_restart_in_both_directions_and_waiting_ones_hold_up_none() {
    let mut host = Host::new();
    let (world, file) = (host.world(), content(6, 30_000_000));
    let (ann, ben) = (world.enter(Role::Editor), world.enter(Role::Visitor));
    let (hash, assets) = (AssetHash::of(&file), &ben.client.assets());
    thread::scope(|scope| {
        let missing = (0..100).map(|index| AssetHash::of(&[index]));
        let waiting: Vec<_> =
            missing.map(|it| scope.spawn(move || assets.get(it, || true))).collect();
        let getting = [(); 2].map(|()| scope.spawn(|| ben.get(hash)));
        ann.client.assets().add(file.clone()).unwrap();
        wait_until("the first bytes", || {
            matches!(assets.progress(hash), Progress::Fetching { done: 1.., .. } | Progress::Here)
        });
        host.restart();
        let got = getting.map(|it| it.join().unwrap());
        ben.client.leave(Duration::MAX).unwrap();
        assert!(got.iter().all(|it| it.as_ref() == Ok(&file)));
        assert!(waiting.into_iter().all(|it| it.join().unwrap() == Err(Error::Stopped)));
    });
    ann.client.sync().unwrap();
    assert_eq!((ann.client.unsaved(), ann.client.assets().progress(hash)), (0, Progress::Here));
}

#[test]
fn damage_on_the_reflector_is_reported_and_mended_by_importing_again() {
    let mut host = Host::new();
    let (world, file) = (host.world(), content(7, 300_000));
    let hash = world.enter(Role::Editor).import(&file);
    for offset in [25, 50, 250_000] {
        flip_a_bit(&host.assets_of(&world)[0], offset);
        let ben = world.enter(Role::Viewer);
        assert_eq!(ben.get(hash), Err(Error::AssetDamaged));
        if offset == 50 {
            host.restart();
        }
        world.enter(Role::Editor).import(&file);
        assert!(ben.get(hash).unwrap() == file);
    }
}

#[test]
fn a_false_asset_is_reported_and_never_cached() {
    let (host, folder) = (Host::new(), tempfile::tempdir().unwrap());
    let world = host.world();
    let eve = Raw::enter(&world, Role::Editor);
    let ben = Person::join(&world.invite, &Device::open(&folder).unwrap(), Options::default());
    for is_swapped in [false, true] {
        let file = content(is_swapped.into(), 2 * CHUNK_BYTES);
        let (hash, other) = (AssetHash::of(&file), content(9, file.len()));
        let (put, mut chunks) = eve.upload_of(hash, if is_swapped { &file } else { &other });
        chunks.rotate_left(is_swapped.into());
        let (mut errand, _) = eve.ask(&put);
        chunks.iter().for_each(|chunk| eve.say(&mut errand, chunk));
        assert_eq!(eve.hear(&mut errand), Some(SideDown::Stored));
        assert_eq!(ben.get(hash), Err(Error::AssetDamaged));
        assert!(files_in(folder.path().join("cache")).is_empty());
    }
}

#[test]
fn neither_client_nor_reflector_lets_a_viewer_add() {
    let host = Host::new();
    let world = host.world();
    let viewer = Raw::enter(&world, Role::Viewer);
    let refusal = viewer.person.client.assets().add(content(0, 5));
    assert_eq!(refusal, Err(Error::Send(SendError::Watching)));
    let (put, _) = viewer.upload_of(AssetHash::of(b"x"), b"x");
    assert_eq!(viewer.ask(&put).1, SideDown::Forbidden);
    assert!(host.assets_of(&world).is_empty());
}

#[test]
fn what_is_over_a_limit_is_refused_and_leaves_nothing_unsaved() {
    let mut host = Host::new();
    let world = host.world();
    let folder = host.folder_of(&world).join("assets");
    fs::create_dir(&folder).unwrap();
    let sparse = fs::File::create(folder.join("0".repeat(64))).unwrap();
    sparse.set_len(MAX_ISLAND_ASSET_BYTES - 100_000).unwrap();
    let ann = world.enter(Role::Editor);
    let assets = ann.client.assets();
    let huge = vec![0; MAX_ASSET_BYTES as usize + 1];
    assert_eq!(assets.add(huge.into()), Err(Error::AssetTooLarge));
    ann.import(&content(1, 60_000));
    // A reflector that is slow to answer makes it the second case.
    match assets.add(content(2, 60_000)) {
        Ok(_) => assert_eq!(assets.saved(), Err(Error::AssetsFull)),
        Err(error) => assert_eq!((error, ann.client.unsaved()), (Error::AssetsFull, 0)),
    }

    let ben = world.enter(Role::Editor);
    host.stop();
    ben.client.assets().add(content(3, 60_000)).unwrap();
    host.restart();
    assert_eq!(ben.client.sync(), Err(Error::AssetsFull));
    assert!(wait_for("the trouble", || ben.client.standing().trouble).contains("over the limit"));
    assert_eq!(ben.client.leave(Duration::MAX), Err(Error::Unsaved(1)));
}

#[test]
fn a_disk_that_takes_no_asset_shows_as_trouble_until_it_does() {
    let host = Host::new();
    let (world, file) = (host.world(), content(8, 100_000));
    let in_the_way = host.folder_of(&world).join("assets");
    fs::write(&in_the_way, "").unwrap();
    let ann = world.enter(Role::Editor);
    let hash = ann.client.assets().add(file.clone()).unwrap();
    wait_for("the trouble", || ann.client.standing().trouble);
    assert_eq!(ann.client.unsaved(), 1);
    assert_eq!(ann.client.assets().progress(hash), Progress::Sending { done: 0, total: 100_000 });
    fs::remove_file(in_the_way).unwrap();
    ann.client.sync().unwrap();
    wait_until("the trouble to end", || ann.client.standing().trouble.is_none());
    assert!(world.enter(Role::Viewer).get(hash).unwrap() == file);
}
