//! Keeps bulk work out of the way of messages on the processor. The reflector compiles this file too.

use std::io;
use std::thread::JoinHandle;

use tokio::runtime::Handle;

/// Lowers this thread's priority, and that of the threads that it starts. The lowest priorities
/// would starve it beside a busy renderer.
pub(crate) fn give_way() {
    // Only here is it the thread's priority, and not the whole process's.
    #[cfg(any(target_os = "linux", target_os = "android"))]
    {
        _ = rustix::process::setpriority_process(Some(rustix::thread::gettid()), 10);
    }
}

/// A runtime on a thread that gives way, which lasts until `until` is done.
pub(crate) fn start(
    name: &str,
    until: impl Future<Output = ()> + Send + 'static,
) -> io::Result<(Handle, JoinHandle<()>)> {
    let (give, given) = std::sync::mpsc::channel();
    // It is built over there because a runtime can't be dropped inside another.
    let thread = std::thread::Builder::new().name(name.into()).spawn(move || {
        give_way();
        match tokio::runtime::Builder::new_current_thread().enable_all().build() {
            Ok(runtime) => {
                _ = give.send(Ok(runtime.handle().clone()));
                runtime.block_on(until);
            }
            Err(error) => _ = give.send(Err(error)),
        }
    })?;
    Ok((given.recv().map_err(io::Error::other)??, thread))
}
