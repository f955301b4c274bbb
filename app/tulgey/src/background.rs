//! Work that must not take the processor from frames, messages or sound.

use std::thread::JoinHandle;

/// Decoders recurse, and a file chooses how deeply.
const STACK_BYTES: usize = 64 << 20;

/// Runs `work` on a thread that gives way to the others.
pub(crate) fn spawn<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> JoinHandle<T> {
    let thread = std::thread::Builder::new().name("background".into()).stack_size(STACK_BYTES);
    let thread = thread.spawn(|| {
        // Only here is it the thread's priority, and not the whole process's.
        #[cfg(any(target_os = "linux", target_os = "android"))]
        let _ = rustix::process::setpriority_process(Some(rustix::thread::gettid()), 10);
        work()
    });
    thread.expect("the system can start a thread")
}
