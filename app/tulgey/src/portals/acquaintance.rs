//! Which reflectors this device contacts without asking. Whoever makes a portal chooses its
//! address, and learns that of anyone who calls there.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use tulgey_client::Invite;
use tulgey_teatime::protocol::Reach;

use crate::files;
use crate::home::Home;

const MOST_ADDRESSES: usize = 8;

/// What a device knows besides its data folder.
#[derive(Clone, Default)]
pub(crate) struct Acquaintance {
    pub(crate) follows_all: bool,
    /// A reflector that was named on the command line.
    pub(crate) named: Option<Reach>,
}

impl Home {
    /// The file with the addresses that the person has agreed to for a reflector, one on each line.
    fn met(&self, reach: &Reach) -> PathBuf {
        self.data.join("met").join(format!("{}.txt", reach.fingerprint))
    }

    fn agreed(&self, reach: &Reach) -> Vec<String> {
        files::read_text(&self.met(reach), 1)
            .unwrap_or_default()
            .lines()
            .map(String::from)
            .collect()
    }

    /// The person has agreed to this invite's reflector, at its addresses.
    pub(crate) fn meet(&self, Invite { reach, .. }: &Invite) -> Result<()> {
        let mut addresses = self.agreed(reach);
        addresses.retain(|it| !reach.addresses.contains(it));
        addresses.splice(..0, reach.addresses.iter().cloned());
        addresses.truncate(MOST_ADDRESSES.max(reach.addresses.len()));
        let folder = self.data.join("met");
        std::fs::create_dir_all(&folder)
            .map_err(|why| anyhow!("The folder {folder:?} can't be made ({why})."))?;
        files::write(&self.met(reach), (addresses.join("\n") + "\n").as_bytes())
    }

    /// The invite with only addresses at which this device knows its reflector, if there are any,
    /// and whether it had others.
    pub(super) fn as_known(&self, invite: &Invite) -> Result<(Option<Invite>, bool)> {
        let (given, Acquaintance { follows_all, named }) = (&invite.reach, &self.acquaintance);
        // The agent hosts nothing.
        if named.is_none() && self.hosts(invite.island) {
            let reach = self.with_reflector(|it| it.local_link().reach)?;
            return Ok((Some(Invite { reach, ..invite.clone() }), false));
        }
        let records = self.mine.survey().0.into_iter().chain(self.visited.survey().0);
        let reaches = named.clone().into_iter().chain(records.map(|it| it.invite.reach));
        let reaches = reaches.filter(|it| it.fingerprint == given.fingerprint);
        let known: Vec<_> =
            self.agreed(given).into_iter().chain(reaches.flat_map(|it| it.addresses)).collect();
        let (mut addresses, others): (Vec<_>, Vec<_>) =
            given.addresses.iter().cloned().partition(|it| *follows_all || known.contains(it));
        for address in known {
            if !addresses.contains(&address) && addresses.len() < MOST_ADDRESSES {
                addresses.push(address);
            }
        }
        let reach =
            (!addresses.is_empty()).then_some(Reach { addresses, fingerprint: given.fingerprint });
        Ok((reach.map(|reach| Invite { reach, ..invite.clone() }), !others.is_empty()))
    }

    /// For the agent, which can't be asked.
    pub(crate) fn require_known(&self, invite: &Invite) -> Result<Invite> {
        let unknown = || {
            anyhow!(
                "That leads to a reflector that this device doesn't know, so start the agent with --follow-portals."
            )
        };
        self.as_known(invite)?.0.ok_or_else(unknown)
    }
}
