//! Links: `tulgey://HOST:PORT/CODE`. The code is base 32 of a kind, a body and a checksum. The
//! checksum leaves out the address, which people may replace.

use std::fmt;
use std::str::FromStr;

use data_encoding::{BASE32_NOPAD, HEXLOWER};
use serde::{Deserialize, Serialize};

use crate::IslandId;
use crate::ids::{from_hex, short_hash};
use crate::trust::Secret;
use crate::wire::{decode, encode};

const SCHEME: &str = "tulgey://";
const CHECKSUM_BYTES: usize = 4;
const MAX_LINK_BYTES: usize = 4096;

/// Why some text is not the link that was wanted. No message repeats the text, as it is a secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LinkError {
    /// It doesn't start with `tulgey://`.
    #[error(
        "That is not a Tulgey invite or link, as those start with tulgey://, so copy it again from its first letter."
    )]
    NotALink,
    /// Its end is missing.
    #[error("The invite or link is cut off, so copy it again to its very end.")]
    CutOff,
    /// Its code has a wrong, missing or extra character.
    #[error("The invite or link is mistyped or damaged, so copy and paste it again.")]
    Mistyped,
    /// Its address is not `HOST:PORT`.
    #[error("The link's address \"{0}\" is not HOST:PORT, so write it like 192.0.2.7:4747.")]
    Address(String),
    /// It is whole, but of a kind that this version doesn't know.
    #[error("The link was made by a newer version of Tulgey, so update this one.")]
    Newer,
    /// A reflector's link was given in place of an invite.
    #[error(
        "That is a reflector's link and not an invite, so first make a world with `tulgey new WORLD --reflector LINK`."
    )]
    NotAnInvite,
    /// An invite was given in place of a reflector's link.
    #[error("That is an invite to a world, so use the link that tulgey-reflector prints instead.")]
    NotAReflector,
}

/// A hash of a reflector's certificate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Fingerprint(pub [u8; 16]);

impl Fingerprint {
    pub fn of(certificate: &[u8]) -> Self {
        Self(short_hash("tulgey 1 certificate", &[certificate]))
    }

    pub fn from_hex(text: &str) -> Option<Self> {
        from_hex(text).map(Self)
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        HEXLOWER.encode_write(&self.0, f)
    }
}

/// Where a reflector is, and how to know it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reach {
    /// Each is `HOST:PORT`.
    pub addresses: Vec<String>,
    pub fingerprint: Fingerprint,
}

/// A link that says where an island is and grants one role in it. Whoever has it can get in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invite {
    #[doc(hidden)]
    pub reach: Reach,
    #[doc(hidden)]
    pub island: IslandId,
    #[doc(hidden)]
    pub secret: Secret,
}

impl Invite {
    /// Its public key, which names it and lets nobody in.
    pub fn id(&self) -> crate::PublicKey {
        self.secret.key_pair().public()
    }
}

/// A link that lets its holder create islands on a reflector.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReflectorLink {
    #[doc(hidden)]
    pub reach: Reach,
    #[doc(hidden)]
    pub secret: Secret,
}

#[derive(Serialize, Deserialize)]
enum Code {
    Invite(Fingerprint, IslandId, Secret),
    Reflector(Fingerprint, Secret),
}

fn checksum(body: &[u8]) -> [u8; CHECKSUM_BYTES] {
    let hash = short_hash("tulgey 1 link", &[body]);
    std::array::from_fn(|index| hash[index])
}

fn write(f: &mut fmt::Formatter<'_>, addresses: &[String], code: &Code) -> fmt::Result {
    let mut bytes = encode(code);
    bytes.extend(checksum(&bytes));
    write!(f, "{SCHEME}{}/{}", addresses.join(","), BASE32_NOPAD.encode(&bytes).to_lowercase())
}

/// Reads a link as chat and mail programs hand it back: wrapped, quoted or with a full stop.
fn parse(text: &str) -> Result<(Vec<String>, Code), LinkError> {
    if text.len() > MAX_LINK_BYTES {
        return Err(LinkError::NotALink);
    }
    let unseen = |c: char| c.is_whitespace() || matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}');
    let text = text.replace(unseen, "").to_ascii_lowercase();
    let text = text.trim_matches(|c: char| !c.is_alphanumeric());
    let rest = text.strip_prefix(SCHEME).ok_or(LinkError::NotALink)?;
    let (addresses, code) = rest.split_once('/').ok_or(LinkError::CutOff)?;
    let bytes = BASE32_NOPAD.decode(code.to_ascii_uppercase().as_bytes()).unwrap_or_default();
    let Some((body, _)) = bytes.split_last_chunk().filter(|(body, sum)| checksum(body) == **sum)
    else {
        // The kind is in the first two letters: `aa` to `ad` for an invite.
        let whole = if ("aa".."ae").contains(&code) { 85 } else { 60 };
        return Err(if code.len() < whole { LinkError::CutOff } else { LinkError::Mistyped });
    };
    let addresses = addresses.split(',').map(address).collect::<Result<_, _>>()?;
    Ok((addresses, decode(body).ok_or(LinkError::Newer)?))
}

fn address(text: &str) -> Result<String, LinkError> {
    match text.rsplit_once(':') {
        Some((host, port)) if !host.is_empty() && port.parse().is_ok_and(|port: u16| port > 0) => {
            Ok(text.to_owned())
        }
        _ => Err(LinkError::Address(text.to_owned())),
    }
}

impl fmt::Display for Invite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let code = Code::Invite(self.reach.fingerprint, self.island, self.secret);
        write(f, &self.reach.addresses, &code)
    }
}

impl FromStr for Invite {
    type Err = LinkError;

    fn from_str(text: &str) -> Result<Self, LinkError> {
        match parse(text)? {
            (addresses, Code::Invite(fingerprint, island, secret)) => {
                Ok(Self { reach: Reach { addresses, fingerprint }, island, secret })
            }
            (_, Code::Reflector(..)) => Err(LinkError::NotAnInvite),
        }
    }
}

impl fmt::Display for ReflectorLink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write(f, &self.reach.addresses, &Code::Reflector(self.reach.fingerprint, self.secret))
    }
}

impl FromStr for ReflectorLink {
    type Err = LinkError;

    fn from_str(text: &str) -> Result<Self, LinkError> {
        match parse(text)? {
            (addresses, Code::Reflector(fingerprint, secret)) => {
                Ok(Self { reach: Reach { addresses, fingerprint }, secret })
            }
            (_, Code::Invite(..)) => Err(LinkError::NotAReflector),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn invite() -> Invite {
        let addresses = vec!["192.0.2.7:4747".to_owned(), "[2001:db8::7]:4747".to_owned()];
        let reach = Reach { addresses, fingerprint: Fingerprint([0xf1; 16]) };
        Invite { reach, island: IslandId([2; 16]), secret: Secret([3; 16]) }
    }

    #[test]
    fn an_invite_reads_the_same_however_it_was_pasted() {
        let text = invite().to_string();
        let wrapped = format!("{}\r\n  {}", &text[..70], &text[70..]);
        for pasted in [
            format!("  \"{text}\"\n"),
            format!("'{text}'"),
            format!("\u{feff}“{text}”."),
            format!("<{text}/>"),
            format!("`{text}`\u{a0}"),
            text.to_uppercase(),
            wrapped,
        ] {
            assert_eq!(pasted.parse(), Ok(invite()), "{pasted:?}");
        }
    }

    #[test]
    fn every_cut_and_every_wrong_letter_is_noticed() {
        let text = invite().to_string();
        for end in SCHEME.len() + 1..text.len() {
            assert_eq!(text[..end].parse::<Invite>(), Err(LinkError::CutOff), "cut at {end}");
        }
        for at in text.rfind('/').unwrap() + 1..text.len() {
            let mut typo = text.clone();
            typo.replace_range(at..=at, if &text[at..=at] == "x" { "y" } else { "x" });
            assert_eq!(typo.parse::<Invite>(), Err(LinkError::Mistyped), "typo at {at}");
        }
    }

    #[test]
    fn the_address_may_be_replaced_but_must_be_one() {
        let with =
            |address| invite().to_string().replace("192.0.2.7:4747", address).parse::<Invite>();
        assert_eq!(with("box.example:99").unwrap().reach.addresses[0], "box.example:99");
        assert_eq!(with("box.example"), Err(LinkError::Address("box.example".into())));
    }

    #[test]
    fn the_two_kinds_of_link_are_told_apart() {
        let link = ReflectorLink { reach: invite().reach, secret: Secret([4; 16]) };
        assert_eq!(link.to_string().parse(), Ok(link.clone()));
        assert_eq!(link.to_string().parse::<Invite>(), Err(LinkError::NotAnInvite));
        assert_eq!(invite().to_string().parse::<ReflectorLink>(), Err(LinkError::NotAReflector));
    }
}
