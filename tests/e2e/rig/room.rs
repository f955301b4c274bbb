//! Two headsets in one real room.

use std::collections::BTreeMap;
use std::process::Command;
use std::sync::{Arc, Mutex};

use glam::{Quat, Vec3};
use tulgey_client::{Client, Device, Event, Island, Options};
use tulgey_headset::Side;
use tulgey_scene::Pose;
use tulgey_world::{PersonId, World};

use super::host_in_headset;
use super::menus::{Hands, Person};
use crate::programs::{Home, Running};
use crate::support::{Holding, Rig, Script, wait_for, wait_for_some};

/// In the real room: two corners of a table, and a place far from both.
const POINTS: [Vec3; 2] = [Vec3::new(0.3, 0.75, -1.0), Vec3::new(1.5, 0.75, -0.4)];
const DOORWAY: Vec3 = Vec3::new(-2.5, 1.7, 1.5);

/// What a person's presence last said: where their head is, and whether their one hand grips.
#[derive(Clone, Copy)]
struct Seen {
    head: Vec3,
    hand: Option<(Vec3, bool)>,
}

struct Watcher {
    seen: Arc<Mutex<BTreeMap<String, Seen>>>,
    _client: Client<World>,
}

impl Watcher {
    fn join(invite: &str) -> Self {
        let seen = Arc::<Mutex<BTreeMap<_, _>>>::default();
        let kept = seen.clone();
        let hear = move |island: &Island<World>, event| {
            let Event::Presence { from, bytes, .. } = event else { return };
            let Some(person) = island.model().people().get(&PersonId::of(&from)) else { return };
            // A kind, a head of 20 bytes, no left hand, and then perhaps a right one.
            let point = |at: usize| {
                Vec3::from(
                    [0, 4, 8]
                        .map(|by| f32::from_le_bytes(*bytes[at + by..].first_chunk().unwrap())),
                )
            };
            let hand = (bytes[21..23] == [0, 1]).then(|| (point(23), bytes[43] == 1));
            kept.lock().unwrap().insert(person.name.clone(), Seen { head: point(1), hand });
        };
        let client =
            Client::join(&invite.parse().unwrap(), &Device::ephemeral(), Options::watching(), hear);
        Self { seen, _client: client.unwrap() }
    }

    fn of(&self, name: &str) -> Seen {
        wait_for_some("presence", || self.seen.lock().unwrap().get(name).copied())
    }

    /// Moves the hand to `at` in the script's frame, and waits until that has been seen.
    fn touch(&self, name: &str, script: &mut Script, at: Vec3, select: bool) {
        script.reach_to(Side::Right, at);
        script.right.select(select);
        script.send();
        wait_for("the hand to be seen", || {
            let Seen { head, hand } = self.of(name);
            let is_there = |hand: Vec3| {
                (hand.distance(head) - at.distance(script.head.position)).abs() < 0.002
            };
            hand.is_some_and(|(hand, gripping)| is_there(hand) && gripping == select)
        });
    }
}

#[test]
fn two_headsets_with_different_stages_agree_within_a_centimetre_even_after_recentring() {
    Rig { validate: false, scale: 50, ..Rig::default() }.run(|| {
        let homes = [Home::new(), Home::new()];
        let (first, invite) = host_in_headset(&homes[0], "empty");
        let join = homes[1].tulgey(&["join", &invite, "--xr", "--no-mirror", "--name", "Ben"]);
        let mut rig = Command::new(std::env::var("XR_RIG").unwrap());
        // The second rig says where its screen is, so that its panels can be watched too.
        let tell = r#"echo "{$XR_RIG_DISPLAY}"; exec "$@""#;
        rig.args(["run", "--", "sh", "-c", tell, "sh"])
            .arg(join.get_program())
            .args(join.get_args());
        let second = Running::start(rig.env("XR_RIG_PORT", "4243"));
        let screen = second.line().trim_matches(['{', '}']).to_owned();
        let watcher = Watcher::join(&invite);

        // Ben's headset has another origin and heading, and thinks that the floor is 3 cm lower.
        let stages =
            [Pose::IDENTITY, Pose::new(Vec3::new(1.5, 0.03, -2.0), Quat::from_rotation_y(2.2))];
        let mut second_script = Script::connect_to("4243");
        second_script.screen = Some(screen);
        let all = [("Hana", first, Script::connect()), ("Ben", second, second_script)];
        let mut people = Vec::new();
        for ((name, app, mut script), stage_from_real) in all.into_iter().zip(stages) {
            script.left.holding = Holding::Untracked;
            let mut person = Person { app, hands: Hands::Scripted(script.into()) };
            person.open_menu();
            person.press("Here", "Line up with the others");
            person.press_beside("Line up with the others", "In one room", |it| {
                it.app.words().is_empty()
            });
            let script = person.script();
            for point in POINTS {
                [false, true]
                    .into_iter()
                    .for_each(|down| watcher.touch(name, script, stage_from_real * point, down));
            }
            script.head = stage_from_real * Pose::at(DOORWAY);
            watcher.touch(name, script, stage_from_real * POINTS[0], false);
            people.push(person);
        }
        let apart = || watcher.of("Hana").head.distance(watcher.of("Ben").head);
        wait_for("the two heads to be seen in one place", || apart() < 0.01);
        println!("The heads are {:.2} mm apart.", apart() * 1000.0);

        people[0].script().head.rotation = Quat::from_rotation_y(1.0);
        people[0].open_menu();
        let before = people[0].app.words()[0].1;
        Rig::recentre();
        wait_for("the menu to move in the new stage", || {
            people[0].app.words()[0].1.distance(before) > 1.0
        });
        watcher.touch("Hana", people[0].script(), POINTS[1], false);
        println!("After recentring, they are {:.2} mm apart.", apart() * 1000.0);
        assert!(apart() < 0.01);
    });
}
