use tulgey_client::*;

use crate::support::*;

fn refusal(world: &World) -> String {
    let joined =
        Client::<Notes>::join(&world.invite, &world.founder, Options::default(), |_, _| {});
    joined.err().unwrap().to_string()
}

#[test]
fn deleting_a_busy_world_tells_its_people_and_leaves_the_others_alone() {
    let mut host = Host::new();
    let (doomed, kept) = (host.world(), host.world());
    doomed.list("Doomed");
    kept.list("Kept");
    let people = [Role::Editor, Role::Viewer].map(|role| doomed.enter(role));
    let neighbour = kept.enter(Role::Editor);
    for _ in 0..200 {
        people[0].client.send(&vec![7; 2000]).unwrap();
    }
    host.reflector().delete(doomed.invite.island).unwrap();

    let left = std::fs::read_dir(host.folder_of(&kept).parent().unwrap()).unwrap();
    assert_eq!(
        left.map(|entry| entry.unwrap().path()).collect::<Vec<_>>(),
        [host.folder_of(&kept)]
    );
    for person in &people {
        let why = wait_for("the farewell", || person.client.ended()).to_string();
        assert!(why.contains("has been deleted"), "{why}");
    }
    assert!(refusal(&doomed).contains("has been deleted"));
    assert_eq!(host.names(), ["Kept"]);
    neighbour.write(b"still here");
    host.reflector().delete(doomed.invite.island).unwrap();
    host.restart();
    assert!(refusal(&doomed).contains("no such world"));
}

#[test]
fn a_closed_or_damaged_world_can_be_deleted_and_a_deletion_that_was_cut_short_is_finished() {
    let mut host = Host::new();
    let [closed, damaged, halfway] = [(); 3].map(|()| host.world());
    halfway.list("Halfway");
    host.stop();
    std::fs::write(host.folder_of(&damaged).join("checkpoint-000000000000"), "half a ch").unwrap();
    let aside = host.folder_of(&halfway).with_extension("deleted");
    std::fs::rename(host.folder_of(&halfway), &aside).unwrap();
    host.restart();
    assert!(!aside.exists() && host.names().is_empty());
    assert!(refusal(&damaged).contains("damaged"));
    for world in [closed, damaged] {
        host.reflector().delete(world.invite.island).unwrap();
        assert!(!host.folder_of(&world).exists());
    }
}
