//! Margin, hollow and fill holes: tools that change the whole shape of the material or a label.

use anyhow::Result;
use egui::{CursorIcon, Ui};
use voxcarve_canvas::{Canvas, lengths};
use voxcarve_edit::{Edit, Region};
use voxcarve_volume::WorldAxis;

use super::subject_controls::Setting;
use super::tool::{Needs, Target, Tool, ToolContext, ToolInfo};
use super::{length_controls, preview_controls, straight_slices, subject_controls};
use crate::bindings::Command;
use crate::request::Request;
use crate::scan::grown;
use crate::ui::icons::{Icon, Mark::*};
use crate::ui::widgets;

const MARGIN: Icon = &[
    Dot([12., 12.], 4.5),
    Arc([12., 12.], 9., [15., 75.]),
    Arc([12., 12.], 9., [105., 165.]),
    Arc([12., 12.], 9., [195., 255.]),
    Arc([12., 12.], 9., [285., 345.]),
];
const HOLLOW: Icon = &[Circle([12., 12.], 9.), Circle([12., 12.], 5.5)];
const HOLES: Icon = &[Circle([12., 12.], 9.), Dot([9., 10.], 2.4), Dot([15., 14.5], 1.8)];

pub(super) enum Shaping {
    Margin { grows: bool, mm: f64 },
    Hollow { wall_mm: f64 },
    Holes { per_slice: Option<WorldAxis> },
}

impl Shaping {
    pub fn margin(canvas: &Canvas) -> Self {
        Self::Margin { grows: true, mm: one_voxel_mm(canvas) }
    }

    pub fn hollow(canvas: &Canvas) -> Self {
        Self::Hollow { wall_mm: 2.0 * one_voxel_mm(canvas) }
    }

    pub fn holes() -> Self {
        Self::Holes { per_slice: None }
    }

    fn check_slices(&self, canvas: &Canvas) -> Result<()> {
        match *self {
            Self::Holes { per_slice: Some(axis) } => {
                straight_slices::check("Filling holes slice by slice", Some(axis), canvas)
            }
            _ => Ok(()),
        }
    }

    /// Whether it adds to the shape, and does not take from it.
    fn adds(&self) -> bool {
        matches!(self, Self::Margin { grows: true, .. } | Self::Holes { .. })
    }
}

fn one_voxel_mm(canvas: &Canvas) -> f64 {
    length_controls::round_up(lengths::coarsest_mm(canvas.document.grid()))
}

impl Tool for Shaping {
    fn info(&self) -> ToolInfo {
        let (name, icon, hint) = match self {
            Self::Margin { .. } => ("Margin", MARGIN, "Grows or shrinks a shape by a distance."),
            Self::Hollow { .. } => ("Hollow", HOLLOW, "Empties a shape and leaves its wall."),
            Self::Holes { .. } => ("Holes", HOLES, "Fills the holes that a shape encloses."),
        };
        ToolInfo {
            name,
            key: None,
            icon,
            hint,
            cursor: CursorIcon::Default,
            needs: Needs::Values,
            target: Target::ScanOrLabel,
        }
    }

    fn options(&mut self, ui: &mut Ui, context: &mut ToolContext) -> Result<Option<Request>> {
        subject_controls::active_label(ui, context)?;
        let grid = *context.canvas.document.grid();
        let mut touched = match self {
            Self::Margin { grows, mm } => {
                let switched = widgets::row(ui, "", "", |ui| {
                    widgets::segments(ui, grows, &[(true, "Grow"), (false, "Shrink")])
                });
                switched | length_controls::slider(ui, "By", "The distance", mm, &grid)
            }
            Self::Hollow { wall_mm } => {
                length_controls::slider(ui, "Wall", "The thickness left", wall_mm, &grid)
            }
            Self::Holes { per_slice } => {
                let tip = "Slice by slice, a tube counts as a hole too";
                length_controls::slice_direction(ui, tip, "In 3D", per_slice)
            }
        };
        let value = if self.adds() { Setting::FillWith } else { Setting::ClearTo };
        touched |= subject_controls::settings(ui, context, &[Setting::Level, value]);
        if let Err(refusal) = self.check_slices(context.canvas) {
            straight_slices::explain(ui, refusal, context)?;
        }
        let edit = self.edit(context);
        Ok(preview_controls::show_after_controls(ui, context.preview, edit, touched))
    }

    fn take_command(&mut self, command: Command, context: &mut ToolContext) -> Result<bool> {
        if command == Command::Apply {
            self.check_slices(context.canvas)?;
        }
        Ok(false)
    }

    fn edit(&self, context: &ToolContext) -> Option<Edit> {
        self.check_slices(context.canvas).ok()?;
        let subject = &*context.subject;
        let shape = subject.region();
        Some(match *self {
            Self::Margin { grows: true, mm } => subject.add("Grow", grown(shape, mm)),
            Self::Margin { grows: false, mm } => {
                subject.remove("Shrink", Region::And(vec![shape.clone(), !grown(shape, -mm)]))
            }
            Self::Hollow { wall_mm } => subject.remove("Hollow", grown(shape, -wall_mm)),
            Self::Holes { per_slice } => {
                subject.add("Fill holes", Region::FillHoles { of: Box::new(shape), per_slice })
            }
        })
    }
}
