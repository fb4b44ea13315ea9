//! The public face of the crate. Each file here adds one group of methods.

mod attach;
mod background;
mod frames;
mod host_writes;
mod reading;
mod steps;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use voxcarve_interop::CudaError;
use voxcarve_volume::{Encoding, Grid, Scaling};

use self::background::Background;
pub use self::host_writes::KernelTarget;
use crate::engine::Engine;
use crate::error::Result;
use crate::history::History;
use crate::link::Link;
use crate::plan::ScanInfo;
use crate::{Changes, EditPath, Options};

/// Edits a scan, and optionally its labels, in a GL 3D texture or a plain array.
///
/// It never owns or deletes a host's texture. Use and drop an attached editor where its GL context
/// is current, and drop it before the texture. When a call returns, the texture shows its result.
///
/// ```
/// use voxcarve_edit::volume::{Encoding, Grid, Volume};
/// use voxcarve_edit::{Action, Edit, Editor, Layer, Options, Region};
///
/// let grid = Grid::with_spacing([64; 3], [1.0; 3])?;
/// let mut editor = Editor::from_volume(Volume::from_fn(grid, Encoding::U8, |_| 200.0), Options::default())?;
///
/// let changes = editor.apply(&Edit::new("Carve", Region::ball([32.0; 3], 5.0), Action::Set(0.0)))?;
/// assert_eq!((changes.changed, changes.scan.bounds.size()), (515, [11; 3]));
///
/// editor.undo()?;
/// assert_eq!(editor.value_at(Layer::Scan, [32; 3])?, 200.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Editor {
    // Fields drop in order: the worker ends, then CUDA lets go of the textures, then stand-ins go.
    background: Background,
    engine: Arc<Mutex<Engine>>,
    links: Vec<Link>,
    history: History,
    options: Options,
    path: EditPath,
    path_reason: String,
    in_transaction: bool,
    /// What was written but not yet returned by any call.
    unreported: Changes,
    // Copies of what the engine knows, to be read while a worker has it.
    scan: ScanInfo,
    has_labels: bool,
    frame: usize,
    edited_frames: Vec<usize>,
}

/// A failure to bring about in a test.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The next call that reserves history fails.
    OutOfMemory,
    /// Every later call fails.
    DeviceLost,
}

/// What the CUDA back end has used, for benchmarks.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Profile {
    /// The time that kernels ran since the last profile, on the GPU's clock.
    pub kernel_ms: f64,
    /// The most that scratch and history memory has been.
    pub peak_bytes: usize,
}

impl Editor {
    /// Where edits run.
    pub fn path(&self) -> EditPath {
        self.path
    }

    /// Why they run there, in words for a user.
    pub fn path_reason(&self) -> &str {
        &self.path_reason
    }

    /// The size and the affine.
    pub fn grid(&self) -> &Grid {
        &self.scan.grid
    }

    /// What the scan's texels mean.
    pub fn encoding(&self) -> Encoding {
        self.scan.encoding
    }

    /// How stored values become the units that edits use.
    pub fn scaling(&self) -> Scaling {
        self.scan.scaling
    }

    /// Whether there is a label layer.
    pub fn has_labels(&self) -> bool {
        self.has_labels
    }

    #[doc(hidden)]
    pub fn inject_fault(&mut self, fault: Fault) {
        lock(&self.engine).fault = Some(fault);
    }

    /// Starts timing kernels, and returns what was measured since the last call. `None` on the CPU.
    #[doc(hidden)]
    pub fn take_profile(&mut self) -> Result<Option<Profile>> {
        lock(&self.engine).device.take_profile()
    }

    /// Runs work on the engine once any worker is done. Whether it succeeds, fails or panics, the
    /// textures are then unmapped and show what was written.
    fn run<T>(&mut self, work: impl FnOnce(&mut Engine, &mut History) -> Result<T>) -> Result<T> {
        self.finish_background();
        self.links.iter().try_for_each(Link::check)?;
        let engine = &mut *lock(&self.engine);
        if engine.fault == Some(Fault::DeviceLost) {
            return Err(CudaError::NoDevice.into());
        }
        let result = catch_unwind(AssertUnwindSafe(|| work(engine, &mut self.history)));

        let shown = engine.device.release_textures().and_then(|()| {
            let written = &engine.written;
            self.links.iter().try_for_each(|link| {
                link.publish(&written.layer(link.layer()).bounds, &mut *engine.device)
            })
        });
        // What could not be shown stays listed, for the next call to try again.
        if shown.is_ok() {
            let still = Changes { changed: engine.written.changed, ..Changes::default() };
            self.unreported.merge(std::mem::replace(&mut engine.written, still));
        }
        (self.frame, self.edited_frames) = (engine.frames.shown(), engine.frames.edited());
        if !self.in_transaction {
            engine.release_memory(self.history.spare_device_bytes());
        }
        let result = result.unwrap_or_else(|panic| resume_unwind(panic));
        if result.as_ref().is_err_and(crate::Error::is_out_of_memory) {
            engine.fault = None;
        }
        result.and_then(|value| shown.map(|()| value))
    }

    /// As [`Self::run`], and returns what was written.
    fn write(
        &mut self,
        work: impl FnOnce(&mut Engine, &mut History) -> Result<()>,
    ) -> Result<Changes> {
        self.run(|engine, history| {
            engine.written.changed = 0;
            work(engine, history)
        })?;
        Ok(std::mem::take(&mut self.unreported))
    }
}

/// A panic in a host's callback leaves the engine consistent, so poison is no reason to stop.
fn lock(engine: &Mutex<Engine>) -> MutexGuard<'_, Engine> {
    engine.lock().unwrap_or_else(PoisonError::into_inner)
}

impl std::fmt::Debug for Editor {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Editor")
            .field("path", &self.path)
            .field("scan", &self.scan)
            .finish_non_exhaustive()
    }
}
