//! Makes a portal of an invite.

use std::io::Read;

use anyhow::{Result, anyhow, ensure};
use glam::{Quat, Vec3};
use tulgey_client::{Client, Invite, Options, Role};
use tulgey_media::Parcel;
use tulgey_scene::Pose;
use tulgey_world::{Goal, Kind, Link, Message, ObjectId, Property, World};

use crate::files;
use crate::home::Home;
use crate::import::{Destination, Imported};
use crate::visit::Visit;

/// An invite with many addresses is shorter than this, even in UTF-16.
const MOST_BYTES: usize = 10_000;

/// Nothing unless a file is one link and no more, however it was quoted or wrapped.
pub(crate) fn invite_in(parcel: &Parcel) -> Result<Option<Invite>> {
    let mut text = String::new();
    if parcel.bytes.len() > MOST_BYTES
        || files::decoded(&parcel.bytes[..]).read_to_string(&mut text).is_err()
    {
        return Ok(None);
    }
    let is_link = text
        .trim_start_matches(|it: char| !it.is_alphanumeric())
        .to_lowercase()
        .starts_with("tulgey://");
    match text.parse() {
        Ok(invite) => Ok(Some(invite)),
        Err(why) if is_link && !text.trim().contains(' ') => {
            Err(anyhow!("No portal was made. {why}"))
        }
        Err(_) => Ok(None),
    }
}

impl Home {
    /// An invite to the same world that grants no more than a visit, at the addresses of `shown`,
    /// and the world's name if it is listed.
    fn for_visitors(&self, reachable: &Invite, shown: &Invite) -> Result<(Invite, Option<String>)> {
        let client =
            Client::<World>::join(reachable, &self.device, Options::watching(), |_, _| {})?;
        let standing = client.standing();
        let is_weak = standing.invited_as.is_some_and(|role| role <= Role::Visitor);
        let secret = if is_weak { shown.secret } else { client.invite_for(Role::Visitor)?.secret };
        Ok((Invite { secret, ..shown.clone() }, standing.listing))
    }
}

fn link(invite: &Invite) -> Property {
    Property::Link(Some(Link::to(Goal::World(invite.to_string()))))
}

impl Visit {
    /// Everyone here can read a portal's invite, so it is given a visitor's.
    pub(crate) fn make_portal(
        &self,
        home: &Home,
        invite: &Invite,
        name: Option<String>,
        to: Destination,
    ) -> Result<Imported> {
        let role = self.client.standing().role.unwrap_or(Role::Viewer);
        ensure!(role >= Role::Editor, "A {role} can't make a portal. An editor can.");
        let weakened = home.require_known(invite).and_then(|it| home.for_visitors(&it, invite));
        let (invite, listing) = weakened.map_err(|why| anyhow!("No portal was made. {why}"))?;
        let me = self.me();
        self.client.settle()?;
        let (space, pose) = match to {
            Destination::At(at) => (self.space()?, Pose::new(at, Quat::IDENTITY)),
            _ => self.client.read(move |island| {
                let (world, standpoint) = (island.model(), to.standpoint(island.model(), me));
                let openings = world
                    .objects()
                    .filter(|(_, it)| it.kind.is_opening() && it.space == standpoint.space);
                let taken: Vec<Vec3> = openings.map(|(id, _)| world.placed(id).at).collect();
                (standpoint.space, standpoint.doorway(&taken))
            })?,
        };
        let name = Property::Name(name.or(listing).unwrap_or_else(|| "Another world".into()));
        let properties = vec![
            name,
            link(&invite),
            Property::At(pose.position),
            Property::Rotation(pose.rotation),
        ];
        let ticket =
            self.client.send(&Message::Create { space, kind: Kind::Portal, properties })?;
        Ok(Imported {
            id: ObjectId::made_by(&self.client.sender(), ticket),
            ticket,
            warnings: Vec::new(),
            facts: None,
        })
    }

    pub(crate) fn weaken_portal(&self, home: &Home, id: ObjectId, invite: &Invite) -> Result<()> {
        let (weak, _) = home.for_visitors(&home.require_known(invite)?, invite)?;
        self.client.send(&Message::Set { id, properties: vec![link(&weak)] })?;
        self.client.settle()?;
        let goal = self.client.read(move |it| it.model().object(id)?.goal().cloned())?;
        ensure!(
            goal == Some(Goal::World(weak.to_string())),
            "It keeps its invite, as it is locked, held or gone."
        );
        Ok(())
    }
}
