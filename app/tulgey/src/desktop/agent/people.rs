//! The agent's commands for invites, roles and removal.

use std::time::SystemTime;

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;
use serde_json::json;
use tulgey_client::{Guests, Invitation, Invite, Member, PublicKey, Role, Validity};
use tulgey_world::{Message, PersonId};

use super::stance::Stance;
use super::{Reply, success};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum Managing {
    Invite { role: String, lasts_ms: Option<f64>, single_use: Option<bool> },
    Invites {},
    Revoke { invite: String },
    Members {},
    SetRole { person: String, role: String },
    Remove { person: String, with_guests: Option<bool> },
    Mute { person: Option<String>, muted: Option<bool> },
}

fn role_called(word: &str) -> Result<Role> {
    let role = Role::ALL.into_iter().find(|it| it.to_string() == word);
    role.context("\"role\" is viewer, visitor, editor or owner.")
}

/// By a device's key, or by the id of someone who is here or was at their last visit.
fn device_of(person: &str, stance: &Stance) -> Result<PublicKey> {
    if let Ok(device) = person.parse() {
        return Ok(device);
    }
    let unknown =
        || anyhow!("There is no person {person:.70?}. \"status\" and \"members\" list them.");
    let (id, client): (PersonId, _) =
        (person.parse().map_err(|_| unknown())?, &stance.visit.client);
    stance.catch_up();
    client.settle()?;
    let members = client.members();
    let found = client.read(move |island| {
        let here = island.senders().find(|it| PersonId::of(it) == id).map(|it| it.device());
        let was = |it: &PublicKey| {
            island.model().conduct().acquaintance(it).is_some_and(|it| it.person == id)
        };
        here.or_else(|| members.iter().map(|it| it.device).find(was))
    })?;
    found.ok_or_else(unknown)
}

fn validity(lasts_ms: Option<f64>, is_single_use: bool) -> Result<Validity> {
    let is_fit = lasts_ms.is_none_or(|ms| (1.0..1e15).contains(&ms));
    ensure!(is_fit, "\"lasts_ms\" is a number of milliseconds, from 1 up.");
    let now_ms = SystemTime::UNIX_EPOCH.elapsed()?.as_millis() as u64;
    Ok(Validity { until_ms: lasts_ms.map(|ms| now_ms + ms as u64), is_single_use })
}

impl Managing {
    pub(super) fn run(self, stance: &Stance) -> Result<Reply> {
        let client = &stance.visit.client;
        let body = match self {
            Self::Invite { role, lasts_ms: None, single_use: None } => {
                json!({ "invite": client.invite_for(role_called(&role)?)?.to_string() })
            }
            Self::Invite { role, lasts_ms, single_use } => {
                let validity = validity(lasts_ms, single_use == Some(true))?;
                json!({ "invite": client.make_invite(role_called(&role)?, validity)?.to_string() })
            }
            Self::Invites {} => {
                let entry = |it: &Invitation| {
                    json!({
                        "id": it.id.to_string(),
                        "role": it.role.to_string(),
                        "maker": it.maker.to_string(),
                        "until": it.validity.until_ms.map(crate::takeout::iso_date),
                        "single_use": it.validity.is_single_use,
                        "uses": it.uses,
                    })
                };
                json!({ "invites": client.invitations().iter().map(entry).collect::<Vec<_>>() })
            }
            Self::Revoke { invite } => {
                let id = invite.parse().or_else(|_| invite.parse().map(|it: Invite| it.id()))?;
                client.revoke(id).map(|()| json!({}))?
            }
            Self::Members {} => {
                let conduct = stance.look(|world| world.conduct().clone())?;
                let entry = |it: &Member| {
                    json!({
                        "device": it.device.to_string(),
                        "name": conduct.acquaintance(&it.device).map(|it| &it.name),
                        "role": it.role.to_string(),
                        "sponsor": it.sponsor.map(|it| it.to_string()),
                    })
                };
                json!({ "members": client.members().iter().map(entry).collect::<Vec<_>>() })
            }
            Self::SetRole { person, role } => {
                let role = role_called(&role)?;
                client.set_role(device_of(&person, stance)?, role).map(|()| json!({}))?
            }
            Self::Remove { person, with_guests } => {
                let guests = if with_guests == Some(true) { Guests::Go } else { Guests::Stay };
                client.remove(device_of(&person, stance)?, guests).map(|()| json!({}))?
            }
            Self::Mute { person, muted } => {
                let device = person.map(|it| device_of(&it, stance)).transpose()?;
                let ticket =
                    client.send(&Message::Mute { device, is_muted: muted != Some(false) })?;
                return Ok(Reply::After(ticket, success(json!({}))?));
            }
        };
        // So that the next command sees what has followed from it.
        stance.catch_up();
        success(body).map(Reply::Ready)
    }
}
