use std::fmt;
use std::str::FromStr;

use voxcarve_volume::nalgebra::Matrix4;
use voxcarve_volume::{Encoding, Scaling};

use crate::{Action, Edit};

/// Where edits should run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// CUDA if it works, and otherwise the CPU.
    #[default]
    Auto,
    /// CUDA, or an error.
    Cuda,
    /// rayon.
    Cpu,
}

impl fmt::Display for Backend {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Auto => "auto",
            Self::Cuda => "cuda",
            Self::Cpu => "cpu",
        })
    }
}

impl FromStr for Backend {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let known =
            [Self::Auto, Self::Cuda, Self::Cpu].into_iter().find(|it| it.to_string() == name);
        known.ok_or_else(|| format!("the back end must be auto, cuda or cpu, not {name:?}"))
    }
}

/// Where edits do run. Every path gives the same voxels, bit for bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EditPath {
    /// Kernels write the texture itself.
    CudaShared,
    /// Kernels write a second texture, and the changed box is copied across on the GPU.
    CudaStaged,
    /// Kernels write an array of their own. If there is a texture, the changed box is uploaded.
    CudaOwnArray,
    /// rayon writes host memory. If there is a texture, the changed box is uploaded.
    Cpu,
}

impl EditPath {
    /// Whether kernels do the work.
    pub fn is_cuda(self) -> bool {
        self != Self::Cpu
    }
}

impl fmt::Display for EditPath {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::CudaShared => "CUDA, shared texture",
            Self::CudaStaged => "CUDA, staged texture",
            Self::CudaOwnArray => "CUDA, own array",
            Self::Cpu => "CPU",
        })
    }
}

/// The memory that undo steps may take. The first copy of each changed brick, which `restore`
/// reads, is kept besides: where edits run for the frame shown, and compressed on the host for others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HistoryBudget {
    /// For recent steps, uncompressed where edits run: on the GPU, or in host memory on the CPU path.
    pub device_bytes: u64,
    /// For older steps, compressed in host memory. Past it the oldest are dropped.
    pub host_bytes: u64,
}

impl HistoryBudget {
    /// No memory for undo, which leaves transactions and `restore`.
    pub const NONE: Self = Self { device_bytes: 0, host_bytes: 0 };
}

impl Default for HistoryBudget {
    fn default() -> Self {
        Self { device_bytes: 2 << 30, host_bytes: 2 << 30 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sharing {
    Preferred,
    Required,
    Never,
}

/// How an [`Editor`](crate::Editor) works. By default it picks its path and keeps history.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    pub(crate) backend: Backend,
    pub(crate) history: Option<HistoryBudget>,
    pub(crate) sharing: Sharing,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            backend: Backend::Auto,
            history: Some(HistoryBudget::default()),
            sharing: Sharing::Preferred,
        }
    }
}

impl Options {
    /// Chooses where edits run.
    #[must_use]
    pub fn with_backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// Keeps history within a budget.
    #[must_use]
    pub fn with_history(self, budget: HistoryBudget) -> Self {
        Self { history: Some(budget), ..self }
    }

    /// For making these edits with no undo, where only `restore` needs history.
    #[must_use]
    #[doc(hidden)]
    pub fn for_batch(self, edits: &[Edit]) -> Self {
        let restores = edits.iter().any(|edit| edit.action == Action::Restore);
        if restores { self.with_history(HistoryBudget::NONE) } else { self.without_history() }
    }

    /// Edits in place and keeps no copies, so there is no undo, transaction or `restore`. An edit of
    /// all frames keeps compressed copies while it runs, in case a later frame fails.
    #[must_use]
    pub fn without_history(self) -> Self {
        Self { history: None, ..self }
    }

    /// Whether old voxels are kept, as undo, transactions and `restore` need.
    #[doc(hidden)]
    pub fn keeps_history(&self) -> bool {
        self.history.is_some()
    }

    /// Never registers a texture with CUDA.
    #[must_use]
    pub fn without_sharing(self) -> Self {
        Self { sharing: Sharing::Never, ..self }
    }

    /// Fails to attach, with the cause, unless CUDA can share textures with the GL context.
    #[must_use]
    pub fn requiring_sharing(self) -> Self {
        Self { backend: Backend::Cuda, sharing: Sharing::Required, ..self }
    }
}

/// A host's 3D texture, and what GL cannot know about it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Attachment {
    pub(crate) name: u32,
    pub(crate) world_from_voxel: Matrix4<f64>,
    pub(crate) scaling: Scaling,
    pub(crate) encoding: Option<Encoding>,
}

impl Attachment {
    /// The texture with this GL name, placed in world millimetres by an affine.
    pub fn new(name: u32, world_from_voxel: Matrix4<f64>) -> Self {
        Self { name, world_from_voxel, scaling: Scaling::IDENTITY, encoding: None }
    }

    /// Says how stored values become the units that edits use.
    #[must_use]
    pub fn with_scaling(self, scaling: Scaling) -> Self {
        Self { scaling, ..self }
    }

    /// Says what the texels mean, where the format's plain meaning is not it.
    #[must_use]
    pub fn with_encoding(self, encoding: Encoding) -> Self {
        Self { encoding: Some(encoding), ..self }
    }
}
