//! The controls of a screenshot.

use egui::{Checkbox, Ui};
use voxcarve_canvas::figure::{
    Annotations, Content, FigureRequest, MAX_MOSAIC_SLICES, Mosaic, TEXT_PERCENTS,
};
use voxcarve_canvas::{Canvas, ViewId};
use voxcarve_raycast::MAX_PICTURE_EDGE;
use voxcarve_volume::WorldAxis;

use super::size::PictureSize;
use crate::scan::OpenScan;
use crate::settings::{Background, ScreenshotSettings};
use crate::ui::widgets;

const AXES: [WorldAxis; 3] = [WorldAxis::Axial, WorldAxis::Coronal, WorldAxis::Sagittal];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    OneView,
    FourViews,
    Mosaic,
}

pub(super) struct Form {
    kind: Kind,
    view: ViewId,
    mosaic: Mosaic,
    size: PictureSize,
    /// Its size is `None` for as long as the size follows the view.
    choices: ScreenshotSettings,
}

impl Form {
    pub fn new(scan: &OpenScan, choices: ScreenshotSettings) -> Self {
        let view = scan.layout.maximised.unwrap_or(ViewId::Volume);
        let axis = match view {
            ViewId::Slice(axis) => axis,
            ViewId::Volume => WorldAxis::Axial,
        };
        let mosaic = Mosaic { axis, count: choices.mosaic_slices, columns: None, between_mm: None };
        let mut size = PictureSize::new(choices.size.unwrap_or(size_for(view, &scan.canvas)));
        size.link(choices.linked);
        Self { kind: Kind::OneView, view, mosaic, size, choices }
    }

    /// What to remember for the next screenshot.
    pub fn choices(&self) -> ScreenshotSettings {
        let linked = self.size.is_linked();
        ScreenshotSettings { linked, mosaic_slices: self.mosaic.count, ..self.choices }
    }

    /// A word for what it shows.
    pub fn name(&self) -> &'static str {
        match self.kind {
            Kind::OneView => self.view.name(),
            Kind::FourViews => "Views",
            Kind::Mosaic => "Mosaic",
        }
    }

    fn content(&self) -> Content {
        match self.kind {
            Kind::OneView => Content::View(self.view),
            Kind::FourViews => Content::FourViews,
            Kind::Mosaic => Content::Mosaic(self.mosaic),
        }
    }

    pub fn request(&self, scan: &OpenScan) -> FigureRequest {
        let ScreenshotSettings { letters, scale_bar, colour_bar, positions, .. } = self.choices;
        FigureRequest {
            content: self.content(),
            size: self.size.pixels(),
            background: match self.choices.background {
                Background::AsShown => None,
                Background::White => Some([1.0; 4]),
                Background::Transparent => Some([0.0; 4]),
            },
            annotations: Annotations { letters, scale_bar, colour_bar, positions },
            measurements: if self.choices.measurements {
                scan.measurements.clone()
            } else {
                Vec::new()
            },
            text_percent: self.choices.text_percent,
        }
    }

    pub fn show(&mut self, ui: &mut Ui, scan: &OpenScan) {
        self.show_content(ui, &scan.canvas);
        ui.separator();
        self.show_size(ui, &scan.canvas);
        widgets::row(ui, "Behind", "The background of the picture", |ui| {
            let backgrounds = [
                (Background::AsShown, "As shown"),
                (Background::White, "White"),
                (Background::Transparent, "Transparent"),
            ];
            widgets::segments(ui, &mut self.choices.background, &backgrounds)
        });
        ui.separator();
        self.show_annotations(ui, scan);
    }

    fn show_content(&mut self, ui: &mut Ui, canvas: &Canvas) {
        widgets::row(ui, "Show", "A mosaic is many slices in rows", |ui| {
            let kinds = [
                (Kind::OneView, "One view"),
                (Kind::FourViews, "Four views"),
                (Kind::Mosaic, "Mosaic"),
            ];
            widgets::segments(ui, &mut self.kind, &kinds)
        });
        ui.vertical(|ui| {
            // The room of a mosaic's three rows is kept, so that the controls below stay put.
            let spacing = ui.spacing();
            ui.set_min_height(3.0 * spacing.interact_size.y + 2.0 * spacing.item_spacing.y);
            match self.kind {
                Kind::OneView => {
                    let views = ViewId::ALL.map(|view| (view, view.name()));
                    widgets::row(ui, "View", "The view to take", |ui| {
                        widgets::segments(ui, &mut self.view, &views)
                    });
                }
                Kind::FourViews => {}
                Kind::Mosaic => show_mosaic(ui, &mut self.mosaic, canvas),
            }
        });
    }

    fn show_size(&mut self, ui: &mut Ui, canvas: &Canvas) {
        if self.size.show(ui) {
            self.choices.size = Some(self.size.pixels());
        }
        widgets::row(ui, "", "", |ui| {
            let mut is_linked = self.size.is_linked();
            let link = ui.checkbox(&mut is_linked, "Keep the ratio");
            if link.on_hover_text("Width and height change together").changed() {
                self.size.link(is_linked);
            }
            let reset =
                ui.button("Reset size").on_hover_text("Twice the view's size in the window");
            if reset.clicked() {
                self.choices.size = None;
                self.size.replace(size_for(self.view, canvas));
            }
        });
    }

    fn show_annotations(&mut self, ui: &mut Ui, scan: &OpenScan) {
        let has_slices = self.content().has_slices();
        let choices = &mut self.choices;
        widgets::row(ui, "Add", "What to draw with the views", |ui| {
            ui.checkbox(&mut choices.letters, "Letters").on_hover_text("The sides of the patient");
            ui.checkbox(&mut choices.scale_bar, "Scale bar");
            ui.checkbox(&mut choices.colour_bar, "Colour bar");
        });
        widgets::row(ui, "", "", |ui| {
            ui.add_enabled(has_slices, Checkbox::new(&mut choices.positions, "Slice positions"));
            let measurements = Checkbox::new(&mut choices.measurements, "Measurements");
            ui.add_enabled(!scan.measurements.is_empty(), measurements)
                .on_disabled_hover_text("Make some with the Ruler first");
        });
        widgets::row(ui, "Text size", "Text also grows with the picture", |ui| {
            let percent = widgets::bounded(&mut choices.text_percent, TEXT_PERCENTS);
            ui.add(percent.suffix(" %").update_while_editing(false))
        });
    }
}

/// Twice a view's size in the window.
fn size_for(view: ViewId, canvas: &Canvas) -> [u32; 2] {
    let doubled = |size: [u32; 2]| size.map(|edge| (2 * edge).min(MAX_PICTURE_EDGE));
    canvas.size(view).map_or([1920, 1080], doubled)
}

fn show_mosaic(ui: &mut Ui, mosaic: &mut Mosaic, canvas: &Canvas) {
    widgets::row(ui, "Axis", "Which slices to show", |ui| {
        let axes = AXES.map(|axis| (axis, ViewId::Slice(axis).name()));
        if widgets::segments(ui, &mut mosaic.axis, &axes) {
            mosaic.between_mm = None;
        }
    });
    widgets::row(ui, "Slices", "How many slices to show, and how many in a row", |ui| {
        ui.add(widgets::bounded(&mut mosaic.count, 1..=MAX_MOSAIC_SLICES).speed(0.1));
        ui.weak("Columns");
        let mut columns = mosaic.columns.unwrap_or(0);
        let field = widgets::bounded(&mut columns, 0..=MAX_MOSAIC_SLICES).speed(0.1);
        let text =
            |columns, _| if columns == 0.0 { "Auto".to_owned() } else { format!("{columns}") };
        ui.add(field.custom_formatter(text)).on_hover_text("0 fills the picture best");
        mosaic.columns = (columns > 0).then_some(columns);
    });
    widgets::row(ui, "Between", "Where the first and the last slice lie", |ui| {
        let [first_mm, last_mm] = canvas.slices.span_mm(mosaic.axis);
        let mut is_whole = mosaic.between_mm.is_none();
        let mut ends_mm = mosaic.between_mm.unwrap_or([first_mm, last_mm]);
        let before = ends_mm;
        for end_mm in &mut ends_mm {
            let field = widgets::number(end_mm, (last_mm - first_mm) / 4.0).suffix(" mm");
            ui.add(field.range(first_mm..=last_mm).update_while_editing(false));
        }
        is_whole &= ends_mm == before;
        ui.checkbox(&mut is_whole, "Whole scan");
        mosaic.between_mm = (!is_whole).then_some(ends_mm);
    });
}
