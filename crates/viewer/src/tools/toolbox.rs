//! The tools in groups by what they change, and the options of the one that is chosen.

use anyhow::{Context, Result};
use egui::{Align, Align2, Button, FontId, Key, Layout, Rect, Ui, Vec2, vec2};
use voxcarve_document::Document;
use voxcarve_edit::Layer;

use super::target_banner;
use super::tool::{Needs, Target, Tool, ToolContext, ToolInfo};
use crate::bindings::Command;
use crate::request::Request;
use crate::ui::{icons, theme, widgets};

const COLUMNS: usize = 4;
const GAP: f32 = 2.0;
const BUTTON_HEIGHT: f32 = 37.0;
const HEADING_HEIGHT: f32 = 18.0;

#[derive(Clone, Copy, PartialEq)]
enum Group {
    Looking,
    Scan,
    Labels,
    Either,
}

impl Group {
    fn of(target: Target) -> Self {
        match target {
            Target::Nothing => Self::Looking,
            Target::Scan => Self::Scan,
            Target::Label | Target::AllLabels => Self::Labels,
            Target::ScanOrLabel | Target::ScanOrAllLabels => Self::Either,
        }
    }
}

pub(crate) struct Toolbox {
    tools: Vec<Box<dyn Tool>>,
    chosen: usize,
}

impl Toolbox {
    /// The first tool is chosen.
    pub fn new(tools: Vec<Box<dyn Tool>>) -> Self {
        Self { tools, chosen: 0 }
    }

    /// Takes over the tools that edit from another scan's toolbox, with their options.
    pub fn keep_options_of(&mut self, earlier: Self) {
        for (tool, earlier) in self.tools.iter_mut().zip(earlier.tools) {
            if earlier.info().target != Target::Nothing {
                *tool = earlier;
            }
        }
    }

    pub fn infos(&self) -> impl Iterator<Item = ToolInfo> {
        self.tools.iter().map(|tool| tool.info())
    }

    pub fn chosen(&mut self) -> &mut dyn Tool {
        &mut *self.tools[self.chosen]
    }

    pub fn chosen_info(&self) -> ToolInfo {
        self.tools[self.chosen].info()
    }

    pub fn name_for_key(&self, key: Key) -> Option<&'static str> {
        self.infos().find(|info| info.key == Some(key)).map(|info| info.name)
    }

    pub fn choose(&mut self, name: &str, document: &Document) -> Result<()> {
        let tool = self.infos().position(|info| info.name == name);
        let tool = tool.with_context(|| format!("there is no tool named {name}"))?;
        check_usable(&self.tools[tool].info(), document)?;
        self.chosen = tool;
        Ok(())
    }

    /// A click on a tool is only a request, since the old tool's work must be ended first.
    pub fn show(&mut self, ui: &mut Ui, context: &mut ToolContext) -> Option<Request> {
        let from_groups = ui.scope(|ui| self.show_groups(ui, context)).inner;
        let info = self.chosen_info();
        let remedy = target_banner::show(ui, info.target, context);
        widgets::hint(ui, info.hint);
        let outcome = ui.push_id(info.name, |ui| self.chosen().options(ui, context)).inner;
        let from_options = context.notices.report(outcome).flatten();
        ui.separator();
        from_groups.or(remedy.map(Request::Remedy)).or(from_options)
    }

    fn show_groups(&self, ui: &mut Ui, context: &mut ToolContext) -> Option<Request> {
        ui.spacing_mut().item_spacing = Vec2::splat(GAP);
        ui.spacing_mut().interact_size.y = HEADING_HEIGHT;
        ui.spacing_mut().button_padding.y = 0.0;
        let mut request = None;
        for group in [Group::Looking, Group::Scan, Group::Labels, Group::Either] {
            let from_heading = heading(ui, group, context);
            let clicked = self.show_grid(ui, group, &context.canvas.document);
            request = request.or(from_heading).or(clicked.map(Request::ChooseTool));
        }
        request
    }

    /// Returns the name of the tool that was clicked.
    fn show_grid(&self, ui: &mut Ui, group: Group, document: &Document) -> Option<&'static str> {
        let width = (ui.available_width() - GAP * (COLUMNS - 1) as f32) / COLUMNS as f32;
        let size = vec2(width.floor(), BUTTON_HEIGHT);
        let chosen = self.chosen_info().name;
        let infos: Vec<_> = self.infos().filter(|info| Group::of(info.target) == group).collect();
        let mut clicked = None;
        for row in infos.chunks(COLUMNS) {
            ui.horizontal(|ui| {
                for info in row {
                    if button(ui, info, size, info.name == chosen, check_usable(info, document)) {
                        clicked = Some(info.name);
                    }
                }
            });
        }
        clicked
    }
}

/// What a group's tools change, and the control that goes with that.
fn heading(ui: &mut Ui, group: Group, context: &mut ToolContext) -> Option<Request> {
    match group {
        Group::Looking => None,
        Group::Scan => {
            let mut is_locked = context.canvas.document.is_scan_locked();
            let row = ui.horizontal(|ui| {
                ui.weak("Change the scan");
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    let checkbox = ui.checkbox(&mut is_locked, "Locked");
                    let checkbox = checkbox.accessible_name(Command::LockScan.binding().name);
                    checkbox.on_hover_text("No tool or recipe changes a locked scan (L)").changed()
                })
            });
            row.inner.inner.then_some(Request::Command(Command::LockScan))
        }
        Group::Labels => {
            ui.weak("Change labels");
            None
        }
        Group::Either => {
            let tip = "Whether the tools below change the scan's values or a label";
            widgets::row(ui, "Change", tip, |ui| {
                let layers = [(Layer::Scan, "Scan"), (Layer::Labels, "Label")];
                widgets::segments(ui, &mut context.subject.layer, &layers)
            });
            None
        }
    }
}

fn check_usable(info: &ToolInfo, document: &Document) -> Result<()> {
    match info.needs {
        Needs::Values if document.is_colour() => Ok(document.check_editable()?),
        Needs::EditableValues => Ok(document.check_editable()?),
        Needs::Nothing | Needs::Values => Ok(()),
    }
}

fn button(ui: &mut Ui, info: &ToolInfo, size: Vec2, chosen: bool, usable: Result<()>) -> bool {
    let button = Button::selectable(chosen, "").min_size(size);
    let response = ui.add_enabled(usable.is_ok(), button).accessible_name(info.name);
    let rect = response.rect;
    let painter = ui.painter();
    let colour = ui.style().interact_selectable(&response, chosen).text_color();
    let colour = if usable.is_ok() { colour } else { colour.gamma_multiply(0.35) };
    let square = Rect::from_center_size(rect.center() - vec2(0.0, 6.5), Vec2::splat(18.0));
    icons::paint(painter, info.icon, square, colour);
    let below = rect.center_bottom() - vec2(0.0, 1.0);
    painter.text(below, Align2::CENTER_BOTTOM, info.name, FontId::proportional(11.5), colour);
    if let Some(key) = info.key {
        let corner = rect.right_top() + vec2(-4.0, 2.0);
        let font = FontId::proportional(9.5);
        painter.text(corner, Align2::RIGHT_TOP, key.symbol_or_name(), font, theme::MUTED);
    }
    match usable {
        Ok(()) => response.on_hover_text(info.hint).clicked(),
        Err(reason) => response.on_disabled_hover_text(reason.to_string()).clicked(),
    }
}
