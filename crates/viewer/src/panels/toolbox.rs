//! The grid of tools, and the options of the one that is chosen.

use anyhow::Result;
use egui::{Align2, Button, FontId, Key, Rect, Ui, Vec2, vec2};

use crate::document::Document;
use crate::tools::{self, Needs, Tool, ToolInfo};
use crate::ui::{icons, theme, widgets};
use crate::workspace::Workspace;

const COLUMNS: usize = 4;
const GAP: f32 = 2.0;

pub(crate) struct Toolbox {
    tools: Vec<Box<dyn Tool>>,
    chosen: usize,
    clicked: Option<usize>,
}

impl Toolbox {
    pub fn new(document: &Document) -> Self {
        Self { tools: tools::all(document), chosen: 0, clicked: None }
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

    pub fn is_chosen(&self, tool: usize) -> bool {
        self.chosen == tool
    }

    pub fn of_key(&self, key: Key) -> Option<usize> {
        self.infos().position(|info| info.key == Some(key))
    }

    /// The tool whose button was clicked. The application ends the old tool's work first.
    pub fn take_clicked(&mut self) -> Option<usize> {
        self.clicked.take()
    }

    pub fn choose(&mut self, tool: usize, document: &Document) -> Result<()> {
        check_usable(&self.tools[tool].info(), document)?;
        self.chosen = tool;
        Ok(())
    }

    pub fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        if let Some(name) = workspace.wanted_tool.take() {
            let wanted = self.infos().position(|info| info.name == name);
            self.clicked = wanted;
        }
        let width = (ui.available_width() - GAP * (COLUMNS - 1) as f32) / COLUMNS as f32;
        let infos: Vec<_> = self.infos().enumerate().collect();
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing = Vec2::splat(GAP);
            for row in infos.chunks(COLUMNS) {
                ui.horizontal(|ui| {
                    for (tool, info) in row {
                        let usable = check_usable(info, &workspace.canvas.document);
                        if button(ui, info, vec2(width.floor(), 45.0), self.chosen == *tool, usable)
                        {
                            self.clicked = Some(*tool);
                        }
                    }
                });
            }
        });
        ui.separator();
        let info = self.chosen_info();
        widgets::hint(ui, info.hint);
        let outcome = ui.push_id(info.name, |ui| self.chosen().options(ui, workspace)).inner;
        workspace.wants_apply = false;
        workspace.notices.report(outcome);
        ui.separator();
    }
}

fn check_usable(info: &ToolInfo, document: &Document) -> Result<()> {
    match info.needs {
        Needs::Values if document.is_colour() => document.check_editable(),
        Needs::EditableValues => document.check_editable(),
        Needs::Nothing | Needs::Values => Ok(()),
    }
}

fn button(ui: &mut Ui, info: &ToolInfo, size: Vec2, chosen: bool, usable: Result<()>) -> bool {
    let button = Button::selectable(chosen, "").min_size(size);
    let response = ui.add_enabled(usable.is_ok(), button).accessible_name(info.name);
    let (rect, painter) = (response.rect, ui.painter());
    let colour = ui.style().interact_selectable(&response, chosen).text_color();
    let colour = if usable.is_ok() { colour } else { colour.gamma_multiply(0.35) };
    let square = Rect::from_center_size(rect.center() - vec2(0.0, 7.0), Vec2::splat(21.0));
    icons::paint(painter, info.icon, square, colour);
    let below = rect.center_bottom() - vec2(0.0, 3.0);
    painter.text(below, Align2::CENTER_BOTTOM, info.name, FontId::proportional(11.5), colour);
    if let Some(key) = info.key {
        let (corner, font) = (rect.right_top() + vec2(-4.0, 2.0), FontId::proportional(9.5));
        painter.text(corner, Align2::RIGHT_TOP, key.symbol_or_name(), font, theme::MUTED);
    }
    match usable {
        Ok(()) => response.on_hover_text(info.hint).clicked(),
        Err(reason) => response.on_disabled_hover_text(reason.to_string()).clicked(),
    }
}
