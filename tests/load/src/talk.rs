//! The same chatter through Tulgey and through each peer.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::{Args, ValueEnum};
use futures_util::{SinkExt, StreamExt};
use serde_json::json;
use tokio::task::{JoinHandle, spawn_blocking, spawn_local};
use tokio::time::{Instant, Interval, interval_at, sleep};
use tulgey_client::{Client, Device, Event, Island, Options};
use tulgey_teatime::protocol::{decode, encode};

use crate::probe::{Ping, Probe};
use crate::swarm::{Member, dial};
use crate::{chance, now, spread};

const WARM_UP: Duration = Duration::from_secs(2);
const POSES_A_SECOND: f64 = 30.0;
/// A head and two controllers.
const POSE_BYTES: usize = 90;

#[derive(Clone, Copy, ValueEnum)]
enum Through {
    /// Tulgey's client, each on a thread of its own
    Client,
    /// Tulgey's replicas, all on one thread
    Replica,
    Quinn,
    Nats,
    Ws,
}

#[derive(Args)]
pub(crate) struct Talk {
    through: Through,
    /// An invite, or HOST:PORT
    to: String,
    people: usize,
    /// Messages a second from each
    rate: f64,
    seconds: u64,
    /// Replicas send poses too
    #[arg(long)]
    poses: bool,
    /// Of so many replicas only one executes, so that one core can stand in for them all
    #[arg(long, default_value_t = 1)]
    one_in: usize,
    /// It measures once for each line of its input, and talks on in between
    #[arg(long)]
    cued: bool,
}

/// From sending until another has it, and for Tulgey has executed it.
#[derive(Clone, Default)]
struct Latencies(Arc<Mutex<Vec<Duration>>>);

impl Latencies {
    fn take(&self) -> Vec<Duration> {
        std::mem::take(&mut self.0.lock().expect("nobody panics"))
    }
}

#[derive(Clone)]
struct Person {
    number: usize,
    latencies: Latencies,
}

impl Person {
    fn ping(&self) -> Ping {
        Ping { by: self.number, sent: now(), at: [1.5, 2.5, 3.5] }
    }

    fn hear(&self, ping: Ping) {
        if ping.by != self.number {
            self.latencies.0.lock().expect("nobody panics").push(now() - ping.sent);
        }
    }

    fn listener(self) -> impl FnMut(&Island<Probe>, Event<Probe>) {
        move |_, event| {
            if let Event::Signal(ping) = event {
                self.hear(ping);
            }
        }
    }
}

/// At a phase of its own.
fn every(rate: f64) -> Interval {
    let period = Duration::from_secs_f64(rate.recip());
    interval_at(Instant::now() + period.mul_f64(chance()), period)
}

async fn take_part(
    through: Through,
    to: String,
    me: Person,
    (rate, poses, executes): (f64, bool, bool),
) -> Result<()> {
    match through {
        Through::Client => {
            let client = Client::join(
                &to.parse()?,
                &Device::ephemeral(),
                Options::default(),
                me.clone().listener(),
            )?;
            let mut due = every(rate);
            loop {
                due.tick().await;
                client.send(&me.ping())?;
            }
        }
        Through::Replica => {
            let (mut member, mut tell) = (Member::join(&to.parse()?).await?, me.clone().listener());
            member.executes = executes;
            let (mut due, mut pose_due) = (every(rate), every(POSES_A_SECOND));
            loop {
                tokio::select! {
                    biased;
                    _ = due.tick() => member.replica.send(&encode(&me.ping())).map(drop)?,
                    _ = pose_due.tick(), if poses => member.replica.present(&[7; POSE_BYTES]),
                    heard = member.hear() => heard?,
                }
                member.work(&mut tell).await?;
            }
        }
        Through::Quinn => {
            let (mut line, mut due) = (dial(&[to]).await?, every(rate));
            loop {
                tokio::select! {
                    biased;
                    _ = due.tick() => line.say(&me.ping()).await,
                    ping = line.hear(1024) => me.hear(ping.context("the relay has gone")?),
                }
            }
        }
        Through::Nats => {
            let client = async_nats::connect(to).await?;
            let (mut all, mut due) = (client.subscribe("room").await?, every(rate));
            loop {
                tokio::select! {
                    biased;
                    _ = due.tick() => client.publish("room", encode(&me.ping()).into()).await?,
                    message = all.next() => me.hear(message.and_then(|it| decode(&it.payload)).context("no ping")?),
                }
            }
        }
        Through::Ws => {
            // Its default would clear 128 KiB for each read.
            let config = tokio_tungstenite::tungstenite::protocol::WebSocketConfig::default()
                .read_buffer_size(4096);
            let connecting = tokio_tungstenite::connect_async_with_config(
                format!("ws://{to}"),
                Some(config),
                true,
            );
            let ((mut socket, _), mut due) = (connecting.await?, every(rate));
            loop {
                tokio::select! {
                    biased;
                    _ = due.tick() => socket.send(encode(&me.ping()).into()).await?,
                    message = socket.next() => me.hear(decode(&message.context("the relay has gone")??.into_data()).context("no ping")?),
                }
            }
        }
    }
}

impl Talk {
    pub(crate) async fn run(self) -> Result<()> {
        let (latencies, mut people) = (Latencies::default(), Vec::new());
        for number in 0..self.people {
            let me = Person { number, latencies: latencies.clone() };
            people.push(spawn_local(take_part(
                self.through,
                self.to.clone(),
                me,
                (self.rate, self.poses, number % self.one_in == 0),
            )));
            sleep(Duration::from_millis(15)).await;
        }
        sleep(WARM_UP).await;
        if !self.cued {
            return self.measure(&latencies, &mut people).await;
        }
        println!("{}", json!("in"));
        while spawn_blocking(|| std::io::stdin().lines().next()).await?.is_some() {
            self.measure(&latencies, &mut people).await?;
        }
        Ok(())
    }

    async fn measure(
        &self,
        latencies: &Latencies,
        people: &mut [JoinHandle<Result<()>>],
    ) -> Result<()> {
        latencies.take();
        println!("{}", json!("measuring"));
        sleep(Duration::from_secs(self.seconds)).await;
        let measured = latencies.take();
        println!("{}", json!("measured"));
        if let Some(stopped) = people.iter_mut().find(|it| it.is_finished()) {
            bail!("someone has stopped: {:?}", stopped.await?);
        }
        println!("{}", spread(measured));
        Ok(())
    }
}
