mod api;
mod components;
mod hazards;
mod lives;
mod manual;
mod shelf;
mod tiles;

use serde_json::{Value as Json, json};

use super::*;

fn args_of(args: Json) -> Vec<Value> {
    serde_json::from_value(args).unwrap()
}

impl Play {
    fn edit_script(&mut self, id: ObjectId, text: &str) -> Result<ObjectId, String> {
        self.set(id, Property::Script(Some(Script::written(text))))
    }

    /// A fixed box at (0, 1, 0).
    #[track_caller]
    fn scripted(&mut self, text: &str) -> ObjectId {
        let id = self.block([0.0, 1.0, 0.0], false);
        self.edit_script(id, text).unwrap();
        id
    }

    fn call(&mut self, id: ObjectId, message: &str, args: Json) -> Result<(), String> {
        self.send(GUEST, Message::Send { id, message: message.into(), args: args_of(args) })
            .map(drop)
    }

    fn perform(&mut self, action: Action) -> Result<ObjectId, String> {
        self.send(ANN, Message::Build { gesture: 0, actions: vec![action] })
    }

    #[track_caller]
    fn feel(&mut self, id: ObjectId, sense: Sense, is_on: bool) {
        self.send(GUEST, Message::Sense { id, sense, is_on, ray: None }).unwrap();
    }

    #[track_caller]
    fn press(&mut self, id: ObjectId) {
        [true, false].into_iter().for_each(|is_on| self.feel(id, Sense::Press, is_on));
    }

    #[track_caller]
    fn life(&self, id: ObjectId) -> &Life {
        self.object(id).life().unwrap()
    }

    #[track_caller]
    fn state(&self, id: ObjectId) -> Json {
        self.life(id).state.to_json()
    }

    fn all_named(&self, name: &str) -> Vec<ObjectId> {
        self.world().objects().filter(|(_, it)| it.name == name).map(|(id, _)| id).collect()
    }

    #[track_caller]
    fn the(&self, name: &str) -> ObjectId {
        *self.all_named(name).first().expect(name)
    }

    fn notices(&mut self) -> Vec<Json> {
        let notice =
            |it| if let Signal::Notice(it) = it { Some(json!([it.name, it.args])) } else { None };
        self.island.take_signals().into_iter().filter_map(notice).collect()
    }

    #[track_caller]
    fn assert_all_well(&self) {
        for life in self.world().objects().filter_map(|(_, it)| it.life()) {
            assert!(life.fault.is_none() && life.suspended.is_none(), "{:#?}", life.log);
        }
    }

    fn put(&mut self, component: &Component, at: [f32; 3]) -> Result<ObjectId, String> {
        let me = PersonId::of(&Origin::pretend(ANN.0, ANN.1, 0).sender);
        let (mut numbers, spot) =
            (self.sent * 10_000.., Placement { at: at.into(), ..Placement::default() });
        let (id, actions) =
            component.actions(me, &mut || numbers.next().unwrap(), (SpaceId::HOME, spot))?;
        self.send(ANN, Message::Build { gesture: 0, actions }).map(|_| id)
    }
}

/// What a handler with this body gives, or why it fails.
fn value_of(body: &str) -> Result<Json, String> {
    let mut play = Play::new(Template::Empty);
    let id = play.block([0.0, 1.0, 0.0], false);
    play.edit_script(
        id,
        &format!("fn work() {{ {body} }} fn on_work() {{ this.it = this.work(); }}"),
    )?;
    play.call(id, "work", json!([]))?;
    Ok(play.state(id)["it"].take())
}

const COUNTER: &str = r#"
fn on_start() { this.count = 0; future(100, "tick"); }
fn tick() { this.count += 1; future(100, "tick"); }
fn on_add(n) { this.count += n; }
"#;
