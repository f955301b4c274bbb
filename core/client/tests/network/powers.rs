//! What a program that checks nothing can get a reflector to do, against the table in the docs.

use tulgey_client::*;
use tulgey_teatime::protocol::*;

use crate::rogue::{Rogue, entropy};
use crate::support::*;
use crate::table::least_roles;

/// Each test has a world of its own, so one key will do.
fn invites_key() -> KeyPair {
    KeyPair::from_seed([9; 32])
}

fn invite(rogue: &Rogue, role: Role) -> (PublicKey, Terms) {
    let invite = invites_key().public();
    let (key, wrapped) = rogue.keys.wrap_for(&invite, &mut entropy()).unwrap();
    (invite, Terms::Invite { invite, role, key, wrapped })
}

/// Whether the journal has taken it.
fn grants(rogue: &mut Rogue, terms: Terms) -> bool {
    let (grant, after) =
        (Grant::sign(rogue.roster.island(), terms, &rogue.key), rogue.roster.grants().len());
    let consent = Some(Proof::new(&invites_key(), &Proof::of_invite(rogue.roster.island())));
    rogue.say(&Up::Grant { grant: grant.clone().into(), after: after as u32, consent });
    rogue.catch_up().is_ok() && rogue.roster.grants().contains(&grant)
}

/// Whether it has had any effect. `other` is a visitor, and `world` has its founder's invites.
fn achieves(what: &str, rogue: &mut Rogue, other: &mut Rogue, world: &World) -> bool {
    let (them, founder) = (other.key.public(), world.founder.public_key());
    let removal = |rogue: &Rogue, gone| rogue.keys.removal(&rogue.roster, &[gone], &mut entropy());
    let terms = match what {
        "Message" => {
            rogue.send(&vec![1_u8]);
            _ = rogue.catch_up();
            let is_message = |it: &Down| {
                matches!(it, Down::Entry(Entry { what: Happening::Message { .. }, .. }))
            };
            return other.catch_up().unwrap().iter().any(is_message);
        }
        "Presence" => {
            let presence = encode(&DatagramUp::Presence(rogue.seal(b"here")));
            return (0..20).any(|_| {
                rogue.connection.send_datagram(presence.clone().into()).unwrap();
                rogue.idle(std::time::Duration::from_millis(5));
                other.datagrams().iter().any(|it| matches!(it, DatagramDown::Presence(..)))
            });
        }
        "AskCheckpoint" => {
            rogue.say(&Up::AskCheckpoint { after: Seq(u64::MAX) });
            let is_marker =
                |it: &Down| matches!(it, Down::Entry(Entry { what: Happening::Marker, .. }));
            return rogue.catch_up().unwrap().iter().any(is_marker);
        }
        "List" => {
            rogue.say(&Up::Door(DoorUp::List(Some("Hall".into()))));
            let is_listing = |it: &Down| matches!(it, Down::Door(DoorDown::Listing(_)));
            let heard = rogue.catch_up().unwrap();
            // The listing takes its turn at the disk before this is saved.
            for _ in 0..2 {
                other.send(&vec![1_u8]);
                other.hear_until(|it| matches!(it, Down::Saved(_))).unwrap();
            }
            return heard.iter().chain(&rogue.catch_up().unwrap()).any(is_listing);
        }
        "Move" => {
            let elsewhere = Host::new();
            let order = Order::new(
                rogue.roster.island(),
                (&elsewhere.reflector().link(), IfThere::Stop),
                &rogue.key,
                &mut entropy(),
            );
            rogue.say(&Up::Move(order.into()));
            return matches!(
                rogue.hear_until(|it| matches!(it, Down::NotMoved(..))),
                Err(Farewell::Moved(_))
            );
        }
        "Revoke (one's own)" => {
            let (invite, terms) = invite(rogue, Role::Viewer);
            grants(rogue, terms);
            Terms::Revoke { invite }
        }
        "Revoke (another's)" => Terms::Revoke { invite: world.invite.id() },
        "Invite (viewers)" => invite(rogue, Role::Viewer).1,
        "Invite (visitors)" => invite(rogue, Role::Visitor).1,
        "Invite (editors)" => invite(rogue, Role::Editor).1,
        "Invite (owners)" => invite(rogue, Role::Owner).1,
        "Admit (with no knock)" => {
            let Terms::Invite { invite: device, role, key, wrapped } =
                invite(rogue, Role::Viewer).1
            else {
                panic!()
            };
            Terms::Admit { device, role, key, wrapped }
        }
        "Assign" => Terms::Assign { device: them, role: Role::Viewer, change: 0 },
        "Assign (oneself)" => {
            Terms::Assign { device: rogue.key.public(), role: Role::Owner, change: 0 }
        }
        "Assign (the founder)" => Terms::Assign { device: founder, role: Role::Viewer, change: 0 },
        "Remove" => removal(rogue, them),
        "Remove (an invite)" => removal(rogue, world.invite.id()),
        "Remove (the founder)" => removal(rogue, founder),
        _ => panic!("nothing tries {what}"),
    };
    grants(rogue, terms)
}

#[test]
fn each_role_gets_from_the_reflector_exactly_what_the_docs_say() {
    let (host, table) = (Host::new(), least_roles("### What the reflector"));
    assert!(table.len() > 15);
    std::thread::scope(|scope| {
        for role in Role::ALL {
            let (host, table) = (&host, &table);
            scope.spawn(move || {
                for (what, least) in table {
                    let world = host.world();
                    let mut other = Rogue::join::<Notes>(&world.invite_for(Role::Visitor));
                    let mut rogue = Rogue::join::<Notes>(&world.invite_for(role));
                    let may = least.is_some_and(|least| role >= least);
                    assert_eq!(
                        achieves(what, &mut rogue, &mut other, &world),
                        may,
                        "{what} by {role}"
                    );
                }
            });
        }
    });
}
