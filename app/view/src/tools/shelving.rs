//! Puts a component from the shelf where the pointer is.

use glam::Vec3;
use tulgey_scene::Pose;
use tulgey_world::Component;

use super::{Bench, Craft, Job, Tool, Use};
use crate::look::Guide;
use crate::menu::Deed;
use crate::thing::placement;

const FARTHEST_M: f32 = 20.0;

pub(super) struct Shelving {
    component: &'static Component,
    is_placed: bool,
}

impl Shelving {
    pub(super) fn new(component: &'static Component) -> Self {
        Self { component, is_placed: false }
    }
}

impl Craft for Shelving {
    fn work(&mut self, hand: Option<Use>, bench: &mut Bench, job: &mut Job<'_>) {
        // It can be tried at once, but not by the press that has put it there.
        if self.is_placed {
            let is_let_go = !hand.is_some_and(|hand| hand.pointer.pressed);
            return job.deeds.extend(is_let_go.then_some(Deed::Take(Tool::Hand)));
        }
        let Some((hand, aim)) = hand.and_then(|hand| Some((hand, job.aim(&hand.pointer)?))) else {
            return;
        };
        if aim.distance > FARTHEST_M {
            return;
        }
        let snap = bench.options.snap;
        let spot =
            Pose::new(snap.point_in_plane(aim.point, Vec3::Y), snap.facing(job.head.forward()));
        let [middle, size] = self.component.extent();
        bench.point = Some(aim.point);
        bench.guides.push(Guide::Box(spot * Pose::at(middle), size));
        if hand.began {
            let (me, to) = (job.visit.me, (job.visit.space(), placement(spot)));
            match self.component.actions(me, &mut || job.visit.fresh_id().0, to) {
                Ok((id, actions)) if job.visit.build_once(actions.clone()) => {
                    (bench.selection, self.is_placed) = (vec![id], true);
                    job.deeds.extend(self.component.about.as_deref().map(Deed::Say));
                }
                Ok(_) => {}
                Err(why) => job.visit.refuse(why),
            }
        }
    }
}
