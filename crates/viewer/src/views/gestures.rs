//! Turns pointer events into navigation, or hands them to the tool.
//!
//! It reads the events one by one and not egui's summary of a frame, so that a stroke keeps its
//! shape, and its place among key presses, however few frames it was drawn over.

use anyhow::Result;
use egui::{Event, Key, Modifiers, MouseWheelUnit, PointerButton, Pos2, Vec2};
use voxcarve_raycast::Window;

use super::ViewFrame;
use super::handles::Handle;
use crate::canvas::ViewId;
use crate::tools::{Pointer, Tool};
use crate::ui::widgets;
use crate::workspace::Workspace;

const DEGREES_PER_POINT: f64 = 0.4;
const POINTS_PER_NOTCH: f32 = 40.0;
const ZOOM_PER_NOTCH: f64 = 1.15;
/// A press that moves less than this is a click.
const CLICK_SLOP: f32 = 3.0;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Tool,
    Rotate,
    Pan,
    Zoom,
    Crosshair,
    Contrast,
    Handle(Handle),
}

struct Gesture {
    kind: Kind,
    view: ViewId,
    button: PointerButton,
    start: Pos2,
    moved: bool,
}

#[derive(Default)]
pub struct Gestures {
    active: Option<Gesture>,
    pos: Option<Pos2>,
    modifiers: Modifiers,
    space: bool,
    /// The part of a wheel's notch that a trackpad has not finished.
    scrolled: f32,
}

impl Gestures {
    pub fn is_active(&self) -> bool {
        self.active.is_some()
    }

    /// The view that a gesture began in, or else the one under the pointer.
    pub fn view(&self, ctx: &egui::Context, workspace: &Workspace) -> Option<ViewFrame> {
        if let Some(gesture) = &self.active {
            return workspace.view(gesture.view);
        }
        let pos = self.pos.filter(|_| !workspace.is_asking() && !ctx.any_popup_open())?;
        let uncovered = ctx.layer_id_at(pos).is_none_or(|top| top.order == egui::Order::Background);
        let mut views = ViewId::ALL.into_iter().filter_map(|id| workspace.view(id));
        views.find(|view| uncovered && view.rect.contains(pos))
    }

    /// The pointer, while it hovers over a view or works with the tool.
    pub fn pointer(&self, ctx: &egui::Context, workspace: &Workspace) -> Option<Pointer> {
        let navigating = |gesture: &Gesture| !matches!(gesture.kind, Kind::Tool | Kind::Crosshair);
        let view =
            self.view(ctx, workspace).filter(|_| !self.active.as_ref().is_some_and(navigating))?;
        Some(Pointer { view, pos: self.pos?, modifiers: self.modifiers })
    }

    pub fn cursor(&self) -> Option<egui::CursorIcon> {
        match self.active.as_ref().map(|gesture| gesture.kind) {
            Some(Kind::Rotate | Kind::Pan | Kind::Handle(_)) => Some(egui::CursorIcon::Grabbing),
            None if self.space => Some(egui::CursorIcon::Grab),
            _ => None,
        }
    }

    /// Ends the gesture, taking back what the tool did in it.
    pub fn cancel(&mut self, tool: &mut dyn Tool, workspace: &mut Workspace) -> Result<()> {
        self.active = None;
        tool.cancel(workspace)
    }

    pub fn handle(
        &mut self,
        event: &Event,
        ctx: &egui::Context,
        tool: &mut dyn Tool,
        workspace: &mut Workspace,
    ) -> Result<()> {
        let before = self.pos;
        match *event {
            Event::ModifiersChanged(modifiers) => self.modifiers = modifiers,
            Event::Key { key: Key::Space, pressed, .. } => self.space = pressed,
            Event::WindowFocused(false) => (self.space, self.modifiers) = Default::default(),
            Event::PointerGone if !self.is_active() => self.pos = None,
            Event::PointerMoved(pos) => self.pos = Some(pos),
            Event::PointerButton { pos, modifiers, .. } => {
                (self.pos, self.modifiers) = (Some(pos), modifiers);
            }
            _ => {}
        }
        let Some((view, pos)) = self.view(ctx, workspace).zip(self.pos) else { return Ok(()) };
        let pointer = Pointer { view, pos, modifiers: self.modifiers };
        match *event {
            Event::PointerButton { button, pressed: true, .. } if !self.is_active() => {
                let kind = self.begin(button, &pointer, tool, workspace)?;
                let (view, start, moved) = (pointer.view.id, pos, false);
                self.active = kind.map(|kind| Gesture { kind, view, button, start, moved });
            }
            Event::PointerButton { button, pressed: false, .. } => {
                match self.active.take_if(|gesture| gesture.button == button) {
                    Some(Gesture { kind: Kind::Tool, .. }) => tool.release(&pointer, workspace)?,
                    Some(Gesture { kind: Kind::Rotate, moved: false, .. })
                        if button == PointerButton::Primary =>
                    {
                        set_crosshair(&pointer, workspace)?;
                    }
                    _ => {}
                }
            }
            // The release may go to another window.
            Event::WindowFocused(false) => {
                let ended = self.active.take();
                if ended.is_some_and(|gesture| gesture.kind == Kind::Tool) {
                    tool.release(&pointer, workspace)?;
                }
            }
            Event::PointerMoved(_) => match &mut self.active {
                Some(gesture) => {
                    gesture.moved |= pos.distance(gesture.start) > CLICK_SLOP;
                    gesture.drag(pos - before.unwrap_or(pos), &pointer, tool, workspace)?;
                }
                None if self.modifiers.shift_only() => set_crosshair(&pointer, workspace)?,
                None => {}
            },
            // A view that moved under a stroke would no longer be the one that it froze.
            Event::MouseWheel { unit, delta, modifiers, .. } if !self.is_active() => {
                let per_notch = if unit == MouseWheelUnit::Point { POINTS_PER_NOTCH } else { 1.0 };
                // Some systems turn the wheel sideways while Shift is held.
                let amount = if modifiers.shift { delta.x + delta.y } else { delta.y };
                self.scroll(amount / per_notch, &Pointer { modifiers, ..pointer }, workspace);
            }
            Event::Zoom(factor) if !self.is_active() => zoom(factor.into(), &pointer, workspace),
            _ => {}
        }
        Ok(())
    }

    fn begin(
        &self,
        button: PointerButton,
        pointer: &Pointer,
        tool: &mut dyn Tool,
        workspace: &mut Workspace,
    ) -> Result<Option<Kind>> {
        let in_3d = pointer.view.id == ViewId::Volume;
        let handle = Handle::under(pointer, workspace);
        Ok(Some(match (button, handle) {
            (PointerButton::Extra1 | PointerButton::Extra2, _) => return Ok(None),
            (PointerButton::Middle, _) => Kind::Pan,
            _ if self.space => Kind::Pan,
            (PointerButton::Secondary, _) if in_3d => Kind::Rotate,
            (PointerButton::Secondary, _) => Kind::Zoom,
            _ if pointer.modifiers.command => Kind::Contrast,
            (_, Some(handle)) => Kind::Handle(handle),
            _ if !workspace.is_applying() && tool.press(pointer, workspace)? => Kind::Tool,
            _ if in_3d => Kind::Rotate,
            _ => {
                set_crosshair(pointer, workspace)?;
                Kind::Crosshair
            }
        }))
    }

    fn scroll(&mut self, notches: f32, pointer: &Pointer, workspace: &mut Workspace) {
        match pointer.view.id {
            _ if pointer.modifiers.shift => workspace.brush.resize(notches.into()),
            ViewId::Slice(axis) if !pointer.modifiers.command => {
                self.scrolled += notches;
                workspace.canvas.slices.step(axis, self.scrolled as i32);
                self.scrolled = self.scrolled.fract();
            }
            _ => zoom(ZOOM_PER_NOTCH.powf(notches.into()), pointer, workspace),
        }
    }
}

impl Gesture {
    fn drag(
        &self,
        movement: Vec2,
        pointer: &Pointer,
        tool: &mut dyn Tool,
        workspace: &mut Workspace,
    ) -> Result<()> {
        let (canvas, view) = (&mut workspace.canvas, &pointer.view);
        let (right, down) = (f64::from(movement.x), f64::from(movement.y));
        let span = widgets::span(canvas.document.profile().range());
        match (self.kind, view.id) {
            (Kind::Tool, _) => tool.drag(pointer, workspace)?,
            (Kind::Crosshair, _) => set_crosshair(pointer, workspace)?,
            (Kind::Handle(handle), _) => handle.drag(movement, view, canvas),
            (Kind::Rotate, _) => {
                canvas.view.camera.orbit(right * DEGREES_PER_POINT, down * DEGREES_PER_POINT);
            }
            (Kind::Pan, ViewId::Volume) => {
                canvas.view.camera.pan(view.pixels(movement), view.size())
            }
            (Kind::Pan, ViewId::Slice(axis)) => canvas.slices.pan(axis, view.pixels(movement)),
            (Kind::Zoom, _) => {
                let about = Pointer { pos: self.start, ..pointer.clone() };
                zoom((down / 150.0).exp(), &about, workspace);
            }
            (Kind::Contrast, ViewId::Volume) => {
                canvas.view.shift_values((right - down) * span / 1500.0);
            }
            (Kind::Contrast, ViewId::Slice(_)) => {
                // In proportion to the window, so that a narrow one is as easy to set as a wide one.
                let Window { level, width, .. } = canvas.slice_style.window;
                let wider = (width * (right / 200.0).exp()).clamp(span * 1e-4, span * 100.0);
                canvas.slice_style.window = Window::new(level + down * width / 300.0, wider);
            }
        }
        Ok(())
    }
}

fn zoom(factor: f64, pointer: &Pointer, workspace: &mut Workspace) {
    match pointer.view.id {
        ViewId::Volume => workspace.canvas.view.camera.zoom(factor),
        ViewId::Slice(axis) => {
            workspace.canvas.slices.zoom(axis, factor, pointer.view.pixel(pointer.pos));
        }
    }
}

fn set_crosshair(pointer: &Pointer, workspace: &mut Workspace) -> Result<()> {
    let on_plane = pointer.view.on_plane(pointer.pos);
    if let Some(world_mm) = pointer.hit(&mut workspace.canvas)?.or(on_plane) {
        workspace.canvas.slices.set_crosshair(world_mm);
    }
    Ok(())
}
