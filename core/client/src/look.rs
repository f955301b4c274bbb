//! Asks one reflector which worlds it lists.

use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use tulgey_teatime::protocol::*;
use tulgey_teatime::{Invite, IslandId};

use crate::Error;
use crate::dial::FIRST_CONTACT;
use crate::driver::on_own_thread;
use crate::line::{Traffic, dial_only};

const MAX_LIST_BYTES: usize = MAX_LISTED * (4 * MAX_NAME_CHARS + 32);

/// A world that a reflector lists. Anyone can list a world under any name: only the code of a
/// [`Knock`](crate::Knock) shows whose it is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NearbyWorld {
    /// One line of at most 64 characters.
    pub name: String,
    /// Which island it is.
    pub island: IslandId,
    #[doc(hidden)]
    pub reach: Reach,
}

impl NearbyWorld {
    /// Where its reflector answered, as `HOST:PORT`.
    pub fn address(&self) -> &str {
        self.reach.addresses.first().map_or("", String::as_str)
    }

    /// Whether `invite` is to this world on this reflector, so that there is no need to knock.
    pub fn is_opened_by(&self, invite: &Invite) -> bool {
        invite.island == self.island && invite.reach.fingerprint == self.reach.fingerprint
    }
}

/// The worlds that are listed at `HOST` or `HOST:PORT`. It waits up to eight seconds, and uses no
/// mDNS.
pub fn look_at(address: &str) -> Result<Vec<NearbyWorld>, Error> {
    let addresses = vec![with_port(address)?];
    on_own_thread(look(addresses, None, FIRST_CONTACT))
}

/// A typed address as `HOST:PORT`.
pub(crate) fn with_port(typed: &str) -> Result<String, Error> {
    let text = typed.trim().to_ascii_lowercase();
    let (host, port) = match text.trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(ip) => return Ok(SocketAddr::new(ip, DEFAULT_PORT).to_string()),
        Err(_) => {
            text.rsplit_once(':').map_or((&*text, Ok(DEFAULT_PORT)), |it| (it.0, it.1.parse()))
        }
    };
    let plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '.' | '-' | '_');
    let is_name = (1..=253).contains(&host.len()) && host.chars().all(plain);
    match port {
        Ok(port @ 1..) if is_name || text.parse::<SocketAddr>().is_ok() => {
            Ok(format!("{host}:{port}"))
        }
        _ => Err(Error::NotAnAddress),
    }
}

/// With no `fingerprint`, it takes that of whoever answers.
pub(crate) async fn look(
    addresses: Vec<String>,
    fingerprint: Option<Fingerprint>,
    patience: Duration,
) -> Result<Vec<NearbyWorld>, Error> {
    let until = tokio::time::Instant::now() + patience;
    let mut line = dial_only(&addresses, (fingerprint, Traffic::Prompt), patience).await?;
    line.say(&Request::Look).await;
    let listed = tokio::time::timeout_at(until, line.hear::<Vec<Listed>>(MAX_LIST_BYTES)).await;
    let listed = listed.ok().flatten().ok_or_else(|| line.refusal());
    line.socket.hang_up().await;
    let reach = Reach { addresses: vec![line.address], fingerprint: line.fingerprint };
    let world = |Listed { island, name }| NearbyWorld {
        name: tidy_name(&name),
        island,
        reach: reach.clone(),
    };
    Ok(listed?.into_iter().take(MAX_LISTED).map(world).filter(|it| !it.name.is_empty()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_typed_address_gains_the_usual_port_or_is_refused() {
        for (typed, meant) in [
            (" 192.0.2.7 ", "192.0.2.7:4747"),
            ("192.0.2.7:99", "192.0.2.7:99"),
            ("Box.example", "box.example:4747"),
            ("2001:db8::7", "[2001:db8::7]:4747"),
            ("[2001:db8::7]", "[2001:db8::7]:4747"),
            ("[2001:db8::7]:99", "[2001:db8::7]:99"),
        ] {
            assert_eq!(with_port(typed).as_deref(), Ok(meant));
        }
        for typed in ["", ":99", "box:", "box:0", "box:70000", "a b", "a,b", "tulgey://box:1/aa"] {
            assert_eq!(with_port(typed), Err(Error::NotAnAddress), "{typed:?}");
        }
    }
}
