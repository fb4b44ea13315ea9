//! Exports a surface. It is a tool and not a dialog so that the 3D view can show it first.

use anyhow::Result;
use egui::{CursorIcon, Ui};
use voxcarve_mesh::Surface;
use voxcarve_raycast::Mode;

use super::subject_controls;
use super::tool::{Needs, Tool, ToolContext, ToolInfo};
use crate::request::Request;
use crate::tasks::{Export, Exported};
use crate::ui::icons::{Icon, Mark::*};
use crate::ui::widgets;

const ICON: Icon =
    &[Loop(&[[12., 3.], [22., 20.], [2., 20.]]), Loop(&[[7., 11.5], [17., 11.5], [12., 20.]])];

const SMOOTHING_PASSES: u32 = 20;
const FORMATS: [(&[&str], &str); 3] = [
    (&[".stl", ".ply", ".obj"], "STL"),
    (&[".ply", ".stl", ".obj"], "PLY"),
    (&[".obj", ".stl", ".ply"], "OBJ"),
];

pub(crate) struct Mesh {
    smooths: bool,
    endings: &'static [&'static str],
    /// The 3D view's own mode, while it shows the surface at the level.
    mode_before: Option<Mode>,
}

impl Mesh {
    pub const NAME: &str = "Mesh";

    pub fn new() -> Self {
        Self { smooths: true, endings: FORMATS[0].0, mode_before: None }
    }
}

impl Tool for Mesh {
    fn info(&self) -> ToolInfo {
        ToolInfo {
            name: Self::NAME,
            key: None,
            icon: ICON,
            hint: "Exports a closed surface.",
            cursor: CursorIcon::Default,
            needs: Needs::Values,
        }
    }

    fn options(&mut self, ui: &mut Ui, context: &mut ToolContext) -> Result<Option<Request>> {
        subject_controls::choice_named(ui, context, "Around", "What the surface encloses")?;
        let surface = if context.subject.is_label() {
            self.cancel(context)?;
            Surface::Label(context.subject.active_label())
        } else {
            let view = &mut context.canvas.view;
            let profile = &context.canvas.profile;
            self.mode_before.get_or_insert_with(|| std::mem::replace(&mut view.mode, Mode::Iso));
            let level = widgets::scan_value(&mut view.iso.level, profile.range());
            widgets::slider(ui, "Level", "Voxels with at least this value are inside", level);
            Surface::Level(view.iso.level)
        };
        widgets::row(ui, "Format", "All are in RAS+ millimetres", |ui| {
            widgets::segments(ui, &mut self.endings, &FORMATS)
        });
        widgets::row(ui, "", "", |ui| ui.checkbox(&mut self.smooths, "Smooth the surface"));
        if !widgets::primary_button(ui, "Export…").clicked() {
            return Ok(None);
        }
        let smoothing_passes = if self.smooths { SMOOTHING_PASSES } else { 0 };
        let mesh = Exported::Mesh { surface, smoothing_passes, endings: self.endings };
        Ok(Some(Request::start(Export::new(mesh))))
    }

    fn cancel(&mut self, context: &mut ToolContext) -> Result<()> {
        let mode = &mut context.canvas.view.mode;
        *mode = self.mode_before.take().filter(|_| *mode == Mode::Iso).unwrap_or(*mode);
        Ok(())
    }
}
