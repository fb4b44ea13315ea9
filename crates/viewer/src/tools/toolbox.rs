//! The grid of tools, and the options of the one that is chosen.

use anyhow::{Context, Result};
use egui::{Align2, Button, FontId, Key, Rect, Ui, Vec2, vec2};
use voxcarve_document::Document;

use super::tool::{Needs, Tool, ToolContext, ToolInfo};
use crate::request::Request;
use crate::ui::{icons, theme, widgets};

const COLUMNS: usize = 4;
const GAP: f32 = 2.0;

pub(crate) struct Toolbox {
    tools: Vec<Box<dyn Tool>>,
    chosen: usize,
}

impl Toolbox {
    /// The first tool is chosen.
    pub fn new(tools: Vec<Box<dyn Tool>>) -> Self {
        Self { tools, chosen: 0 }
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
        let clicked = self.show_grid(ui, &context.canvas.document);
        ui.separator();
        let info = self.chosen_info();
        widgets::hint(ui, info.hint);
        let outcome = ui.push_id(info.name, |ui| self.chosen().options(ui, context)).inner;
        let from_options = context.notices.report(outcome).flatten();
        ui.separator();
        clicked.map(Request::ChooseTool).or(from_options)
    }

    /// Returns the name of the tool that was clicked.
    fn show_grid(&self, ui: &mut Ui, document: &Document) -> Option<&'static str> {
        let width = (ui.available_width() - GAP * (COLUMNS - 1) as f32) / COLUMNS as f32;
        let size = vec2(width.floor(), 45.0);
        let chosen = self.chosen_info().name;
        let infos: Vec<_> = self.infos().collect();
        let mut clicked = None;
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing = Vec2::splat(GAP);
            for row in infos.chunks(COLUMNS) {
                ui.horizontal(|ui| {
                    for info in row {
                        if button(ui, info, size, info.name == chosen, check_usable(info, document))
                        {
                            clicked = Some(info.name);
                        }
                    }
                });
            }
        });
        clicked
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
    let square = Rect::from_center_size(rect.center() - vec2(0.0, 7.0), Vec2::splat(21.0));
    icons::paint(painter, info.icon, square, colour);
    let below = rect.center_bottom() - vec2(0.0, 3.0);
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
