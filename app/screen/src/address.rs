//! A VNC server's address, in the ways that people write one.

use std::fmt;
use std::net::Ipv6Addr;

const FIRST_PORT: u16 = 5900;
/// After one colon, a smaller number is a display and not a port.
const DISPLAYS: u16 = 100;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Address {
    pub(crate) host: String,
    pub(crate) port: u16,
}

impl Address {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let mut text = text.trim();
        if let Some((scheme, rest)) = text.split_once("://") {
            let authority =
                rest.split(['/', '?']).next().filter(|_| scheme.eq_ignore_ascii_case("vnc"));
            text = authority?.rsplit('@').next()?;
        }
        let is_ipv6 = |text: &str| text.parse::<Ipv6Addr>().is_ok();
        let is_local_port =
            text.strip_prefix("::").and_then(|it| it.parse().ok()) >= Some(DISPLAYS);
        let (host, rest) = match text.strip_prefix('[') {
            Some(bracketed) => bracketed.split_once(']').filter(|(host, _)| is_ipv6(host))?,
            None if is_ipv6(text) && !is_local_port => (text, ""),
            None => text.split_at(text.find(':').unwrap_or(text.len())),
        };
        let port = match (rest.strip_prefix("::"), rest.strip_prefix(':')) {
            (Some(port), _) => port.parse().ok().filter(|port| *port > 0)?,
            (_, Some(number)) => match number.parse().ok()? {
                display @ ..DISPLAYS => FIRST_PORT + display,
                port => port,
            },
            _ => Some(FIRST_PORT).filter(|_| rest.is_empty() && !host.is_empty())?,
        };
        let is_name = host.chars().all(|it| it.is_alphanumeric() || ".-_:".contains(it));
        let host = if host.is_empty() { "localhost" } else { host };
        is_name.then(|| Self { host: host.to_owned(), port })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { host, port } = self;
        if host.contains(':') { write!(f, "[{host}]:{port}") } else { write!(f, "{host}:{port}") }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_form_is_understood() {
        for (text, meant) in [
            (" desk ", "desk:5900"),
            ("desk:1", "desk:5901"),
            ("desk:5901", "desk:5901"),
            ("desk::80", "desk:80"),
            (":2", "localhost:5902"),
            ("::5903", "localhost:5903"),
            ("::1", "[::1]:5900"),
            ("[2001:db8::7]::5901", "[2001:db8::7]:5901"),
            ("VNC://ann:secret@192.0.2.7:5901/?view", "192.0.2.7:5901"),
        ] {
            assert_eq!(Address::parse(text).map(|it| it.to_string()).as_deref(), Some(meant));
        }
        for text in ["", "vnc://", "desk:", "desk:70000", "desk::0", "a b", "http://desk", "[x]:1"]
        {
            assert_eq!(Address::parse(text), None, "{text}");
        }
    }
}
