//! The choices that decide a mesh.

use anyhow::Result;
use egui::{Slider, SliderClamping, Ui};
use voxcarve_edit::Layer;
use voxcarve_mesh::{FEWEST_TRIANGLES, HalfSpace, MeshOptions, Surface};
use voxcarve_raycast::{ClipPlane, Hiding};

use crate::label_picker;
use crate::tasks::{MeshSpec, VoxelsVersion};
use crate::tools::tool::ToolContext;
use crate::ui::{theme, widgets};

const FORMATS: [(&[&str], &str); 3] = [
    (&[".stl", ".ply", ".obj"], "STL"),
    (&[".ply", ".stl", ".obj"], "PLY"),
    (&[".obj", ".stl", ".ply"], "OBJ"),
];

#[derive(Clone, Copy, PartialEq)]
enum Around {
    Scan,
    ActiveLabel,
    ShownLabels,
}

pub(super) struct Controls {
    takes_shown_labels: bool,
    leaves_out_hidden: bool,
    is_solid: bool,
    smoothing_passes: u32,
    reduces: bool,
    most_triangles: usize,
    endings: &'static [&'static str],
}

impl Default for Controls {
    fn default() -> Self {
        Self {
            takes_shown_labels: false,
            leaves_out_hidden: false,
            is_solid: false,
            smoothing_passes: 20,
            reduces: false,
            most_triangles: 100_000,
            endings: FORMATS[0].0,
        }
    }
}

impl Controls {
    /// The first is that of the chosen format.
    pub fn endings(&self) -> &'static [&'static str] {
        self.endings
    }

    /// Returns the meshes that they describe.
    pub fn show(&mut self, ui: &mut Ui, context: &mut ToolContext) -> Result<MeshSpec> {
        let surfaces = self.choose_surfaces(ui, context)?;
        let passes =
            Slider::new(&mut self.smoothing_passes, 0..=100).custom_parser(widgets::finite);
        let tip = "Passes that take out the voxels' steps and keep the volume. 0 is none";
        widgets::slider(ui, "Smoothing", tip, passes);
        let most_triangles = self.choose_triangles(ui);
        ui.checkbox(&mut self.is_solid, "One solid piece")
            .on_hover_text("Keeps only the largest piece, and fills its cavities");
        let hidden = self.choose_hidden(ui, &context.canvas.view.hiding());
        widgets::row(ui, "Format", "All are in RAS+ millimetres", |ui| {
            widgets::segments(ui, &mut self.endings, &FORMATS)
        });
        let options = MeshOptions {
            hidden,
            solid: self.is_solid,
            smoothing_passes: self.smoothing_passes,
            most_triangles,
        };
        let voxels = VoxelsVersion::of(context.subject.layer, &context.canvas.document);
        Ok(MeshSpec { voxels, surfaces, options })
    }

    fn choose_surfaces(&mut self, ui: &mut Ui, context: &mut ToolContext) -> Result<Vec<Surface>> {
        let mut around = match context.subject.layer {
            Layer::Scan => Around::Scan,
            Layer::Labels if self.takes_shown_labels => Around::ShownLabels,
            Layer::Labels => Around::ActiveLabel,
        };
        let choices = [
            (Around::Scan, "Scan"),
            (Around::ActiveLabel, "Label"),
            (Around::ShownLabels, "Several"),
        ];
        widgets::row(ui, "Around", "What the surface encloses", |ui| {
            widgets::segments(ui, &mut around, &choices)
        });
        self.takes_shown_labels = around == Around::ShownLabels;
        context.subject.layer = if around == Around::Scan { Layer::Scan } else { Layer::Labels };
        Ok(match around {
            Around::Scan => {
                let level = &mut context.canvas.view.iso.level;
                let slider = widgets::scan_value(level, context.canvas.profile.range());
                widgets::slider(ui, "Level", "Voxels with at least this value are inside", slider);
                vec![Surface::Level(*level)]
            }
            Around::ActiveLabel => {
                label_picker::active(ui, context.subject, &mut context.canvas.document)?;
                vec![Surface::Label(context.label_names().number(context.subject.active_label()))]
            }
            Around::ShownLabels => {
                widgets::hint(ui, "A file for each label that the Labels tab shows.");
                let names = context.label_names();
                let shown = names.listed().filter(|(_, style)| style.visible);
                shown.map(|(label, _)| Surface::Label(names.number(label))).collect()
            }
        })
    }

    fn choose_triangles(&mut self, ui: &mut Ui) -> Option<usize> {
        ui.checkbox(&mut self.reduces, "Reduce the triangles")
            .on_hover_text("The surface stays closed, and its volume within 3%");
        if !self.reduces {
            return None;
        }
        let slider = Slider::new(&mut self.most_triangles, 100..=2_000_000)
            .logarithmic(true)
            .clamping(SliderClamping::Never)
            .update_while_editing(false)
            .custom_formatter(|count, _| widgets::count(count as u64))
            .custom_parser(|text| widgets::finite(&text.replace(',', "")));
        widgets::slider(ui, "At most", "The most triangles in each mesh", slider);
        self.most_triangles = self.most_triangles.clamp(FEWEST_TRIANGLES, 999_999_999);
        Some(self.most_triangles)
    }

    fn choose_hidden(&mut self, ui: &mut Ui, hiding: &Hiding) -> Vec<Vec<HalfSpace>> {
        if hiding.is_empty() {
            return Vec::new();
        }
        ui.checkbox(&mut self.leaves_out_hidden, "Leave out what is hidden")
            .on_hover_text("Cuts the mesh as the 3D view is cut, and closes it with flat faces");
        if !self.leaves_out_hidden {
            ui.colored_label(theme::WARNING, "The mesh includes what the 3D view hides.");
            return Vec::new();
        }
        let half_space = |&ClipPlane { point_mm, normal, .. }| HalfSpace { point_mm, normal };
        hiding.parts().map(|part| part.iter().map(half_space).collect()).collect()
    }
}
