//! Counts connections, and says which more may come.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::sync::{Arc, Mutex};

use tulgey_teatime::protocol::Farewell;

use super::lock;
use crate::limits::{Limits, USUAL_PER_ADDRESS};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Tally {
    /// Connections that have yet to say what they want.
    Unfinished,
    /// Those of them whose address may be made up, so that it must not count against its owner.
    Unproven,
    UnfinishedFrom(IpAddr),
    Connected,
    ConnectedFrom(IpAddr),
}

#[derive(Clone)]
pub(super) struct Gate {
    limits: Limits,
    counts: Arc<Mutex<HashMap<Tally, u32>>>,
}

/// One connection's place in two counts, until it is dropped.
pub(super) struct Place {
    gate: Gate,
    tallies: [Tally; 2],
}

/// One machine can have all the addresses of an IPv6 network, apart from those of its own link.
fn source(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(it) if !it.is_loopback() && !it.is_unicast_link_local() => {
            Ipv6Addr::from_bits(it.to_bits() >> 64 << 64).into()
        }
        other => other,
    }
}

impl Gate {
    pub(super) fn new(limits: Limits) -> Self {
        Self { limits, counts: Arc::default() }
    }

    /// No one address takes more than three quarters of the places, proven or not.
    pub(super) fn begin(&self, from: IpAddr, is_proven: bool) -> Option<Place> {
        let all = self.limits.max_handshakes;
        let share = match is_proven {
            true => (Tally::UnfinishedFrom(source(from)), all.div_ceil(4)),
            false => (Tally::Unproven, all / 2),
        };
        self.take([(Tally::Unfinished, all), share]).ok()
    }

    pub(super) fn connect(&self, from: IpAddr) -> Result<Place, Farewell> {
        let from = source(from);
        let usual = if from.is_loopback() { u32::MAX } else { USUAL_PER_ADDRESS };
        let share = (Tally::ConnectedFrom(from), self.limits.max_per_address.unwrap_or(usual));
        self.take([(Tally::Connected, self.limits.max_connections), share]).map_err(|full| {
            let flag = if full == Tally::Connected { "max-connections" } else { "max-per-address" };
            Farewell::Limit(flag.into())
        })
    }

    fn take(&self, wanted: [(Tally, u32); 2]) -> Result<Place, Tally> {
        let mut counts = lock(&self.counts);
        let is_full = |(tally, most): &&_| counts.get(tally).unwrap_or(&0) >= most;
        if let Some((full, _)) = wanted.iter().find(is_full) {
            return Err(*full);
        }
        let tallies = wanted.map(|(tally, _)| tally);
        tallies.into_iter().for_each(|tally| *counts.entry(tally).or_default() += 1);
        Ok(Place { gate: self.clone(), tallies })
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        let mut counts = lock(&self.gate.counts);
        for tally in self.tallies {
            if let Some(count @ 2..) = counts.remove(&tally) {
                counts.insert(tally, count - 1);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ip(text: &str) -> IpAddr {
        text.parse().unwrap()
    }

    #[test]
    fn one_address_that_never_finishes_leaves_room_for_others() {
        let (gate, pest) = (Gate::new(Limits::default()), ip("192.0.2.1"));
        let held = [false, true]
            .map(|is_proven| Vec::from_iter(std::iter::from_fn(|| gate.begin(pest, is_proven))));
        assert_eq!(held.each_ref().map(Vec::len), [128, 64]);
        assert!(gate.begin(ip("192.0.2.2"), true).is_some());
        drop(held);
        assert!(lock(&gate.counts).is_empty());
    }

    #[test]
    fn an_ipv6_network_is_one_address_and_this_machine_has_no_limit_of_its_own() {
        let gate = Gate::new(Limits::default());
        let all = |address: &dyn Fn(u32) -> IpAddr| {
            (0..).map_while(|number| gate.connect(address(number)).ok()).collect::<Vec<_>>().len()
        };
        assert_eq!(all(&|number| ip(&format!("2001:db8::{number:x}"))), 256);
        assert_eq!(all(&|_| ip("::ffff:127.0.0.1")), 8192);
    }
}
