//! A compute-shader volume ray caster and slice renderer.
//!
//! A [`Scene`] borrows the textures of a scan and its labels, and is told which boxes of them
//! change. A [`VolumeView`] or a [`SliceView`] draws it into a 2D texture that it keeps, and
//! redraws only what a change has touched. What to draw is a plain value: [`ViewSettings`], or a
//! [`SlicePlane`] and a [`SliceStyle`].
//!
//! Positions are world millimetres (RAS+). Pixels count from a picture's top left corner, and row 0
//! of a texture is its top. Drawing uses texture units 1 to 10 and image units 0 to 3.
//!
//! This library exists for the `voxcarve` program. It has no stable API.
#![doc(hidden)]

mod blockers;
mod camera;
mod caster;
mod cells;
mod change_log;
mod clipping;
mod colour_map;
mod compiler;
mod depth;
mod draw_call;
mod error;
mod faces;
mod json;
mod labels;
mod material;
mod named;
mod overlay;
mod picture;
mod preset;
mod profile;
mod programs;
mod ray_programs;
mod rect;
mod refining;
mod scene;
mod schedule;
mod settings;
mod skip_field;
mod slab;
mod slice_passes;
mod slice_plane;
mod slice_view;
mod space;
mod transfer;
mod volume_view;
mod walls;
mod window;

pub use camera::{Camera, StandardView};
pub use clipping::{ClipPlane, CropBox, CutOut, CutOutShape, Hiding};
pub use colour_map::ColourMap;
pub use compiler::{Compiler, CompilerQueue};
pub use depth::{FrozenDepth, Hit};
pub use error::{Error, Result};
pub use faces::FaceStyle;
pub use labels::{LabelLook, LabelStyles};
pub use overlay::{LabelTexture, OverlayStyle, OverlayTexture};
pub use picture::{MAX_PICTURE_EDGE, Picture, SceneRevision, Subject, Tile, TileRenderer};
pub use preset::Preset;
pub use profile::{OverlayProfile, ScanProfile};
pub use scene::{Optimisations, Scene};
pub use settings::{IsoSurface, Lighting, Mode, Projection, ViewSettings};
pub use slab::{Slab, SlabMode};
pub use slice_plane::{Convention, SliceAxes, SlicePlane};
pub use slice_view::{Sampling, SliceStyle, SliceView};
pub use transfer::{MAX_TRANSFER_POINTS, TransferFunction, TransferPoint};
pub use volume_view::{Drawn, Effort, VolumeView};
pub use window::Window;
