//! Turns pointer events into navigation, or hands them to the tool.
//!
//! It reads the events one by one and not egui's summary of a frame, so that a stroke keeps its
//! shape, and its place among key presses, however few frames it was drawn over.

use anyhow::Result;
use egui::{Event, Key, Modifiers, MouseWheelUnit, PointerButton, Pos2, Vec2};
use voxcarve_canvas::{SlicesState, ViewId};
use voxcarve_raycast::Window;

use super::arms;
use super::handles::Handle;
use crate::scan::OpenScan;
use crate::services::{Notices, Services};
use crate::tools::{Tool, ToolContext};
use crate::ui::widgets;
use crate::view_space::shapes::ClipShapes;
use crate::view_space::{Pointer, ViewFrame};

const DEGREES_PER_POINT: f64 = 0.4;
const POINTS_PER_NOTCH: f32 = 40.0;
const ZOOM_PER_NOTCH: f64 = 1.15;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Tool,
    Rotate,
    Pan,
    Zoom,
    Crosshair,
    /// Turning the slices by an arm of the crosshair.
    Turn,
    Contrast,
    Handle(Handle),
}

struct Gesture {
    kind: Kind,
    view: ViewId,
    button: PointerButton,
    start: Pos2,
    moved: bool,
    shapes_before: ClipShapes,
    slices_before: SlicesState,
}

#[derive(Default)]
pub struct Gestures {
    active: Option<Gesture>,
    pos: Option<Pos2>,
    modifiers: Modifiers,
    is_space_held: bool,
    /// The part of a wheel's notch that a trackpad has not finished.
    scrolled: f32,
}

impl Gestures {
    pub fn is_active(&self) -> bool {
        self.active.is_some()
    }

    /// Whether a gesture is under way that the tool has no part in.
    pub fn is_navigating(&self) -> bool {
        self.active.as_ref().is_some_and(|gesture| gesture.kind != Kind::Tool)
    }

    /// The view in which the crosshair's arms are being dragged.
    pub fn turned_view(&self) -> Option<ViewId> {
        self.active
            .as_ref()
            .filter(|gesture| gesture.kind == Kind::Turn)
            .map(|gesture| gesture.view)
    }

    /// The view that a gesture began in, or else the one under the pointer.
    pub fn view(
        &self,
        ctx: &egui::Context,
        scan: &OpenScan,
        services: &Services,
    ) -> Option<ViewFrame> {
        if let Some(gesture) = &self.active {
            return scan.view(gesture.view);
        }
        let is_covered = services.dialogs.is_asking() || egui::Popup::is_any_open(ctx);
        let pos = self.pos.filter(|_| !is_covered)?;
        let uncovered = ctx.layer_id_at(pos).is_none_or(|top| top.order == egui::Order::Background);
        let mut views = ViewId::ALL.into_iter().filter_map(|id| scan.view(id));
        views.find(|view| uncovered && view.rect.contains(pos))
    }

    /// The pointer, while it hovers over a view or works with the tool.
    pub fn pointer(
        &self,
        ctx: &egui::Context,
        scan: &OpenScan,
        services: &Services,
    ) -> Option<Pointer> {
        let navigating = |gesture: &Gesture| !matches!(gesture.kind, Kind::Tool | Kind::Crosshair);
        let view = self
            .view(ctx, scan, services)
            .filter(|_| !self.active.as_ref().is_some_and(navigating))?;
        Some(Pointer { view, pos: self.pos?, modifiers: self.modifiers })
    }

    pub fn cursor(&self) -> Option<egui::CursorIcon> {
        match self.active.as_ref().map(|gesture| gesture.kind) {
            Some(Kind::Rotate | Kind::Pan | Kind::Turn | Kind::Handle(_)) => {
                Some(egui::CursorIcon::Grabbing)
            }
            None if self.is_space_held => Some(egui::CursorIcon::Grab),
            _ => None,
        }
    }

    /// Ends the gesture and puts back what it dragged. The caller has the tool take back its work.
    pub fn cancel(&mut self, scan: &mut OpenScan) {
        let Some(gesture) = self.active.take() else { return };
        match gesture.kind {
            Kind::Handle(_) => gesture.shapes_before.restore(&mut scan.canvas.view),
            Kind::Turn => scan.canvas.slices.go_back_to(&gesture.slices_before),
            _ => {}
        }
    }

    pub fn handle(
        &mut self,
        event: &Event,
        ctx: &egui::Context,
        tool: &mut dyn Tool,
        scan: &mut OpenScan,
        services: &mut Services,
    ) -> Result<()> {
        let before = self.pos;
        match *event {
            Event::ModifiersChanged(modifiers) => self.modifiers = modifiers,
            Event::Key { key: Key::Space, pressed, .. } => self.is_space_held = pressed,
            Event::WindowFocused(false) => {
                self.is_space_held = false;
                self.modifiers = Modifiers::NONE;
            }
            Event::PointerGone if !self.is_active() => self.pos = None,
            Event::PointerMoved(pos) => self.pos = Some(pos),
            Event::PointerButton { pos, modifiers, .. } => {
                self.pos = Some(pos);
                self.modifiers = modifiers;
            }
            _ => {}
        }
        let Some((view, pos)) = self.view(ctx, scan, services).zip(self.pos) else { return Ok(()) };
        let pointer = Pointer { view, pos, modifiers: self.modifiers };
        let can_turn = arms::can_be_dragged(tool, &services.settings);
        let notices = &mut services.notices;
        match *event {
            Event::PointerButton { button, pressed: true, .. } if !self.is_active() => {
                let kind = self.begin(button, &pointer, can_turn, tool, scan, notices)?;
                self.active = kind.map(|kind| Gesture {
                    kind,
                    view: pointer.view.id,
                    button,
                    start: pos,
                    moved: false,
                    shapes_before: ClipShapes::of(&scan.canvas.view),
                    slices_before: scan.canvas.slices.state(),
                });
            }
            Event::PointerButton { button, pressed: false, .. } => {
                match self.active.take_if(|gesture| gesture.button == button) {
                    Some(Gesture { kind: Kind::Tool, .. }) => {
                        tool.release(&pointer, &mut ToolContext::new(scan, notices))?
                    }
                    Some(Gesture { kind: Kind::Rotate, moved: false, .. })
                        if button == PointerButton::Primary =>
                    {
                        set_crosshair(&pointer, scan)?;
                    }
                    // A click on an arm is a click like any other.
                    Some(Gesture { kind: Kind::Turn, moved: false, slices_before, .. }) => {
                        scan.canvas.slices.go_back_to(&slices_before);
                        set_crosshair(&pointer, scan)?;
                    }
                    _ => {}
                }
            }
            // The release may go to another window.
            Event::WindowFocused(false) => {
                let ended = self.active.take();
                if ended.is_some_and(|gesture| gesture.kind == Kind::Tool) {
                    tool.release(&pointer, &mut ToolContext::new(scan, notices))?;
                }
            }
            Event::PointerMoved(_) => match &mut self.active {
                Some(gesture) => {
                    gesture.moved |= pos.distance(gesture.start) > Pointer::CLICK_SLOP;
                    gesture.drag(pos - before.unwrap_or(pos), &pointer, tool, scan, notices)?;
                }
                None if self.modifiers.shift_only() => set_crosshair(&pointer, scan)?,
                None => {}
            },
            // The wheel is ignored during a gesture, since a stroke keeps the surface that it began
            // on.
            Event::MouseWheel { unit, delta, modifiers, .. } if !self.is_active() => {
                let per_notch = if unit == MouseWheelUnit::Point { POINTS_PER_NOTCH } else { 1.0 };
                // Some systems turn the wheel sideways while Shift is held.
                let amount = if modifiers.shift { delta.x + delta.y } else { delta.y };
                let notches = amount / per_notch;
                if modifiers.shift {
                    let layer = tool.info().target.brush_layer(&scan.subject);
                    scan.brush.resize(layer, notches.into());
                } else {
                    self.scroll(notches, &Pointer { modifiers, ..pointer }, scan);
                }
            }
            Event::Zoom(factor) if !self.is_active() => zoom(factor.into(), &pointer, scan),
            _ => {}
        }
        Ok(())
    }

    fn begin(
        &self,
        button: PointerButton,
        pointer: &Pointer,
        can_turn: bool,
        tool: &mut dyn Tool,
        scan: &mut OpenScan,
        notices: &mut Notices,
    ) -> Result<Option<Kind>> {
        let in_3d = pointer.view.id == ViewId::Volume;
        let handle = Handle::under(pointer, scan);
        Ok(Some(match (button, handle) {
            (PointerButton::Extra1 | PointerButton::Extra2, _) => return Ok(None),
            (PointerButton::Middle, _) => Kind::Pan,
            _ if self.is_space_held => Kind::Pan,
            (PointerButton::Secondary, _) if in_3d => Kind::Rotate,
            (PointerButton::Secondary, _) => Kind::Zoom,
            _ if pointer.modifiers.command => Kind::Contrast,
            (_, Some(handle)) => Kind::Handle(handle),
            _ if can_turn && arms::is_under(pointer, &scan.canvas) => Kind::Turn,
            _ if !scan.preview.is_applying()
                && tool.press(pointer, &mut ToolContext::new(scan, notices))? =>
            {
                Kind::Tool
            }
            _ if in_3d => Kind::Rotate,
            _ => {
                set_crosshair(pointer, scan)?;
                Kind::Crosshair
            }
        }))
    }

    fn scroll(&mut self, notches: f32, pointer: &Pointer, scan: &mut OpenScan) {
        match pointer.view.id {
            ViewId::Slice(axis) if !pointer.modifiers.command => {
                self.scrolled += notches;
                scan.canvas.slices.step(axis, self.scrolled as i32);
                self.scrolled = self.scrolled.fract();
            }
            _ => zoom(ZOOM_PER_NOTCH.powf(notches.into()), pointer, scan),
        }
    }
}

impl Gesture {
    fn drag(
        &self,
        movement: Vec2,
        pointer: &Pointer,
        tool: &mut dyn Tool,
        scan: &mut OpenScan,
        notices: &mut Notices,
    ) -> Result<()> {
        let canvas = &mut scan.canvas;
        let view = &pointer.view;
        let right = f64::from(movement.x);
        let down = f64::from(movement.y);
        let span = widgets::span(canvas.profile.range());
        match (self.kind, view.id) {
            (Kind::Tool, _) => tool.drag(pointer, &mut ToolContext::new(scan, notices))?,
            (Kind::Crosshair, _) => set_crosshair(pointer, scan)?,
            (Kind::Turn, _) => arms::drag(movement, pointer, canvas),
            (Kind::Handle(handle), _) => handle.drag(movement, pointer, canvas),
            (Kind::Rotate, _) => {
                canvas.view.camera.orbit(right * DEGREES_PER_POINT, down * DEGREES_PER_POINT);
            }
            (Kind::Pan, ViewId::Volume) => {
                canvas.view.camera.pan(view.pixels(movement), view.size())
            }
            (Kind::Pan, ViewId::Slice(axis)) => canvas.slices.pan(axis, view.pixels(movement)),
            (Kind::Zoom, _) => {
                let about = Pointer { pos: self.start, ..pointer.clone() };
                zoom((down / 150.0).exp(), &about, scan);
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

fn zoom(factor: f64, pointer: &Pointer, scan: &mut OpenScan) {
    match pointer.view.id {
        ViewId::Volume => scan.canvas.view.camera.zoom(factor),
        ViewId::Slice(axis) => {
            scan.canvas.slices.zoom(axis, factor, pointer.view.pixel(pointer.pos));
        }
    }
}

fn set_crosshair(pointer: &Pointer, scan: &mut OpenScan) -> Result<()> {
    let on_plane = pointer.view.on_plane(pointer.pos);
    if let Some(world_mm) = pointer.hit(&mut scan.canvas)?.or(on_plane) {
        scan.canvas.slices.set_crosshair(world_mm);
    }
    Ok(())
}
