//! Pictures that change without holding up a frame.

use std::sync::{Arc, OnceLock};

use tulgey_scene::{Finish, Material, Model, Opacity, Shadow, Texture};

use super::Easel;
use crate::supply::Supply;

/// One so small goes ahead of everything.
const THUMBNAIL_BYTES: usize = 64 << 10;

/// Goes on showing one texture until the next has been uploaded. Each has a label.
pub(super) struct Steady<T> {
    shown: Option<(Texture, Model, T)>,
    coming: Option<(Texture, Model, T)>,
    /// It grows with each frame of waiting, so that a busy tile can't keep the others out.
    urgency: u32,
}

impl<T> Default for Steady<T> {
    fn default() -> Self {
        Self { shown: None, coming: None, urgency: 0 }
    }
}

impl<T> Steady<T> {
    /// An upload that has begun is finished first, or a busy screen would never be seen.
    pub(super) fn follow(
        &mut self,
        wanted: Option<(&Texture, T)>,
        opacity: Opacity,
        easel: &mut Easel<'_, '_>,
    ) -> Option<(&Model, &T)> {
        let is_new =
            |(texture, _): &(&Texture, T)| self.shown.as_ref().is_none_or(|it| it.0 != **texture);
        if let Some((texture, label)) = wanted.filter(is_new).filter(|_| self.coming.is_none()) {
            let material = Material::Finished(Finish::picture(texture.clone(), opacity));
            let model = Model::new(easel.painter.square(), material, Shadow::None);
            self.coming = Some((texture.clone(), model, label));
            self.urgency = if texture.data().bytes.len() <= THUMBNAIL_BYTES { u32::MAX } else { 0 };
        }
        self.urgency = self.urgency.saturating_add(1);
        if let Some(arrived) =
            self.coming.take_if(|(_, model, _)| easel.is_ready(model, self.urgency))
        {
            self.shown = Some(arrived);
        }
        self.shown.as_ref().map(|(_, model, label)| (model, label))
    }
}

/// One piece of slow work at a time, and the result of the last.
pub(super) struct Slow<T> {
    under_way: Option<Arc<OnceLock<T>>>,
    done: Option<Arc<OnceLock<T>>>,
}

impl<T> Default for Slow<T> {
    fn default() -> Self {
        Self { under_way: None, done: None }
    }
}

impl<T: Send + Sync + 'static> Slow<T> {
    pub(super) fn latest(&mut self) -> Option<&T> {
        if let Some(done) = self.under_way.take_if(|result| result.get().is_some()) {
            self.done = Some(done);
        }
        self.done.as_ref()?.get()
    }

    pub(super) fn is_busy(&self) -> bool {
        self.under_way.is_some()
    }

    /// Does nothing while it is busy.
    pub(super) fn begin(&mut self, supply: &dyn Supply, work: impl FnOnce() -> T + Send + 'static) {
        if self.under_way.is_none() {
            let result = self.under_way.insert(Arc::default()).clone();
            supply.later(Box::new(move || _ = result.set(work())));
        }
    }
}
