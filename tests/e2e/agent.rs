//! Talks to `tulgey agent`.

use std::process::Command;

use glam::Vec3;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::programs::{Home, Running};
use crate::support::{wait_for, wait_for_some};

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub(crate) struct Object {
    pub(crate) id: String,
    pub(crate) kind: String,
    pub(crate) name: String,
    pub(crate) at: Vec3,
    pub(crate) size: Vec3,
    pub(crate) color: String,
    pub(crate) physics: bool,
    pub(crate) parent: Option<String>,
    pub(crate) velocity: Vec3,
    pub(crate) held_by: Option<String>,
}

pub(crate) struct Agent {
    pub(crate) running: Running,
    _home: Home,
}

impl Agent {
    /// Someone new, on a device of their own.
    pub(crate) fn join(invite: &str, name: &str) -> Self {
        Self::join_by(invite, name, |command| command)
    }

    /// On a device that has been used before.
    pub(crate) fn join_from(home: &Home, invite: &str, name: &str) -> Self {
        Self::join_by(invite, name, |_| home.tulgey(&["agent", invite, "--name", name]))
    }

    /// `adapt` may change the command, or put it inside another.
    pub(crate) fn join_by(
        invite: &str,
        name: &str,
        adapt: impl FnOnce(Command) -> Command,
    ) -> Self {
        let home = Home::new();
        let running = Running::start(&mut adapt(home.tulgey(&["agent", invite, "--name", name])));
        let mut agent = Self { running, _home: home };
        agent.sync();
        agent
    }

    /// Sends a command without waiting for its reply.
    pub(crate) fn tell(&mut self, command: Value) {
        self.running.write(format!("{command}\n").as_bytes());
    }

    #[track_caller]
    pub(crate) fn any_reply(&mut self) -> Value {
        serde_json::from_str(&self.running.line()).unwrap()
    }

    /// The next reply, which has to be a success.
    #[track_caller]
    pub(crate) fn reply(&mut self) -> Value {
        let reply = self.any_reply();
        assert_eq!(reply["ok"], true, "{reply}");
        reply
    }

    #[track_caller]
    pub(crate) fn ask(&mut self, command: Value) -> Value {
        self.tell(command);
        self.reply()
    }

    /// Why a command is refused, as it has to be.
    #[track_caller]
    pub(crate) fn refusal(&mut self, command: Value) -> String {
        self.tell(command);
        let reply = self.any_reply();
        assert_eq!(reply["ok"], false, "{reply}");
        reply["error"].as_str().unwrap().to_owned()
    }

    /// Creates a box, unless `fields` name another kind, and gives its id.
    #[track_caller]
    pub(crate) fn create(&mut self, mut fields: Value) -> String {
        fields["do"] = json!("create");
        fields["kind"] = fields.get("kind").cloned().unwrap_or(json!("box"));
        self.make(fields)
    }

    /// Gives the id in the reply.
    #[track_caller]
    pub(crate) fn make(&mut self, command: Value) -> String {
        self.ask(command)["id"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub(crate) fn sync(&mut self) {
        self.ask(json!({ "do": "sync" }));
    }

    pub(crate) fn status(&mut self) -> Value {
        self.ask(json!({ "do": "status" }))
    }

    pub(crate) fn time(&mut self) -> u64 {
        self.status()["time"].as_u64().unwrap()
    }

    pub(crate) fn list(&mut self) -> Vec<Object> {
        serde_json::from_value(self.ask(json!({ "do": "list" }))["objects"].take()).unwrap()
    }

    /// All that `list` says of one object, or null.
    pub(crate) fn entry(&mut self, id: &str) -> Value {
        let list = self.ask(json!({ "do": "list" }));
        list["objects"].as_array().unwrap().iter().find(|it| it["id"] == id).cloned().into()
    }

    /// Waits until this replica has executed all that has been answered anywhere.
    pub(crate) fn catch_up(&mut self) {
        self.refusal(json!({ "do": "release", "id": "0" }));
    }

    /// The names of all objects, in order.
    pub(crate) fn names(&mut self) -> Vec<String> {
        let mut names: Vec<_> = self.list().into_iter().map(|object| object.name).collect();
        names.sort();
        names
    }

    pub(crate) fn object(&mut self, id: &str) -> Object {
        wait_for_some("the object", || self.list().into_iter().find(|object| object.id == id))
    }

    #[track_caller]
    pub(crate) fn until(
        &mut self,
        id: &str,
        what: &str,
        holds: impl Fn(&Object) -> bool,
    ) -> Object {
        wait_for_some(what, || Some(self.object(id)).filter(&holds))
    }

    /// Waits for someone to be in the world, and gives their id.
    #[track_caller]
    pub(crate) fn meet(&mut self, name: &str) -> String {
        wait_for_some(name, || {
            let status = self.status();
            let person = status["people"].as_array()?.iter().find(|it| it["name"] == name)?;
            Some(person["id"].as_str()?.to_owned())
        })
    }
}

/// Demands that the agents have the same bytes at one instant, and that none had to be repaired.
#[track_caller]
pub(crate) fn assert_equal_hashes(agents: &mut [&mut Agent]) {
    // On a busy machine, the instant may pass before everyone has been asked.
    wait_for("an instant that all can reach", || {
        let at = agents[0].time() + 300;
        agents.iter_mut().for_each(|agent| agent.tell(json!({ "do": "hash", "at": at })));
        let hashes: Vec<_> = agents.iter_mut().map(|it| it.any_reply()["hash"].take()).collect();
        let answered = hashes.iter().all(Value::is_string);
        assert!(!answered || hashes.iter().all(|hash| *hash == hashes[0]), "{hashes:?}");
        answered
    });
    agents.iter_mut().for_each(|agent| assert_eq!(agent.status()["repairs"], 0));
}
