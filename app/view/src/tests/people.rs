//! The People page, and being muted, blocked and gathered.

use tulgey_teatime::{Guests, PublicKey, Validity};

use super::menus::{Person, WAYS, Way};
use super::*;
use crate::{Caller, Member, Pass};

fn device(who: u8) -> PublicKey {
    Origin::pretend(who, Role::Editor, 0).sender.device()
}

impl Bench {
    fn take_role(&mut self, role: Role) {
        let mut standing = self.view.visits[0].standing.clone();
        standing.role = Some(role);
        self.courier.hear(&self.island, &Event::Standing(standing));
    }

    fn owner_sends(&mut self, message: Message) {
        self.island.receive(&Origin::pretend(OTHER, Role::Owner, 99), message).unwrap();
        self.desk(2, Desk::default());
    }
}

fn among_others(way: Way, role: Role) -> Person {
    let mut person = Person::with_menu_open(way);
    let member = |who, role, by| Member { device: device(who), role, sponsor: Some(device(by)) };
    person.bench.lobby.members =
        vec![member(OTHER, Role::Visitor, ME), member(7, Role::Viewer, OTHER)];
    person.bench.take_role(role);
    person.bench.other_is(Manner::default(), None);
    // It has been told of its new role.
    person.press(if role == Role::Editor { &["People"] } else { &["OK", "People"] });
    person
}

#[test]
fn an_owner_promotes_and_removes_in_every_way() {
    for way in WAYS {
        let mut person = among_others(way, Role::Owner);
        assert!(
            person.sees("visitor") && person.sees("Device 070707") && person.sees("watches unseen")
        );
        assert_eq!(
            person.press(&["More", "Editor"]),
            [Request::SetRole(device(OTHER), Role::Editor)]
        );
        assert_eq!(person.press(&["Remove…", "No, they can stay here"]), []);
        let asked = person.press(&["More", "Remove…", "Those go too, with their guests", "Remove"]);
        assert_eq!(asked, [Request::Remove(device(OTHER), Guests::Go)], "{way:?}");
    }
}

#[test]
fn a_viewer_is_shown_that_they_watch_and_no_role_a_key_that_it_cannot_use() {
    let mut bench = Bench::new(Template::Empty, 0);
    for (role, status, offered) in [
        (Role::Viewer, "Watching", [false, false, false]),
        (Role::Visitor, "Saved", [true, true, false]),
        (Role::Editor, "Saved", [true, true, true]),
    ] {
        bench.take_role(role);
        bench.desk(1, Desk::default());
        assert_eq!(bench.view.notices.status.word(), status);
        let keys = crate::desk::keys(false, role);
        let shown =
            ["Left drag", "Enter", "Drop, Ctrl V"].map(|key| keys.iter().any(|it| it.0 == key));
        assert_eq!(shown, offered, "{role}");
    }
}

#[test]
fn a_headset_tells_all_but_a_viewer_how_to_pick_things_up() {
    for (role, opening) in [(Role::Viewer, "You are watching"), (Role::Visitor, "Point and")] {
        let mut bench = Bench::new(Template::Empty, 0);
        bench.take_role(role);
        bench.hands(1, [None, None]);
        let welcome = bench.view.notices.text().unwrap();
        assert!(welcome.starts_with(opening) && welcome.contains("To move"), "{welcome}");
    }
}

#[test]
fn each_role_is_offered_only_what_it_may_do() {
    for (role, offered) in [
        (Role::Viewer, &["Ask to take part"][..]),
        (Role::Visitor, &["Invites", "Ask to edit"]),
        (Role::Editor, &["Invites", "Gather all"]),
        (Role::Owner, &["Invites", "Gather all", "Mute all", "Device 07"]),
    ] {
        let mut person = among_others(Way::Mouse, role);
        for word in
            ["Ask to take part", "Ask to edit", "Invites", "Gather all", "Mute all", "Device 07"]
        {
            assert_eq!(person.sees(word), offered.contains(&word), "{word} for {role}");
        }
        person.press(&["More"]);
        assert_eq!([person.sees("Block"), person.sees("Remove")], [true, role == Role::Owner]);
    }
}

#[test]
fn an_invite_is_made_up_to_ones_own_role_and_revoked_by_two_presses() {
    let mut person = among_others(Way::Mouse, Role::Editor);
    let (id, validity) = (device(9), Validity { until_ms: Some(3_600_000), is_single_use: true });
    person.press(&["Invites", "New invite"]);
    assert!(!person.sees("Owner"));
    let asked = person.press(&["Viewer", "An hour", "One device", "Make it"]);
    assert_eq!(asked, [Request::Invite(Role::Viewer, validity)]);
    let link = Some("tulgey://a:1/b".into());
    person.bench.lobby.passes =
        vec![Pass { id, role: Role::Viewer, maker: device(ME), validity, uses: 0, link }];
    assert!(person.sees("60 min left · for one device"));
    assert_eq!(person.press(&["Revoke"]), []);
    assert_eq!(person.press(&["For good?"]), [Request::Revoke(id)]);
}

#[test]
fn letting_all_in_leaves_out_whoever_knocks_after_the_list_was_opened() {
    let mut person = among_others(Way::Mouse, Role::Editor);
    let caller = |id| Caller { id, name: format!("Pupil {id}"), code: Some("123456".into()) };
    person.bench.lobby.callers = vec![caller(1), caller(2)];
    person.press(&["+1 more"]);
    assert!(person.sees("Let these 2 in"));
    person.bench.lobby.callers.push(caller(3));
    assert_eq!(
        person.press(&["Let them in"]),
        [1, 2].map(|id| Request::Answer(id, Some(Role::Visitor)))
    );
}

#[test]
fn someone_who_is_muted_is_not_heard_whatever_they_send() {
    let mut bench = Bench::new(Template::Empty, 0);
    bench.other_is(Manner::default(), None);
    for is_muted in [true, false] {
        bench.owner_sends(Message::Mute { device: Some(device(OTHER)), is_muted });
        assert_eq!(bench.talkers().is_empty(), is_muted);
    }
}

#[test]
fn someone_who_is_blocked_has_no_figure_or_voice() {
    let mut person = among_others(Way::Mouse, Role::Visitor);
    let asked = person.press(&["More", "Block"]);
    assert!(matches!(&asked[..], [Request::Remember(kept)] if kept.blocked.len() == 1));
    person.bench.other_is(Manner::default(), None);
    assert!(person.sees("blocked") && person.bench.talkers().is_empty());
    assert!(person.bench.view.visits[0].figures.is_empty());
    person.press(&["Unblock"]);
    person.rest();
    person.bench.other_is(Manner::default(), None);
    person.rest();
    assert_eq!(person.bench.talkers().len(), 1);
}

#[test]
fn going_to_someone_and_being_gathered_end_in_front_of_them_and_can_be_gone_back_from() {
    let mut person = among_others(Way::Mouse, Role::Visitor);
    let them = person.bench.talkers()[0].at;
    person.press(&["Go to"]);
    let faces = |bench: &mut Bench, them: Vec3, distance: f32| {
        bench.desk(40, Desk::default());
        let (head, way) = (bench.head(), (them - bench.head().position).with_y(0.0));
        assert!(
            (way.length() - distance).abs() < 0.1 && head.forward().dot(way.normalize()) > 0.99,
            "{way}"
        );
    };
    faces(&mut person.bench, them, 1.5);
    let feet = Vec3::new(30.0, 0.0, 40.0);
    person.bench.owner_sends(Message::Gather { feet, facing: Vec3::X });
    faces(&mut person.bench, feet, 3.5);
    assert!(person.bench.view.notices.text().unwrap().contains("Ann has gathered"));
    person.bench.view.perform(crate::menu::Deed::Back);
    faces(&mut person.bench, them, 1.5);
}
