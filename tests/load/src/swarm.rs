//! Real replicas on real connections, but many to a thread, as the peers' clients are.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use futures_util::{StreamExt, stream};
use glam::{Quat, Vec3};
use serde_json::json;
use tokio::task::{spawn_blocking, spawn_local};
use tokio::time::sleep;
use tulgey_client::{Client, Device, Event, Invite, Island, Model, Options};
use tulgey_teatime::protocol::*;
use tulgey_world::{Kind, Message, ObjectId, Placement, SpaceId, World};

use crate::line::{Line, Traffic, dial_only};
use crate::probe::Probe;
use crate::{now, random};

const JOINING_AT_ONCE: usize = 16;

pub(crate) async fn dial(addresses: &[String]) -> Result<Line> {
    Ok(dial_only(addresses, (None, Traffic::Prompt), Duration::from_secs(30)).await?)
}

pub(crate) struct Member<M: Model> {
    pub(crate) replica: Replica<M>,
    line: Line,
    /// The length of the last message's frame.
    message_bytes: usize,
    seat: Option<Seat>,
    /// Unless it is set, it reads the others' messages and drops them, as a peer's client does.
    pub(crate) executes: bool,
}

impl<M: Model> Member<M> {
    pub(crate) async fn join(invite: &Invite) -> Result<Self> {
        let (line, device) = (dial(&invite.reach.addresses).await?, Secret(random()).key_pair());
        let mut replica = Replica::new(invite, device, Attitude::TakePart, Entropy::new(random()));
        replica.connected(&line.binding);
        let mut member = Self { replica, line, message_bytes: 0, seat: None, executes: true };
        while member.replica.island().is_none() {
            member.work(&mut |_, _| {}).await?;
            if member.replica.island().is_none() {
                member.hear().await?;
            }
        }
        Ok(member)
    }

    /// Takes in one frame or datagram. It can be cancelled.
    pub(crate) async fn hear(&mut self) -> Result<()> {
        let connection = self.line.socket.connection.clone();
        tokio::select! {
            biased;
            down = self.line.hear(MAX_BULK_BYTES) => {
                let down = down.with_context(|| format!("{:?}", self.line.socket.farewell()))?;
                if let Down::Entry(Entry { what, .. }) = &down {
                    match what {
                        Happening::Arrive { seat, sender } if *sender == self.replica.sender() => self.seat = Some(*seat),
                        Happening::Message { seat, .. } if !self.executes && Some(*seat) != self.seat => return Ok(()),
                        Happening::Message { .. } if M::NAME == World::NAME => self.message_bytes = frame(&down).len(),
                        _ => {}
                    }
                }
                self.replica.receive(down)?;
            }
            Ok(bytes) = connection.read_datagram() => self.replica.receive_datagram(&bytes),
        }
        Ok(())
    }

    /// Executes and sends what is due.
    pub(crate) async fn work(&mut self, tell: &mut impl FnMut(&Island<M>, Event<M>)) -> Result<()> {
        while self.executes && self.replica.work(tell)? {}
        while let Some((lane, bytes)) = self.replica.poll_transmit(now()) {
            let connection = &self.line.socket.connection;
            match lane {
                Lane::Ordered => self.line.send.write_chunk(bytes).await?,
                Lane::Datagram => connection.send_datagram(bytes)?,
                Lane::Bulk => connection.open_uni().await?.write_chunk(bytes).await?,
            }
        }
        Ok(())
    }
}

pub(crate) async fn watch(invite: Invite, viewers: usize) -> Result<()> {
    // Each one's count of messages, poses and repairs.
    let fared = Rc::new(RefCell::new(vec![[0; 3]; viewers]));
    let mut members = Vec::new();
    let joins = (0..viewers).map(|_| Member::<Probe>::join(&invite));
    let mut joined = stream::iter(joins).buffer_unordered(JOINING_AT_ONCE).enumerate();
    while let Some((index, member)) = joined.next().await {
        let (mut member, fared) = (member?, fared.clone());
        members.push(spawn_local(async move {
            loop {
                member.hear().await?;
                let mut tell =
                    |island: &Island<Probe>, event| match (event, &mut fared.borrow_mut()[index]) {
                        (Event::Advanced, [messages, ..]) => *messages = island.model().count,
                        (Event::Presence { .. }, [_, poses, _]) => *poses += 1,
                        (Event::Standing(it), [.., repairs]) => *repairs = it.repairs.into(),
                        _ => {}
                    };
                member.work(&mut tell).await?;
            }
            #[expect(unreachable_code, reason = "it names the error's type")]
            anyhow::Ok(())
        }));
    }
    println!("{}", json!("in"));
    spawn_blocking(|| std::io::stdin().lines().count()).await?;
    ensure!(!members.iter().any(|it| it.is_finished()), "a viewer was sent away");
    let column = |index: usize| fared.borrow().iter().map(|it| it[index]).collect::<Vec<_>>();
    let (messages, poses, repairs) = (column(0), column(1), column(2).iter().sum::<u64>());
    println!(
        "{}",
        json!({ "messages": messages.iter().min(), "poses": poses.iter().min(), "repairs": repairs })
    );
    Ok(())
}

pub(crate) async fn weigh_pose(invite: Invite) -> Result<()> {
    let mut other = Member::<World>::join(&invite).await?;
    let holder =
        Client::<World>::join(&invite, &Device::ephemeral(), Options::default(), |_, _| {})?;
    let space = SpaceId::HOME;
    holder.send(&Message::Enter { space, name: "Holder".into() })?;
    let made = holder.send(&Message::Create { space, kind: Kind::Box, properties: Vec::new() })?;
    let id = ObjectId::made_by(&holder.sender(), made);
    holder.send(&Message::Grab { id })?;
    // Enough for its numbers to be as long as they are for the rest of a day.
    for step in 0..17_000 {
        let turn = step as f32 / 100.0;
        let placement = Placement {
            at: Vec3::new(turn.sin(), 1.3, turn.cos()),
            rotation: Quat::from_rotation_y(turn),
        };
        holder.send(&Message::Hold { id, placement })?;
    }
    while holder.unsaved() > 0 {
        tokio::select! {
            heard = other.hear() => heard?,
            () = sleep(Duration::from_millis(100)) => {}
        }
        other.work(&mut |_, _| {}).await?;
    }
    println!("{}", json!(other.message_bytes));
    Ok(())
}
