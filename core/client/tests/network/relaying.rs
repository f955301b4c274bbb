//! Viewers, on the reflector that orders and on another.

use tulgey_client::*;

use crate::support::*;

fn at(host: &Host, invite: Invite) -> Invite {
    Invite { reach: host.link().reach, ..invite }
}

#[test]
fn a_large_audience_follows_and_leaves_no_trace() {
    let host = Host::new();
    let world = host.world();
    let ann = world.enter(Role::Editor);
    let members = ann.client.members().len();
    let viewers: Vec<_> = (0..40).map(|_| world.enter(Role::Viewer)).collect();
    for number in 0..50_u8 {
        ann.write(&[number]);
    }
    for viewer in &viewers {
        viewer.wait_for_note(&[49]);
        assert_eq!(viewer.notes(), ann.notes());
    }
    wait_until("a pose", || {
        ann.client.present(vec![1; 7]);
        viewers[39].heard().contains(&Heard::Presence(7))
    });
    assert_eq!(ann.client.members().len(), members);
    assert_eq!(ann.client.read(|island| island.senders().count()), Ok(1));
}

#[test]
fn a_relay_serves_viewers_itself_and_passes_everyone_else_on() {
    let mut host = Host::new();
    let (world, relay) = (host.world(), host.relay());
    let [viewer, ann] =
        [Role::Viewer, Role::Editor].map(|role| Person::new(&at(&relay, world.invite_for(role))).0);
    let asset = ann.import(&content(1, 700_000));
    viewer.wait_for_note(asset.to_string().as_bytes());
    assert!(viewer.get(asset).unwrap() == content(1, 700_000));
    wait_until("a pose", || {
        ann.client.present(vec![1; 7]);
        viewer.heard().contains(&Heard::Presence(7))
    });
    let counts = |host: &Host| ["people", "viewers"].map(|name| host.gauge(name));
    wait_until("the counts", || [counts(&host), counts(&relay)] == [[1, 0], [0, 1]]);

    host.restart();
    ann.write(b"after a restart");
    viewer.wait_for_note(b"after a restart");
    world.owner().client.revoke(world.invite_for(Role::Viewer).id()).unwrap();
    assert!(wait_for("the viewer's end", || viewer.client.ended()).to_string().contains("revoked"));
}

#[test]
fn a_viewer_at_a_relay_can_be_let_in_and_follows_a_move() {
    let (host, next) = (Host::new(), Host::new());
    let (world, relay) = (host.world(), host.relay());
    let ann = world.enter(Role::Editor);
    let [hana, ivo] = [(); 2].map(|()| Person::new(&at(&relay, world.invite_for(Role::Viewer))).0);
    let knock = hana.client.knock("Hana");
    ann.client.admit(ann.knocker_with(&code_of(&knock)).id, Role::Visitor).unwrap();
    hana.wait_for_role(Role::Visitor);
    wait_until("her seat", || hana.client.send(&b"Hana's".to_vec()).is_ok());
    ivo.wait_for_note(b"Hana's");

    ann.client.move_to(&next.link(), IfThere::Stop).unwrap();
    hana.write(b"moved");
    ivo.wait_for_note(b"moved");
}
