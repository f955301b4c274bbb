//! The agent: takes part with no window, driven by JSON lines. `docs/agent.md` is its manual.
//!
//! One thread reads commands and sends changes on without waiting. Another answers them in order,
//! each when this replica has executed it. The main thread keeps grabs alive and watches for the end.

mod building;
mod command;
mod fields;
mod files;
mod listing;
mod moving;
mod notes;
mod people;
mod query;
mod scripting;
mod shot;
mod spaces;
mod stance;

use std::io::{self, BufRead, BufReader, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use serde::Serialize;
use serde_json::json;
use tulgey_client::{Event, Invite, Options, Role, Ticket};
use tulgey_world::{Message, STALL, Signal};

use crate::desktop::stop::Stop;
use crate::home::Home;
use crate::visit::Visit;
use building::Builder;
use command::Command;
use files::Errand;
use notes::Notes;
use query::Heads;
use scripting::Watch;
use shot::Camera;
use stance::Stance;

const MAX_LINE_BYTES: u64 = 1 << 20;
/// Beyond this many unanswered commands, input waits.
const MAX_UNANSWERED: usize = 4096;

type Outcome = (Ticket, Result<(), String>);

enum Reply {
    Ready(String),
    /// This line, unless the message is refused.
    After(Ticket, String),
    /// A success, which has to be printed before any signal.
    Watching(mpsc::Sender<()>),
}

fn success(body: impl Serialize) -> Result<String> {
    #[derive(Serialize)]
    struct Success<T> {
        ok: bool,
        #[serde(flatten)]
        body: T,
    }
    Ok(serde_json::to_string(&Success { ok: true, body })?)
}

fn failure(why: &dyn std::fmt::Display) -> String {
    format!(r#"{{"ok":false,"error":{}}}"#, json!(why.to_string()))
}

pub(crate) fn run(
    invite: &Invite,
    home: Home,
    name: String,
    options: Options,
    stop: &Stop,
) -> Result<()> {
    let (outcome, outcomes) = mpsc::channel();
    let (refusal, refusals) = mpsc::channel();
    let (heads, stirred) = (Heads::default(), Arc::<AtomicBool>::default());
    let watch = Watch::new();
    let (heard, stir, watching, ending) =
        (heads.clone(), stirred.clone(), watch.clone(), watch.clone());
    let (visit, mailbox) =
        Visit::begin(invite, &home.device, Some(name), options, move |event| match event {
            Event::Outcome(ticket, result) => {
                if result.is_err() {
                    _ = refusal.send(ticket);
                }
                _ = outcome.send((ticket, result));
            }
            Event::Loaded | Event::Signal(Signal::People) => stir.store(true, Ordering::Relaxed),
            Event::Signal(Signal::Notice(notice)) => watching.hear(&notice),
            Event::Presence { from, bytes, .. } => heard.hear(&from, &bytes),
            _ => {}
        })?;
    stop.defer();
    let (reply, replies) = mpsc::sync_channel(MAX_UNANSWERED);
    let builder = Builder::new(Stance::new(visit.clone(), stirred), Notes::new(refusals), watch);
    let home = Arc::new(home);
    let keeper = home.clone();
    let reader = thread::spawn(move || {
        read(builder, Camera::new(mailbox, home.clone()), (&heads, &home), &reply)
    });
    let answering = visit.clone();
    let answerer = thread::spawn(move || -> Result<()> {
        answer(&replies, &outcomes, &answering)?;
        answering.client.sync()?;
        ending.end();
        Ok(())
    });

    let mut renewed = Instant::now();
    while !answerer.is_finished() && !stop.is_asked() && visit.check().is_ok() {
        thread::sleep(Duration::from_millis(10));
        keeper.log_forks(&visit);
        if renewed.elapsed() > STALL / 6 {
            renewed = Instant::now();
            renew_grips(&visit);
        }
    }
    keeper.log_forks(&visit);
    let mut result = visit.check();
    for thread in [answerer, reader].into_iter().filter(|thread| thread.is_finished()) {
        result = result.and(
            thread.join().unwrap_or_else(|_| Err(anyhow!("The agent met a fault in the program."))),
        );
    }
    visit.end();
    result
}

/// Reads a line and does nothing, for the fuzzer.
#[doc(hidden)]
pub fn is_agent_command(line: &[u8]) -> bool {
    Command::parse(line).is_ok()
}

fn renew_grips(visit: &Visit) {
    let me = visit.me();
    let holding =
        visit.client.read(move |island| island.model().grips().values().any(|grip| grip.by == me));
    if holding == Ok(true) && visit.client.standing().connected {
        _ = visit.client.send(&Message::StillHolding);
    }
}

fn read(
    mut builder: Builder,
    mut camera: Camera,
    (heads, home): (&Heads, &Arc<Home>),
    replies: &SyncSender<Reply>,
) -> Result<()> {
    let unreadable = |error: io::Error| anyhow!("Standard input can't be read: {error}.");
    let (mut input, mut line) = (BufReader::new(crate::files::decoded(io::stdin())), Vec::new());
    loop {
        line.clear();
        let length = input
            .by_ref()
            .take(MAX_LINE_BYTES + 1)
            .read_until(b'\n', &mut line)
            .map_err(unreadable)?;
        let reply = if length == 0 {
            return Ok(());
        } else if length as u64 > MAX_LINE_BYTES && !line.ends_with(b"\n") {
            input.skip_until(b'\n').map_err(unreadable)?;
            Err(anyhow!("The line is over the limit of 1 MiB."))
        } else if line.trim_ascii().is_empty() {
            continue;
        } else {
            Command::parse(&line)
                .and_then(|command| obey(command, &mut builder, &mut camera, heads, home))
        };
        if replies.send(reply.unwrap_or_else(|why| Reply::Ready(failure(&why)))).is_err() {
            return Ok(());
        }
    }
}

fn obey(
    command: Command,
    builder: &mut Builder,
    camera: &mut Camera,
    heads: &Heads,
    home: &Arc<Home>,
) -> Result<Reply> {
    match command {
        Command::Change(message) => builder.send(&message),
        Command::Build { gesture, job } => builder.build(gesture, *job),
        Command::Sense(sensing) => {
            let replies = sensing.messages().into_iter().map(|message| builder.send(&message));
            // The first is the one that can be refused.
            Ok(replies.collect::<Result<Vec<_>>>()?.remove(0))
        }
        Command::Watch => {
            builder.watch.is_on.store(true, Ordering::Relaxed);
            Ok(Reply::Watching(builder.watch.answered.clone()))
        }
        Command::Journey(journey) => journey.make(&mut builder.stance, home),
        Command::Manage(managing) => managing.run(&builder.stance),
        Command::Move(moving) => moving.run(&builder.stance.visit, home),
        Command::Keep(name) => builder.keep(name),
        Command::Pace(pacing) => builder.pace(pacing),
        Command::Errand(errand) => {
            if let Errand::Replace { id, .. } = errand {
                builder.notes.forget(id);
            }
            errand.run(&builder.stance.visit, home)
        }
        Command::Query(query) => {
            // It must see what the commands before it did.
            builder.stance.visit.client.settle()?;
            query.answer(&builder.stance.visit, camera, heads, &mut builder.notes).map(Reply::Ready)
        }
    }
}

fn answer(replies: &Receiver<Reply>, outcomes: &Receiver<Outcome>, visit: &Visit) -> Result<()> {
    for reply in replies {
        let line = match reply {
            Reply::Ready(line) => line,
            Reply::Watching(answered) => {
                crate::desktop::print_line(&success(json!({}))?)?;
                _ = answered.send(());
                continue;
            }
            Reply::After(awaited, line) => loop {
                match outcomes.recv_timeout(Duration::from_millis(200)) {
                    Ok((ticket, Ok(()))) if ticket == awaited => break line,
                    Ok((ticket, Err(why))) if ticket == awaited => break failure(&why),
                    Ok((_, Err(why))) => {
                        log::warn!("A change that was answered earlier no longer applies: {why}")
                    }
                    Ok((_, Ok(()))) => {}
                    Err(RecvTimeoutError::Timeout)
                        if visit.client.standing().role > Some(Role::Viewer) => {}
                    Err(RecvTimeoutError::Timeout) => {
                        break failure(
                            &"This agent has been made a viewer, so the change waits until it may send again.",
                        );
                    }
                    Err(_) => break failure(&tulgey_client::Error::Stopped),
                }
            },
        };
        crate::desktop::print_line(&line)?;
    }
    Ok(())
}
