mod access;
mod audience;
mod checkpoints;
mod crashes;
mod golden;
mod golden_moving;
mod golden_people;
mod golden_side;
mod moving;
mod mutation;
mod repair;
mod seeds;
mod storage;
mod upgrade;
mod world;

use std::time::Duration;

use tulgey_teatime::Role;

use crate::checks::{self, Checked, Violation};
use crate::host::Ending;
use crate::model::{Author, Deed};
use crate::party::Life;
use crate::sim::{Person, Sim};

const SECOND: Duration = Duration::from_secs(1);

/// An island where a party of each role has settled in. Their numbers count from 0.
fn gathered(roles: &[Role]) -> Result<Sim, Violation> {
    let mut sim = Sim::new(0);
    for role in roles {
        sim.join(*role)?;
    }
    Ok(sim)
}

impl Sim {
    fn join(&mut self, role: Role) -> Result<Author, Violation> {
        let author = self.start(Person::new(1 + self.parties.len() as u8, role));
        self.settle()?;
        Ok(author)
    }

    /// Has `author` send `count` notes, and waits until they are saved.
    fn write(&mut self, author: Author, count: usize) -> Checked {
        (0..count).try_for_each(|_| self.send(author, Deed::Write("a few words".repeat(9))))?;
        self.settle()
    }

    fn leave(&mut self, author: Author) -> Checked {
        self.parties[author].leave(&mut self.net);
        self.run_for(SECOND / 10)
    }

    fn restart(&mut self, ending: Ending) {
        self.host.crash(ending, &mut self.net);
        self.heal();
    }

    /// How many of `author`'s notes `witness` holds.
    fn holds(&self, witness: Author, author: Author) -> u64 {
        self.parties[witness].pages().unwrap().reached(author)
    }

    fn repairs(&self) -> Vec<u32> {
        self.parties.iter().map(|party| party.standing().repairs).collect()
    }

    fn agree(&mut self) -> bool {
        checks::agree_now(self).unwrap()
    }

    fn failure(&self, author: Author) -> &str {
        match &self.parties[author].life {
            Life::Failed(why) => why,
            life => panic!("party {author} is {life:?}"),
        }
    }
}
