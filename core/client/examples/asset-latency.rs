//! Measures how long a message takes to come back, with and without an asset going up from its
//! sender and down to someone else. All is on loopback. It prints one line of JSON.
//!
//! ```sh
//! cargo run --release --example asset-latency -- [MEGABYTES] [ROUNDS]
//! ```

use std::error::Error;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tulgey_client::{
    AssetHash, Bytes, Client, Context, Device, Event, Island, Model, Options, Origin,
};
use tulgey_reflector::Reflector;

const BETWEEN_MESSAGES: Duration = Duration::from_millis(2);
const QUIET_FOR: Duration = Duration::from_secs(2);

#[derive(Serialize, Deserialize)]
struct Count(u64);

impl Model for Count {
    const NAME: &'static str = "asset-latency";
    const VERSION: u32 = 1;
    type Message = ();
    type Future = ();
    type Signal = ();

    fn receive(&mut self, _: &Origin, (): (), _: &mut Context<Self>) -> Result<(), String> {
        self.0 += 1;
        Ok(())
    }
}

fn percentile_us(times: &mut [Duration], percent: usize) -> u128 {
    times.sort();
    times[(times.len() - 1) * percent / 100].as_micros()
}

fn main() -> Result<(), Box<dyn Error>> {
    let argument = |index, usual| std::env::args().nth(index).map_or(Ok(usual), |it| it.parse());
    let (megabytes, rounds): (usize, usize) = (argument(1, 100)?, argument(2, 5)?.max(1));
    let folder = tempfile::tempdir()?;
    let reflector = Reflector::start(folder.path(), ([127, 0, 0, 1], 0).into())?;
    let (ann, ben) =
        (Device::open(folder.path().join("a"))?, Device::open(folder.path().join("b"))?);
    let invite = tulgey_client::found(&reflector.link(), &ann, Island::new(0, |_| Count(0)))?;
    let (echo, echoes) = mpsc::channel();
    let ann = Client::<Count>::join(&invite, &ann, Options::default(), move |_, event| {
        if let Event::Outcome(..) = event {
            _ = echo.send(Instant::now());
        }
    })?;
    let ben = Client::<Count>::join(&invite, &ben, Options::default(), |_, _| {})?;
    let measure = |times: &mut Vec<Duration>, is_over: &dyn Fn() -> bool| loop {
        let sent = Instant::now();
        ann.send(&())?;
        times.push(echoes.recv()? - sent);
        thread::sleep(BETWEEN_MESSAGES);
        if is_over() {
            return Ok::<_, Box<dyn Error>>(());
        }
    };

    // They take turns, so that whatever else the machine is doing falls on both.
    let (mut quiet, mut busy, mut moving) = (Vec::new(), Vec::new(), Duration::ZERO);
    for round in 0..rounds {
        let file = Bytes::from(vec![round as u8; megabytes * 1_000_000]);
        let (hash, up, down) = (AssetHash::of(&file), ann.assets(), ben.assets());
        let until = Instant::now() + QUIET_FOR;
        measure(&mut quiet, &|| Instant::now() > until)?;
        let began = Instant::now();
        let upload = thread::spawn(move || up.add(file).and_then(|_| up.saved()));
        let download = thread::spawn(move || down.get(hash, || true));
        measure(&mut busy, &|| upload.is_finished() && download.is_finished())?;
        moving += began.elapsed();
        upload.join().expect("an upload doesn't panic")?;
        download.join().expect("a download doesn't panic")?;
    }

    let [quiet_p50, quiet_p99] = [50, 99].map(|percent| percentile_us(&mut quiet, percent));
    let [busy_p50, busy_p99] = [50, 99].map(|percent| percentile_us(&mut busy, percent));
    println!(
        r#"{{"megabytes":{megabytes},"transfer_s":{:.2},"quiet_p50_us":{quiet_p50},"quiet_p99_us":{quiet_p99},"busy_p50_us":{busy_p50},"busy_p99_us":{busy_p99},"p99_ratio":{:.2},"busy_messages":{}}}"#,
        moving.as_secs_f64() / rounds as f64,
        busy_p99 as f64 / quiet_p99 as f64,
        busy.len(),
    );
    Ok(())
}
