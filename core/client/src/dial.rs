//! Finds the one reflector that a link pins, at its addresses or on the local network.

use std::collections::BTreeSet;
use std::time::Duration;

use tokio::sync::mpsc;
use tulgey_teatime::Failure;
use tulgey_teatime::protocol::*;

use crate::Error;
use crate::line::{Line, Traffic, Tries, Unreached, dial_address, first_line, try_all};
use crate::mdns::Search;

/// How long a first connection is tried for. It leaves room to fail within ten seconds.
pub(crate) const FIRST_CONTACT: Duration = Duration::from_secs(8);
/// How long a link's own addresses have to themselves, before mDNS is asked.
const SEARCH_AFTER: Duration = Duration::from_millis(500);
/// How many of the addresses that mDNS gives are tried for one connection.
const MAX_SIGHTED: usize = 32;

impl From<Unreached> for Error {
    fn from(why: Unreached) -> Self {
        match why {
            Unreached::NoAnswer(address) => Self::NoAnswer(address),
            Unreached::UnknownHost(name) => Self::UnknownHost(name),
            Unreached::WrongFingerprint(address) => Self::WrongFingerprint(address),
            Unreached::System(why) => Self::System(why),
        }
    }
}

impl Line {
    /// Why nothing was heard, on a connection that joins no island and so has no model.
    pub(crate) fn refusal(&self) -> Error {
        let failure = self.socket.farewell().and_then(|farewell| Failure::of(&farewell, "", 0));
        failure.map_or_else(|| Error::BrokeOff(self.address.clone()), Error::Refused)
    }
}

/// Tries all of the link's addresses at once, and if none answers soon, asks the local network where
/// its reflector is now. Each try has a new socket, so it makes no difference what has become of
/// this machine's own address.
pub(crate) async fn dial(reach: Reach, patience: Duration) -> Result<Line, Error> {
    let (beyond_loopback, mut heard) = mpsc::unbounded_channel();
    let mut tries =
        try_all(&reach.addresses, (Some(reach.fingerprint), Traffic::Prompt), beyond_loopback);
    let search = async {
        heard.recv().await?;
        tokio::time::sleep(SEARCH_AFTER).await;
        Some(search_for(reach.fingerprint).await)
    };
    let mut error = None;
    let either = async {
        tokio::select! {
            Some(line) = first_line(&mut tries, &mut error) => Some(line),
            Some(line) = search => Some(line),
            else => None,
        }
    };
    let line = tokio::time::timeout(patience, either).await.ok().flatten();
    line.ok_or_else(|| error.map_or(Error::NoAnswer(reach.addresses.join(" or ")), Error::from))
}

async fn search_for(fingerprint: Fingerprint) -> Line {
    let (mut search, mut tries, mut tried) = (Search::default(), Tries::new(), BTreeSet::new());
    loop {
        tokio::select! {
            sighting = search.next() => {
                let claimed = sighting.fingerprint == fingerprint;
                for address in sighting.addresses {
                    if claimed && tried.len() < MAX_SIGHTED && tried.insert(address) {
                        tries.spawn(dial_address(address.to_string(), address, Some(fingerprint), Traffic::Prompt));
                    }
                }
            }
            Some(result) = tries.join_next() => if let Ok(Ok(line)) = result { return line },
        }
    }
}
