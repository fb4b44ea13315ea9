//! Keeps or removes whole pieces of the scan's material or of a label.

use anyhow::Result;
use egui::{CursorIcon, Ui};
use voxcarve_canvas::{Canvas, lengths};
use voxcarve_document::Document;
use voxcarve_edit::{Connectivity, Edit, Region};

use super::clicks::{Clicks, label_under};
use super::subject_controls::Setting;
use super::tool::{Needs, Target, Tool, ToolContext, ToolInfo};
use super::{length_controls, preview_controls, subject_controls};
use crate::request::Request;
use crate::scan::grown;
use crate::ui::icons::{Icon, Mark::*};
use crate::ui::widgets;
use crate::view_space::Pointer;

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
    pub fn new(canvas: &Canvas) -> Self {
        Self {
            rule: Rule::KeepClicked,
            clicks: Clicks::default(),
            seed_mm: None,
            least_ml: length_controls::round_up(100.0 * canvas.document.grid().voxel_ml()),
            connectivity: Connectivity::Faces,
        }
    }

    fn takes_clicks(&self) -> bool {
        matches!(self.rule, Rule::KeepClicked | Rule::RemoveClicked)
    }

    /// The clicked voxel if it is on an island. Clicking a label makes it the active one.
    fn seed(pointer: &Pointer, context: &mut ToolContext) -> Result<Option<[f64; 3]>> {
        if context.subject.is_label() {
            let found = label_under(pointer, context)?;
            match found {
                Some((_, label)) => context.choose_label(label),
                None => context.notices.info("There is no label there."),
            }
            return Ok(found.map(|(at_mm, _)| at_mm.into()));
        }
        let found = pointer.material(context.canvas)?;
        let found = found.filter(|&(_, value)| value >= context.subject.level);
        if found.is_none() {
            context.notices.info("There is no island there: the value is below Material.");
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
            target: Target::ScanOrLabel,
        }
    }

    fn options(&mut self, ui: &mut Ui, context: &mut ToolContext) -> Result<Option<Request>> {
        subject_controls::active_label(ui, context)?;
        let mut touched = false;
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for (rule, name) in RULES {
                touched |= ui.radio_value(&mut self.rule, rule, name).clicked();
            }
        });
        if self.rule == Rule::RemoveSmall {
            touched |= self.size_control(ui, &context.canvas.document);
        }
        touched |= subject_controls::settings(ui, context, &[Setting::Level, Setting::ClearTo]);
        touched |= widgets::row(ui, "Joined by", "What voxels of one island share", |ui| {
            let choices = [(Connectivity::Faces, "Faces"), (Connectivity::Corners, "Corners")];
            widgets::segments(ui, &mut self.connectivity, &choices)
        });
        self.seed_mm.take_if(|_| !context.preview.is_active());
        let edit = self.edit(context);
        if edit.is_none() && !context.preview.is_applying() {
            context.cancel_preview()?;
            widgets::hint(ui, "Click an island, in 3D or on a slice.");
        }
        Ok(preview_controls::show_after_controls(ui, context.preview, edit, touched))
    }

    /// `None` while it waits for a click.
    fn edit(&self, context: &ToolContext) -> Option<Edit> {
        let all = context.subject.region();
        let connectivity = self.connectivity;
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
        if !context.subject.is_label() {
            // An island's blurred rim is below the level, and would stay behind as a ghost of it.
            let rim_mm = lengths::coarsest_mm(context.canvas.document.grid());
            let rim = Region::And(vec![grown(removed.clone(), rim_mm), !all]);
            removed = Region::Or(vec![removed, rim]);
        }
        Some(context.subject.remove(name, removed))
    }

    fn press(&mut self, pointer: &Pointer, context: &mut ToolContext) -> Result<bool> {
        Ok(self.takes_clicks() && self.clicks.press(pointer, context)?)
    }

    fn update(&mut self, context: &mut ToolContext) -> Result<()> {
        if let Some(pointer) = self.clicks.take(context) {
            self.seed_mm = Self::seed(&pointer, context)?;
            if let Some(edit) = self.edit(context) {
                context.preview.show(edit);
            }
        }
        Ok(())
    }

    fn cancel(&mut self, _: &mut ToolContext) -> Result<()> {
        self.clicks = Clicks::default();
        self.seed_mm = None;
        Ok(())
    }
}
