//! Fills what is joined to a click and has about its value.

use anyhow::Result;
use egui::{CursorIcon, Key, Ui};
use voxcarve_canvas::{Canvas, lengths};
use voxcarve_edit::{Action, Connectivity, Edit, Layer, Region};

use super::clicks::Clicks;
use super::tool::{Needs, Target, Tool, ToolContext, ToolInfo};
use super::{length_controls, preview_controls, subject_controls};
use crate::request::Request;
use crate::scan::limited;
use crate::ui::icons::{Icon, Mark::*};
use crate::ui::widgets;
use crate::view_space::Pointer;

const ICON: Icon = &[
    Loop(&[[10., 4.], [18., 12.], [10., 20.], [2., 12.]]),
    Line(&[[2., 12.], [18., 12.]]),
    Dot([20.5, 18.5], 2.2),
];

struct Seed {
    at_mm: [f64; 3],
    value: f64,
    /// What was not hidden in the view that was clicked.
    visible: Vec<Region>,
    slice: Option<[Region; 2]>,
}

pub(super) struct Fill {
    clicks: Clicks,
    seed: Option<Seed>,
    tolerance: f64,
    reach_mm: f64,
    one_slice: bool,
    /// What the scan is filled with.
    value: f64,
}

impl Fill {
    pub fn new(canvas: &Canvas) -> Self {
        Self {
            clicks: Clicks::default(),
            seed: None,
            tolerance: length_controls::round_up(canvas.profile.window().width / 12.0),
            reach_mm: lengths::diagonal_mm(canvas.document.grid()),
            one_slice: false,
            value: canvas.profile.background(),
        }
    }
}

impl Tool for Fill {
    fn info(&self) -> ToolInfo {
        ToolInfo {
            name: "Fill",
            key: Some(Key::Num8),
            icon: ICON,
            hint: "Click to fill what is joined and alike. Enter or the next click keeps it.",
            cursor: CursorIcon::Crosshair,
            needs: Needs::Values,
            target: Target::ScanOrLabel,
        }
    }

    fn options(&mut self, ui: &mut Ui, context: &mut ToolContext) -> Result<Option<Request>> {
        subject_controls::active_label(ui, context)?;
        let document = &context.canvas.document;
        let range = context.canvas.profile.range();
        let grid = document.grid();
        let span = widgets::span(range);
        let tolerance = widgets::scan_value(&mut self.tolerance, [0.0, span]);
        let tolerance = tolerance.logarithmic(true).smallest_positive(span / 2000.0);
        widgets::slider(ui, "Tolerance", "How far values may be from the one clicked", tolerance);
        self.tolerance = self.tolerance.max(0.0);
        let reach = length_controls::reach(&mut self.reach_mm, grid);
        widgets::slider(ui, "Reach", "How far from the click it may spread", reach);
        widgets::row(ui, "On slices", "Whether a click on a slice fills beyond it", |ui| {
            widgets::segments(ui, &mut self.one_slice, &[(false, "In 3D"), (true, "One slice")])
        });
        if !context.subject.is_label() {
            let value = widgets::scan_value(&mut self.value, range);
            widgets::slider(ui, "Fill with", "What filled voxels become", value);
        }
        self.seed.take_if(|_| !context.preview.is_active());
        let edit = self.edit(context);
        Ok(preview_controls::show(ui, context.preview, edit))
    }

    fn edit(&self, context: &ToolContext) -> Option<Edit> {
        let Seed { at_mm, value, visible, slice } = self.seed.as_ref()?;
        let action = match context.subject.layer {
            Layer::Scan => Action::Set(self.value),
            Layer::Labels => Action::Paint(context.subject.active_label()),
        };
        let is_short = self.reach_mm < lengths::diagonal_mm(context.canvas.document.grid()) * 0.999;
        // Masking limits the flood itself, or it would cross protected voxels and fill beyond them.
        let limits = (context.scope.limits(&action, &context.canvas.document).into_iter())
            .chain(visible.iter().cloned())
            .chain(slice.iter().flatten().filter(|_| self.one_slice).cloned())
            .chain(is_short.then(|| Region::ball(*at_mm, self.reach_mm)));
        let alike = Region::between(value - self.tolerance, value + self.tolerance);
        let of = Box::new(limited(alike, limits));
        let joined = Region::Connected { of, at_mm: *at_mm, connectivity: Connectivity::Faces };
        Some(Edit::new("Fill", joined, action))
    }

    fn press(&mut self, pointer: &Pointer, context: &mut ToolContext) -> Result<bool> {
        self.clicks.press(pointer, context)
    }

    fn update(&mut self, context: &mut ToolContext) -> Result<()> {
        let Some(pointer) = self.clicks.take(context) else { return Ok(()) };
        let canvas = &mut *context.canvas;
        self.seed = pointer.material(canvas)?.map(|(at_mm, value)| Seed {
            at_mm: at_mm.into(),
            value,
            visible: pointer.visible_part(canvas),
            slice: pointer.view.one_slice(canvas.document.grid()),
        });
        match self.edit(context) {
            Some(edit) => context.preview.show(edit),
            None => context.notices.info("There is no value there to fill from."),
        }
        Ok(())
    }

    fn cancel(&mut self, _: &mut ToolContext) -> Result<()> {
        self.clicks = Clicks::default();
        self.seed = None;
        Ok(())
    }
}
