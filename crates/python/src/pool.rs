//! Where long work runs: on a pool of threads, while the caller's thread watches for Ctrl+C.

use std::cell::Cell;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use pyo3::prelude::*;
use rayon::ThreadPool;
use voxcarve_volume::{Progress, thread_pool};

use crate::error::{Error, no_threads};

/// How often signals are looked for, and progress is told.
pub const WATCH_INTERVAL: Duration = Duration::from_millis(50);

/// What is called with the fraction of the work that is done.
pub type OnProgress = Option<Py<PyAny>>;

thread_local! {
    static IS_CALLING_BACK: Cell<bool> = const { Cell::new(false) };
}

/// A thread pool of our own. Rayon's global pool would hang after `multiprocessing` forks.
struct Pool {
    threads: ThreadPool,
    process: u32,
}

impl Pool {
    /// Starting threads takes longer than a small edit does, so the last pool is kept. Its lock is
    /// taken only while the GIL is held, so a fork never finds it locked.
    fn idle(_: Python<'_>) -> MutexGuard<'static, Option<Self>> {
        static IDLE: Mutex<Option<Pool>> = Mutex::new(None);
        IDLE.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn take(py: Python<'_>) -> PyResult<Self> {
        let process = std::process::id();
        match Self::idle(py).take() {
            Some(pool) if pool.process == process => return Ok(pool),
            // A pool inherited through a fork has no threads here, so it must not be dropped.
            inherited => std::mem::forget(inherited),
        }
        Ok(Self { threads: thread_pool().map_err(no_threads)?, process })
    }
}

/// Works without the GIL. If a signal's handler or `on_progress` raises, the work is cancelled and
/// that is the error, even if the work was done by then.
pub fn watched<T: Send>(
    py: Python<'_>,
    on_progress: &OnProgress,
    work: impl FnOnce(&Progress) -> PyResult<T> + Send,
) -> PyResult<T> {
    let pool = Pool::take(py)?;
    let progress = &Progress::default();
    let outcome = py.detach(|| {
        pool.threads.in_place_scope(|scope| {
            let (sender, receiver) = channel();
            scope.spawn(move |_| drop(sender.send(work(progress))));
            loop {
                match receiver.recv_timeout(WATCH_INTERVAL) {
                    Ok(outcome) => return outcome,
                    // The scope passes the panic on.
                    Err(RecvTimeoutError::Disconnected) => return Err(Error::new_err("a bug")),
                    Err(RecvTimeoutError::Timeout) => {}
                }
                let told = Python::attach(|py| call_back(py, on_progress, progress.fraction()));
                told.inspect_err(|_| progress.cancel())?;
            }
        })
    });
    *Pool::idle(py) = Some(pool);
    let value = outcome?;
    call_back(py, on_progress, 1.0)?;
    Ok(value)
}

/// As [`watched`], for work that is too short to cancel.
pub fn in_own_pool<T: Send>(
    py: Python<'_>,
    work: impl FnOnce() -> PyResult<T> + Send,
) -> PyResult<T> {
    let pool = Pool::take(py)?;
    let outcome = py.detach(|| pool.threads.install(work));
    *Pool::idle(py) = Some(pool);
    outcome
}

/// Runs the handlers of any signals, and then `on_progress`.
pub fn call_back(py: Python<'_>, on_progress: &OnProgress, fraction: f32) -> PyResult<()> {
    let was_calling_back = IS_CALLING_BACK.replace(true);
    let called = py.check_signals().and_then(|()| match on_progress {
        Some(on_progress) => on_progress.call1(py, (fraction,)).map(drop),
        None => Ok(()),
    });
    IS_CALLING_BACK.set(was_calling_back);
    called
}

/// Waits for a lock, unless it may be this thread that holds it.
pub fn lock<'a, T>(py: Python<'_>, mutex: &'a Mutex<T>) -> PyResult<MutexGuard<'a, T>> {
    use pyo3::sync::MutexExt;
    use std::sync::TryLockError::WouldBlock;
    if IS_CALLING_BACK.get() && matches!(mutex.try_lock(), Err(WouldBlock)) {
        return Err(Error::new_err("the scan is busy, so a progress callback cannot use it"));
    }
    Ok(mutex.lock_py_attached(py).unwrap_or_else(PoisonError::into_inner))
}
