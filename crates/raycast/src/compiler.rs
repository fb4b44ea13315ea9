//! Compiles shaders in another process, so that the window answers meanwhile.
//!
//! With an empty cache, NVIDIA's driver takes many seconds over the largest ray casters. Its own
//! background compiler (`GL_ARB_parallel_shader_compile`) bypassed that cache, and crashed. A second
//! process shares the cache, and if it fails the window only has to compile for itself.
//!
//! Each request is a source, and each reply a binary format and the binary, which is empty after a
//! failure. Numbers are four bytes, and bytes follow their count.

use std::io::{self, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;

use voxcarve_gl::glow::ProgramBinary;
use voxcarve_gl::{ComputeProgram, Gl};

/// A process that runs [`serve_compiler`]. It ends when this is dropped.
#[derive(Debug)]
pub struct Compiler {
    process: Child,
    requests: Sender<Request>,
}

struct Request {
    source: String,
    reply: Sender<ProgramBinary>,
}

impl Compiler {
    /// Starts the process.
    pub fn start(command: &mut Command) -> io::Result<Self> {
        let mut process =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let mut input = process.stdin.take().expect("it is piped");
        let mut output = process.stdout.take().expect("it is piped");
        let (requests, waiting) = channel::<Request>();
        let compiler = Self { process, requests };
        thread::Builder::new().name("shader-compiler".into()).spawn(move || {
            for Request { source, reply } in waiting {
                match exchange(&mut input, &mut output, &source) {
                    Ok(binary) if binary.buffer.is_empty() => {}
                    // The scene that asked may be gone.
                    Ok(binary) => drop(reply.send(binary)),
                    Err(error) => return log::warn!("the shader compiler has ended: {error}"),
                }
            }
        })?;
        Ok(compiler)
    }

    /// Queues a source. If it cannot be compiled, the channel closes with no binary.
    pub(crate) fn submit(&self, source: String) -> Receiver<ProgramBinary> {
        let (reply, binary) = channel();
        let _ = self.requests.send(Request { source, reply });
        binary
    }
}

impl Drop for Compiler {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn exchange(
    input: &mut ChildStdin,
    output: &mut ChildStdout,
    source: &str,
) -> io::Result<ProgramBinary> {
    write_bytes(input, source.as_bytes())?;
    let format = read_number(output)?;
    Ok(ProgramBinary { format, buffer: read_bytes(output)? })
}

/// Answers a [`Compiler`]'s requests until its input ends.
pub fn serve_compiler(gl: &Gl, mut input: impl Read, mut output: impl Write) -> io::Result<()> {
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
