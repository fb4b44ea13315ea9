//! Sends the driver's own messages to the log.

use std::collections::BTreeMap;
use std::ffi::{c_char, c_void};
use std::sync::{Mutex, PoisonError};

use glow::HasContext;
use log::Level;

use crate::{ContextId, GlInfo};

/// A driver may repeat a message for every frame.
const MAX_REPEATS: u32 = 3;

/// Mesa gives all GL errors one id, so messages are told apart by their text. That may hold
/// numbers, and after this many different texts no new one is logged.
const MAX_TEXTS: usize = 500;

type Callback = extern "system" fn(u32, u32, u32, u32, i32, *const c_char, *const c_void);
type SetCallback = unsafe extern "system" fn(Callback, *const c_void);

/// Whether anything that [`log_debug_output`] logs would be seen. If so, ask for a debug context,
/// in which drivers say more.
pub fn is_debug_output_wanted() -> bool {
    log::log_enabled!(Level::Error)
}

/// Logs what the current context runs on, and from then on what its driver reports. With logging
/// off it does nothing. A context has one debug callback, so never call this on a host's.
pub fn log_debug_output(gl: &glow::Context) {
    if !is_debug_output_wanted() {
        return;
    }
    match GlInfo::query(gl) {
        Ok(GlInfo { vendor, renderer, version, max_texture_edge }) => log::info!(
            "OpenGL {version} on {renderer}, by {vendor}; 3D textures up to {max_texture_edge}"
        ),
        Err(error) => return log::warn!("{error}"),
    }
    // glow can set a callback too, but it unsets it later in whichever context is then current.
    let address = ContextId::current().map(|id| id.address_of(c"glDebugMessageCallback"));
    let Some(address) = address.filter(|address| !address.is_null()) else {
        return log::warn!("the OpenGL driver's messages are not available");
    };
    // SAFETY: GL 4.3 has this function with this type, and the callback needs no data.
    unsafe {
        let set_callback = std::mem::transmute::<*const c_void, SetCallback>(address);
        set_callback(on_message, std::ptr::null());
        // Messages of low severity are off at first.
        let any = glow::DONT_CARE;
        gl.debug_message_control(any, any, glow::DEBUG_SEVERITY_LOW, &[], true);
        gl.enable(glow::DEBUG_OUTPUT);
    }
}

/// The driver may call this on any thread.
extern "system" fn on_message(
    _source: u32,
    kind: u32,
    id: u32,
    severity: u32,
    length: i32,
    text: *const c_char,
    _data: *const c_void,
) {
    static COUNTS: Mutex<Counts> = Mutex::new(Counts(BTreeMap::new()));
    let level = level_of(kind, severity);
    if !log::log_enabled!(level) || text.is_null() {
        return;
    }
    // SAFETY: GL passes a text of this length, which lasts for the call.
    let text = unsafe { std::slice::from_raw_parts(text.cast(), length.max(0) as usize) };
    let text = String::from_utf8_lossy(text);
    let text = text.trim_end_matches(['\0', '\n']);
    let count = COUNTS.lock().unwrap_or_else(PoisonError::into_inner).add(text, level);
    match count {
        ..MAX_REPEATS => log::log!(level, "driver message {id}: {text}"),
        MAX_REPEATS => log::log!(level, "driver message {id}: {text} (not logged again)"),
        _ => {}
    }
}

fn level_of(kind: u32, severity: u32) -> Level {
    match severity {
        _ if kind == glow::DEBUG_TYPE_ERROR => Level::Error,
        glow::DEBUG_SEVERITY_HIGH => Level::Error,
        glow::DEBUG_SEVERITY_MEDIUM => Level::Warn,
        glow::DEBUG_SEVERITY_LOW => Level::Info,
        _ => Level::Debug,
    }
}

/// How often each text has been seen, for each level, so that chatter cannot crowd out errors.
struct Counts(BTreeMap<Level, BTreeMap<String, u32>>);

impl Counts {
    /// Counts a message and returns its count, or `u32::MAX` if there is no room for a new text.
    fn add(&mut self, text: &str, level: Level) -> u32 {
        let counts = self.0.entry(level).or_default();
        if counts.len() >= MAX_TEXTS && !counts.contains_key(text) {
            return u32::MAX;
        }
        let count = counts.entry(text.to_owned()).or_default();
        *count = count.saturating_add(1);
        *count
    }
}
