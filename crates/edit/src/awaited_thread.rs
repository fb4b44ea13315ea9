//! Threads that the process waits for before it ends.
//!
//! The NVIDIA driver tears itself down in an exit handler, which crashes a thread that is still
//! inside it. An exit handler of our own would run too late, since the last one registered runs
//! first and the driver's is registered by the very thread that we wait for. But glibc's `exit`
//! drops the calling thread's thread-locals before it runs any handler, so the wait is in one of
//! those. That also covers a host, or Xlib, that calls `exit` without returning from `main`.

use std::cell::RefCell;
use std::thread::{Builder, JoinHandle};
use std::{mem, process};

thread_local! {
    static STARTED_HERE: RefCell<AwaitedThreads> = RefCell::default();
}

struct AwaitedThread {
    handle: JoinHandle<()>,
    process_id: u32,
}

#[derive(Default)]
struct AwaitedThreads(Vec<AwaitedThread>);

impl AwaitedThreads {
    fn join(&mut self) {
        for thread in self.0.drain(..) {
            if thread.process_id == process::id() {
                // Its panic has been printed, and it has no result.
                let _ = thread.handle.join();
            } else {
                // A forked child has the handle but not the thread, and would wait for ever.
                mem::forget(thread.handle);
            }
        }
    }
}

impl Drop for AwaitedThreads {
    fn drop(&mut self) {
        // Windows drops thread-locals under the loader's lock, where a join would deadlock.
        if cfg!(unix) {
            self.join();
        }
    }
}

/// Runs optional work on a new thread, which the calling thread waits for when it ends or exits
/// the process. If no thread can be started, the work is left undone.
pub(crate) fn spawn(name: &str, work: impl FnOnce() + Send + 'static) {
    let _ = STARTED_HERE.try_with(|threads| {
        if let Ok(handle) = Builder::new().name(name.to_owned()).spawn(work) {
            threads.borrow_mut().0.push(AwaitedThread { handle, process_id: process::id() });
        }
    });
}

/// When dropped, waits for each [`warm_up`](crate::warm_up) that this thread has begun. A program
/// holds one in `main`, which makes the wait certain on every platform.
pub struct WarmUpGuard;

impl Drop for WarmUpGuard {
    fn drop(&mut self) {
        let _ = STARTED_HERE.try_with(|threads| threads.borrow_mut().join());
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::channel;
    use std::time::Duration;

    use super::*;

    /// Stands for the driver's start, so that a caller who does not wait gets ahead.
    fn linger() {
        std::thread::sleep(Duration::from_millis(200));
    }

    #[test]
    fn the_guard_waits_while_a_panic_unwinds() {
        let (sender, receiver) = channel();
        let outcome = std::panic::catch_unwind(move || {
            let _guard = WarmUpGuard;
            spawn("slow", move || {
                linger();
                sender.send(()).unwrap();
            });
            panic!("a bug in a command");
        });
        assert!(outcome.is_err());
        assert_eq!(receiver.try_recv(), Ok(()));
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn exit_waits_without_a_guard() {
        const IS_CHILD: &str = "VOXCARVE_TEST_EXITS_AT_ONCE";
        if std::env::var_os(IS_CHILD).is_some() {
            spawn("slow", || {
                linger();
                eprint!("the work is done");
            });
            process::exit(7);
        }
        let child = process::Command::new(std::env::current_exe().unwrap())
            .args(["exit_waits_without_a_guard", "--nocapture"])
            .env(IS_CHILD, "1")
            .output()
            .unwrap();
        assert_eq!(child.status.code(), Some(7));
        assert_eq!(String::from_utf8_lossy(&child.stderr), "the work is done");
    }
}
