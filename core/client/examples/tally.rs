//! A shared tally of votes, through any `tulgey-reflector`. Each line of input is a vote.
//!
//!     cargo run --example tally -- LINK       creates a tally, prints its invite and joins it
//!     cargo run --example tally -- INVITE     joins one

use std::collections::BTreeMap;
use std::error::Error;

use serde::{Deserialize, Serialize};
use tulgey_client::{Client, Context, Device, Event, Island, Model, Options, Origin, Role};

#[derive(Default, Serialize, Deserialize)]
struct Tally {
    /// Ordered, because a hash map would give each replica other bytes.
    votes: BTreeMap<String, u32>,
}

#[derive(Serialize, Deserialize)]
enum Message {
    Vote(String),
}

impl Model for Tally {
    const NAME: &'static str = "tally";
    const VERSION: u32 = 1;
    type Message = Message;
    type Future = ();
    /// The votes have changed.
    type Signal = ();

    fn receive(
        &mut self,
        _: &Origin,
        message: Message,
        cx: &mut Context<Self>,
    ) -> Result<(), String> {
        let Message::Vote(choice) = message;
        if choice.is_empty() || choice.len() > 40 {
            return Err("A choice is 1 to 40 bytes long.".into());
        }
        *self.votes.entry(choice).or_default() += 1;
        cx.signal(());
        Ok(())
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let link = std::env::args().nth(1).ok_or("Give a reflector's link, or an invite.")?;
    let device = Device::ephemeral();
    let invite = match link.parse() {
        Ok(reflector) => {
            let tally = Island::new(0, |_| Tally::default());
            let invite =
                device.invite(&tulgey_client::found(&reflector, &device, tally)?, Role::Editor);
            println!("{invite}");
            invite
        }
        Err(_) => link.parse()?,
    };

    let show = |island: &Island<Tally>, event| match event {
        Event::Loaded | Event::Signal(()) => println!("{:?}", island.model().votes),
        Event::Outcome(_, Err(why)) => eprintln!("{why}"),
        _ => {}
    };
    let client = Client::join(&invite, &device, Options::default(), show)?;
    for line in std::io::stdin().lines() {
        client.send(&Message::Vote(line?))?;
    }
    Ok(client.sync()?)
}
