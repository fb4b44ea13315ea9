//! Keeps or removes whole pieces of the scan's material or of a label.

use anyhow::Result;
use egui::{CursorIcon, Ui};
use voxcarve_edit::{Connectivity, Edit, Region};

use super::clicks::{Clicks, label_under};
use super::subject::{self, Setting};
use super::{Needs, Pointer, Tool, ToolInfo, lengths, preview_controls};
use crate::document::Document;
use crate::ui::icons::{Icon, Mark::*};
use crate::ui::widgets;
use crate::workspace::Workspace;

const ICON: Icon = &[Circle([9., 14.], 6.5), Circle([18.5, 5.5], 2.8), Dot([20., 17.], 1.6)];

#[derive(Clone, Copy, PartialEq)]
enum Rule {
    KeepClicked,
    RemoveClicked,
    KeepLargest,
    RemoveSmall,
}

const RULES: [(Rule, &str); 4] = [
    (Rule::KeepClicked, "Keep the clicked island"),
    (Rule::RemoveClicked, "Remove the clicked island"),
    (Rule::KeepLargest, "Keep the largest island"),
    (Rule::RemoveSmall, "Remove small islands"),
];

pub(super) struct Islands {
    rule: Rule,
    clicks: Clicks,
    seed_mm: Option<[f64; 3]>,
    least_ml: f64,
    connectivity: Connectivity,
}

impl Islands {
    pub fn new(document: &Document) -> Self {
        Self {
            rule: Rule::KeepClicked,
            clicks: Clicks::default(),
            seed_mm: None,
            least_ml: lengths::round_up(100.0 * document.grid().voxel_ml()),
            connectivity: Connectivity::Faces,
        }
    }

    fn takes_clicks(&self) -> bool {
        matches!(self.rule, Rule::KeepClicked | Rule::RemoveClicked)
    }

    /// `None` while it waits for a click.
    fn edit(&self, workspace: &Workspace) -> Option<Edit> {
        let (all, connectivity) = (subject::region(workspace), self.connectivity);
        let of = Box::new(all.clone());
        let all_but = |kept: Region| Region::And(vec![all.clone(), !kept]);
        let (name, mut removed) = match (self.rule, self.seed_mm) {
            (Rule::KeepClicked, Some(at_mm)) => {
                ("Keep island", all_but(Region::Connected { of, at_mm, connectivity }))
            }
            (Rule::RemoveClicked, Some(at_mm)) => {
                ("Remove island", Region::Connected { of, at_mm, connectivity })
            }
            (Rule::KeepLargest, _) => {
                ("Keep largest island", all_but(Region::Largest { of, connectivity }))
            }
            (Rule::RemoveSmall, _) => {
                let large = Region::Islands { of, min_ml: self.least_ml, connectivity };
                ("Remove small islands", all_but(large))
            }
            _ => return None,
        };
        if !subject::is_label(workspace) {
            // An island's blurred rim is below the level, and would stay behind as a ghost of it.
            let rim_mm = lengths::coarsest_mm(workspace.canvas.document.grid());
            let rim = Region::And(vec![subject::grown(removed.clone(), rim_mm), !all]);
            removed = Region::Or(vec![removed, rim]);
        }
        Some(subject::remove(workspace, name, removed))
    }

    /// The clicked voxel if it is on an island. Clicking a label makes it the active one.
    fn seed(pointer: &Pointer, workspace: &mut Workspace) -> Result<Option<[f64; 3]>> {
        if subject::is_label(workspace) {
            let found = label_under(pointer, workspace)?;
            match found {
                Some((_, label)) => workspace.choose_label(label),
                None => workspace.notices.info("There is no label there."),
            }
            return Ok(found.map(|(at_mm, _)| at_mm.into()));
        }
        let found = pointer.material(&mut workspace.canvas)?;
        let found = found.filter(|&(_, value)| value >= workspace.subject.level);
        if found.is_none() {
            workspace.notices.info("There is no island there: the value is below Material.");
        }
        Ok(found.map(|(at_mm, _)| at_mm.into()))
    }

    fn size_control(&mut self, ui: &mut Ui, document: &Document) -> bool {
        let voxel_ml = document.grid().voxel_ml();
        let greatest_ml = voxel_ml * (document.grid().voxel_count() as f64 / 10.0).max(1000.0);
        let tip =
            format!("Islands of fewer than {:.0} voxels go", (self.least_ml / voxel_ml).ceil());
        let size = widgets::millilitres(&mut self.least_ml, voxel_ml..=greatest_ml);
        widgets::slider(ui, "Under", &tip, size)
    }
}

impl Tool for Islands {
    fn info(&self) -> ToolInfo {
        ToolInfo {
            name: "Islands",
            key: None,
            icon: ICON,
            hint: "Keeps or removes separate pieces.",
            cursor: if self.takes_clicks() { CursorIcon::Crosshair } else { CursorIcon::Default },
            needs: Needs::Values,
        }
    }

    fn options(&mut self, ui: &mut Ui, workspace: &mut Workspace) -> Result<()> {
        subject::choice(ui, workspace);
        let mut touched = false;
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for (rule, name) in RULES {
                touched |= ui.radio_value(&mut self.rule, rule, name).clicked();
            }
        });
        if self.rule == Rule::RemoveSmall {
            touched |= self.size_control(ui, &workspace.canvas.document);
        }
        touched |= subject::settings(ui, workspace, &[Setting::Level, Setting::ClearTo]);
        touched |= widgets::row(ui, "Joined by", "What voxels of one island share", |ui| {
            let choices = [(Connectivity::Faces, "Faces"), (Connectivity::Corners, "Corners")];
            widgets::segments(ui, &mut self.connectivity, &choices)
        });
        self.seed_mm.take_if(|_| !workspace.is_previewing());
        match self.edit(workspace) {
            Some(edit) => preview_controls::show(ui, workspace, touched, edit),
            None if workspace.is_applying() => {}
            None => {
                workspace.cancel_preview()?;
                widgets::hint(ui, "Click an island, in 3D or on a slice.");
            }
        }
        Ok(())
    }

    fn press(&mut self, pointer: &Pointer, workspace: &mut Workspace) -> Result<bool> {
        Ok(self.takes_clicks() && self.clicks.press(pointer, workspace)?)
    }

    fn update(&mut self, workspace: &mut Workspace) -> Result<()> {
        if let Some(pointer) = self.clicks.take(workspace) {
            self.seed_mm = Self::seed(&pointer, workspace)?;
            self.edit(workspace).into_iter().for_each(|edit| workspace.preview(edit));
        }
        Ok(())
    }

    fn cancel(&mut self, _: &mut Workspace) -> Result<()> {
        (self.clicks, self.seed_mm) = Default::default();
        Ok(())
    }
}
