//! The list of measurements, where they are named, visited, removed and exported.

use anyhow::Result;
use egui::{Align, Button, Key, Layout, TextEdit, Ui};
use voxcarve_canvas::{MeasuredShape, Measurement, SLICE_AXES, measurement_titles};
use voxcarve_volume::nalgebra::Point3;

use super::undo::UndoStack;
use crate::request::Request;
use crate::tasks::measurements::ExportMeasurements;
use crate::tools::tool::ToolContext;
use crate::ui::icons;
use crate::view_space::squaring::square_slices;

const VALUE_WIDTH: f32 = 72.0;

#[derive(Default)]
pub(super) struct List {
    /// The measurement that stands out, and that Delete removes.
    pub selected: Option<usize>,
    /// The one whose name is being typed. All of its letters are one change to undo.
    renaming: Option<usize>,
}

enum RowAction {
    Rename(String),
    BeginRenaming,
    Visit,
    Square,
    Remove,
}

impl List {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        undo_stack: &mut UndoStack,
        may_change: bool,
        context: &mut ToolContext,
    ) -> Result<Option<Request>> {
        let request = self.buttons(ui, undo_stack, context);
        let mut actions = Vec::new();
        let titles = measurement_titles(context.measurements);
        for (index, (measurement, title)) in context.measurements.iter().zip(titles).enumerate() {
            let is_selected = self.selected == Some(index);
            let action = ui.push_id(index, |ui| row(ui, measurement, &title, is_selected)).inner;
            actions.extend(action.map(|action| (index, action)));
        }
        let is_covered = ui.memory(|memory| memory.top_modal_layer().is_some());
        if !is_covered
            && !ui.ctx().text_edit_focused()
            && ui.input(|input| input.key_pressed(Key::Delete))
        {
            actions.extend(self.selected.map(|index| (index, RowAction::Remove)));
        }
        // From the end, so that a removal moves no row that is still to be acted on.
        actions.sort_by_key(|&(index, _)| std::cmp::Reverse(index));
        for (index, action) in actions.into_iter().filter(|_| may_change) {
            self.act(index, action, undo_stack, context)?;
        }
        Ok(request)
    }

    fn act(
        &mut self,
        index: usize,
        action: RowAction,
        undo_stack: &mut UndoStack,
        context: &mut ToolContext,
    ) -> Result<()> {
        let Some(shape) = context.measurements.get(index).map(|it| it.shape) else { return Ok(()) };
        match action {
            RowAction::Rename(name) => {
                if self.renaming.replace(index) != Some(index) {
                    undo_stack.record(context.measurements.clone(), context);
                }
                context.measurements[index].name = name;
            }
            RowAction::BeginRenaming => self.renaming = None,
            RowAction::Visit => {
                self.selected = Some(index);
                context.canvas.slices.jump_to(place_to_visit(&shape, context));
            }
            RowAction::Square => {
                self.selected = Some(index);
                if let [from, to] = shape.points_mm()[..] {
                    context.notices.info(square_slices(context.canvas, [from, to])?);
                }
            }
            RowAction::Remove => {
                undo_stack.record(context.measurements.clone(), context);
                context.measurements.remove(index);
                *self = Self::default();
            }
        }
        Ok(())
    }

    fn buttons(
        &mut self,
        ui: &mut Ui,
        undo_stack: &mut UndoStack,
        context: &mut ToolContext,
    ) -> Option<Request> {
        let row = ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            let mut icon_is_clicked = |is_enabled, icon, name| {
                ui.add_enabled_ui(is_enabled, |ui| icons::button(ui, icon, name)).inner.clicked()
            };
            if icon_is_clicked(undo_stack.can_undo(), icons::UNDO, "Take back the last change") {
                undo_stack.undo(context);
                *self = Self::default();
            }
            if icon_is_clicked(undo_stack.can_redo(), icons::REDO, "Make the change again") {
                undo_stack.redo(context);
                *self = Self::default();
            }
            let export = ui.add_enabled(!context.measurements.is_empty(), Button::new("CSV…"));
            let export = export.on_hover_text("Export every line, angle and point as a table");
            let flags = render_flags(context.measurements);
            let copy = ui.add_enabled(!flags.is_empty(), Button::new("Copy for render").truncate());
            let tip = "Copy the flags that make voxcarve render draw the lines";
            if copy.on_hover_text(tip).clicked() {
                ui.ctx().copy_text(flags);
            }
            export.clicked()
        });
        row.inner.then(|| Request::start(ExportMeasurements::default()))
    }
}

fn row(
    ui: &mut Ui,
    measurement: &Measurement,
    title: &str,
    is_selected: bool,
) -> Option<RowAction> {
    let mut action = None;
    let size = egui::vec2(ui.available_width(), ui.spacing().interact_size.y);
    ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.spacing_mut().button_padding.x = 2.0;
        if icons::button(ui, icons::REMOVE, &format!("Remove {title}")).clicked() {
            action = Some(RowAction::Remove);
        }
        let is_line = matches!(measurement.shape, MeasuredShape::Line(_));
        let square = ui.scope(|ui| {
            if !is_line {
                ui.set_invisible();
            }
            icons::button(ui, icons::SQUARE_TO, &format!("Square the slices to {title}"))
        });
        if square.inner.clicked() {
            action = Some(RowAction::Square);
        }
        let value = measurement.shape.value_text();
        let visit = Button::new(value.as_deref().unwrap_or("Go to")).selected(is_selected);
        let visit = ui.add_sized([VALUE_WIDTH, size.y], visit.truncate());
        let visit = visit.accessible_name(value.unwrap_or(format!("Go to {title}")));
        if visit.on_hover_text("Go to it").clicked() {
            action = Some(RowAction::Visit);
        }
        let mut name = measurement.name.clone();
        let field = TextEdit::singleline(&mut name).hint_text(title);
        let field = field.char_limit(Measurement::LONGEST_NAME).desired_width(f32::INFINITY);
        let field = ui.add(field).accessible_name(format!("Name of {title}"));
        if field.changed() {
            action = Some(RowAction::Rename(name));
        } else if field.gained_focus() {
            action = Some(RowAction::BeginRenaming);
        }
    });
    action
}

/// The middle of a line, unless no slice through that would show the line.
fn place_to_visit(shape: &MeasuredShape, context: &ToolContext) -> Point3<f64> {
    let centre_mm = shape.centre_mm();
    let first_mm = shape.points_mm()[0];
    let lies_in_slice = |axis| {
        let plane = context.canvas.slices.plane(axis);
        let off_plane_mm = (first_mm - centre_mm).dot(&plane.normal()).abs();
        off_plane_mm < plane.spacing_mm(context.canvas.document.grid()) / 2.0
    };
    let is_line = matches!(shape, MeasuredShape::Line(_));
    if is_line && !SLICE_AXES.into_iter().any(lies_in_slice) { first_mm } else { centre_mm }
}

/// The flags that make `voxcarve render` draw the lines.
fn render_flags(measurements: &[Measurement]) -> String {
    let flag = |measurement: &Measurement| {
        let MeasuredShape::Line(ends_mm) = measurement.shape else { return None };
        let numbers = ends_mm.as_flattened().iter().map(|&mm| (mm as f32).to_string());
        Some(format!("--measure {}", numbers.collect::<Vec<_>>().join(",")))
    };
    measurements.iter().filter_map(flag).collect::<Vec<_>>().join(" ")
}
