//! One connection's traffic, as a queue in each direction.

use bytes::Bytes;
use quinn::{Connection, ConnectionStats, RecvStream, SendStream};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tulgey_teatime::protocol::{Deframer, Down, Lane, MAX_BULK_BYTES};

use crate::LinkFigures;
use crate::line::{Line, Socket};

const QUEUE: usize = 1024;

pub(crate) enum Incoming {
    Frame(Down),
    Datagram(Bytes),
    Ended,
}

/// Dropping it ends the connection.
pub(crate) struct Session {
    pub(crate) socket: Socket,
    pub(crate) incoming: mpsc::Receiver<Incoming>,
    ordered: mpsc::UnboundedSender<Bytes>,
    tasks: JoinSet<Option<()>>,
    packets: u64,
    quiet_checks: u32,
}

impl Session {
    pub(crate) fn new(line: Line) -> Self {
        let (arrivals, incoming) = mpsc::channel(QUEUE);
        let (ordered, queued) = mpsc::unbounded_channel();
        let mut tasks = JoinSet::new();
        tasks.spawn(write(line.send, queued));
        tasks.spawn(read_datagrams(line.socket.connection.clone(), arrivals.clone()));
        tasks.spawn(async move {
            read(line.receive, &arrivals).await;
            arrivals.send(Incoming::Ended).await.ok()
        });
        Self { socket: line.socket, incoming, ordered, tasks, packets: 0, quiet_checks: 0 }
    }

    /// A failure to send shows as the end of the connection, and is mended by the next one.
    pub(crate) fn transmit(&mut self, lane: Lane, bytes: Bytes) {
        match lane {
            Lane::Ordered => _ = self.ordered.send(bytes),
            Lane::Datagram => _ = self.socket.connection.send_datagram(bytes),
            Lane::Bulk => {
                while self.tasks.try_join_next().is_some() {}
                let connection = self.socket.connection.clone();
                self.tasks.spawn(async move {
                    connection.open_uni().await.ok()?.write_chunk(bytes).await.ok()
                });
            }
        }
    }

    pub(crate) fn figures(&self) -> LinkFigures {
        let ConnectionStats { path, udp_tx, udp_rx, .. } = self.socket.connection.stats();
        LinkFigures { round_trip: path.rtt, bytes_sent: udp_tx.bytes, bytes_received: udp_rx.bytes }
    }

    /// How many calls in a row have found no new packet. Counting calls rather than time means
    /// that a stall of this process is not blamed on the reflector.
    pub(crate) fn check_quiet(&mut self) -> u32 {
        let packets = self.socket.connection.stats().udp_rx.datagrams;
        self.quiet_checks = if packets == self.packets { self.quiet_checks + 1 } else { 0 };
        self.packets = packets;
        self.quiet_checks
    }
}

async fn write(mut stream: SendStream, mut queued: mpsc::UnboundedReceiver<Bytes>) -> Option<()> {
    let mut batch = Vec::new();
    while queued.recv_many(&mut batch, 64).await > 0 {
        stream.write_all_chunks(&mut batch).await.ok()?;
        batch.clear();
    }
    None
}

async fn read(mut stream: RecvStream, arrivals: &mpsc::Sender<Incoming>) -> Option<()> {
    let mut deframer = Deframer::default();
    loop {
        deframer.push(&stream.read_chunk(usize::MAX, true).await.ok()??.bytes);
        while let Some(frame) = deframer.pop(MAX_BULK_BYTES).ok()? {
            arrivals.send(Incoming::Frame(frame)).await.ok()?;
        }
    }
}

async fn read_datagrams(connection: Connection, arrivals: mpsc::Sender<Incoming>) -> Option<()> {
    loop {
        arrivals.send(Incoming::Datagram(connection.read_datagram().await.ok()?)).await.ok()?;
    }
}
