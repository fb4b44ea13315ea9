//! Compiles shaders on another thread, so that the window answers meanwhile.
//!
//! With an empty cache, NVIDIA's driver takes seconds over the largest ray casters. The thread has a
//! context of its own, which shares its objects with the window's. Two simpler ways lost: the
//! driver's own background compiler (`GL_ARB_parallel_shader_compile`) bypassed its cache and
//! crashed, and a binary from another process still took half of the time at its first use.

use std::collections::{HashMap, VecDeque};
use std::io;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use voxcarve_gl::{Gl, LinkedProgram, finish};

use crate::programs::ProgramKey;

/// A thread that compiles programs in the order that they are asked for. If it fails, scenes
/// compile for themselves. Dropping it waits for the program that is under way.
pub struct Compiler {
    queue: CompilerQueue,
    thread: Option<JoinHandle<()>>,
}

/// The thread's side of a [`Compiler`].
#[derive(Clone, Default)]
pub struct CompilerQueue(Arc<Shared>);

#[derive(Default)]
struct Shared {
    orders: Mutex<Orders>,
    changed: Condvar,
}

#[derive(Default)]
struct Orders {
    has_ended: bool,
    /// The thread is at work on the first.
    waiting: VecDeque<ProgramKey>,
    compiled: HashMap<ProgramKey, LinkedProgram>,
}

impl CompilerQueue {
    /// Compiles in the current context until the [`Compiler`] is dropped, or a program fails.
    pub fn serve(&self, gl: &Gl) {
        while let Some(key) = self.next_order() {
            // The scene will try it too, and report the error.
            let Ok(program) = LinkedProgram::new(gl, &key.source()) else { return };
            // Only then may another context use it.
            finish(gl);
            let mut orders = self.lock();
            orders.waiting.pop_front();
            orders.compiled.insert(key, program);
            self.0.changed.notify_all();
        }
    }

    fn next_order(&self) -> Option<ProgramKey> {
        let is_idle = |orders: &mut Orders| !orders.has_ended && orders.waiting.is_empty();
        let orders = self.0.changed.wait_while(self.lock(), is_idle);
        orders.unwrap_or_else(PoisonError::into_inner).waiting.front().cloned()
    }

    fn end(&self) {
        let mut orders = self.lock();
        orders.has_ended = true;
        orders.waiting.clear();
        self.0.changed.notify_all();
    }

    fn lock(&self) -> MutexGuard<'_, Orders> {
        self.0.orders.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Compiler {
    /// Runs `work` on a new thread. It is to make current a context that shares the objects of the
    /// scenes' context, and then to call [`CompilerQueue::serve`].
    pub fn start(work: impl FnOnce(&CompilerQueue) + Send + 'static) -> io::Result<Self> {
        let queue = CompilerQueue::default();
        let served = queue.clone();
        let thread = thread::Builder::new().name("shader-compiler".into()).spawn(move || {
            work(&served);
            served.end();
        })?;
        Ok(Self { queue, thread: Some(thread) })
    }

    /// Queues a program, unless it is queued or compiled. Returns whether it did.
    pub(crate) fn order(&self, key: &ProgramKey) -> bool {
        let mut orders = self.queue.lock();
        let is_known = orders.waiting.contains(key) || orders.compiled.contains_key(key);
        if is_known || orders.has_ended {
            return false;
        }
        orders.waiting.push_back(key.clone());
        self.queue.0.changed.notify_all();
        true
    }

    pub(crate) fn is_waiting(&self, key: &ProgramKey) -> bool {
        self.queue.lock().waiting.contains(key)
    }

    /// Waits for a program, but only if the thread is at work on it now.
    pub(crate) fn wait_for(&self, key: &ProgramKey, patience: Duration) {
        let is_under_way = |orders: &mut Orders| orders.waiting.front() == Some(key);
        drop(self.queue.0.changed.wait_timeout_while(self.queue.lock(), patience, is_under_way));
    }

    pub(crate) fn take(&self, key: &ProgramKey) -> Option<LinkedProgram> {
        self.queue.lock().compiled.remove(key)
    }
}

impl Drop for Compiler {
    fn drop(&mut self) {
        self.queue.end();
        // The driver crashes if the process ends while a thread is inside it.
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}
