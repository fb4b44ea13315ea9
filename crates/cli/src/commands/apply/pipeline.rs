//! Reads one file while the one before it is edited, and the one before that is written.
//!
//! A document cannot move between threads, so each thread takes a file through all three stages.
//! Each stage is behind a lock, and a thread takes the next lock before it lets go of the one that
//! it has. No file can therefore overtake another, and at most three are in memory.

use std::sync::Mutex;
use std::thread;

use anyhow::Result;
use voxcarve_edit::WarmUpGuard;

/// More threads than stages would only wait.
pub(super) const STAGE_COUNT: usize = 3;

/// The stack size of a main thread, since any of the threads may get a deeply nested region.
const STACK_BYTES: usize = 8 << 20;

/// When the file after this one may be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ReadNext {
    AtOnce,
    AfterWriting,
}

/// What is done to each file, given its index. Every stage gets the files in order, one at a time.
pub(super) struct Stages<Read, Edit, Write> {
    pub read: Read,
    pub edit: Edit,
    /// Its failure ends the run, and no later file is written.
    pub write: Write,
}

impl<Read, Edit, Write> Stages<Read, Edit, Write> {
    /// Takes `file_count` files through the stages, with up to `thread_count` threads.
    pub fn run<Opened, Edited>(self, file_count: usize, thread_count: usize) -> Result<()>
    where
        Read: FnMut(usize) -> (Opened, ReadNext) + Send,
        Edit: FnMut(usize, Opened) -> Edited + Send,
        Write: FnMut(usize, Edited) -> Result<()> + Send,
    {
        let reader = Mutex::new((self.read, 0..file_count));
        let editor = Mutex::new(self.edit);
        let mut outcome = Ok(());
        let writer = Mutex::new((self.write, &mut outcome));

        // `None` at the end, after a failure, or after another thread's panic has poisoned a lock.
        let take_one_file = || {
            let mut reading = reader.lock().ok()?;
            let (read, unread) = &mut *reading;
            let index = unread.next()?;
            let (opened, read_next) = read(index);

            let mut edit = editor.lock().ok()?;
            let _keeps_readers_waiting = (read_next == ReadNext::AfterWriting).then_some(reading);
            let edited = edit(index, opened);

            let mut writing = writer.lock().ok()?;
            drop(edit);
            let (write, outcome) = &mut *writing;
            if outcome.is_ok() {
                **outcome = write(index, edited);
            }
            outcome.is_ok().then_some(())
        };
        let work = || {
            // An edit may start CUDA on a further thread, which must not outlive the process.
            let _warm_up = WarmUpGuard;
            while take_one_file().is_some() {}
        };
        thread::scope(|scope| {
            for _ in 1..thread_count.min(file_count) {
                // Without this thread, the others do its share.
                let _ = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
            }
            work();
        });
        drop(writer);
        outcome
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;
    use std::sync::atomic::AtomicUsize;
    use std::sync::atomic::Ordering::SeqCst;

    use anyhow::ensure;

    use super::*;

    #[test]
    fn three_files_are_worked_on_at_once_and_stay_in_order() {
        // This opens only while file 2 is being read, file 1 edited and file 0 written.
        let all_stages = Barrier::new(STAGE_COUNT);
        let meet_at = |wanted: usize, index: usize| {
            if index == wanted {
                all_stages.wait();
            }
        };
        let mut written = Vec::new();
        let stages = Stages {
            read: |index| {
                meet_at(2, index);
                (index, ReadNext::AtOnce)
            },
            edit: |index, opened: usize| {
                meet_at(1, index);
                2 * opened
            },
            write: |index, edited| {
                meet_at(0, index);
                written.push(edited);
                Ok(())
            },
        };
        stages.run(500, STAGE_COUNT).unwrap();
        assert_eq!(written, Vec::from_iter((0..1000).step_by(2)));
    }

    #[test]
    fn nothing_is_read_until_a_large_file_is_written() {
        let is_large = |index: usize| index.is_multiple_of(5);
        let written = AtomicUsize::new(0);
        let stages = Stages {
            read: |index: usize| {
                let follows_large = index > 0 && is_large(index - 1);
                let in_memory = index + 1 - written.load(SeqCst);
                assert!(in_memory <= if follows_large { 1 } else { STAGE_COUNT });
                ((), if is_large(index) { ReadNext::AfterWriting } else { ReadNext::AtOnce })
            },
            edit: |_, ()| thread::yield_now(),
            write: |_, ()| {
                written.fetch_add(1, SeqCst);
                Ok(())
            },
        };
        stages.run(500, STAGE_COUNT).unwrap();
        assert_eq!(written.into_inner(), 500);
    }

    #[test]
    fn a_failure_to_report_ends_the_run() {
        let mut last_read = 0;
        let mut last_written = 0;
        let stages = Stages {
            read: |index| {
                last_read = index;
                ((), ReadNext::AtOnce)
            },
            edit: |_, ()| (),
            write: |index, ()| {
                last_written = index;
                ensure!(index < 7, "the output is closed");
                Ok(())
            },
        };
        assert_eq!(stages.run(500, STAGE_COUNT).unwrap_err().to_string(), "the output is closed");
        assert_eq!(last_written, 7);
        assert!(last_read < 7 + STAGE_COUNT);
    }
}
