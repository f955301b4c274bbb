//! The assets that a device keeps.

use std::fs;
use std::time::{Duration, SystemTime};

use tempfile::TempDir;
use tulgey_client::*;

use crate::support::*;

fn join(world: &World, folder: &TempDir, limit: u64) -> Person {
    let device = Device::open(folder).unwrap().with_cache_limit(limit);
    Person::join(&world.invite, &device, Options::default())
}

fn cached(folder: &TempDir) -> Vec<std::path::PathBuf> {
    files_in(folder.path().join("cache"))
}

#[test]
fn the_cache_serves_a_later_run_and_a_damaged_file_is_fetched_again() {
    let (mut host, folder) = (Host::new(), TempDir::new().unwrap());
    let (world, file) = (host.world(), content(1, 200_000));
    let hash = world.enter(Role::Editor).import(&file);
    join(&world, &folder, u64::MAX).get(hash).unwrap();
    flip_a_bit(&cached(&folder)[0], 150_000);
    assert!(join(&world, &folder, u64::MAX).get(hash).unwrap() == file);
    let later = join(&world, &folder, u64::MAX);
    host.stop();
    assert!(later.has_cached(hash));
}

#[test]
fn the_least_recently_used_goes_first_and_what_is_not_uploaded_never() {
    let (mut host, folder) = (Host::new(), TempDir::new().unwrap());
    let world = host.world();
    let (ann, ben) = (world.enter(Role::Editor), join(&world, &folder, 250_000));
    let [a, b, c] = [1, 2, 3].map(|seed| ann.import(&content(seed, 100_000)));
    for hash in [a, b, a, c] {
        // File times are too coarse to tell uses that are this close.
        for file in cached(&folder) {
            let file = fs::File::options().write(true).open(file).unwrap();
            let used = file.metadata().unwrap().modified().unwrap();
            file.set_modified(used - Duration::from_secs(10)).unwrap();
        }
        ben.get(hash).unwrap();
    }
    host.stop();
    assert_eq!([a, b, c].map(|hash| ben.has_cached(hash)), [true, false, true]);

    let added = [4, 5, 6].map(|seed| ben.client.assets().add(content(seed, 100_000)).unwrap());
    assert_eq!((added.map(|hash| ben.has_cached(hash)), cached(&folder).len()), ([true; 3], 3));
    host.restart();
    ben.client.sync().unwrap();
    assert_eq!(cached(&folder).len(), 2);
}

#[test]
fn the_next_run_finishes_the_uploads_that_the_island_names() {
    let (mut host, folder) = (Host::new(), TempDir::new().unwrap());
    let (world, named, forgotten) = (host.world(), content(1, 200_000), content(2, 200_000));
    let (ann, hash) = (join(&world, &folder, 0), AssetHash::of(&named));
    ann.write(hash.to_string().as_bytes());
    host.stop();
    for file in [&named, &forgotten] {
        ann.client.assets().add(file.clone()).unwrap();
    }
    assert_eq!(ann.client.leave(Duration::ZERO), Err(Error::Unsaved(2)));
    host.restart();

    join(&world, &folder, 0).client.sync().unwrap();
    assert!(world.enter(Role::Viewer).get(hash).unwrap() == named);
    assert_eq!((host.assets_of(&world).len(), cached(&folder).len()), (1, 1));
    let left = fs::File::options().write(true).open(&cached(&folder)[0]).unwrap();
    left.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    join(&world, &folder, 0);
    assert!(cached(&folder).is_empty());
}

#[test]
fn an_asset_that_was_damaged_before_its_upload_is_not_stored() {
    let (mut host, folder) = (Host::new(), TempDir::new().unwrap());
    let (world, file) = (host.world(), content(1, 200_000));
    let ann = join(&world, &folder, u64::MAX);
    host.stop();
    let hash = ann.client.assets().add(file.clone()).unwrap();
    flip_a_bit(&cached(&folder)[0], 150_000);
    host.restart();
    assert_eq!(ann.client.sync(), Err(Error::AssetLost));
    ann.import(&file);
    assert!(world.enter(Role::Viewer).get(hash).unwrap() == file);
}

#[test]
fn programs_share_a_cache_and_do_without_one_that_takes_no_writes() {
    let (host, shared, broken) = (Host::new(), TempDir::new().unwrap(), TempDir::new().unwrap());
    let (world, file) = (host.world(), content(1, 3_000_000));
    fs::write(broken.path().join("cache"), "").unwrap();
    let hash = join(&world, &broken, u64::MAX).import(&file);
    let people = [&shared, &shared, &shared, &broken].map(|it| join(&world, it, u64::MAX));
    std::thread::scope(|scope| {
        for person in &people {
            scope.spawn(|| assert!(person.get(hash).unwrap() == file));
        }
    });
    assert_eq!(cached(&shared).len(), 1);
}
