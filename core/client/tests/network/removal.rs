//! Invites that end, roles that change, and people who are removed.

use std::time::{Duration, SystemTime};

use tulgey_client::*;
use tulgey_teatime::protocol::*;

use crate::rogue::Rogue;
use crate::support::*;

fn from_now(ms: u64) -> Option<u64> {
    Some(SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis() as u64 + ms)
}

#[test]
fn a_removed_person_has_no_way_back_and_those_who_were_away_carry_on() {
    let mut host = Host::new();
    let world = host.world();
    let owner = world.owner();
    let [came_by, also_used, untouched] = [Role::Editor, Role::Visitor, Role::Visitor]
        .map(|role| owner.client.make_invite(role, Validity::default()).unwrap());
    let (away, away_device) = Person::new(&came_by);
    away.write(b"before");
    drop(away);
    let (mallory, device) = Person::new(&came_by);
    // This one gives her nothing, so it is no admission.
    let again = Person::join(&also_used, &device, Options::watching());
    let made = [
        mallory.client.invite_for(Role::Visitor),
        mallory.client.make_invite(Role::Editor, Validity::default()),
    ];
    let made = made.map(Result::unwrap);
    let (stayer, _) = Person::new(&made[0]);

    owner.client.remove(mallory.key(), Guests::Stay).unwrap();
    for gone in [&mallory, &again] {
        assert!(wait_for("her end", || gone.client.ended()).to_string().contains("removed you"));
    }
    let picture = content(1, 100_000);
    let hash = owner.import(&picture);
    stayer.write(b"after");
    host.restart();

    for invite in [&came_by, &also_used, &made[0], &made[1]] {
        assert!(refusal(invite, &device).contains("removed you"));
        assert!(refusal(invite, &Device::ephemeral()).contains("revoked"));
    }
    assert!(refusal(&untouched, &device).contains("removed you"));
    let (back, (newcomer, _)) =
        (Person::join(&came_by, &away_device, Options::default()), Person::new(&untouched));
    for person in [&back, &newcomer] {
        assert_eq!(person.notes(), [b"before", hash.to_string().as_bytes(), b"after"]);
        assert_eq!(person.get(hash).unwrap(), picture);
    }
    assert_eq!(back.client.standing().role, Some(Role::Editor));
    back.write(b"back");
    stayer.wait_for_note(b"back");
}

#[test]
fn what_is_sent_after_a_removal_is_closed_to_the_old_keys_even_with_the_reflectors_help() {
    let host = Host::new();
    let world = host.world();
    let (owner, visitors) = (world.owner(), world.invite_for(Role::Visitor));
    let mallory = Rogue::join::<Notes>(&visitors);
    // It stands for the reflector, which passes her all that it has.
    let mut wire = Rogue::join::<Notes>(&world.invite_for(Role::Viewer));
    owner.write(b"before");
    owner.client.remove(mallory.key.public(), Guests::Stay).unwrap();
    owner.write(b"after");

    let opened = wire.catch_up().unwrap().into_iter().filter_map(|down| match down {
        Down::Entry(Entry { what: Happening::Message { sealed, .. }, .. }) => {
            Some(mallory.keys.open_message(owner.client.sender().id(), &sealed))
        }
        _ => None,
    });
    assert_eq!(Vec::from_iter(opened), [Some(encode(&b"before"[..])), None]);
    for key in [&mallory.key, &visitors.secret.key_pair()] {
        assert!(Keyring::unlock(&wire.roster, key).is_none());
    }
    assert!(Keyring::unlock(&wire.roster, &wire.key).is_some());
}

#[test]
fn a_stream_of_messages_loses_and_doubles_nothing_as_the_key_changes_under_it() {
    let host = Host::new();
    let world = host.world();
    let (owner, writer) = (world.owner(), world.enter(Role::Editor));
    let (mut sent, pass) =
        (Vec::new(), || owner.client.make_invite(Role::Visitor, Validity::default()));
    std::thread::scope(|scope| {
        let removing = scope.spawn(|| {
            for _ in 0..5 {
                owner.client.remove(Person::new(&pass().unwrap()).0.key(), Guests::Stay).unwrap();
            }
        });
        while !removing.is_finished() {
            sent.push(sent.len().to_le_bytes().to_vec());
            writer.client.send(sent.last().unwrap()).unwrap();
            std::thread::sleep(Duration::from_micros(300));
        }
    });
    writer.client.sync().unwrap();
    owner.wait_for_note(sent.last().unwrap());
    assert!(owner.notes() == sent && writer.notes() == sent);
    assert_eq!(owner.client.standing().forgeries, 0);
}

#[test]
fn someone_cannot_outrun_their_removal_or_leave_a_second_key_behind() {
    let host = Host::new();
    let world = host.world();
    let (owner, (mallory, _)) = (world.owner(), Person::new(&world.invite_for(Role::Visitor)));
    let (alias, _) = Person::new(&mallory.client.invite_for(Role::Visitor).unwrap());
    let (third, _) = Person::new(&alias.client.invite_for(Role::Visitor).unwrap());
    std::thread::scope(|scope| {
        scope.spawn(
            || while mallory.client.make_invite(Role::Viewer, Validity::default()).is_ok() {},
        );
        wait_until("her invites", || owner.client.invitations().len() > 20);
        owner.client.remove(mallory.key(), Guests::Go).unwrap();
    });
    wait_until("their ends", || alias.client.ended().is_some() && third.client.ended().is_some());
    assert_eq!((owner.client.members().len(), owner.client.invitations().len()), (1, 3));
}

#[test]
fn an_invite_can_expire_be_spent_or_be_revoked_and_whoever_came_by_it_stays() {
    let host = Host::new();
    let world = host.world();
    let (owner, editor) = (world.owner(), world.enter(Role::Editor));
    let make = |until_ms, is_single_use| {
        editor.client.make_invite(Role::Visitor, Validity { until_ms, is_single_use }).unwrap()
    };
    let [lasting, once, makers, owners] =
        [make(from_now(3_600_000), false), make(None, true), make(None, false), make(None, false)];
    let expired = editor
        .client
        .make_invite(Role::Editor, Validity { until_ms: Some(1), ..Validity::default() })
        .unwrap();
    let came = [&lasting, &once, &makers, &owners].map(|invite| (invite, Person::new(invite)));
    assert_eq!(editor.client.link_of(makers.id()).as_ref(), Some(&makers));
    let (_, (visitor, _)) = &came[0];
    assert_eq!(visitor.client.link_of(makers.id()), None);
    assert!(refusal(&expired, &Device::ephemeral()).contains("expired"));
    let member = Person::join(&expired, &came[0].1.1, Options::default());
    assert_eq!(member.client.standing().role, Some(Role::Visitor));
    assert_eq!(visitor.client.revoke(makers.id()), Err(Objection::NotItsMaker.into()));
    assert_eq!(visitor.client.invite_for(Role::Editor), Err(Error::AboveOwnRole));
    editor.client.revoke(makers.id()).unwrap();
    owner.client.revoke(owners.id()).unwrap();

    for (invite, why) in [(&once, "been used"), (&makers, "revoked"), (&owners, "revoked")] {
        assert!(refusal(invite, &Device::ephemeral()).contains(why), "{why}");
    }
    Person::new(&lasting).0.write(b"in time");
    for (invite, (_, device)) in &came {
        Person::join(invite, device, Options::default()).write(b"again");
    }
    let first = owner.client.invite_for(Role::Editor).unwrap();
    owner.client.revoke(first.id()).unwrap();
    let second = owner.client.invite_for(Role::Editor).unwrap();
    assert!(second != first && owner.client.invite_for(Role::Editor).unwrap() == second);
    Person::new(&second).0.wait_for_role(Role::Editor);
}

#[test]
fn a_lowered_role_holds_at_once_and_a_viewer_knocks_to_take_part() {
    let host = Host::new();
    let world = host.world();
    let (owner, (ann, device)) = (world.owner(), Person::new(&world.invite_for(Role::Editor)));
    let hers = ann.client.invite_for(Role::Editor).unwrap();
    assert_eq!(ann.client.set_role(owner.key(), Role::Viewer), Err(Objection::NotAnOwner.into()));
    owner.client.set_role(ann.key(), Role::Viewer).unwrap();
    ann.wait_for_role(Role::Viewer);
    assert_eq!(ann.client.send(&vec![1]), Err(SendError::Watching));
    assert!(refusal(&hers, &Device::ephemeral()).contains("revoked"));
    Person::join(&world.invite_for(Role::Editor), &device, Options::default())
        .wait_for_role(Role::Viewer);

    // The world is not listed.
    let (bea, _) = Person::new(&world.invite_for(Role::Viewer));
    for viewer in [&ann, &bea] {
        let knock = viewer.client.knock("Me");
        owner.client.admit(owner.knocker_with(&code_of(&knock)).id, Role::Visitor).unwrap();
        assert!(matches!(end_of(&knock), KnockState::Admitted(_)));
        viewer.wait_for_role(Role::Visitor);
        viewer.write(b"thanks");
    }
    owner.client.set_role(ann.key(), Role::Owner).unwrap();
    ann.wait_for_role(Role::Owner);
    assert_eq!(ann.client.remove(owner.key(), Guests::Stay), Err(Objection::Founder.into()));
    assert_eq!(ann.client.set_role(ann.key(), Role::Viewer), Err(Objection::Oneself.into()));
}
