use tulgey_client::*;

use crate::support::*;

#[test]
fn a_world_is_listed_from_when_an_editor_says_so_until_one_unlists_it_across_restarts() {
    let mut host = Host::new();
    let (world, _unlisted) = (host.world(), host.world());
    let (editor, visitor) = (world.enter(Role::Editor), world.enter(Role::Visitor));
    let listing = |person: &Person| person.client.standing().listing;
    assert_eq!((host.names().len(), listing(&editor)), (0, None));
    assert_eq!(visitor.client.list_as(Some("Mine")), Err(DoorError::NotAnEditor));
    assert_eq!(editor.client.list_as(Some(" \u{202e}")), Err(DoorError::Unnamed));

    editor.client.list_as(Some("Room\n4\u{202e}")).unwrap();
    wait_until("the listing", || listing(&visitor).as_deref() == Some("Room 4"));
    assert_eq!(host.names(), ["Room 4"]);
    drop((editor, visitor));
    host.restart();
    assert_eq!(host.names(), ["Room 4"]);

    let editor = world.enter(Role::Editor);
    assert_eq!(listing(&editor).as_deref(), Some("Room 4"));
    host.stop();
    editor.client.list_as(None).unwrap();
    host.restart();
    wait_until("the unlisting", || listing(&editor).is_none());
    assert!(host.names().is_empty());
    host.restart();
    assert!(host.names().is_empty());
}

#[test]
fn a_damaged_listing_leaves_its_world_unlisted_and_whole() {
    let mut host = Host::new();
    let world = host.world();
    world.list("Hall");
    host.stop();
    std::fs::write(host.folder_of(&world).join("listing"), "half a li").unwrap();
    host.restart();
    assert!(host.names().is_empty());
    assert_eq!(world.list("Hall").name, "Hall");
}

#[test]
fn a_listing_that_the_disk_refuses_is_saved_once_it_can_be() {
    let host = Host::new();
    let world = host.world();
    let (editor, in_the_way) = (world.enter(Role::Editor), host.folder_of(&world).join("listing"));
    std::fs::create_dir(&in_the_way).unwrap();
    editor.client.list_as(Some("Hall")).unwrap();
    editor.write(b"the journal goes on");
    assert_eq!((host.names().len(), editor.client.standing().listing), (0, None));
    std::fs::remove_dir(in_the_way).unwrap();
    wait_until("the listing", || host.names() == ["Hall"]);
}

#[test]
fn a_typed_address_shows_its_worlds_for_as_long_as_it_answers() {
    let mut host = Host::new();
    let (shed, hall) = (host.world().list("shed"), host.world().list("Hall"));
    let nearby = Nearby::without_mdns().unwrap();
    assert_eq!(nearby.add("not an address"), Err(Error::NotAnAddress));
    nearby.add(&host.address).unwrap();
    wait_until("both worlds", || nearby.worlds() == [hall.clone(), shed.clone()]);
    assert_eq!(nearby.answer_at(&host.address), Some(Ok(2)));

    host.stop();
    let error = wait_for("silence", || nearby.answer_at(&host.address)?.err()).to_string();
    assert!(error.starts_with(&format!("Nobody answers at {}", host.address)), "{error}");
    assert!(error.contains("firewall") && error.contains("client isolation"), "{error}");
    assert_eq!(nearby.worlds(), []);
    host.restart();
    wait_until("their return", || nearby.worlds().len() == 2);
}
