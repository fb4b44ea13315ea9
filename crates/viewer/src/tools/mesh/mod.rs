//! Exports surfaces. The 3D view shows the very triangles that will be written.

mod controls;
mod picture;
mod preview;
mod report;

use anyhow::Result;
use egui::{Align2, Color32, CursorIcon, Painter, Rect, Ui, pos2, vec2};
use voxcarve_canvas::ViewId;
use voxcarve_mesh::Surface;
use voxcarve_raycast::Mode;

use self::controls::Controls;
use self::picture::MeshPicture;
use self::preview::{MeshPreview, Status};
use super::tool::{Needs, Target, Tool, ToolContext, ToolInfo};
use crate::label_picker;
use crate::request::Request;
use crate::tasks::SaveMeshes;
use crate::ui::icons::{Icon, Mark::*};
use crate::ui::{theme, widgets};
use crate::view_space::{Pointer, ViewFrame, annotations};

const ICON: Icon =
    &[Loop(&[[12., 3.], [22., 20.], [2., 20.]]), Loop(&[[7., 11.5], [17., 11.5], [12., 20.]])];

pub(crate) struct Mesh {
    controls: Controls,
    preview: MeshPreview,
    /// It is made when first needed.
    picture: Option<MeshPicture>,
    /// After a failure, drawing is not tried again until the tool is next chosen.
    has_picture_failed: bool,
    /// The 3D view's own mode, while it shows the surface at the level.
    mode_before: Option<Mode>,
}

impl Mesh {
    pub const NAME: &str = "Mesh";

    pub fn new() -> Self {
        Self {
            controls: Controls::default(),
            preview: MeshPreview::default(),
            picture: None,
            has_picture_failed: false,
            mode_before: None,
        }
    }

    fn restore_mode(&mut self, mode: &mut Mode) {
        // A mode that the user has chosen since then stays.
        if let Some(before) = self.mode_before.take()
            && *mode == Mode::Iso
        {
            *mode = before;
        }
    }

    /// The figures and the Export button, or why there are none.
    fn show_result(&mut self, ui: &mut Ui, context: &ToolContext) -> Option<Request> {
        let mut ready = None;
        match self.preview.status() {
            Status::Making => {
                ui.weak("Making the mesh…");
            }
            Status::Stopped(cause) => {
                if let Some(cause) = cause {
                    ui.colored_label(theme::WARNING, report::sentence(cause));
                }
                if ui.button("Make the mesh").clicked() {
                    self.preview.clear();
                }
            }
            Status::Ready(made) => {
                report::show(ui, &made, context.label_names());
                ready = Some(made).filter(|made| !made.meshes.is_empty());
            }
        }
        let button =
            ui.add_enabled_ui(ready.is_some(), |ui| widgets::primary_button(ui, "Export…"));
        let made = ready.filter(|_| button.inner.clicked())?;
        Some(Request::start(SaveMeshes::new(made, self.controls.endings())))
    }

    fn paint_meshes(
        &mut self,
        painter: &Painter,
        view: &ViewFrame,
        context: &ToolContext,
    ) -> Result<()> {
        let Some(made) = self.preview.shown() else { return Ok(()) };
        let picture = match &mut self.picture {
            Some(picture) => picture,
            none => none.insert(MeshPicture::new(context.canvas.gl())?),
        };
        let colour = |surface| match surface {
            Surface::Label(number) => label_picker::colour_of(number, context.label_names()),
            _ => context.canvas.view.iso.colour.map(|part| (part * 255.0).round() as u8),
        };
        let colours = made.meshes.iter().map(|made| colour(made.surface)).collect();
        let texture = picture.draw(made, colours, view.size(), context.canvas)?;
        // GL's rows run from the bottom up.
        let flipped = Rect::from_min_max(pos2(0.0, 1.0), pos2(1.0, 0.0));
        painter.image(texture, view.rect, flipped, Color32::WHITE);
        let caption = match self.preview.status() {
            Status::Ready(_) => "The mesh as it will be written",
            _ => "The mesh before the last change",
        };
        let top = view.rect.center_top() + vec2(0.0, 6.0);
        annotations::label(painter, top, Align2::CENTER_TOP, caption, 12.0);
        Ok(())
    }
}

impl Tool for Mesh {
    fn info(&self) -> ToolInfo {
        ToolInfo {
            name: Self::NAME,
            key: None,
            icon: ICON,
            hint: "Shows a closed surface in 3D, and exports it.",
            cursor: CursorIcon::Default,
            needs: Needs::Values,
            target: Target::Nothing,
        }
    }

    fn options(&mut self, ui: &mut Ui, context: &mut ToolContext) -> Result<Option<Request>> {
        let spec = self.controls.show(ui, context)?;
        // The scan's own surface stands in for the mesh while the level moves.
        let mode = &mut context.canvas.view.mode;
        if context.subject.is_label() {
            self.restore_mode(mode);
        } else {
            self.mode_before.get_or_insert_with(|| std::mem::replace(mode, Mode::Iso));
        }
        let is_settled =
            !ui.input(|input| input.pointer.any_down()) && !context.preview.is_active();
        self.preview.want(spec);
        let export = self.show_result(ui, context);
        if export.is_some() || !is_settled {
            return Ok(export);
        }
        Ok(self.preview.start().map(Request::start))
    }

    fn cancel(&mut self, context: &mut ToolContext) -> Result<()> {
        self.restore_mode(&mut context.canvas.view.mode);
        self.preview.clear();
        self.has_picture_failed = false;
        if let Some(picture) = &mut self.picture {
            picture.unload();
        }
        Ok(())
    }

    fn overlay(
        &mut self,
        painter: &Painter,
        view: &ViewFrame,
        _pointer: Option<&Pointer>,
        context: &mut ToolContext,
    ) -> Result<()> {
        if view.id != ViewId::Volume || self.has_picture_failed {
            return Ok(());
        }
        self.paint_meshes(painter, view, context).inspect_err(|_| self.has_picture_failed = true)
    }
}
