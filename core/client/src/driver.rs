//! A replica's thread: joins it to a connection, a clock and its client's commands.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::mpsc::UnboundedReceiver;
use tokio::task::JoinHandle;
use tokio::time::{Instant, MissedTickBehavior};
use tulgey_teatime::protocol::{Farewell, Reach, Replica, Seq};
use tulgey_teatime::{Event, Failure, Island, Model, Time};

use crate::dial::{FIRST_CONTACT, dial};
use crate::line::Line;
use crate::session::{Incoming, Session};
use crate::shared::{Command, Reader, Shared, State};
use crate::side::{Route, Side};
use crate::{Assets, Error};

const TICK: Duration = Duration::from_millis(250);
/// Heartbeats come at least four times a second, so a link that is silent for 3 s is dead.
const QUIET_TICKS: u32 = 12;
/// In a fleet another reflector is waiting, so a wrong guess costs less than waiting does.
const QUIET_TICKS_IN_A_FLEET: u32 = 5;
/// Forwarding addresses in a row that are followed without a pause. More would be a loop.
const MAX_HOPS: u32 = 8;
/// One try at reconnecting. quinn's own retries grow too far apart after this.
const REDIAL_FOR: Duration = Duration::from_millis(2500);
/// Tries at connecting start at least this far apart.
const REDIAL_EVERY: Duration = Duration::from_millis(200);
/// How long the last one out waits for its checkpoint to be stored.
const LAST_CHECKPOINT: Duration = Duration::from_secs(5);
/// How much is taken from the network or the client before the island gets a turn.
const BATCH: usize = 1024;

pub(crate) type Listener<M> = Box<dyn FnMut(&Island<M>, Event<M>) + Send>;

enum Link {
    Dialling(JoinHandle<Result<Line, Error>>),
    Up(Session),
}

enum Wake {
    Dialled(Result<Line, Error>),
    Arrived(Incoming),
}

impl Link {
    async fn next(&mut self) -> Wake {
        match self {
            Self::Dialling(task) => Wake::Dialled(task.await.unwrap_or(Err(Error::Stopped))),
            Self::Up(session) => {
                Wake::Arrived(session.incoming.recv().await.unwrap_or(Incoming::Ended))
            }
        }
    }
}

enum Course {
    Joining,
    Staying,
    Saving { until: Instant },
    Checkpointing { after: Seq, until: Instant },
}

pub(crate) struct Driver<M: Model> {
    replica: Replica<M>,
    reach: Reach,
    shared: Arc<Shared<M>>,
    side: Arc<Side>,
    /// Where the connection leads, once the replica is in.
    route: Route,
    listener: Listener<M>,
    readers: BTreeMap<Time, Vec<Reader<M>>>,
    course: Course,
    started: Instant,
    next_dial: Instant,
    hops: u32,
    /// It has been told to connect elsewhere.
    redirect: Option<Reach>,
}

/// A model may run an interpreter, whose depth it has to limit alike for every platform and build.
const STACK_BYTES: usize = 64 << 20;

pub(crate) fn spawn<M: Model>(
    mut driver: Driver<M>,
    commands: UnboundedReceiver<Command<M>>,
    assets: Assets,
) -> Result<(), Error> {
    std::thread::Builder::new().name("replica".into()).stack_size(STACK_BYTES).spawn(
        move || {
            let result = catch_unwind(AssertUnwindSafe(|| on_runtime(driver.run(commands))));
            let error =
                result.ok().and_then(|result| result.flatten().err()).unwrap_or(Error::Stopped);
            driver.shared.update(|state| {
                state.standing.connected = false;
                state.knockers.clear();
                state.ended = Some(error);
            });
            driver.side.route.send_replace(Route::Ended);
            assets.end();
        },
    )?;
    Ok(())
}

/// Runs `work` on this thread, and doesn't wait afterwards for a name lookup that hangs.
pub(crate) fn on_runtime<T>(work: impl Future<Output = T>) -> Result<T, Error> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(work);
    runtime.shutdown_background();
    Ok(result)
}

/// Waits for `work` on another thread, so that the caller may be inside an async runtime itself.
pub(crate) fn on_own_thread<T: Send>(
    work: impl Future<Output = Result<T, Error>> + Send,
) -> Result<T, Error> {
    let result = std::thread::scope(|scope| scope.spawn(|| on_runtime(work)).join());
    result.map_err(|_| Error::Stopped)??
}

impl<M: Model> Driver<M> {
    pub(crate) fn new(
        replica: Replica<M>,
        reach: Reach,
        shared: Arc<Shared<M>>,
        side: Arc<Side>,
        listener: Listener<M>,
    ) -> Self {
        let (readers, course, started) = (BTreeMap::new(), Course::Joining, Instant::now());
        let (route, next_dial) = (Route::Lost, started);
        Self {
            replica,
            reach,
            shared,
            side,
            route,
            listener,
            readers,
            course,
            started,
            next_dial,
            hops: 0,
            redirect: None,
        }
    }

    async fn run(&mut self, commands: UnboundedReceiver<Command<M>>) -> Result<(), Error> {
        let mut link = self.dial()?;
        let result = self.follow(&mut link, commands).await;
        if let Link::Up(session) = &link {
            session.socket.hang_up().await;
        }
        result
    }

    async fn follow(
        &mut self,
        link: &mut Link,
        mut commands: UnboundedReceiver<Command<M>>,
    ) -> Result<(), Error> {
        let mut ticks = tokio::time::interval(TICK);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let (mut batch, mut busy) = (Vec::new(), false);
        loop {
            tokio::select! {
                _ = commands.recv_many(&mut batch, BATCH) => batch.drain(..).for_each(|command| self.obey(command)),
                wake = link.next() => self.wake(link, wake)?,
                _ = ticks.tick() => {
                    self.shared.state().link = if let Link::Up(session) = link { session.figures() } else { Default::default() };
                    let patience = if self.replica.fleet().is_empty() { QUIET_TICKS } else { QUIET_TICKS_IN_A_FLEET };
                    if let Link::Up(session) = link && session.check_quiet() >= patience {
                        self.wake(link, Wake::Arrived(Incoming::Ended))?;
                    }
                }
                () = tokio::task::yield_now(), if busy => {}
            }
            if let Some(reach) = self.redirect.take() {
                self.go_to(reach);
                self.replica.disconnected();
                if let Link::Dialling(task) = std::mem::replace(link, self.dial()?) {
                    task.abort();
                }
            }
            busy = self.work()?;
            if self.has_left() {
                return Ok(());
            }
            if let Link::Up(session) = link {
                while let Some((lane, bytes)) = self.replica.poll_transmit(self.started.elapsed()) {
                    session.transmit(lane, bytes);
                }
            }
            if busy {
                // Lets quinn acknowledge and send, however much is waiting to be done here.
                tokio::task::yield_now().await;
            }
        }
    }

    fn go_to(&mut self, reach: Reach) {
        self.replica.moved();
        self.shared.update(|state| (state.reach, state.moved_to) = (Some(reach.clone()), None));
        (self.reach, self.hops) = (reach, self.hops + 1);
        if self.hops <= MAX_HOPS {
            self.next_dial = Instant::now();
        }
    }

    fn dial(&mut self) -> Result<Link, Error> {
        let patience = match self.course {
            Course::Joining => FIRST_CONTACT.checked_sub(self.started.elapsed()),
            _ => Some(REDIAL_FOR),
        };
        let patience = patience.ok_or_else(|| Error::Busy(self.reach.addresses.join(" or ")))?;
        let (mut reach, start) = (self.reach.clone(), self.next_dial.max(Instant::now()));
        reach.addresses.extend(self.shared.state().moved_to.clone());
        let others = self.replica.fleet().iter().filter(|it| !reach.addresses.contains(it));
        reach.addresses.extend(others.cloned().collect::<Vec<_>>());
        self.next_dial = start + REDIAL_EVERY;
        Ok(Link::Dialling(tokio::spawn(async move {
            tokio::time::sleep_until(start).await;
            dial(reach, patience).await
        })))
    }

    fn wake(&mut self, link: &mut Link, wake: Wake) -> Result<(), Error> {
        match (wake, &mut *link) {
            (Wake::Dialled(Ok(line)), _) => {
                let moved = !self.reach.addresses.contains(&line.address);
                self.shared.state().moved_to = moved.then(|| line.address.clone());
                self.route = Route::Up(
                    line.socket.connection.remote_address(),
                    line.fingerprint,
                    line.binding,
                );
                self.replica.connected(&line.binding);
                *link = Link::Up(Session::new(line));
            }
            (Wake::Dialled(Err(error)), _) if matches!(self.course, Course::Joining) => {
                return Err(error);
            }
            (Wake::Arrived(first), Link::Up(session)) => {
                let more = std::iter::from_fn(|| session.incoming.try_recv().ok()).take(BATCH);
                let mut ended = false;
                for incoming in std::iter::once(first).chain(more) {
                    match incoming {
                        Incoming::Frame(frame) => self.replica.receive(frame)?,
                        Incoming::Datagram(bytes) => self.replica.receive_datagram(&bytes),
                        Incoming::Ended => ended = true,
                    }
                }
                if ended {
                    // Room may come, and work that is not saved must not be given up for the lack of it.
                    let is_in = !matches!(self.course, Course::Joining);
                    let may_pass =
                        |it: &Farewell| matches!(it, Farewell::Full | Farewell::Limit(_));
                    let farewell = session.socket.farewell().filter(|it| !(is_in && may_pass(it)));
                    if let Some(Farewell::Moved(reach)) = farewell {
                        self.go_to(reach);
                    } else if let Some(refusal) =
                        farewell.and_then(|it| Failure::of(&it, M::NAME, M::VERSION))
                    {
                        return Err(refusal.into());
                    }
                    self.replica.disconnected();
                    *link = self.dial()?;
                }
            }
            _ => *link = self.dial()?,
        }
        Ok(())
    }

    fn obey(&mut self, command: Command<M>) {
        match command {
            // The handle has made the replica's checks already.
            Command::Send(message) => {
                _ = self.replica.queue(&message);
                self.shared.give_back(message);
            }
            Command::Present(bytes) => {
                self.replica.present(&bytes);
                self.shared.give_back(bytes);
            }
            Command::Read(reader) => reader(self.replica.island()),
            Command::ReadAt(time, reader) if self.replica.mark(time) => {
                self.readers.entry(time).or_default().push(reader);
            }
            Command::ReadAt(_, reader) => reader(None),
            Command::List(name) => self.replica.list_as(name),
            Command::Admit(id, role) => self.replica.admit(id, role),
            Command::Decline(id) => self.replica.decline(id),
            Command::Wish(wish, answer) => {
                let is_granted = self.replica.pursue(wish, crate::people::date_ms());
                _ = answer.send(is_granted.map(|it| (it, self.replica.secret_for(wish))));
            }
            Command::Move(order) => self.replica.ask_to_move(order),
            Command::Salvage(answer) => _ = answer.send(self.replica.salvage()),
            Command::Redirect(reach) => self.redirect = Some(reach),
            Command::Uploads => {
                let trouble = self.shared.state().uploads.trouble.clone();
                self.replica.set_asset_trouble(trouble);
            }
            Command::Leave(patience) => {
                // Any longer would overflow the clock, and is as good as for ever.
                let patience = patience.min(Duration::from_secs(u32::MAX.into()));
                self.course = Course::Saving { until: Instant::now() + patience };
            }
        }
    }

    fn work(&mut self) -> Result<bool, Error> {
        self.side.follow(&self.replica, self.route);
        let Self { replica, shared, listener, readers, .. } = self;
        if let Some(hindrance) = replica.take_hindrance() {
            shared.update(|state| state.hindrance = Some(hindrance));
        }
        // Before any event, as a viewer who has been given a seat greets in that.
        let grants = replica.access().map_or(0, |(roster, _)| roster.grants().len());
        if shared.state().grants != grants {
            shared.update(|state| (state.grants, state.watching) = (grants, replica.is_watching()));
        }
        let mut executed = None;
        let busy = replica.work(&mut |island, event| {
            match &event {
                Event::Outcome(ticket, _) => executed = executed.max(Some(*ticket)),
                Event::Reached(time) => {
                    for reader in readers.remove(time).unwrap_or_default() {
                        reader(Some(island).filter(|island| island.now() == *time));
                    }
                }
                Event::Arrived => {
                    let greeting = shared.state().greeting.clone();
                    greeting.map(|greeting| shared.send(greeting));
                }
                Event::Knock(knocker) => {
                    shared.state().knockers.insert(knocker.id, knocker.clone());
                }
                Event::KnockOver(id, _) => _ = shared.state().knockers.remove(id),
                _ => {}
            }
            listener(island, event);
        })?;
        if matches!(self.course, Course::Joining) && replica.island().is_some() {
            self.course = Course::Staying;
        }
        let joined = !matches!(self.course, Course::Joining);
        if replica.standing().connected {
            self.hops = 0;
        }
        let (was_joined, was) = {
            let state = shared.state();
            (state.joined, state.standing.clone())
        };
        if executed.is_some() || joined != was_joined || was != *replica.standing() {
            match (was_joined, was.connected, replica.standing().connected) {
                (true, true, false) if self.hops > 0 => {
                    log::info!("The world has moved to another reflector.")
                }
                (true, true, false) => log::warn!("The reflector is out of reach. Reconnecting."),
                (true, false, true) => log::info!("Connected again."),
                _ => {}
            }
            shared.update(|state| {
                state.standing.clone_from(replica.standing());
                state.executed = state.executed.max(executed.unwrap_or_default());
                (state.joined, state.watching) = (joined, replica.is_watching());
            });
        }
        Ok(busy)
    }

    fn has_left(&mut self) -> bool {
        let is_saving = |state: &State| state.unsaved() + state.uploads.under_way() > 0;
        match self.course {
            Course::Joining | Course::Staying => false,
            Course::Saving { until }
                if (is_saving(&self.shared.state()) && !self.replica.is_watching())
                    || self.replica.is_listing() =>
            {
                Instant::now() >= until
            }
            Course::Saving { .. } => {
                let Some(after) = self.replica.ask_for_last_checkpoint() else { return true };
                self.course =
                    Course::Checkpointing { after, until: Instant::now() + LAST_CHECKPOINT };
                false
            }
            Course::Checkpointing { after, until } => {
                self.replica.checkpoint() > after
                    || !self.replica.standing().connected
                    || Instant::now() >= until
            }
        }
    }
}
