//! Makes spaces, and the portals that lead to them.

use std::f32::consts::PI;

use glam::{Quat, Vec3};
use tulgey_scene::Pose;
use tulgey_world::{
    Action, Goal, Kind, Link, Message, PORTAL_SIZE, Plan, Property, Setting, SpaceId,
};

use super::View;
use crate::thing::pose;

fn portal(number: u64, (space, middle): (SpaceId, Pose), to: Goal) -> Action {
    let properties = vec![
        Property::At(middle.position),
        Property::Rotation(middle.rotation),
        Property::Link(Some(Link::to(to))),
    ];
    Action::Make { number, space, kind: Kind::Portal, properties }
}

impl View {
    fn place_for_portal(&self) -> Option<(SpaceId, Pose)> {
        let taken: Vec<_> = self.portals.doorways.iter().map(|it| it.middle.position).collect();
        self.standpoint().map(|it| (it.space, it.doorway(&taken)))
    }

    /// One that goes beside others may be out of sight.
    fn point_out(&mut self, portal: Pose) {
        let seen = self.head().inverse() * portal.position;
        if seen.x.abs() > 1.0 {
            self.say(format!(
                "The new portal is to your {}.",
                if seen.x < 0.0 { "left" } else { "right" }
            ));
        }
    }

    /// With a portal to it in front of the person, and one back at its gate. All is one step.
    pub(super) fn make_space(&mut self, setting: Setting) {
        let Some(here) = self.place_for_portal() else { return };
        self.point_out(here.1);
        let visit = &mut self.visits[0];
        let [(number, _), (there, there_id), (back, back_id)] = [(); 3].map(|()| visit.fresh_id());
        let (space, plan) = (SpaceId::numbered(visit.me, number), Plan::from(setting));
        let setting = if let Setting::Island { .. } = setting {
            Setting::Island { seed: there_id.to_bits() as u32 }
        } else {
            setting
        };
        let mut names = (1..)
            .map(|n| if n == 1 { plan.title().into() } else { format!("{} {n}", plan.title()) });
        let name = names
            .find(|name: &String| visit.company.plans.values().all(|it| it.title() != name))
            .unwrap_or_default();
        let gate = pose(setting.gate())
            * Pose::new(Vec3::Y * PORTAL_SIZE.y / 2.0, Quat::from_rotation_y(PI));
        let actions = vec![
            Action::MakeSpace { number, setting, name },
            portal(there, here, Goal::Portal(back_id)),
            portal(back, (space, gate), Goal::Portal(there_id)),
        ];
        visit.send(&Message::Build { gesture: 0, actions });
    }

    pub(super) fn make_portal(&mut self, to: SpaceId) {
        let Some(here) = self.place_for_portal() else { return };
        self.point_out(here.1);
        let visit = &mut self.visits[0];
        let (number, _) = visit.fresh_id();
        visit.build_once(vec![portal(number, here, Goal::Space(to))]);
    }
}
