//! Many things and many people.

use tulgey_scene::{Batch, Joint};
use tulgey_world::{Goal, Link, Setting};

use super::*;
use crate::presence::pack_fingers;

impl Bench {
    /// Rows of boxes ahead, which have had time to settle.
    fn with_boxes(count: usize) -> (Self, Vec<ObjectId>) {
        let mut bench = Self::new(Template::Empty, 0);
        let ids = (0..count).map(|index| {
            let at = Vec3::new((index % 50) as f32, 0.25, -2.0 - (index / 50) as f32);
            bench.other_sends(Message::Create {
                space: SpaceId::HOME,
                kind: Kind::Box,
                properties: vec![Property::At(at)],
            })
        });
        let ids = ids.collect();
        bench.hands(210, [None; 2]);
        (bench, ids)
    }

    /// Where the boxes are drawn: those that the renderer keeps, and the others.
    fn boxes(&self) -> [Vec<Vec3>; 2] {
        let batches = self.view.scene().spaces[0].batches.iter();
        let Batch { clusters, instances, .. } = batches.max_by_key(|it| it.clusters.len()).unwrap();
        let kept = clusters.iter().flat_map(|it| it.data().instances.clone()).collect();
        [kept, instances.clone()]
            .map(|all| all.iter().map(|it| it.space_from_model.translation.into()).collect())
    }

    fn allocations_in_a_frame(&mut self, hands: [Option<Hand>; 2]) -> u64 {
        self.hands(100, hands);
        let tracking = Tracking { stage_from_head: Pose::at(HEAD), hands, ..Tracking::default() };
        let input = Input::Headset {
            tracking: &tracking,
            recentred: false,
            offers_passthrough: false,
            worn: true,
        };
        let before = tulgey_fence::allocations();
        self.view.frame(self.now + FRAME, input, &self.lobby);
        tulgey_fence::allocations() - before
    }
}

#[test]
fn what_has_settled_is_kept_by_the_renderer_and_can_still_be_found_moved_and_deleted() {
    let (mut bench, ids) = Bench::with_boxes(2000);
    assert_eq!(bench.boxes().map(|it| it.len()), [2000, 0]);
    let visit = &bench.view.visits[0];
    for id in ids.iter().step_by(97) {
        let above = bench.shown(*id) + Vec3::Y;
        assert_eq!(visit.cast(above, Vec3::NEG_Y, 5.0), Some((*id, 0.75)));
        assert_eq!(visit.touch(above, 0.76), Some(*id));
    }
    assert_eq!(visit.ground().unwrap().floor(Vec3::new(1.0, 0.6, -2.0)), 0.5);

    let (from, to) = (bench.shown(ids[7]), Vec3::splat(9.0));
    bench.other_sends(Message::Set { id: ids[7], properties: vec![Property::At(to)] });
    bench.other_sends(Message::Delete { id: ids[1] });
    bench.hands(1, [None; 2]);
    let [kept, others] = bench.boxes();
    assert!(kept.len() == 1998 && !kept.contains(&from) && others == [to]);
    assert_eq!(bench.view.visits[0].ground().unwrap().floor(Vec3::new(1.0, 0.6, -2.0)), 0.0);
}

#[test]
fn a_settled_thing_lights_up_and_follows_the_hand_in_the_same_frame() {
    let (mut bench, ids) = Bench::with_boxes(2000);
    let at = bench.shown(ids[0]);
    let in_stage =
        bench.view.output.scene.passes[0].space_from_stage.inverse().transform_point3(at);
    bench.delay = Duration::from_secs(1);
    bench.hand(3, hand_at(in_stage, false));
    assert_eq!(bench.boxes()[1], [at]);
    bench.hand(1, hand_at(in_stage, true));
    bench.hand(1, hand_at(in_stage + Vec3::Y, true));
    assert!(bench.shown(ids[0]).distance(at + Vec3::Y) < 0.01 && !bench.boxes()[0].contains(&at));
}

#[test]
fn a_frame_allocates_nothing() {
    let (mut bench, _) = Bench::with_boxes(300);
    bench.bring(
        "house.obj",
        shelf::boxes(&[[[0.0; 3], [1.0; 3]]]),
        Vec3::new(-1.0, 1.0, -3.0),
        1.0,
    );
    bench.block(Vec3::Y * 90.0);
    let made =
        tulgey_world::Action::MakeSpace { number: 1, setting: Setting::Empty, name: "Hall".into() };
    bench.other_sends(Message::Build { gesture: 0, actions: vec![made] });
    let hall =
        bench.island.model().spaces().map(|(id, _)| id).find(|id| *id != SpaceId::HOME).unwrap();
    for (kind, x, property) in [
        (Kind::Portal, -2.0, Property::Link(Some(Link::to(Goal::Space(hall))))),
        (Kind::Mirror, 2.0, Property::Name("Glass".into())),
        (Kind::Note, 0.0, Property::Name("Plan".into())),
    ] {
        let properties = vec![Property::At(Vec3::new(x, 1.2, -4.0)), property];
        bench.other_sends(Message::Create { space: SpaceId::HOME, kind, properties });
    }
    bench.other_sends(Message::Say { text: "Hello".into() });
    let hands = [0.3, -0.3].map(|x| Some(hand_at(Vec3::new(x, 3.0, -0.3), false)));
    assert_eq!(bench.allocations_in_a_frame(hands), 0);
    assert!(bench.view.scene().passes.len() > 2);
}

#[test]
fn in_a_class_presence_goes_less_often_and_fingers_that_are_left_out_stay_as_they_were() {
    let sent_in_a_second = |people: u8| {
        let mut bench = Bench::new(Template::Empty, 0);
        for who in 3..=people {
            let enter = Message::Enter { space: SpaceId::HOME, name: format!("Pupil {who}") };
            bench.island.receive(&Origin::pretend(who, Role::Editor, 0), enter).unwrap();
        }
        bench.outgoing.1.borrow_mut().presented = Some(Vec::new());
        let joints = std::array::from_fn(|index| Joint {
            pose: Pose::at(Vec3::X * index as f32 / 300.0),
            radius: 0.01,
        });
        for frame in 0..100 {
            let mut hand = Hand { joints: Some(joints), ..hand_at(Vec3::Y, false) };
            hand.joints
                .iter_mut()
                .flatten()
                .for_each(|it| it.pose.position.y += frame as f32 / 128.0);
            bench.hand(1, hand);
        }
        let sent = bench.outgoing.1.borrow_mut().presented.take().unwrap();
        let heard = sent.iter().map(|it| Presence::decode(it).unwrap());
        let last = heard.reduce(|earlier, it| it.after(&earlier)).unwrap();
        assert_eq!(last.hands[1].unwrap().fingers, Some(pack_fingers(&joints)));
        (sent.len(), sent.iter().filter(|it| it.len() > 100).count())
    };
    assert_eq!([2, 30].map(sent_in_a_second), [(25, 25), (13, 5)]);
}
