//! The tools. Each is a small state machine that turns a gesture or its controls into an `Edit`.
//!
//! A new tool is a file here that implements [`Tool`], and a line in [`all`].

mod brush;
mod clicks;
mod fill;
mod filter;
mod islands;
mod label_smoothing;
mod lasso;
mod length_controls;
mod mesh;
mod navigate;
mod outline;
mod paint;
mod pen;
mod plane_cut;
mod preview_controls;
mod ruler;
mod scissors;
mod seed_marks;
mod seeds;
mod shaping;
mod straight_slices;
mod stroking;
mod subject_controls;
mod target_banner;
mod threshold;
mod tool;
mod toolbox;
mod trace;
mod voxel_reach;

use voxcarve_canvas::Canvas;

use self::brush::{Brush, BrushKind};
pub(crate) use self::mesh::Mesh;
use self::paint::Paint;
pub(crate) use self::ruler::Ruler;
pub(crate) use self::seeds::Seeds;
use self::shaping::Shaping;
pub use self::tool::{Needs, Target, Tool, ToolContext, ToolInfo};
pub(crate) use self::toolbox::Toolbox;

/// Every tool, in its order within the toolbox's group. They are made anew for each scan.
pub(crate) fn all(canvas: &Canvas) -> Vec<Box<dyn Tool>> {
    vec![
        Box::new(navigate::Navigate),
        Box::new(Brush::new(BrushKind::Carve, canvas)),
        Box::new(Brush::new(BrushKind::Add, canvas)),
        Box::new(Brush::new(BrushKind::Smooth, canvas)),
        Box::new(Brush::new(BrushKind::Restore, canvas)),
        Box::new(scissors::Scissors::new(canvas)),
        Box::new(threshold::Threshold::new()),
        Box::new(fill::Fill::new(canvas)),
        Box::new(Paint::plain()),
        Box::new(Paint::eraser()),
        Box::new(Seeds::new(canvas)),
        Box::new(Paint::between_slices()),
        Box::new(plane_cut::PlaneCut::default()),
        Box::new(islands::Islands::new(canvas)),
        Box::new(Shaping::margin(canvas)),
        Box::new(Shaping::hollow(canvas)),
        Box::new(Shaping::holes()),
        Box::new(filter::Filter::new(canvas)),
        Box::new(Ruler::default()),
        Box::new(Mesh::new()),
    ]
}
