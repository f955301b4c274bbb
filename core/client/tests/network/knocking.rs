use tulgey_client::*;

use crate::support::*;

#[test]
fn every_editor_sees_the_code_and_an_admission_lasts_for_that_device_alone() {
    let mut host = Host::new();
    let world = host.world();
    let (hall, ann) = (world.list("Hall"), Device::ephemeral());
    let [owner, editor, visitor] =
        [Role::Owner, Role::Editor, Role::Visitor].map(|it| world.enter(it));
    owner.write(b"welcome");

    let knock = Knock::start(&hall, &ann, "Ann\n");
    let code = code_of(&knock);
    let (at_owner, at_editor) = (owner.knocker_with(&code), editor.knocker_with(&code));
    assert_eq!(at_editor.name, "Ann");
    assert_eq!(editor.client.admit(at_editor.id, Role::Owner), Err(DoorError::AboveOwnRole));
    assert_eq!(visitor.client.admit(at_editor.id, Role::Viewer), Err(DoorError::NotAnEditor));
    editor.client.admit(at_editor.id, Role::Visitor).unwrap();
    let KnockState::Admitted(invite) = end_of(&knock) else { panic!() };

    let over = Heard::Over(at_owner.id, KnockEnd::Admitted);
    owner.wait_to_hear(over.clone());
    let ringing = Knocker { code: None, ..at_owner.clone() };
    assert_eq!(owner.heard(), [Heard::Knock(ringing), Heard::Knock(at_owner.clone()), over]);
    assert_eq!(owner.client.decline(at_owner.id), Err(DoorError::Over));
    assert_eq!(visitor.heard(), []);

    drop((owner, editor, visitor));
    host.restart();
    let invite: Invite = invite.to_string().parse().unwrap();
    let inside = Person::join(&invite, &ann, Options::default());
    assert_eq!(inside.client.standing().role, Some(Role::Visitor));
    inside.write(b"thanks");
    assert_eq!(inside.notes(), [&b"welcome"[..], b"thanks"]);
    let other = Client::<Notes>::join(&invite, &Device::ephemeral(), Options::default(), |_, _| {});
    assert!(other.err().unwrap().to_string().contains("doesn't let you in"));
}

#[test]
fn knocking_again_can_raise_a_role_and_never_lowers_one() {
    use Role::{Editor, Viewer, Visitor};
    let host = Host::new();
    let world = host.world();
    let (hall, editor, ann) = (world.list("Hall"), world.enter(Role::Editor), Device::ephemeral());
    for (given, held) in [(Viewer, Viewer), (Editor, Editor), (Visitor, Editor)] {
        let invite = let_in(&hall, &ann, &editor, given);
        let role = Person::join(&invite, &ann, Options::watching()).client.standing().role;
        assert_eq!(role, Some(held));
    }
}

#[test]
fn knocks_at_once_are_declined_and_withdrawn_each_by_itself() {
    let host = Host::new();
    let world = host.world();
    let (hall, editor) = (world.list("Hall"), world.enter(Role::Editor));
    let knocks = ["Ann", "Bob", "Cy"].map(|name| Knock::start(&hall, &Device::ephemeral(), name));
    let [ann, bob, cy] = knocks.each_ref().map(|knock| editor.knocker_with(&code_of(knock)));
    let [declined, withdrawn, waiting] = knocks;
    assert_eq!([&ann.name, &bob.name, &cy.name], ["Ann", "Bob", "Cy"]);

    editor.client.decline(ann.id).unwrap();
    drop(withdrawn);
    assert_eq!(end_of(&declined), KnockState::Declined);
    editor.wait_to_hear(Heard::Over(ann.id, KnockEnd::Declined));
    editor.wait_to_hear(Heard::Over(bob.id, KnockEnd::Gone));
    assert_eq!(Some(code_of(&waiting)), cy.code);
    assert_eq!(editor.client.knockers(), [cy]);
}

#[test]
fn a_knock_ends_on_both_sides_when_the_reflector_stops() {
    let mut host = Host::new();
    let world = host.world();
    let (hall, editor) = (world.list("Hall"), world.enter(Role::Editor));
    let knock = Knock::start(&hall, &Device::ephemeral(), "Ann");
    let knocker = editor.knocker_with(&code_of(&knock));
    host.stop();
    assert_eq!(end_of(&knock), KnockState::Failed(Error::BrokeOff(host.address)));
    editor.wait_to_hear(Heard::Over(knocker.id, KnockEnd::Gone));
}

#[test]
fn the_seventh_knock_in_a_row_from_one_address_is_refused() {
    let host = Host::new();
    let hall = host.world().list("Hall");
    let knocks = [(); 7].map(|()| Knock::start(&hall, &Device::ephemeral(), "Ann"));
    wait_until("answers", || knocks.iter().all(|knock| knock.state() != KnockState::Ringing));
    let refusals = knocks.iter().filter_map(|knock| match knock.state() {
        KnockState::Failed(error) => Some(error.to_string().contains("too many knocks")),
        _ => None,
    });
    assert_eq!(refusals.collect::<Vec<_>>(), [true]);
}

#[test]
#[ignore = "waits for two minutes"]
fn a_knock_that_nobody_answers_times_out() {
    let host = Host::new();
    let world = host.world();
    let (hall, editor) = (world.list("Hall"), world.enter(Role::Editor));
    let knock = Knock::start(&hall, &Device::ephemeral(), "Ann");
    let knocker = editor.knocker_with(&code_of(&knock));
    std::thread::sleep(std::time::Duration::from_secs(100));
    assert_eq!(Some(code_of(&knock)), knocker.code);
    assert_eq!(end_of(&knock), KnockState::Failed(Error::Unanswered));
    editor.wait_to_hear(Heard::Over(knocker.id, KnockEnd::Gone));
}
