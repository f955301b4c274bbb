//! A stand-in for one Wi-Fi: all its packets, both ways, wait their turn in one queue, and some are lost.

use std::cell::RefCell;
use std::collections::HashMap;
use std::net::SocketAddr;
use std::rc::Rc;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use anyhow::Result;
use serde_json::json;
use tokio::net::UdpSocket;
use tokio::task::{spawn_blocking, spawn_local};

use crate::{chance, now};

/// IPv4's and UDP's.
const HEADER_BYTES: usize = 28;
const LONGEST_QUEUE: Duration = Duration::from_millis(100);

type Flight = (Duration, Arc<std::net::UdpSocket>, SocketAddr, Vec<u8>);

struct Air {
    mbit_s: f64,
    loss: f64,
    free_at: Duration,
    flights: mpsc::Sender<Flight>,
    /// For each client's socket, the bytes up and down at IP level, lost ones included.
    counts: HashMap<SocketAddr, [usize; 2]>,
}

impl Air {
    fn carry(
        &mut self,
        (client, way): (SocketAddr, usize),
        by: &Socket,
        to: SocketAddr,
        bytes: &[u8],
    ) {
        let (size, start) = (bytes.len() + HEADER_BYTES, self.free_at.max(now()));
        self.counts.entry(client).or_default()[way] += size;
        if start < now() + LONGEST_QUEUE {
            self.free_at = start + Duration::from_secs_f64(size as f64 * 8e-6 / self.mbit_s);
            if chance() >= self.loss {
                _ = self.flights.send((self.free_at, by.sending.clone(), to, bytes.into()));
            }
        }
    }
}

/// It is sent through by a thread that sleeps more finely than tokio's timers do.
struct Socket {
    receiving: UdpSocket,
    sending: Arc<std::net::UdpSocket>,
}

impl Socket {
    fn bind() -> Result<Rc<Self>> {
        let socket = std::net::UdpSocket::bind("127.0.0.1:0")?;
        socket.set_nonblocking(true)?;
        Ok(Rc::new(Self {
            sending: socket.try_clone()?.into(),
            receiving: UdpSocket::from_std(socket)?,
        }))
    }
}

pub(crate) async fn serve(server: SocketAddr, mbit_s: f64, loss: f64) -> Result<()> {
    let (flights, landing) = mpsc::channel::<Flight>();
    std::thread::spawn(move || {
        for (due, by, to, bytes) in landing {
            std::thread::sleep(due.saturating_sub(now()));
            _ = by.send_to(&bytes, to);
        }
    });
    let air = Rc::new(RefCell::new(Air {
        mbit_s,
        loss,
        free_at: now(),
        flights,
        counts: HashMap::new(),
    }));
    let front = Socket::bind()?;
    println!("{}", json!(front.receiving.local_addr()?));
    spawn_local(pass_up(front, server, air.clone()));
    while spawn_blocking(|| std::io::stdin().lines().next()).await?.is_some() {
        println!(
            "{}",
            json!(std::mem::take(&mut air.borrow_mut().counts).into_values().collect::<Vec<_>>())
        );
    }
    Ok(())
}

async fn pass_up(front: Rc<Socket>, server: SocketAddr, air: Rc<RefCell<Air>>) -> Result<()> {
    let (mut backs, mut bytes) = (HashMap::new(), [0; 2048]);
    loop {
        let (size, client) = front.receiving.recv_from(&mut bytes).await?;
        let back: &Rc<Socket> = backs.entry(client).or_insert_with(|| {
            let back = Socket::bind().expect("there is a free port");
            let (own, front, air) = (back.clone(), front.clone(), air.clone());
            spawn_local(async move {
                let mut bytes = [0; 2048];
                while let Ok(size) = own.receiving.recv(&mut bytes).await {
                    air.borrow_mut().carry((client, 1), &front, client, &bytes[..size]);
                }
            });
            back
        });
        air.borrow_mut().carry((client, 0), back, server, &bytes[..size]);
    }
}
