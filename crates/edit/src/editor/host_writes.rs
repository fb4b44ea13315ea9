//! Steps whose voxels come from the host: an array, or a kernel of its own.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use voxcarve_volume::{Texels, VoxelBox};

use super::{Editor, cuda_of};
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::history::History;
use crate::{Changes, Layer};

/// What a host's kernel needs. The handles are good only during [`Editor::run_kernel`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct KernelTarget<'a> {
    /// The layer as a `cudaSurfaceObject_t`. Its x coordinate is in bytes.
    pub surface: u64,
    /// The `cudaStream_t` to launch on, in the device's primary context, which is current.
    pub stream: *mut c_void,
    /// The same stream, for launching through `voxcarve-interop`.
    pub queue: &'a voxcarve_interop::Stream,
    /// Texels along each axis.
    pub dims: [usize; 3],
    /// The size of one texel.
    pub texel_bytes: usize,
}

impl Editor {
    /// Overwrites a box with texels that hold just that box, as one step.
    pub fn write_box(
        &mut self,
        name: &str,
        layer: Layer,
        bounds: &VoxelBox,
        texels: &Texels,
    ) -> Result<Changes> {
        self.require_inside(bounds)?;
        self.scan.check_texels(layer, bounds, texels)?;
        self.host_step(name, |engine, history| {
            history.making_room(engine, |_, engine| engine.write_box(layer, bounds, texels))
        })
    }

    /// Puts another label layer in place of this one, and makes no step. The caller must put a
    /// step's own layer back before it undoes or redoes that step.
    ///
    /// `opened` holds what the new layer's changed bricks were when it was opened, packed as this call
    /// gave them, and is exchanged for the old layer's. It is empty for a layer that was never edited.
    /// `texels` is `None` once the exchange is made, even if the texture could not then be written.
    #[doc(hidden)]
    pub fn replace_labels(
        &mut self,
        texels: &mut Option<Texels>,
        opened: &mut BTreeMap<u32, Vec<u8>>,
    ) -> Result<()> {
        self.require_no_transaction()?;
        if let Some(texels) = texels {
            self.scan.check_texels(Layer::Labels, &self.scan.grid.bounds(), texels)?;
        }
        let both = RefCell::new((texels, opened));
        let written = self.write(|engine, history| {
            history.making_room(engine, |_, engine| {
                let (texels, opened) = &mut *both.borrow_mut();
                engine.replace_labels(texels, opened)
            })
        });
        written.map(drop)
    }

    /// Lets the host launch its own CUDA kernel on a layer, as one step that can be undone.
    ///
    /// The kernel must write only within `bounds`. If `launch` fails or panics, the box is put back
    /// and the texture is unmapped all the same.
    pub fn run_kernel(
        &mut self,
        name: &str,
        layer: Layer,
        bounds: &VoxelBox,
        launch: impl FnOnce(KernelTarget) -> std::result::Result<(), String>,
    ) -> Result<Changes> {
        self.require_history("a host's kernel")?;
        self.require_inside(bounds)?;
        self.host_step(name, |engine, history| {
            history.making_room(engine, |_, engine| engine.keep_box(layer, bounds))?;
            let (surface, stream) = cuda_of(engine).ok_or(Error::NeedsCuda)?.surface(layer)?;
            let _current = stream.device().enter()?;
            let target = KernelTarget {
                surface: surface.raw(),
                stream: stream.as_raw(),
                queue: stream,
                dims: surface.dims(),
                texel_bytes: surface.texel_bytes(),
            };
            launch(target).map_err(Error::Kernel)?;
            stream.synchronize()?;
            engine.compare_box(bounds)
        })
    }

    /// Makes a step of what `draft` writes. If that fails or panics, the voxels are put back.
    fn host_step(
        &mut self,
        name: &str,
        draft: impl FnOnce(&mut Engine, &mut History) -> Result<()>,
    ) -> Result<Changes> {
        self.require_no_transaction()?;
        self.write(|engine, history| {
            let drafted = catch_unwind(AssertUnwindSafe(|| draft(engine, history)));
            if !matches!(drafted, Ok(Ok(()))) {
                let rolled_back = engine.roll_back();
                return drafted.unwrap_or_else(|panic| resume_unwind(panic)).and(rolled_back);
            }
            let patch = engine.commit_draft();
            history.push(engine, name, None, vec![patch]);
            Ok(())
        })
    }
}
