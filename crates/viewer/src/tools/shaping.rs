//! Margin, hollow and fill holes: tools that change the whole shape of the material or a label.

use anyhow::Result;
use egui::{CursorIcon, Ui};
use voxcarve_edit::Region;
use voxcarve_volume::WorldAxis;

use super::subject::{self, Setting, grown};
use super::{Needs, Tool, ToolInfo, lengths, preview_controls};
use crate::canvas::ViewId;
use crate::document::Document;
use crate::ui::icons::{Icon, Mark::*};
use crate::ui::widgets;
use crate::workspace::Workspace;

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
    pub fn all(document: &Document) -> [Self; 3] {
        let mm = lengths::round_up(lengths::coarsest_mm(document.grid()));
        [
            Self::Margin { grows: true, mm },
            Self::Hollow { wall_mm: 2.0 * mm },
            Self::Holes { per_slice: None },
        ]
    }
}

/// A list of the three slice directions, after a choice of none. Returns whether it changed.
pub(super) fn slices_control(
    ui: &mut Ui,
    tip: &str,
    none: &'static str,
    chosen: &mut Option<WorldAxis>,
) -> bool {
    use WorldAxis::*;
    let name = |axis: Option<WorldAxis>| axis.map_or(none, |axis| ViewId::Slice(axis).name());
    let before = *chosen;
    widgets::drop_down(ui, "Direction", tip, name(before), |ui| {
        for axis in [None, Some(Axial), Some(Coronal), Some(Sagittal)] {
            ui.selectable_value(chosen, axis, name(axis));
        }
    });
    *chosen != before
}

impl Tool for Shaping {
    fn info(&self) -> ToolInfo {
        let (name, icon, hint) = match self {
            Self::Margin { .. } => ("Margin", MARGIN, "Grows or shrinks a shape by a distance."),
            Self::Hollow { .. } => ("Hollow", HOLLOW, "Empties a shape and leaves its wall."),
            Self::Holes { .. } => ("Holes", HOLES, "Fills the holes that a shape encloses."),
        };
        ToolInfo { name, key: None, icon, hint, cursor: CursorIcon::Default, needs: Needs::Values }
    }

    fn options(&mut self, ui: &mut Ui, workspace: &mut Workspace) -> Result<()> {
        subject::choice(ui, workspace);
        let (grid, shape) = (*workspace.canvas.document.grid(), subject::region(workspace));
        let (mut touched, name, adds, region) = match self {
            Self::Margin { grows, mm } => {
                let touched = widgets::row(ui, "", "", |ui| {
                    widgets::segments(ui, grows, &[(true, "Grow"), (false, "Shrink")])
                }) | lengths::slider(ui, "By", "The distance", mm, &grid);
                let margin = match grows {
                    true => grown(shape, *mm),
                    false => Region::And(vec![shape.clone(), !grown(shape, -*mm)]),
                };
                (touched, if *grows { "Grow" } else { "Shrink" }, *grows, margin)
            }
            Self::Hollow { wall_mm } => {
                let touched = lengths::slider(ui, "Wall", "The thickness left", wall_mm, &grid);
                (touched, "Hollow", false, grown(shape, -*wall_mm))
            }
            Self::Holes { per_slice } => {
                let tip = "Slice by slice, a tube counts as a hole too";
                let touched = slices_control(ui, tip, "In 3D", per_slice);
                let filled = Region::FillHoles { of: Box::new(shape), per_slice: *per_slice };
                (touched, "Fill holes", true, filled)
            }
        };
        let value = if adds { Setting::FillWith } else { Setting::ClearTo };
        touched |= subject::settings(ui, workspace, &[Setting::Level, value]);
        let edit = if adds { subject::add } else { subject::remove }(workspace, name, region);
        preview_controls::show(ui, workspace, touched, edit);
        Ok(())
    }
}
