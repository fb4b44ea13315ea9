//! A document and its four views, with no interface: edits go into the document, and pictures come
//! out. The window and the benchmark both drive this. It has no stable API.
#![doc(hidden)]
#![allow(missing_docs)]

mod canvas;
pub mod figure;
mod figure_render;
pub mod lengths;
mod measurement;
pub mod numbers;
mod other_labels;
mod overlays;
mod scene;
mod slices;
mod view_id;

pub use canvas::{Canvas, Redraw, ScanWithProfile};
pub use figure_render::{FigureRender, RenderedFigure};
pub use measurement::*;
pub use overlays::{Overlay, OverlayBar, OverlayWithProfile, Overlays};
pub use scene::{scene_of, scene_of_textures};
pub use slices::*;
pub use view_id::ViewId;
pub use voxcarve_raycast::OverlayStyle;
