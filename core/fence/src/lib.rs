//! Limits the memory and time of a decoder that has no limits of its own.
//!
//! An allocation that fails ends the process, an allocator may not unwind, and an Android app can't
//! start a helper process. So this crate is the global allocator, and a fenced thread that asks for
//! too much is put to sleep for good, with what it holds.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::{Cell, OnceCell};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

/// Smaller blocks aren't counted, so they cost nothing more than they would.
const LEAST_COUNTED_BYTES: usize = 16 << 10;
const LOOK_EVERY: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub heap_bytes: usize,
    pub stack_bytes: usize,
    pub time: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Breach {
    /// What it had taken is never given back.
    Memory,
    /// It goes on running, and its result is dropped.
    Time,
    /// It panicked, or no thread could be started.
    Fault,
}

thread_local! {
    /// It has no destructor, so it can be read at any point of a thread's life.
    static ROOM: Cell<Option<usize>> = const { Cell::new(None) };
    static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
    static HAS_BREACHED: OnceCell<Arc<AtomicBool>> = const { OnceCell::new() };
}

/// Runs `work` on a thread of its own, and waits for it. It must hold no lock that others need.
pub fn run<T: Send + 'static>(
    limits: Limits,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Breach> {
    let ((give, result), has_breached) = (mpsc::channel(), Arc::<AtomicBool>::default());
    let (flag, began) = (has_breached.clone(), Instant::now());
    let thread = std::thread::Builder::new().name("fenced".into()).stack_size(limits.stack_bytes);
    let started = thread.spawn(move || {
        HAS_BREACHED.with(|own| _ = own.set(flag));
        ROOM.set(Some(limits.heap_bytes));
        let made = work();
        ROOM.set(None);
        _ = give.send(made);
    });
    started.map_err(|_| Breach::Fault)?;
    loop {
        match result.recv_timeout(LOOK_EVERY) {
            Ok(made) => return Ok(made),
            Err(RecvTimeoutError::Disconnected) => return Err(Breach::Fault),
            Err(_) if has_breached.load(Ordering::Relaxed) => return Err(Breach::Memory),
            Err(_) if began.elapsed() > limits.time => return Err(Breach::Time),
            Err(_) => {}
        }
    }
}

/// How many blocks this thread has asked for or resized. A C library's own don't count.
pub fn allocations() -> u64 {
    ALLOCATIONS.get()
}

/// Notes that a block changes size, and never returns if that is too much.
#[inline]
fn count(from: usize, to: usize) {
    ALLOCATIONS.set(ALLOCATIONS.get() + u64::from(to > 0));
    if from.max(to) < LEAST_COUNTED_BYTES {
        return;
    }
    let Some(room) = ROOM.get() else { return };
    let counted = |bytes| if bytes < LEAST_COUNTED_BYTES { 0 } else { bytes };
    ROOM.set(room.saturating_add(counted(from)).checked_sub(counted(to)));
    // A panic's report holds a lock that every other panic needs, and may load debug information.
    if ROOM.get().is_none() && !std::thread::panicking() {
        _ = HAS_BREACHED.try_with(|own| own.get().map(|it| it.store(true, Ordering::Relaxed)));
        loop {
            std::thread::sleep(Duration::from_secs(1 << 20));
        }
    }
}

struct Counting;

// SAFETY: each call goes on to the system's allocator unchanged, and `count` neither allocates
// nor unwinds.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(0, layout.size());
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(0, layout.size());
        // SAFETY: the caller's promise.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(layout.size(), size);
        // SAFETY: the caller's promise.
        unsafe { System.realloc(block, layout, size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(layout.size(), 0);
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[cfg(test)]
mod tests {
    use std::hint::black_box;

    use super::*;

    const LIMITS: Limits =
        Limits { heap_bytes: 1 << 20, stack_bytes: 1 << 20, time: Duration::from_secs(90) };

    #[test]
    fn only_what_is_held_at_once_counts() {
        let churn = || (0..100).map(|_| black_box(vec![1_u8; 900_000]).len()).sum::<usize>();
        assert_eq!(run(LIMITS, churn), Ok(90_000_000));
        assert_eq!(run(LIMITS, || black_box(vec![0_u8; 1 << 50]).len()), Err(Breach::Memory));
        let hoard = || black_box(vec![vec![1_u8; 20_000]; 100]).len();
        assert_eq!(run(LIMITS, hoard), Err(Breach::Memory));
        assert_eq!(black_box(vec![1_u8; 9 << 20]).len(), 9 << 20);
    }

    #[test]
    fn work_that_never_ends_or_panics_is_given_up_on() {
        let (_open, gate) = mpsc::channel::<()>();
        let hurried = Limits { time: Duration::ZERO, ..LIMITS };
        assert_eq!(run(hurried, move || gate.recv()), Err(Breach::Time));
        assert_eq!(run::<()>(LIMITS, || panic!("on purpose")), Err(Breach::Fault));
    }
}
