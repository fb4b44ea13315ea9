//! The public face of the crate. Each file here adds one group of methods.

mod all_frames;
mod arrays;
mod attach;
mod background;
mod diagnostics;
mod frames;
mod gpu_arrays;
mod host_writes;
mod reading;
mod start;
mod steps;
mod volumes;

use std::any::Any;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use voxcarve_interop::CudaError;
use voxcarve_volume::{Encoding, Grid, Scaling, Volume};

use self::background::Background;
pub use self::diagnostics::{Fault, Profile};
pub use self::gpu_arrays::GivenMask;
pub use self::host_writes::KernelTarget;
use self::start::Started;
pub use self::volumes::check_overlap;
use crate::cuda::Cuda;
use crate::engine::Engine;
use crate::error::{Error, Result};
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
/// assert_eq!(changes.changed, 515);
/// assert_eq!(changes.scan.bounds.size(), [11; 3]);
///
/// editor.undo()?;
/// assert_eq!(editor.value_at(Layer::Scan, [32; 3])?, 200.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Editor {
    // Fields drop in order: the worker ends, then CUDA lets go of the textures, and then any
    // staging textures are deleted.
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
    volumes: BTreeMap<String, Arc<Volume>>,
    mask_names: Vec<String>,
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

    fn new(scan: ScanInfo, started: Started, options: Options) -> Self {
        let dims = scan.grid.dims();
        let encoding = scan.encoding;
        log::info!(
            "{dims:?} {encoding:?} voxels are edited on {}: {}",
            started.path,
            started.reason
        );
        Self {
            background: Background::default(),
            engine: Arc::new(Mutex::new(Engine::new(scan, started.device, &options))),
            links: Vec::from_iter(started.link),
            history: History::new(options.history),
            options,
            path: started.path,
            path_reason: started.reason,
            in_transaction: false,
            unreported: Changes::default(),
            scan,
            has_labels: false,
            frame: 0,
            edited_frames: Vec::new(),
            volumes: BTreeMap::new(),
            mask_names: Vec::new(),
        }
    }

    /// Lets `add` give the back end its label layer, if it has none.
    fn add_labels<T>(&mut self, add: impl FnOnce(&mut Engine) -> Result<T>) -> Result<T> {
        if self.has_labels {
            return Err(Error::WrongState(
                "there is a label layer already; write_box replaces its voxels",
            ));
        }
        // Whatever else can fail goes first, so that the layer is added only if this succeeds.
        self.run(|_, _| Ok(()))?;
        let engine = &mut *lock(&self.engine);
        let added = add(engine)?;
        engine.has_labels = true;
        self.has_labels = true;
        Ok(added)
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

        let published = publish(engine, &self.links);
        // What could not be shown stays listed, for the next call to try again.
        if published.is_ok() {
            let count_only = Changes { changed: engine.written.changed, ..Changes::default() };
            self.unreported.merge(std::mem::replace(&mut engine.written, count_only));
        }
        self.frame = engine.frames.shown();
        self.edited_frames = Vec::from_iter(engine.frames.edited.iter().copied());
        if !self.in_transaction {
            engine.release_memory(self.history.spare_device_bytes());
        }
        let result = result.unwrap_or_else(|panic| resume_unwind(panic));
        if result.as_ref().is_err_and(Error::is_out_of_memory) {
            engine.fault = None;
        }
        let value = result?;
        published?;
        Ok(value)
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

/// Gives the textures back to GL, and makes them show what the engine has written.
fn publish(engine: &mut Engine, links: &[Link]) -> Result<()> {
    if let Some(cuda) = cuda_of(engine) {
        cuda.unmap_textures()?;
    }
    links.iter().try_for_each(|link| link.publish(engine))
}

/// The back end, if it is CUDA. The engine itself does not know which one it has.
fn cuda_of(engine: &mut Engine) -> Option<&mut Cuda> {
    let device: &mut dyn Any = &mut *engine.device;
    device.downcast_mut()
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
