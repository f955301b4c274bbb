//! The words of the overlay: frame time, latency and traffic.

use std::time::Duration;

use tulgey_client::LinkFigures;

use super::{Drawn, Quality};

const EVERY: Duration = Duration::from_secs(1);

/// Sums since they were last put into words.
#[derive(Default)]
pub(crate) struct Figures {
    over: Duration,
    frames: u32,
    cpu: Duration,
    gpu: Option<Duration>,
    link: Option<LinkFigures>,
}

impl Figures {
    /// Gives new words when those are due.
    pub(crate) fn note(
        &mut self,
        (interval, cpu): (Duration, Duration),
        (drawn, quality): (Drawn, Quality),
        link: LinkFigures,
    ) -> Option<String> {
        let Some(before) = self.link else {
            self.link = Some(link);
            return Some("Measuring…".into());
        };
        (self.over, self.frames, self.cpu) =
            (self.over + interval, self.frames + 1, self.cpu + cpu);
        self.gpu = self.gpu.into_iter().chain(drawn.gpu).reduce(|a, b| a + b);
        if self.over < EVERY {
            return None;
        }
        let Self { over, frames, cpu, gpu, .. } =
            std::mem::replace(self, Self { link: Some(link), ..Self::default() });
        let ms = |time: Duration| format!("{:.1} ms", time.as_secs_f32() * 1000.0);
        let kbit_s =
            |now: u64, before| now.saturating_sub(before) as f32 / 125.0 / over.as_secs_f32();
        Some(format!(
            "{:.0} frames a second · CPU {} · GPU {}\n{} draws · {},000 triangles · detail {:.0}%\nLatency {} · down {:.0} kbit/s · up {:.0}",
            frames as f32 / over.as_secs_f32(),
            ms(cpu / frames),
            gpu.map_or("unknown".into(), |gpu| ms(gpu / frames)),
            drawn.stats.draws,
            drawn.stats.triangles.div_ceil(1000),
            quality.detail * 100.0,
            ms(link.round_trip),
            kbit_s(link.bytes_received, before.bytes_received),
            kbit_s(link.bytes_sent, before.bytes_sent),
        ))
    }
}
