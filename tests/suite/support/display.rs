use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use super::{CommandExt, Picture, Scratch};

/// Tests take turns: a shared X server has one pointer, and software rendering uses every core.
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

const TIMEOUT: Duration = Duration::from_secs(120);

/// A process that is killed when this is dropped.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// An Xvfb that the test started. It is stopped before its folder is removed.
struct OwnServer {
    _process: Running,
    _folder: Scratch,
}

/// A 1920x1080 X display without a window manager.
pub struct Display {
    name: String,
    screen: PathBuf,
    _own_server: Option<OwnServer>,
    _turn: MutexGuard<'static, ()>,
}

impl Display {
    /// Waits until no other test has a display, and starts one.
    pub fn start() -> Self {
        let turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(screen) = env::var_os("VOXCARVE_SCREEN") {
            let name = env::var("DISPLAY").expect("VOXCARVE_SCREEN comes with DISPLAY");
            return Self { name, screen: screen.into(), _own_server: None, _turn: turn };
        }
        let scratch = Scratch::new();
        let server = Command::new("Xvfb")
            .args("-displayfd 1 -noreset -nolisten tcp -screen 0 1920x1080x24 -fbdir".split(' '))
            .arg(scratch.folder())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn();
        let mut server = Running(server.expect("Xvfb starts"));
        let mut number = String::new();
        BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        assert!(!number.is_empty(), "Xvfb ended before it was ready");
        let name = format!(":{}", number.trim());
        let screen = scratch.path("Xvfb_screen0");
        Self {
            name,
            screen,
            _own_server: Some(OwnServer { _process: server, _folder: scratch }),
            _turn: turn,
        }
    }

    /// The value for `DISPLAY`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Starts a program on this display.
    pub fn spawn(&self, command: &mut Command) -> Running {
        Running(command.env("DISPLAY", &self.name).spawn().expect("the program starts"))
    }

    /// Runs xdotool with these words, and returns what it printed.
    #[track_caller]
    pub fn xdotool(&self, words: &str) -> String {
        Command::new("xdotool").env("DISPLAY", &self.name).args(words.split_whitespace()).succeeds()
    }

    /// Waits for a visible window whose title matches, gives it the keyboard and returns its id.
    #[track_caller]
    pub fn focus_window(&self, title_pattern: &str) -> String {
        let id = Self::wait_for(&format!("a window named {title_pattern}"), || {
            let mut search = Command::new("xdotool");
            search.env("DISPLAY", &self.name);
            search.args(["search", "--onlyvisible", "--name", title_pattern]);
            let found = String::from_utf8(search.output().unwrap().stdout).unwrap();
            found.lines().next().map(str::to_owned)
        });
        self.xdotool(&format!("windowfocus {id}"));
        id
    }

    /// Asks until there is an answer, and fails after two minutes.
    #[track_caller]
    pub fn wait_for<T>(what: &str, mut ask: impl FnMut() -> Option<T>) -> T {
        let start = Instant::now();
        loop {
            if let Some(answer) = ask() {
                return answer;
            }
            assert!(start.elapsed() < TIMEOUT, "timed out waiting for {what}");
            thread::sleep(Duration::from_millis(150));
        }
    }

    /// The whole screen, from the server's XWD frame buffer.
    pub fn screenshot(&self) -> Picture {
        let xwd = fs::read(&self.screen).unwrap();
        let field = |index: usize| u32::from_be_bytes(xwd.as_chunks().0[index]) as usize;
        let header_bytes = field(0);
        let width = field(4);
        let height = field(5);
        let colours = field(19);
        let bgrx = &xwd[header_bytes + colours * 12..][..width * height * 4];
        let pixels = bgrx.as_chunks().0.iter().map(|&[b, g, r, _]| [r, g, b, 255]).collect();
        Picture { width, height, pixels }
    }
}
