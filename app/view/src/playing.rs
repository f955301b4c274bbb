//! Tells scripts what this person does: what they press and point at, stand on and come near, and
//! the keys that they give to a thing.

use std::collections::BTreeMap;

use egui::Event;
use glam::{Vec2, Vec3};
use tulgey_scene::Pose;
use tulgey_world::{Message, ObjectId, Sense};

use crate::grab::Grabber;
use crate::pick::gap;
use crate::pointer::Pointer;
use crate::visit::Visit;

/// Someone who is near has to go this much further to be far.
const SLACK_M: f32 = 0.2;
/// How far a stick has to be pushed to count as an arrow key.
const STICK: f32 = 0.5;

type Felt = (ObjectId, Sense);
type Ray = Option<[Vec3; 2]>;

/// What the person's body does in one frame.
pub(crate) struct Doings<'a> {
    pub(crate) hands: [(Option<&'a Pointer>, &'a Grabber); 2],
    pub(crate) head: Vec3,
    pub(crate) feet: Vec3,
    /// The part that they stand on.
    pub(crate) underfoot: Option<ObjectId>,
    pub(crate) sticks: [Vec2; 2],
    pub(crate) events: &'a [Event],
}

#[derive(Default)]
pub(crate) struct Player {
    /// What the world has been told is going on.
    told: BTreeMap<Felt, Ray>,
    was_present: bool,
    was_pressed: [bool; 2],
    /// The part that each hand is holding down, where, and from which way.
    pressing: [Option<(ObjectId, [Vec3; 2])>; 2],
    /// The part whose script has the keys.
    pub(crate) keys_to: Option<ObjectId>,
    keys_down: Vec<String>,
}

fn arrows(stick: Vec2) -> impl Iterator<Item = &'static str> {
    let ways = [("left", -stick.x), ("right", stick.x), ("down", -stick.y), ("up", stick.y)];
    ways.into_iter().filter(|(_, push)| *push > STICK).map(|(name, _)| name)
}

impl Player {
    /// Gives the thing that has just taken the keys, if one has.
    pub(crate) fn update(&mut self, doings: &Doings<'_>, visit: &mut Visit) -> Option<ObjectId> {
        let had_keys = self.keys_to.map(|part| visit.root_of(part));
        let mut wanted = BTreeMap::new();
        for side in 0..2 {
            self.use_hand(side, doings.hands[side], visit, &mut wanted);
        }
        self.keys_to.take_if(|part| visit.listener(*part, &Sense::Key(String::new())).is_none());
        let underfoot = doings.underfoot.and_then(|part| visit.listener(part, &Sense::Step));
        wanted.extend(underfoot.map(|id| ((id, Sense::Step), Some([doings.feet, Vec3::Z]))));
        for (_, shown) in visit.lively().filter(|(_, it)| it.thing.is_scripted) {
            for part in shown.thing.parts.iter().filter(|it| it.object.feels(&Sense::Near)) {
                let (felt, at) =
                    ((part.id, Sense::Near), (shown.pose * part.thing_from_part).position);
                let slack = if self.told.contains_key(&felt) { SLACK_M } else { 0.0 };
                let reach = part.object.life().map_or(0.0, |life| life.reach_m() + slack);
                if gap([at; 2], [doings.feet, doings.head]).0 < reach {
                    wanted.insert(felt, Some([doings.feet, Vec3::Z]));
                }
            }
        }
        let Some(part) = self.keys_to else {
            self.keys_down.clear();
            self.tell(wanted, visit);
            return None;
        };
        let key = |name: &str| ((part, Sense::Key(name.into())), None);
        wanted.extend(doings.sticks.into_iter().flat_map(arrows).map(key));
        let with_keys = |down: &[String]| {
            wanted.clone().into_iter().chain(down.iter().map(|it| key(it))).collect()
        };
        // One at a time, so that a tap within one frame is heard.
        for event in doings.events {
            match event {
                Event::Key { key, pressed, repeat: false, .. } if *key != egui::Key::Escape => {
                    let name = key.name().to_lowercase();
                    self.keys_down.retain(|it| *it != name);
                    self.keys_down.extend(pressed.then_some(name));
                }
                Event::WindowFocused(false) => self.keys_down.clear(),
                _ => continue,
            }
            self.tell(with_keys(&self.keys_down), visit);
        }
        self.tell(with_keys(&self.keys_down), visit);
        Some(visit.root_of(part)).filter(|root| had_keys != Some(*root))
    }

    fn use_hand(
        &mut self,
        side: usize,
        (pointer, grabber): (Option<&Pointer>, &Grabber),
        visit: &Visit,
        wanted: &mut BTreeMap<Felt, Ray>,
    ) {
        let is_pressed = pointer.is_some_and(|it| it.is_selecting);
        let began = is_pressed & !std::mem::replace(&mut self.was_pressed[side], is_pressed);
        let ray = |aim: Pose| Some([aim.position, aim.forward()]);
        if let Some((tool, is_triggered)) = grabber.tool() {
            wanted.extend(
                pointer.filter(|_| is_triggered).map(|it| ((tool, Sense::Trigger), ray(it.aim))),
            );
            return;
        }
        let on = grabber.target.part.filter(|_| pointer.is_some() && grabber.held().is_none());
        let feeling = |sense: &Sense| on.filter(|(part, _)| visit.listener(*part, sense).is_some());
        if began {
            let pressed = feeling(&Sense::Press).zip(pointer);
            self.pressing[side] = pressed.map(|((part, at), it)| (part, [at, it.aim.forward()]));
            let keyed = feeling(&Sense::Key(String::new()));
            self.keys_to =
                keyed.and_then(|(part, _)| visit.listener(part, &Sense::Key(String::new())));
        }
        self.pressing[side].take_if(|_| !is_pressed);
        wanted.extend(self.pressing[side].map(|(part, ray)| ((part, Sense::Press), Some(ray))));
        if let Some((part, at)) = on.filter(|_| grabber.is_hovering()) {
            wanted.extend(
                visit
                    .listener(part, &Sense::Hover)
                    .map(|id| ((id, Sense::Hover), Some([at, Vec3::Z]))),
            );
        }
    }

    fn tell(&mut self, wanted: BTreeMap<Felt, Ray>, visit: &mut Visit) {
        let is_present = visit.person().is_some() && visit.standing.connected;
        // A lost link may have ended all of it in the world, or none.
        let is_back = is_present & !std::mem::replace(&mut self.was_present, is_present);
        if !is_present {
            return;
        }
        let ended =
            self.told.iter().filter(|(felt, _)| !wanted.contains_key(felt)).map(|it| (it, false));
        let begun = wanted.iter().filter(|(felt, _)| is_back || !self.told.contains_key(felt));
        for (((id, sense), ray), is_on) in ended.chain(begun.map(|it| (it, true))) {
            visit.send(&Message::Sense { id: *id, sense: sense.clone(), is_on, ray: *ray });
        }
        self.told = wanted;
    }
}
