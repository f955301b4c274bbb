//! What a reflector tells strangers: which islands are listed, and whether they may knock now. It
//! knows nothing of who is inside, so its answers can't tell.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::time::Duration;

use tulgey_teatime::IslandId;
use tulgey_teatime::protocol::{Allowance, Farewell, Listed, MAX_LISTED};

const FROM_AN_ADDRESS: Allowance = Allowance::new(6, Duration::from_secs(10));
/// A whole class can knock at once.
const AT_AN_ISLAND: Allowance = Allowance::new(40, Duration::from_secs(3));

#[derive(Default)]
pub(crate) struct Directory {
    names: BTreeMap<IslandId, String>,
    addresses: BTreeMap<IpAddr, Allowance>,
    islands: BTreeMap<IslandId, Allowance>,
}

impl Directory {
    pub(crate) fn list(&mut self, island: IslandId, name: Option<&str>) {
        match name {
            Some(name) => self.names.insert(island, name.to_owned()),
            None => self.names.remove(&island),
        };
    }

    pub(crate) fn listed(&self) -> Vec<Listed> {
        let names = self.names.iter().take(MAX_LISTED);
        names.map(|(island, name)| Listed { island: *island, name: name.clone() }).collect()
    }

    /// Counts a knock, or refuses it. One that is refused uses up nobody's allowance, so a single
    /// address can't keep others from an island. A viewer who `is_inside` needs no listing.
    pub(crate) fn knock(
        &mut self,
        island: IslandId,
        (from, is_inside): (IpAddr, bool),
        now: Duration,
    ) -> Result<(), Farewell> {
        if !is_inside && !self.names.contains_key(&island) {
            return Err(Farewell::Unlisted);
        }
        self.addresses.retain(|_, allowance| !allowance.is_whole(now));
        self.islands.retain(|_, allowance| !allowance.is_whole(now));
        let from = from.to_canonical();
        let of_address = self.addresses.get(&from).unwrap_or(&FROM_AN_ADDRESS).spent(now);
        let of_island = self.islands.get(&island).unwrap_or(&AT_AN_ISLAND).spent(now);
        let (of_address, of_island) = of_address.zip(of_island).ok_or(Farewell::TooManyKnocks)?;
        self.addresses.insert(from, of_address);
        self.islands.insert(island, of_island);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HALL: IslandId = IslandId([1; 16]);
    const SHED: IslandId = IslandId([2; 16]);

    fn directory() -> Directory {
        let mut directory = Directory::default();
        directory.list(HALL, Some("Hall"));
        directory.list(SHED, Some("Shed"));
        directory
    }

    /// How many of `hosts` get through, each knocking once at that second.
    fn heard(
        it: &mut Directory,
        at: IslandId,
        hosts: impl Iterator<Item = u8>,
        second: u64,
    ) -> usize {
        let now = Duration::from_secs(second);
        hosts.filter(|host| it.knock(at, ([192, 0, 2, *host].into(), false), now).is_ok()).count()
    }

    #[test]
    fn one_address_gets_a_burst_and_then_a_trickle_and_leaves_room_for_others() {
        let (directory, pest) = (&mut directory(), || std::iter::repeat_n(1, 500));
        assert_eq!(heard(directory, HALL, pest(), 0), 6);
        assert_eq!(heard(directory, SHED, pest(), 9), 0);
        assert_eq!(heard(directory, HALL, pest(), 10), 1);
        assert_eq!(heard(directory, HALL, 2..32, 10), 30);
    }

    #[test]
    fn many_addresses_meet_the_limit_of_the_island_and_are_then_forgotten() {
        let directory = &mut directory();
        assert_eq!(heard(directory, HALL, 0..200, 0), 40);
        assert_eq!(heard(directory, HALL, 0..200, 6), 2);
        assert_eq!(heard(directory, SHED, 200..201, 6), 1);
        assert_eq!(heard(directory, SHED, 0..1, 1000), 1);
        assert_eq!((directory.addresses.len(), directory.islands.len()), (1, 1));
    }
}
