//! A member whose program checks nothing, and has no replica. It runs only during its calls.

#![allow(dead_code, reason = "each test binary that includes this uses a part")]

use std::time::Duration;

use quinn::{Connection, ConnectionError};
use tokio::runtime::Runtime;
use tulgey_client::{Invite, Model, Sender};
use tulgey_teatime::protocol::*;

use super::quic::{Errand, connect};

pub(crate) fn entropy() -> Entropy {
    let mut seed = [0; 32];
    getrandom::fill(&mut seed).unwrap();
    Entropy::new(seed)
}

pub(crate) struct Rogue {
    pub(crate) key: KeyPair,
    pub(crate) sender: Sender,
    pub(crate) roster: Roster,
    pub(crate) keys: Keyring,
    pub(crate) connection: Connection,
    sent: u64,
    line: Errand,
    runtime: Runtime,
}

async fn farewell(connection: &Connection) -> Farewell {
    match connection.closed().await {
        ConnectionError::ApplicationClosed(close) => decode(&close.reason).unwrap(),
        other => panic!("{other}"),
    }
}

impl Rogue {
    pub(crate) fn join<M: Model>(invite: &Invite) -> Self {
        Self::join_as::<M>(invite, KeyPair::from_seed(entropy().bytes())).unwrap()
    }

    pub(crate) fn join_as<M: Model>(invite: &Invite, key: KeyPair) -> Result<Self, Farewell> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let (connection, binding) = runtime.block_on(connect(&invite.reach.addresses[0], false));
        let (island, pass) = (invite.island, invite.secret.key_pair());
        let hello = Hello {
            simulation: Simulation::of::<M>(),
            island,
            device: Proof::new(&key, &binding),
            run: entropy().bytes(),
            invite: Proof::new(&pass, &binding),
            watching: false,
        };
        let sender = hello.sender(&binding).unwrap();
        let mut line = runtime.block_on(Errand::request(&connection, &Request::Join(hello.into())));
        let Some(Down::Roster(grants)) = runtime.block_on(line.hear()) else {
            return Err(runtime.block_on(farewell(&connection)));
        };
        let roster = Roster::new(island, &grants).unwrap();
        let keys = Keyring::unlock(&roster, &key).or(Keyring::unlock(&roster, &pass)).unwrap();
        let admit = roster.role_of_invite(&pass.public()).map(|role| {
            let (device, (key, wrapped)) =
                (key.public(), keys.wrap_for(&key.public(), &mut entropy()).unwrap());
            Grant::sign(island, Terms::Admit { device, role, key, wrapped }, &pass).into()
        });
        let mut rogue = Self { key, sender, roster, keys, connection, sent: 0, line, runtime };
        rogue.say(&Up::Enter { admit, resume: None, saved: Counter(0) });
        rogue.hear_until(|down| matches!(down, Down::Saved(_)))?;
        Ok(rogue)
    }

    /// False once the reflector has sent it away.
    pub(crate) fn say(&mut self, up: &Up) -> bool {
        self.runtime.block_on(self.line.0.write_chunk(frame(up))).is_ok()
    }

    /// On a stream of their own. False unless the reflector has taken all of them.
    pub(crate) fn upload(&mut self, bytes: &[u8]) -> bool {
        self.runtime
            .block_on(async { self.connection.open_uni().await.ok()?.write_all(bytes).await.ok() })
            .is_some()
    }

    pub(crate) fn seal(&mut self, text: &[u8]) -> Sealed {
        self.sent += 1;
        self.keys.seal_message(self.sender.id(), Counter(self.sent), text)
    }

    pub(crate) fn send(&mut self, message: &impl serde::Serialize) -> bool {
        let sealed = self.seal(&encode(message));
        self.say(&Up::Message { sealed, was: None })
    }

    /// Gives all that has come before the frame, and takes in the grants among that.
    pub(crate) fn hear_until(
        &mut self,
        is_it: impl Fn(&Down) -> bool,
    ) -> Result<Vec<Down>, Farewell> {
        let mut heard = Vec::new();
        while let Some(down) = self.runtime.block_on(self.line.hear()) {
            match &down {
                Down::Start { grants, .. } => {
                    grants.iter().for_each(|it| _ = self.roster.apply(it))
                }
                Down::Entry(Entry { what: Happening::Grant(grant), .. }) => {
                    _ = self.roster.apply(grant)
                }
                _ => {}
            }
            if is_it(&down) {
                return Ok(heard);
            }
            heard.push(down);
        }
        Err(self.runtime.block_on(farewell(&self.connection)))
    }

    /// Returns once the reflector has dealt with all that has been said.
    pub(crate) fn catch_up(&mut self) -> Result<Vec<Down>, Farewell> {
        self.say(&Up::Reload { unreadable: None });
        self.hear_until(|down| matches!(down, Down::Start { .. }))
    }

    pub(crate) fn datagrams(&self) -> Vec<DatagramDown> {
        let next = async || {
            tokio::time::timeout(Duration::from_millis(5), self.connection.read_datagram()).await
        };
        std::iter::from_fn(|| decode(&self.runtime.block_on(next()).ok()?.ok()?)).collect()
    }

    /// Lets packets come and go, and reads nothing.
    pub(crate) fn idle(&self, span: Duration) {
        self.runtime.block_on(async { tokio::time::sleep(span).await });
    }
}
