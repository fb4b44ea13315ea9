//! Keeps the voxels within a range of values.

use anyhow::Result;
use egui::{CursorIcon, Key, Ui};
use voxcarve_edit::{Action, Edit, Region};

use super::{Tool, ToolInfo, preview_controls};
use crate::document::Document;
use crate::ui::icons::{Icon, Mark::Line};
use crate::ui::widgets;
use crate::workspace::Workspace;

const ICON: Icon = &[
    Line(&[[2., 20.], [5., 7.], [9., 16.], [13., 16.], [17., 11.], [22., 20.]]),
    Line(&[[11., 3.], [11., 21.]]),
];

pub(super) struct Threshold {
    kept: [f64; 2],
    fill: f64,
}

impl Threshold {
    pub fn new(document: &Document) -> Self {
        Self { kept: document.profile().range(), fill: document.profile().background() }
    }

    fn edit(&self, scan_range: [f64; 2]) -> Edit {
        // An end at the scan's own is no limit, so rounding there cannot cut anything.
        let min = Some(self.kept[0]).filter(|&min| min > scan_range[0]);
        let max = Some(self.kept[1]).filter(|&max| max < scan_range[1]);
        Edit::new("Threshold", !Region::Range { min, max }, Action::Set(self.fill))
    }
}

impl Tool for Threshold {
    fn info(&self) -> ToolInfo {
        ToolInfo {
            name: "Threshold",
            key: Some(Key::Num7),
            icon: ICON,
            hint: "Keeps the values within a range and clears the rest.",
            cursor: CursorIcon::Default,
            edits_scan: true,
        }
    }

    fn options(&mut self, ui: &mut Ui, workspace: &mut Workspace) -> Result<()> {
        let range = workspace.canvas.document.profile().range();
        let [low, high] = &mut self.kept;
        let mut touched = false;
        if widgets::slider(ui, "From", "The least value kept", widgets::scan_value(low, range)) {
            (*high, touched) = (high.max(*low), true);
        }
        if widgets::slider(ui, "To", "The greatest value kept", widgets::scan_value(high, range)) {
            (*low, touched) = (low.min(*high), true);
        }
        let fill = widgets::scan_value(&mut self.fill, range);
        touched |= widgets::slider(ui, "Clear to", "What the other voxels become", fill);
        preview_controls::show(ui, workspace, touched, self.edit(range));
        Ok(())
    }
}
