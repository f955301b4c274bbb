//! The way back to a client, or to a reflector that follows. It never waits, so a slow reader delays nobody.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker, ready};
use std::time::Duration;

use bytes::Bytes;
use quinn::{Connection, SendStream, WriteError};
use tokio::sync::Notify;
use tulgey_teatime::protocol::Farewell;

use super::connection::close;
use crate::lock;
use crate::sequencer::Output;

/// A reader this far behind is dropped, to come back through a checkpoint. What it is sent on
/// starting doesn't count in full, as that may be larger.
const MAX_BACKLOG_BYTES: usize = 8 << 20;
/// So is one that has taken nothing for this long, and an upload that has stopped.
pub(super) const STALL: Duration = Duration::from_secs(20);

#[derive(Clone)]
pub(super) struct Peer(Arc<Shared>);

struct Shared {
    connection: Connection,
    lane: Mutex<Lane>,
    /// With none waiting.
    datagram_room: usize,
    answered: Notify,
    held_up: Notify,
}

/// A frame goes straight into the stream, unless that is full or others are waiting.
struct Lane {
    stream: SendStream,
    /// Each with what it adds to the backlog.
    waiting: VecDeque<(Bytes, usize)>,
    backlog: usize,
    has_begun: bool,
}

impl Lane {
    /// Takes what has been written off `bytes`.
    fn poll_write(
        stream: &mut SendStream,
        bytes: &mut Bytes,
        cx: &mut Context<'_>,
    ) -> Poll<Result<(), WriteError>> {
        let writing = pin!(stream.write_chunks(std::slice::from_mut(bytes)));
        writing.poll(cx).map_ok(drop)
    }

    /// Says whether more is waiting.
    fn poll_progress(&mut self, cx: &mut Context<'_>) -> Poll<Result<bool, WriteError>> {
        if let Some((bytes, _)) = self.waiting.front_mut() {
            ready!(Self::poll_write(&mut self.stream, bytes, cx))?;
        }
        if let Some((_, weight)) = self.waiting.pop_front_if(|(bytes, _)| bytes.is_empty()) {
            self.backlog -= weight;
        }
        Poll::Ready(Ok(!self.waiting.is_empty()))
    }
}

impl Peer {
    pub(super) fn new(connection: &Connection, stream: SendStream) -> Self {
        let lane =
            Mutex::new(Lane { stream, waiting: VecDeque::new(), backlog: 0, has_begun: false });
        let (answered, held_up) = Default::default();
        let datagram_room = connection.datagram_send_buffer_space();
        let connection = connection.clone();
        Self(Arc::new(Shared { connection, lane, datagram_room, answered, held_up }))
    }

    pub(super) fn deliver(&self, output: Output) {
        match output {
            Output::Frame(bytes) => self.write(bytes),
            // A datagram that can't go is as good as lost on the way.
            Output::Datagram(bytes) => _ = self.0.connection.send_datagram(bytes),
            Output::Batch(frames, datagrams) => {
                self.write(frames);
                self.offer(&datagrams);
            }
            Output::Close(farewell) => close(&self.0.connection, &farewell),
        }
    }

    /// Not while earlier ones wait. QUIC sends datagrams first, so they would hold up the journal.
    pub(super) fn offer(&self, datagrams: &[Bytes]) {
        let Shared { connection, datagram_room, .. } = &*self.0;
        if connection.datagram_send_buffer_space() >= *datagram_room {
            datagrams.iter().for_each(|bytes| _ = connection.send_datagram(bytes.clone()));
        }
    }

    fn write(&self, mut bytes: Bytes) {
        let lane = &mut *lock(&self.0.lane);
        if !std::mem::replace(&mut lane.has_begun, true) {
            self.0.answered.notify_one();
        }
        if lane.waiting.is_empty() {
            // A failure shows again when what is left is tried.
            _ = Lane::poll_write(
                &mut lane.stream,
                &mut bytes,
                &mut Context::from_waker(Waker::noop()),
            );
        }
        if lane.backlog > MAX_BACKLOG_BYTES {
            close(&self.0.connection, &Farewell::Retry);
        } else if !bytes.is_empty() {
            let weight = bytes.len().min(MAX_BACKLOG_BYTES / 4) + size_of::<(Bytes, usize)>();
            lane.backlog += weight;
            lane.waiting.push_back((bytes, weight));
            self.0.held_up.notify_one();
        }
    }

    pub(super) fn backlog(&self) -> usize {
        lock(&self.0.lane).backlog
    }

    /// Returns once it has been sent a frame.
    pub(super) async fn answered(&self) {
        self.0.answered.notified().await;
    }

    /// Writes what had to wait, until the reader stalls or goes.
    pub(super) async fn keep_writing(&self) -> Option<()> {
        let progress = || poll_fn(|cx| lock(&self.0.lane).poll_progress(cx));
        loop {
            self.0.held_up.notified().await;
            while tokio::time::timeout(STALL, progress()).await.ok()?.ok()? {}
        }
    }
}
