//! What an editor does about strangers: listing the island, and answering knocks.

use tulgey_teatime::protocol::tidy_name;
use tulgey_teatime::{KnockId, Knocker, Model, Role};

use crate::Client;
use crate::shared::Command;

/// Why an island was not listed, or a knock not answered.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DoorError {
    /// This device's role is too low.
    #[error("Only an editor or owner can do that, so ask one of them.")]
    NotAnEditor,
    /// The role that was chosen is above this device's own.
    #[error("You can't give a role above your own, so choose a lower one.")]
    AboveOwnRole,
    /// Nothing of the name can be shown.
    #[error("A listed world needs a name, so give it one.")]
    Unnamed,
    /// The knock's code hasn't come yet.
    #[error("The knock has no code yet, so wait a moment.")]
    NoCodeYet,
    /// The knock has been answered or withdrawn.
    #[error("That knock is over.")]
    Over,
    /// The client has stopped.
    #[error("The connection to the world has ended.")]
    Stopped,
}

/// None of these waits, and all may be called from the event callback.
impl<M: Model> Client<M> {
    /// Lets anyone who can reach the reflector see the island under `name`, which is not sealed, and
    /// knock. `None` unlists it. The name is cut to one line of 64 characters.
    /// [`Standing::listing`](crate::Standing::listing) changes once the reflector has saved it, which
    /// [`leave`](Self::leave) waits for.
    pub fn list_as(&self, name: Option<&str>) -> Result<(), DoorError> {
        self.editing_role()?;
        match name.map(tidy_name) {
            Some(name) if name.is_empty() => Err(DoorError::Unnamed),
            name => self.command(Command::List(name)),
        }
    }

    /// Those who are knocking now, the earliest first.
    pub fn knockers(&self) -> Vec<Knocker> {
        self.shared.state().knockers.values().cloned().collect()
    }

    /// Lets a knocker in for good. A device that already has a higher role keeps it.
    /// [`Event::KnockOver`](crate::Event::KnockOver) tells whose answer came first.
    pub fn admit(&self, id: KnockId, role: Role) -> Result<(), DoorError> {
        if role > self.editing_role()? {
            return Err(DoorError::AboveOwnRole);
        }
        self.knocker(id)?.code.ok_or(DoorError::NoCodeYet)?;
        self.command(Command::Admit(id, role))
    }

    /// Turns a knocker away, which shows them that someone is here. Ignoring them doesn't.
    pub fn decline(&self, id: KnockId) -> Result<(), DoorError> {
        self.knocker(id)?;
        self.command(Command::Decline(id))
    }

    fn editing_role(&self) -> Result<Role, DoorError> {
        let role = self.shared.state().standing.role;
        role.filter(|role| *role >= Role::Editor).ok_or(DoorError::NotAnEditor)
    }

    fn knocker(&self, id: KnockId) -> Result<Knocker, DoorError> {
        self.shared.state().knockers.get(&id).cloned().ok_or(DoorError::Over)
    }

    fn command(&self, command: Command<M>) -> Result<(), DoorError> {
        self.shared.commands.send(command).map_err(|_| DoorError::Stopped)
    }
}
