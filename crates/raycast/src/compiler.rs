//! Compiles shaders in another process, so that the window answers meanwhile.
//!
//! With an empty cache, NVIDIA's driver takes many seconds over the largest ray casters. Its own
//! background compiler (`GL_ARB_parallel_shader_compile`) bypassed that cache, and crashed. A second
//! process shares the cache, and if it fails the window only has to compile for itself.
//!
//! The process first sends a zero, once it has a context. Then each request is a source, and each
//! reply a binary format and the binary, which is empty after a failure. Numbers are four bytes,
//! and bytes follow their count.

use std::collections::{HashMap, VecDeque};
use std::io::{self, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use voxcarve_gl::glow::ProgramBinary;
use voxcarve_gl::{ComputeProgram, Gl};

use crate::programs::ProgramKey;

/// A process that runs [`serve_compiler`]. It ends when this is dropped.
pub struct Compiler {
    process: Child,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    orders: Mutex<Orders>,
    changed: Condvar,
}

#[derive(Default)]
struct Orders {
    state: State,
    /// The process is at work on the first, once it has started.
    waiting: VecDeque<ProgramKey>,
    compiled: HashMap<ProgramKey, Arc<ProgramBinary>>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Starting,
    Running,
    Ended,
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Orders> {
        self.orders.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn change(&self, change: impl FnOnce(&mut Orders)) {
        change(&mut self.lock());
        self.changed.notify_all();
    }

    fn end(&self) {
        self.change(|orders| *orders = Orders { state: State::Ended, ..Orders::default() });
    }

    /// Passes orders on to the process until either side ends.
    fn forward(&self, mut input: ChildStdin, mut output: ChildStdout) -> io::Result<()> {
        read_number(&mut output)?;
        self.change(|orders| {
            if orders.state == State::Starting {
                orders.state = State::Running;
            }
        });
        loop {
            let is_idle =
                |orders: &mut Orders| orders.state == State::Running && orders.waiting.is_empty();
            let orders = self.changed.wait_while(self.lock(), is_idle);
            let next = orders.unwrap_or_else(PoisonError::into_inner).waiting.front().cloned();
            let Some(key) = next else { return Ok(()) };
            write_bytes(&mut input, key.source().as_bytes())?;
            let format = read_number(&mut output)?;
            let buffer = read_bytes(&mut output)?;
            if buffer.is_empty() {
                return Err(io::Error::other("its driver gave no binary"));
            }
            self.change(|orders| {
                orders.waiting.pop_front();
                orders.compiled.insert(key, Arc::new(ProgramBinary { format, buffer }));
            });
        }
    }
}

impl Compiler {
    /// Starts the process.
    pub fn start(command: &mut Command) -> io::Result<Self> {
        let mut process =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let input = process.stdin.take().expect("it is piped");
        let output = process.stdout.take().expect("it is piped");
        let compiler = Self { process, shared: Arc::default() };
        let shared = compiler.shared.clone();
        thread::Builder::new().name("shader-compiler".into()).spawn(move || {
            if let Err(error) = shared.forward(input, output) {
                log::info!("the shader compiler has ended: {error}");
            }
            shared.end();
        })?;
        Ok(compiler)
    }

    /// Queues a program, unless it has been before. Returns whether it did.
    pub(crate) fn order(&self, key: &ProgramKey) -> bool {
        let mut orders = self.shared.lock();
        let is_known = orders.waiting.contains(key) || orders.compiled.contains_key(key);
        if is_known || orders.state == State::Ended {
            return false;
        }
        orders.waiting.push_back(key.clone());
        self.shared.changed.notify_all();
        true
    }

    pub(crate) fn is_waiting(&self, key: &ProgramKey) -> bool {
        self.shared.lock().waiting.contains(key)
    }

    /// A program's binary. It waits for that only if the process is at work on it now.
    pub(crate) fn binary(
        &self,
        key: &ProgramKey,
        patience: Duration,
    ) -> Option<Arc<ProgramBinary>> {
        let is_at_work = |orders: &mut Orders| {
            orders.state == State::Running && orders.waiting.front() == Some(key)
        };
        let waited =
            self.shared.changed.wait_timeout_while(self.shared.lock(), patience, is_at_work);
        let (orders, _) = waited.unwrap_or_else(PoisonError::into_inner);
        orders.compiled.get(key).cloned()
    }

    /// Takes no more orders, for a window whose driver refuses the binaries.
    pub(crate) fn give_up(&self) {
        self.shared.end();
    }
}

impl Drop for Compiler {
    fn drop(&mut self) {
        self.shared.end();
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// Answers a [`Compiler`]'s requests until its input ends.
pub fn serve_compiler(gl: &Gl, mut input: impl Read, mut output: impl Write) -> io::Result<()> {
    output.write_all(&[0; 4])?;
    output.flush()?;
    while let Ok(source) = read_bytes(&mut input) {
        let program = ComputeProgram::new(gl, &String::from_utf8_lossy(&source)).ok();
        let binary = program.and_then(|program| program.binary());
        let ProgramBinary { format, buffer } =
            binary.unwrap_or(ProgramBinary { format: 0, buffer: Vec::new() });
        output.write_all(&format.to_le_bytes())?;
        write_bytes(&mut output, &buffer)?;
    }
    Ok(())
}

fn write_bytes(output: &mut impl Write, bytes: &[u8]) -> io::Result<()> {
    output.write_all(&(bytes.len() as u32).to_le_bytes())?;
    output.write_all(bytes)?;
    output.flush()
}

fn read_number(input: &mut impl Read) -> io::Result<u32> {
    let mut bytes = [0; 4];
    input.read_exact(&mut bytes)?;
    Ok(u32::from_le_bytes(bytes))
}

fn read_bytes(input: &mut impl Read) -> io::Result<Vec<u8>> {
    let count = read_number(input)?;
    let mut bytes = Vec::new();
    if input.take(count.into()).read_to_end(&mut bytes)? < count as usize {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(bytes)
}
