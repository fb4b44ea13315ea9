//! Starts threads so that a refusal is an error. Left to itself, rayon panics.

use std::sync::OnceLock;

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use crate::{OutOfMemory, check_room};

/// What the standard library gives a new thread.
const STACK_BYTES: usize = 2 << 20;

/// The system refused to start a thread.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoThreads {
    /// There is no memory for the stacks.
    #[error("no threads could be started: {0}")]
    Memory(OutOfMemory),
    /// Any other cause, such as a limit on processes.
    #[error("no threads could be started: {0}; RAYON_NUM_THREADS sets how many are asked for")]
    Refused(String),
}

impl From<ThreadPoolBuildError> for NoThreads {
    fn from(error: ThreadPoolBuildError) -> Self {
        Self::Refused(error.to_string())
    }
}

/// Starts the global pool, unless the caller runs in a pool already.
pub fn start_threads() -> Result<(), NoThreads> {
    static STARTED: OnceLock<Result<(), NoThreads>> = OnceLock::new();
    if rayon::current_thread_index().is_some() {
        return Ok(());
    }
    // The global pool gets one try in a process, so a lack of memory that may pass is found first.
    if STARTED.get().is_none() {
        check_room_for_stacks()?;
    }
    let start = || match ThreadPoolBuilder::new().build_global() {
        // An error with no source says that the pool runs already.
        Err(error) if std::error::Error::source(&error).is_some() => Err(error.into()),
        _ => Ok(()),
    };
    STARTED.get_or_init(start).clone()
}

/// A pool of the caller's own.
pub fn thread_pool() -> Result<ThreadPool, NoThreads> {
    check_room_for_stacks()?;
    Ok(ThreadPoolBuilder::new().build()?)
}

fn check_room_for_stacks() -> Result<(), NoThreads> {
    let asked_for = std::env::var("RAYON_NUM_THREADS").ok().and_then(|text| text.parse().ok());
    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    let count: usize = asked_for.filter(|&count| count > 0).unwrap_or_else(cores);
    check_room(count.saturating_mul(STACK_BYTES)).map_err(NoThreads::Memory)
}
