//! Reads controllers and hand joints from the runtime. What they mean is decided in `hand`.

use std::time::Duration;

use glam::Vec2;
use openxr as xr;
use tulgey_scene::{Joint, Joints};

use crate::Side;
use crate::hand::{Controller, Reading};
use crate::profiles::{self, Profile};
use crate::runtime::Runtime;
use crate::space::{self, Stage};

const HAND_PATHS: [&str; 2] = [xr::USER_HAND_LEFT, xr::USER_HAND_RIGHT];

struct Actions {
    set: xr::ActionSet,
    grip: xr::Action<xr::Posef>,
    aim: xr::Action<xr::Posef>,
    select: xr::Action<f32>,
    squeeze: xr::Action<f32>,
    menu: xr::Action<bool>,
    talk: xr::Action<bool>,
    stick: xr::Action<xr::Vector2f>,
    stick_gate: xr::Action<bool>,
    pulse: xr::Action<xr::Haptic>,
}

impl Actions {
    fn new(instance: &xr::Instance, hands: &[xr::Path]) -> xr::Result<Self> {
        let set = instance.create_action_set("hands", "Hands", 0)?;
        Ok(Self {
            grip: set.create_action("grip", "Hand", hands)?,
            aim: set.create_action("aim", "Pointer", hands)?,
            select: set.create_action("select", "Select", hands)?,
            squeeze: set.create_action("squeeze", "Pick up", hands)?,
            menu: set.create_action("menu", "Menu", hands)?,
            talk: set.create_action("talk", "Mute, or push to talk", hands)?,
            stick: set.create_action("stick", "Move and turn", hands)?,
            stick_gate: set.create_action("stick_gate", "Press to move and turn", hands)?,
            pulse: set.create_action("pulse", "Vibration", hands)?,
            set,
        })
    }

    fn suggest(&self, instance: &xr::Instance, profile: &Profile) -> xr::Result<()> {
        let mut bindings = Vec::new();
        for (side, hand) in HAND_PATHS.into_iter().enumerate() {
            let input = |control: &str| instance.string_to_path(&format!("{hand}/input/{control}"));
            let optional = |control: Option<&str>| control.map(input).transpose();
            let haptic = instance.string_to_path(&format!("{hand}/output/haptic"))?;
            bindings.extend([
                xr::Binding::new(&self.grip, input("grip/pose")?),
                xr::Binding::new(&self.aim, input("aim/pose")?),
                xr::Binding::new(&self.select, input(profile.select)?),
                xr::Binding::new(&self.pulse, haptic),
            ]);
            let extras = [
                optional(profile.squeeze)?.map(|path| xr::Binding::new(&self.squeeze, path)),
                optional(profile.talk.map(|buttons| buttons[side]))?
                    .map(|path| xr::Binding::new(&self.talk, path)),
                optional(profile.stick)?.map(|path| xr::Binding::new(&self.stick, path)),
                optional(profile.stick_gate)?.map(|path| xr::Binding::new(&self.stick_gate, path)),
            ];
            bindings.extend(extras.into_iter().flatten());
            for button in profile.menu[side] {
                bindings.push(xr::Binding::new(&self.menu, input(button)?));
            }
        }
        instance.suggest_interaction_profile_bindings(profile_path(instance, profile)?, &bindings)
    }
}

fn profile_path(instance: &xr::Instance, profile: &Profile) -> xr::Result<xr::Path> {
    instance.string_to_path(&format!("/interaction_profiles/{}", profile.name))
}

/// One hand's handles.
struct Handles {
    path: xr::Path,
    grip: xr::Space,
    aim: xr::Space,
    tracker: Option<xr::HandTracker>,
}

pub(crate) struct Input {
    hands: [Handles; 2],
    actions: Actions,
    simple_profile: xr::Path,
    session: xr::Session<xr::Vulkan>,
}

impl Input {
    pub(crate) fn new(runtime: &Runtime, session: &xr::Session<xr::Vulkan>) -> xr::Result<Self> {
        let instance = &runtime.instance;
        let [left, right] = HAND_PATHS.map(|hand| instance.string_to_path(hand));
        let (left, right) = (left?, right?);
        let actions = Actions::new(instance, &[left, right])?;
        for profile in profiles::suited(&runtime.names.runtime, runtime.extensions.clone()) {
            if let Err(error) = actions.suggest(instance, profile) {
                log::warn!("The runtime refused the controls for {}: {error}.", profile.name);
            }
        }
        session.attach_action_sets(&[&actions.set])?;

        let handles = |path, hand| -> xr::Result<Handles> {
            Ok(Handles {
                path,
                grip: actions.grip.create_space(session, path, xr::Posef::IDENTITY)?,
                aim: actions.aim.create_space(session, path, xr::Posef::IDENTITY)?,
                // This fails where hands aren't tracked or aren't permitted. Controllers
                // still work.
                tracker: session.create_hand_tracker(hand).ok(),
            })
        };
        Ok(Self {
            hands: [handles(left, xr::Hand::LEFT)?, handles(right, xr::Hand::RIGHT)?],
            actions,
            simple_profile: profile_path(instance, &profiles::SIMPLE)?,
            session: session.clone(),
        })
    }

    pub(crate) fn read(&self, stage: &Stage, time: xr::Time) -> xr::Result<[Reading; 2]> {
        self.session.sync_actions(&[(&self.actions.set).into()])?;
        let [left, right] = self.hands.each_ref().map(|hand| -> xr::Result<Reading> {
            let controller = self.controller(hand, stage, time)?;
            Ok(Reading { controller, joints: joints(hand, stage, time) })
        });
        Ok([left?, right?])
    }

    fn controller(
        &self,
        hand: &Handles,
        stage: &Stage,
        time: xr::Time,
    ) -> xr::Result<Option<Controller>> {
        let Self { actions, session, .. } = self;
        // A controller that is put down may keep its profile, but its actions go inactive.
        if !actions.aim.is_active(session, hand.path)? {
            return Ok(None);
        }
        let poses = stage.locate(&hand.grip, time)?.zip(stage.locate(&hand.aim, time)?);
        let Some((stage_from_grip, stage_from_aim)) = poses else { return Ok(None) };
        let stick = actions.stick.state(session, hand.path)?.current_state;
        let gate = actions.stick_gate.state(session, hand.path)?;
        let stick_counts = gate.current_state || !gate.is_active;
        Ok(Some(Controller {
            stage_from_grip,
            stage_from_aim,
            select: actions.select.state(session, hand.path)?.current_state,
            squeeze: actions.squeeze.state(session, hand.path)?.current_state,
            menu: actions.menu.state(session, hand.path)?.current_state,
            talk: actions.talk.state(session, hand.path)?.current_state,
            stick: if stick_counts { Vec2::new(stick.x, stick.y) } else { Vec2::ZERO },
            is_simple: session.current_interaction_profile(hand.path)? == self.simple_profile,
        }))
    }

    pub(crate) fn pulse(&self, side: Side, strength: f32, length: Duration) -> xr::Result<()> {
        let vibration = xr::HapticVibration::new()
            .amplitude(strength.clamp(0.0, 1.0))
            .frequency(xr::FREQUENCY_UNSPECIFIED)
            .duration(length.try_into().unwrap_or(xr::Duration::MIN_HAPTIC));
        self.actions.pulse.apply_feedback(&self.session, self.hands[side as usize].path, &vibration)
    }
}

/// A tracker that fails gives no hand, which is no reason to end the session.
fn joints(hand: &Handles, stage: &Stage, time: xr::Time) -> Option<Joints> {
    let located = stage.space().locate_hand_joints(hand.tracker.as_ref()?, time).ok()??;
    let mut joints = Joints::default();
    for (joint, at) in joints.iter_mut().zip(located) {
        *joint = Joint { pose: space::valid(at.location_flags, at.pose)?, radius: at.radius };
    }
    Some(joints)
}
