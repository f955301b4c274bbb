//! Voice and chat between running programs, through the rig's sound server.

use std::time::{Duration, Instant};

use glam::{Quat, Vec3};
use serde_json::json;

use super::host_in_headset;
use super::menus::Person;
use crate::agent::Agent;
use crate::programs::{Home, Running, address_of, printed_by};
use crate::support::sound::{self, Speech};
use crate::support::{Holding, Recorder, Rig, Script, Window, wait_for, wait_for_some};

const RIG: Rig = Rig { audio: true, validate: false, scale: 10 };
const QUIET: f32 = 0.002;
const SPOKEN: f32 = 0.03;

/// Someone at a small window, whose own speaker the rig's recorder doesn't hear.
pub(super) fn ann_joins(home: &Home, invite: &str, flags: &[&str]) -> Running {
    let mut join = home.tulgey(&["join", invite, "--desktop", "--name", "Ann"]);
    let app = Running::start(join.args(flags).env("PULSE_SINK", "spare"));
    Window::find("^Tulgey").resize(160, 120);
    app
}

#[track_caller]
fn wait_to_hear(recorder: &mut Recorder) {
    recorder.skip();
    recorder.next_sound(SPOKEN, 0.1);
}

#[test]
fn speech_comes_from_the_speakers_head_and_follows_a_turn() {
    RIG.run(|| {
        let (homes, mut script) = ([Home::new(), Home::new()], Script::connect());
        (script.left.holding, script.right.holding) = (Holding::Untracked, Holding::Untracked);
        let (_host, invite) = host_in_headset(&homes[0], "empty");
        let (_ann, _speech) = (ann_joins(&homes[1], &invite, &["--mic"]), Speech::start("mic"));
        let mut recorder = Recorder::start();
        // Everyone arrives within a few steps of the origin, so from here she is to the left.
        script.head.position = Vec3::new(6.0, 1.6, 0.0);
        for (turn, left) in [(0.0_f32, 1.0), (180.0, -1.0)] {
            script.head.rotation = Quat::from_rotation_y(turn.to_radians());
            script.send();
            let (louder_db, earlier_ms) = wait_for_some("speech from her side", || {
                let sound = recorder.next_sound(SPOKEN, 0.5);
                let (louder_db, earlier_ms) = (sound.left_louder_db(), sound.left_earlier_ms());
                (louder_db * left > 3.0 && earlier_ms * left > 0.4)
                    .then_some((louder_db, earlier_ms))
            });
            println!("The left ear is {louder_db:.1} dB louder and {earlier_ms:.2} ms earlier.");
        }
        assert_eq!(sound::microphones_open(), 1, "the muted host has not opened its own");
    });
}

#[test]
fn sound_returns_after_the_server_restarts_and_whoever_was_muted_still_is() {
    RIG.run(|| {
        let homes = [Home::new(), Home::new()];
        let (_host, invite) = host_in_headset(&homes[0], "empty");
        let (ann, mut speech) = (ann_joins(&homes[1], &invite, &[]), Speech::start("mic"));
        let (window, mut recorder) = (Window::find("^Tulgey"), Recorder::start());
        wait_for("both speakers", || sound::playing() == 2);
        assert!(recorder.take(2.0).peak() < QUIET && sound::microphones_open() == 0);
        window.tap_key("m");
        wait_to_hear(&mut recorder);

        drop((recorder, speech));
        sound::restart_server();
        let restarted = Instant::now();
        (speech, recorder) = (Speech::start("mic"), Recorder::start());
        wait_to_hear(&mut recorder);
        println!("She is heard again {:.2?} after the server is back.", restarted.elapsed());

        window.tap_key("m");
        wait_for("her microphone to close", || sound::microphones_open() == 0);
        recorder.wait_for_quiet(QUIET);
        drop((recorder, speech));
        sound::restart_server();
        (speech, recorder) = (Speech::start("mic"), Recorder::start());
        wait_for("both speakers", || sound::playing() == 2);
        assert!(recorder.take(2.0).peak() < QUIET && sound::microphones_open() == 0);

        window.tap_key("m");
        wait_to_hear(&mut recorder);
        ann.stop();
        recorder.wait_for_quiet(QUIET);
        let _ann = ann_joins(&homes[1], &invite, &[]);
        wait_to_hear(&mut recorder);
        drop(speech);
    });
}

#[test]
fn a_chosen_microphone_is_used_whenever_it_is_plugged_in_and_the_key_is_held() {
    RIG.run(|| {
        let homes = [Home::new(), Home::new()];
        let (_host, invite) = host_in_headset(&homes[0], "empty");
        sound::add_sink("voice");
        let lapel =
            sound::plug_in_microphone("Lapel", "voice", "rate=16000 channels=1 format=s16le");
        let (_speech, mut recorder) = (Speech::start("voice"), Recorder::start());
        let mut ann = Person::at_window(ann_joins(&homes[1], &invite, &["--mic"]));
        ann.open_menu();
        ann.press("Sound", "Monitor of mic");
        ann.press("Change mic", "Lapel");
        ann.press_beside("Use", "Lapel", |ann| ann.sees("Sound is for") && ann.sees("Lapel"));
        wait_to_hear(&mut recorder);

        sound::unplug(&lapel);
        wait_for("another microphone", || !ann.sees("Lapel") && ann.sees("Monitor of mic"));
        sound::plug_in_microphone("Lapel", "voice", "rate=96000 channels=6 format=s24le");
        ann.wait_to_see("Lapel");
        wait_to_hear(&mut recorder);

        ann.press("Push to talk", "Hold V to talk.");
        recorder.wait_for_quiet(QUIET);
        ann.window().press_key("v");
        wait_to_hear(&mut recorder);
        ann.window().release_key("v");
        recorder.wait_for_quiet(QUIET);

        ann.press("Change output", "The system's default");
        ann.press_beside("Use", "voice", |ann| ann.sees("Sound is for") && ann.sees("voice"));
    });
}

#[test]
fn with_no_microphone_the_person_is_told_why_nobody_hears_them() {
    Rig { audio: false, ..RIG }.run(|| {
        let home = Home::new();
        let (app, _) = home.host(&["--desktop", "--mic", "--template", "empty"]);
        app.wait_for_log("No microphone was found, so nobody hears you");
        let mut ann = Person::at_window(app);
        ann.open_menu();
        ann.press("Sound", "None that works");
        ann.app.stop();
    });
}

#[test]
fn a_speaker_sends_at_most_64_kbit_a_second_and_silence_no_voice_at_all() {
    RIG.run(|| {
        let homes = [Home::new(), Home::new()];
        let (_reflector, link) = Running::with_link(&mut homes[0].reflector("127.0.0.1:0"));
        let invite = printed_by(&mut homes[1].new_world(&link));
        let _ann = ann_joins(&homes[1], &invite, &["--mic"]);
        let counter = sound::Counter::of_udp_to(address_of(&link).rsplit(':').next().unwrap());
        wait_for("her microphone", || sound::microphones_open() == 1);
        let silent = wait_for_some("her joining to end", || {
            Some(counter.kbit_a_second(Duration::from_secs(2))).filter(|rate| *rate < 20.0)
        });
        let _speech = Speech::start("mic");
        let speaking = wait_for_some("her to speak throughout", || {
            Some(counter.kbit_a_second(Duration::from_secs(5))).filter(|rate| *rate > 55.0)
        });
        println!("Upstream: {silent:.1} kbit/s in silence, and {speaking:.1} while she speaks.");
        assert!(speaking <= 64.0);
    });
}

#[test]
fn chat_goes_both_ways_between_a_window_and_an_agent() {
    Rig { audio: false, validate: true, ..RIG }.run(|| {
        let home = Home::new();
        let (app, invite) = home.host(&["--desktop", "--name", "Ann", "--template", "empty"]);
        let (ann, mut ben) = (Person::at_window(app), Agent::join(&invite, "Ben"));
        ben.ask(json!({ "do": "say", "text": "<i>Is</i> this on?" }));
        ann.window().tap_key("Return");
        ann.wait_to_see("<i>Is</i> this on?");
        ann.window().write("mmm, it was");
        ann.window().tap_key("Return");
        wait_for("her remark", || {
            ben.ask(json!({ "do": "chat" }))["messages"][1]["text"] == "mmm, it was"
        });
        wait_for("the chat to close", || ann.app.words().is_empty());
        assert!(!ann.app.log().contains("microphone"), "typing an M has unmuted nobody");
        ann.app.stop();
    });
}
