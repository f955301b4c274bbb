//! Makes objects of a component.

use glam::Vec3;
use tulgey_teatime::Time;

use super::Component;
use crate::{
    Action, Joining, Kind, Line, Mesh, ObjectId, Outline, Pace, PersonId, Placement, Property,
    Rehearsal, Script, SpaceId,
};

pub(super) const MAX_PARTS: usize = 1000;
const USUAL_WIDTH_M: f32 = 0.005;

struct Builder<'a> {
    maker: PersonId,
    space: SpaceId,
    number: &'a mut dyn FnMut() -> u64,
    /// Each action is tried here, so that a refusal can name its part.
    rehearsal: Rehearsal,
    actions: Vec<Action>,
}

impl Builder<'_> {
    fn add(&mut self, action: Action) -> Result<(), String> {
        self.rehearsal.play(std::slice::from_ref(&action))?;
        self.actions.push(action);
        if self.actions.len() > MAX_PARTS {
            return Err(format!("A component has at most {MAX_PARTS} parts."));
        }
        Ok(())
    }

    fn part(
        &mut self,
        part: &Component,
        parent: Option<ObjectId>,
        on: Placement,
    ) -> Result<ObjectId, String> {
        let number = (self.number)();
        let (id, kind) = (ObjectId::numbered(self.maker, number), part.kind());
        let title = part.name.clone().unwrap_or_else(|| kind.word());
        let about = |why| format!("In “{title:.60}”: {why}");
        let actions = match parent.filter(|_| kind.is_joint()) {
            Some(host) => self.joint(part, (number, id), host),
            None => part.properties(parent, on).map(|properties| {
                vec![Action::Make { number, space: self.space, kind, properties }]
            }),
        };
        actions.and_then(|all| all.into_iter().try_for_each(|it| self.add(it))).map_err(about)?;
        // A joint is fitted to its load, so all the rest comes first.
        let mut children: Vec<_> = part.children.iter().flatten().collect();
        children.sort_by_key(|child| child.kind().is_joint());
        for child in children {
            self.part(child, Some(id), Placement::default())?;
        }
        if part.locked == Some(true) {
            self.add(Action::Set { id, properties: vec![Property::Locked(true)] })?;
        }
        Ok(id)
    }

    fn joint(
        &self,
        part: &Component,
        (number, id): (u64, ObjectId),
        host: ObjectId,
    ) -> Result<Vec<Action>, String> {
        let (world, points) = (self.rehearsal.world(), part.points.as_deref().unwrap_or(&[]));
        let at = *points.first().ok_or("A joint needs `points`.")?;
        let joining = Joining {
            kind: part.kind(),
            host,
            at: world
                .object(host)
                .map_or(at, |it| it.own_from_pinned().inverse().transform_point3(at)),
            axis: part.axis.unwrap_or(Vec3::Y),
            other: None,
            other_at: points.get(1).map(|it| world.placed(host).point(*it)),
        };
        let properties =
            part.name.clone().map(Property::Name).into_iter().chain(part.dials()).collect();
        Ok(vec![Action::Join { number, joining }, Action::Set { id, properties }])
    }
}

impl Component {
    /// The top object's id, and one message's actions that put it on a spot. `number` gives numbers
    /// that `maker` has not used.
    pub fn actions(
        &self,
        maker: PersonId,
        number: &mut dyn FnMut() -> u64,
        (space, spot): (SpaceId, Placement),
    ) -> Result<(ObjectId, Vec<Action>), String> {
        let rehearsal = Rehearsal::new(space, Pace::default(), maker, "", Time::default());
        let mut builder = Builder { maker, space, number, rehearsal, actions: Vec::new() };
        builder.part(self, None, spot).map(|id| (id, builder.actions))
    }

    fn dials(&self) -> impl Iterator<Item = Property> {
        self.dials.iter().flatten().map(|(dial, value)| Property::Dial(*dial, Some(*value)))
    }

    fn properties(&self, parent: Option<ObjectId>, on: Placement) -> Result<Vec<Property>, String> {
        let (kind, is_placed) = (self.kind(), !self.kind().is_mark());
        let needs_file = matches!(kind, Kind::Model | Kind::Picture | Kind::Pdf | Kind::Sound);
        if needs_file && self.shown.as_ref().map(|it| it.facts.kind()) != Some(kind) {
            return Err(format!("A {} needs a `file` of that kind.", kind.word()));
        } else if matches!(kind, Kind::Comment | Kind::Script) || !is_placed && parent.is_none() {
            return Err(format!("That can't be a {}.", kind.word()));
        } else if self.script.is_some() && self.rules.is_some() {
            return Err("It can have a `script` or `rules`, and not both.".into());
        }
        let own = Placement {
            at: if parent.is_some() { self.at.unwrap_or_default() } else { self.extent()[0] },
            rotation: self.rotation.unwrap_or_default(),
        };
        let Placement { at, rotation } = on * own;
        let rings = self
            .outline
            .clone()
            .map(|it| [vec![it], self.holes.clone().unwrap_or_default()].concat());
        let written = self.script.clone().map(|source| Script { source, rules: Vec::new() }.into());
        let script = self.rules.clone().map_or(Ok(written), Script::of_rules)?;
        let drawing = self.points.clone().map(|points| match kind {
            Kind::Mesh => Property::Mesh(
                Mesh { points, triangles: self.triangles.clone().unwrap_or_default() }.into(),
            ),
            _ => Property::Line(Line { points, width: self.width.unwrap_or(USUAL_WIDTH_M) }.into()),
        });
        let properties = [
            self.name.clone().map(Property::Name),
            Some(Property::Parent(parent)),
            is_placed.then_some(Property::At(at)),
            is_placed.then_some(Property::Rotation(rotation)),
            drawing,
            rings.map(|it| Outline::new(&it)).transpose()?.map(|it| Property::Outline(it.into())),
            self.size.map(Property::Size),
            self.color.map(Property::Color),
            self.material.map(Property::Material),
            self.physics.map(Property::Physics),
            self.solid.map(|is_solid| Property::Ghost(!is_solid)),
            self.carries.map(Property::Carries),
            self.text.clone().map(Property::Text),
            self.page.map(|page| Property::Page(page.saturating_sub(1))),
            self.shown.clone().map(|file| Property::Files(Some(file.into()))),
            self.fit.map(Property::Fit),
            script.map(|script| Property::Script(Some(script))),
            self.parameters.clone().map(Property::Parameters),
        ];
        Ok(properties.into_iter().flatten().chain(self.dials()).collect())
    }
}
