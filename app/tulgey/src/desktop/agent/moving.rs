//! The agent's commands for taking the world to another reflector.

use anyhow::Result;
use serde::Deserialize;
use serde_json::json;

use super::{Reply, success};
use crate::home::Home;
use crate::visit::Visit;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum Moving {
    Move { reflector: String },
    TakeOver { reflector: String },
}

impl Moving {
    pub(super) fn run(self, Visit { client, .. }: &Visit, home: &Home) -> Result<Reply> {
        let moved = match self {
            Self::Move { reflector } => home.move_world(client, &reflector.parse()?)?,
            Self::TakeOver { reflector } => home.take_over(client, &reflector.parse()?)?,
        };
        let other_history = moved.other_history.map(|it| it.display().to_string());
        success(json!({ "invite": moved.invite.to_string(), "other_history": other_history, "missing": moved.missing })).map(Reply::Ready)
    }
}
