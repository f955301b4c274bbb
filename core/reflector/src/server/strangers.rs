//! Connections that prove no right to any island: looking at the list, and knocking.

use std::time::Duration;

use quinn::{Connection, SendStream};
use serde::Serialize;
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until, timeout};
use tulgey_teatime::IslandId;
use tulgey_teatime::protocol::*;

use super::connection::Frames;
use super::island::Input;
use super::{Server, opening, random};
use crate::sequencer::{ConnectionId, Word};

/// How long a stranger has to take its last frame and hang up.
const PARTING: Duration = Duration::from_secs(10);
const MAX_REVEAL_BYTES: usize = 64;

pub(super) struct Stranger<'a> {
    pub(super) id: ConnectionId,
    pub(super) connection: &'a Connection,
    pub(super) send: SendStream,
    pub(super) frames: Frames,
}

/// The way to an island that is open. A closed one has nobody inside, and stays closed.
struct Inside(Option<mpsc::Sender<Input>>);

impl Inside {
    /// It doesn't wait, or a busy island would show in the knocker's timing.
    fn tell(&self, input: Input) {
        if let Some(island) = self.0.clone() {
            tokio::spawn(async move { _ = island.send(input).await });
        }
    }
}

impl Stranger<'_> {
    pub(super) async fn look(mut self, server: &Server) -> Result<Farewell, Farewell> {
        let listed = server.directory().listed();
        self.part_with(&listed).await
    }

    pub(super) async fn knock(
        mut self,
        server: &Server,
        island: IslandId,
        ring: Ring,
        (from, is_at_mirror): (std::net::IpAddr, bool),
    ) -> Result<Farewell, Farewell> {
        let connection = self.connection;
        let is_inside = is_at_mirror || server.meters.is_connected(island, ring.device);
        server.directory().knock(island, (from, is_inside), server.started.elapsed())?;
        let inside = Inside(opening::inputs_if_open(server, island));
        let answer = tokio::select! {
            answer = timeout(KNOCK_LASTS, self.wait_at_door(&inside, ring)) => answer.ok(),
            _ = connection.closed() => None,
        };
        inside.tell(Input::Withdraw(self.id));
        self.part_with(&answer.ok_or(Farewell::NotAdmitted)??).await
    }

    /// Until someone answers, the knocker gets the same things at the same times from any island.
    async fn wait_at_door(&mut self, inside: &Inside, ring: Ring) -> Result<ToKnocker, Farewell> {
        let (id, rung) = (self.id, Instant::now());
        // `say` is kept, so that an island that closes is as silent as one that is open.
        let (say, mut words) = mpsc::unbounded_channel();
        inside.tell(Input::Knock { id, ring, say: say.clone() });
        sleep_until(rung + DRAW_AFTER).await;
        let first = words.try_recv().ok();
        let draw = if let Some(Word::Draw(draw)) = first {
            draw
        } else {
            inside.tell(Input::Withdraw(id));
            random()
        };
        self.say(&ToKnocker::Draw(draw)).await?;
        let FromKnocker::Reveal(nonce) = self.frames.next(MAX_REVEAL_BYTES).await?;
        inside.tell(Input::Reveal(id, nonce));
        let mut word = first;
        loop {
            match word {
                Some(Word::Declined) => return Err(Farewell::NotAdmitted),
                Some(Word::Admitted { grants, consent }) => {
                    return Ok(ToKnocker::Admitted { grants, consent });
                }
                Some(Word::Draw(_)) | None => word = words.recv().await,
            }
        }
    }

    async fn say(&mut self, value: &impl Serialize) -> Result<(), Farewell> {
        self.send.write_chunk(frame(value)).await.map_err(|_| Farewell::Retry)
    }

    /// Closing at once would drop what is still on its way.
    async fn part_with(&mut self, value: &impl Serialize) -> Result<Farewell, Farewell> {
        let parting = async {
            _ = self.say(value).await;
            self.connection.closed().await
        };
        _ = timeout(PARTING, parting).await;
        Ok(Farewell::Retry)
    }
}
