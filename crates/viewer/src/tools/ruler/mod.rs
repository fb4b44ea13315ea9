//! Lines, angles and named points, on a slice or on the surface in 3D.

mod gesture;
mod list;
mod undo;

use anyhow::Result;
use egui::{Color32, CursorIcon, Painter, Ui};
use voxcarve_canvas::{MeasuredShape, Measurement};

use self::gesture::{Draft, Kind, Move};
use self::list::List;
use self::undo::UndoStack;
use super::tool::{Needs, Target, Tool, ToolContext, ToolInfo};
use crate::bindings::Command;
use crate::request::Request;
use crate::ui::icons::{Icon, Mark::*};
use crate::ui::{theme, widgets};
use crate::view_space::measurements::{self, Part};
use crate::view_space::{Pointer, ViewFrame};

const ICON: Icon = &[
    Loop(&[[2., 8.], [22., 8.], [22., 16.], [2., 16.]]),
    Line(&[[7., 8.], [7., 12.]]),
    Line(&[[12., 8.], [12., 13.]]),
    Line(&[[17., 8.], [17., 12.]]),
];

#[derive(Default)]
pub(crate) struct Ruler {
    kind: Kind,
    gesture: Option<Gesture>,
    list: List,
    undo_stack: UndoStack,
}

enum Gesture {
    /// It lasts from the first point to the last, over several clicks if need be.
    Placing(Draft),
    Moving(Move),
}

impl Ruler {
    pub const NAME: &str = "Ruler";

    /// With Alt a new measurement can begin on an old one.
    fn grabbed(pointer: &Pointer, context: &ToolContext) -> Option<(usize, Part)> {
        measurements::under(pointer.pos, &pointer.view, context.measurements, context.canvas)
            .filter(|_| !pointer.modifiers.alt)
    }

    fn add(&mut self, shape: MeasuredShape, context: &mut ToolContext) {
        let name = match shape {
            MeasuredShape::Point(_) => unused_point_name(context.measurements),
            _ => String::new(),
        };
        self.undo_stack.record(context.measurements.clone(), context);
        self.list.selected = Some(context.measurements.len());
        context.measurements.push(Measurement { name, shape });
    }
}

fn unused_point_name(measurements: &[Measurement]) -> String {
    let number = |it: &Measurement| it.name.strip_prefix('P')?.parse::<u32>().ok();
    format!("P{}", u64::from(measurements.iter().filter_map(number).max().unwrap_or(0)) + 1)
}

impl Tool for Ruler {
    fn info(&self) -> ToolInfo {
        ToolInfo {
            name: Self::NAME,
            key: None,
            icon: ICON,
            hint: match self.kind {
                Kind::Line => {
                    "Drag to measure, or click each end. Drag an end or a line to move it."
                }
                Kind::Angle => "Click one end, the vertex and the other end. Drag to move them.",
                Kind::Point => "Click to place a point, and name it below. Drag it to move it.",
            },
            cursor: CursorIcon::Crosshair,
            needs: Needs::Nothing,
            target: Target::Nothing,
        }
    }

    fn options(&mut self, ui: &mut Ui, context: &mut ToolContext) -> Result<Option<Request>> {
        let kinds = [(Kind::Line, "Line"), (Kind::Angle, "Angle"), (Kind::Point, "Point")];
        if widgets::segments(ui, &mut self.kind, &kinds) {
            self.cancel(context)?;
        }
        // The list must not change under a drag, which holds a place in it.
        let is_moving = matches!(self.gesture, Some(Gesture::Moving(_)));
        self.list.show(ui, &mut self.undo_stack, !is_moving, context)
    }

    fn press(&mut self, pointer: &Pointer, context: &mut ToolContext) -> Result<bool> {
        if self.gesture.is_some() {
            // Between two clicks, a drag from off the volume still rotates it.
            return Ok(pointer.view.plane().is_some() || pointer.hit(context.canvas)?.is_some());
        }
        if let Some((index, part)) = Self::grabbed(pointer, context) {
            self.list.selected = Some(index);
            let moving = Move::begin(index, part, pointer, context.measurements);
            self.gesture = Some(Gesture::Moving(moving));
        } else {
            self.gesture = Draft::begin(self.kind, pointer, context.canvas)?.map(Gesture::Placing);
        }
        Ok(self.gesture.is_some())
    }

    fn drag(&mut self, pointer: &Pointer, context: &mut ToolContext) -> Result<()> {
        match &mut self.gesture {
            Some(Gesture::Placing(draft)) => draft.follow(pointer, context.canvas),
            Some(Gesture::Moving(moving)) => moving.follow(pointer, context),
            None => Ok(()),
        }
    }

    fn release(&mut self, pointer: &Pointer, context: &mut ToolContext) -> Result<()> {
        self.drag(pointer, context)?;
        match self.gesture.take() {
            Some(Gesture::Placing(mut draft)) => match draft.place_point() {
                Some(shape) => self.add(shape, context),
                None => self.gesture = Some(Gesture::Placing(draft)),
            },
            Some(Gesture::Moving(moving)) if moving.before != *context.measurements => {
                self.undo_stack.record(moving.before, context);
            }
            _ => {}
        }
        Ok(())
    }

    fn cancel(&mut self, context: &mut ToolContext) -> Result<()> {
        if let Some(Gesture::Moving(moving)) = self.gesture.take() {
            *context.measurements = moving.before;
        }
        Ok(())
    }

    fn take_command(&mut self, command: Command, context: &mut ToolContext) -> Result<bool> {
        match command {
            Command::Undo if self.gesture.is_some() => self.cancel(context)?,
            Command::Redo if self.gesture.is_some() => {}
            Command::Undo if self.undo_stack.is_next_to_undo(context) => {
                self.undo_stack.undo(context);
                self.list.selected = None;
            }
            Command::Redo if self.undo_stack.is_next_to_redo(context) => {
                self.undo_stack.redo(context);
                self.list.selected = None;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn overlay(
        &mut self,
        painter: &Painter,
        view: &ViewFrame,
        pointer: Option<&Pointer>,
        context: &mut ToolContext,
    ) -> Result<()> {
        let hovered = pointer
            .filter(|_| self.gesture.is_none())
            .and_then(|pointer| Some(Self::grabbed(pointer, context)?.0));
        for (index, measurement) in context.measurements.iter().enumerate() {
            let colour = match Some(index) {
                index if index == hovered => Color32::WHITE,
                index if index == self.list.selected => theme::ACCENT,
                _ => theme::WARNING,
            };
            measurements::paint(painter, view, measurement, context.canvas, colour);
        }
        if let Some(Gesture::Placing(draft)) = &mut self.gesture {
            // Between clicks there are no drags to follow.
            if let Some(pointer) = pointer {
                draft.follow(pointer, context.canvas)?;
            }
            if let Some(shape) = draft.shape() {
                let unfinished = Measurement { name: String::new(), shape };
                measurements::paint(painter, view, &unfinished, context.canvas, theme::ACCENT);
            }
        }
        Ok(())
    }
}
