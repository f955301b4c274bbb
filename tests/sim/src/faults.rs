//! Everything that a seed can make go wrong.

use std::time::Duration;

use tulgey_teatime::Role;
use tulgey_teatime::protocol::Attitude;

use crate::checks::Checked;
use crate::disk::Health;
use crate::host::Ending;
use crate::model::{Author, Field};
use crate::network::{Path, Way};
use crate::sim::{Person, Sim};
use crate::tally::Seen;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Fault {
    Join,
    Leave,
    ReplicaCrash,
    BadPath,
    Cut,
    Partition,
    Sleep,
    Slowness,
    Flip(Field),
    Stop,
    Crash(Ending),
    CrashInStore,
    SlowDisk,
    Disk(Health),
    DamageCheckpoint,
    /// An owner changes the world's key, as a removal does.
    NewKey,
}

/// Those that seldom bite are here twice.
pub(crate) const FAULTS: [Fault; 22] = [
    Fault::Join,
    Fault::Leave,
    Fault::ReplicaCrash,
    Fault::BadPath,
    Fault::Cut,
    Fault::Partition,
    Fault::Sleep,
    Fault::Slowness,
    Fault::Slowness,
    Fault::Flip(Field::Score),
    Fault::Flip(Field::Margin),
    Fault::Stop,
    Fault::Crash(Ending::Kill),
    Fault::Crash(Ending::PowerCut),
    Fault::CrashInStore,
    Fault::CrashInStore,
    Fault::SlowDisk,
    Fault::Disk(Health::Full),
    Fault::Disk(Health::Failing),
    Fault::DamageCheckpoint,
    Fault::NewKey,
    Fault::NewKey,
];

const MOST_RUNNING: usize = 6;

impl Sim {
    pub(crate) fn start_anyone(&mut self) {
        let random = &mut self.net.random;
        let (role, seen) = random.one_of([
            (Role::Owner, Seen::Owner),
            (Role::Editor, Seen::Editor),
            (Role::Editor, Seen::Editor),
            (Role::Visitor, Seen::Visitor),
            (Role::Visitor, Seen::Visitor),
            (Role::Viewer, Seen::Viewer),
        ]);
        // Mostly a device of that role's own. Sometimes a viewer's, which the invite raises.
        let device = 1 + random.one_of([role as u8, role as u8, 4 + role as u8, 0]);
        let mut person = Person::new(device, role);
        self.net.tally.note(seen);
        if random.percent(15) {
            person.attitude = Attitude::Watch;
            self.net.tally.note(Seen::Watcher);
        }
        self.start(person);
    }

    pub(crate) fn inject(&mut self, fault: Fault) -> Checked {
        let running: Vec<_> = self.running().map(|party| party.author).collect();
        let victim = self.net.random.pick(&running);
        log::info!("{:.3?}: {fault:?}, party {victim:?}", self.net.now);
        match (fault, victim) {
            (Fault::Join, _) if running.len() < MOST_RUNNING => self.start_anyone(),
            (Fault::Stop, _) => self.host.stop(&mut self.net)?,
            (Fault::Crash(ending), _) => self.host.crash(ending, &mut self.net),
            (Fault::CrashInStore, _) => {
                self.host.disk.drive().fuse = Some(1 + self.net.random.below(24));
            }
            (Fault::SlowDisk, _) => {
                self.host.disk_delay = Duration::from_millis(self.net.random.one_of([3, 80, 900]));
            }
            (Fault::Disk(health), _) => self.host.disk.drive().health = health,
            (Fault::DamageCheckpoint, _) => self.damage_checkpoint(),
            (Fault::NewKey, _) => {
                for author in running {
                    if self.parties[author].ask_for_new_key() {
                        self.net.tally.note(Seen::NewKey);
                    }
                }
            }
            (_, Some(victim)) => self.afflict(victim, fault),
            (_, None) => self.start_anyone(),
        }
        Ok(())
    }

    fn afflict(&mut self, victim: Author, fault: Fault) {
        let (party, net) = (&mut self.parties[victim], &mut self.net);
        let longest = net.random.one_of([500, 4000, 14_000]);
        let until = net.now + net.random.millis(50..longest);
        let seen = match (fault, party.connection()) {
            (Fault::Leave, _) => {
                party.leave(net);
                Seen::Departure
            }
            (Fault::ReplicaCrash, _) => {
                party.crash(net);
                self.start_anyone();
                Seen::ReplicaCrash
            }
            (Fault::BadPath, _) => {
                net.paths[victim] = Path {
                    latency: net.random.millis(1..150),
                    jitter: net.random.millis(0..120),
                    loss_percent: net.random.one_of([0, 2, 10, 40]),
                    ..net.paths[victim]
                };
                return;
            }
            (Fault::Cut, Some(id)) => {
                let told = net.random.one_of::<&[Way], 4>([
                    &[Way::Up, Way::Down],
                    &[Way::Up],
                    &[Way::Down],
                    &[],
                ]);
                net.cut(id, told);
                if told.len() == 2 { Seen::StreamCut } else { Seen::HalfOpen }
            }
            (Fault::Partition, _) => {
                let everyone = net.random.percent(25);
                let paths =
                    if everyone { &mut net.paths[..] } else { &mut net.paths[victim..=victim] };
                paths.iter_mut().for_each(|path| path.blocked_until = until);
                Seen::Partition
            }
            (Fault::Sleep, _) => {
                party.asleep_until = until;
                Seen::Sleep
            }
            (Fault::Slowness, _) => {
                party.slow = (
                    net.now + net.random.millis(4000..30_000),
                    net.random.one_of([1, 30, 100, 100]),
                );
                Seen::Slowness
            }
            (Fault::Flip(field), _) => {
                if !party.corrupt(|snapshot| field.flip(snapshot, net.random.below(64))) {
                    return;
                }
                if matches!(field, Field::Score) { Seen::DigestFlip } else { Seen::HiddenFlip }
            }
            _ => return,
        };
        self.net.tally.note(seen);
    }

    /// Never the only good one: that takes a backup to mend.
    fn damage_checkpoint(&mut self) {
        if std::mem::take(&mut self.host.has_spare_checkpoint) {
            self.host.crash(Ending::Kill, &mut self.net);
            let (names, random) = (self.host.disk.in_use("checkpoint"), &mut self.net.random);
            let name = &names[names.len() - 1 - random.below(2)];
            self.host.disk.alter(name, |bytes| {
                let at = random.below(bytes.len());
                if random.percent(50) { bytes[at] ^= 1 } else { bytes.truncate(at) }
            });
            self.net.tally.note(Seen::CheckpointDamaged);
        }
    }

    /// Ends every fault, though not what faults have left behind.
    pub(crate) fn heal(&mut self) {
        log::info!("{:.3?}: all heals", self.net.now);
        let latency = Duration::from_millis(2);
        self.net.paths.fill(Path { latency, ..Path::default() });
        self.net.answering = [true; 2];
        self.host.disk_delay = latency;
        let mut drive = self.host.disk.drive();
        (drive.health, drive.fuse) = (Health::Working, None);
        for party in &mut self.parties {
            (party.asleep_until, party.slow) = Default::default();
        }
    }
}
