//! One frame of the application: input, work that has finished, panels, views and dialogs. It needs
//! a GL context but no window.

mod commands;
mod program;

use std::time::{Duration, Instant};

use egui::{Event, Key, Ui, ViewportCommand};

pub use self::program::{Launch, LaunchOptions, Program};
use crate::bindings::Command;
use crate::canvas::ViewId;
use crate::panels::{Panels, Toolbox};
use crate::views::{self, Gestures};
use crate::workspace::Workspace;

/// How often to look at work on other threads.
const POLL_INTERVAL: Duration = Duration::from_millis(50);

pub struct App {
    toolbox: Toolbox,
    pub workspace: Workspace,
    panels: Panels,
    gestures: Gestures,
    /// The view that keys go to: the last one under the pointer.
    focused_view: ViewId,
    /// Which of the workspace's documents the tools were made for.
    document: u64,
    /// Frames drawn since that document was opened.
    frames: u64,
    dropped_steps: usize,
    was_typing: bool,
    title: String,
}

impl App {
    fn new(workspace: Workspace) -> Self {
        Self {
            toolbox: Toolbox::new(&workspace.canvas.document),
            document: workspace.documents_opened,
            workspace,
            panels: Panels::default(),
            gestures: Gestures::default(),
            focused_view: ViewId::Volume,
            frames: 0,
            dropped_steps: 0,
            was_typing: false,
            title: String::new(),
        }
    }

    pub fn tool_name(&self) -> &'static str {
        self.toolbox.chosen_info().name
    }

    fn ui(&mut self, ui: &mut Ui) {
        let (ctx, started) = (&ui.ctx().clone(), Instant::now());
        self.follow_document(ctx);
        if self.workspace.canvas.document.journal_can_catch_up() {
            self.workspace.canvas.document.catch_up_journal();
        }
        self.take_input(ctx);
        self.workspace.advance_jobs(ctx);
        self.follow_document(ctx);

        self.workspace.attempt(Workspace::follow_labels);

        let pointer = self.gestures.pointer(ctx, &self.workspace);
        self.panels.show(ui, &mut self.toolbox, pointer.as_ref(), &mut self.workspace);
        if let Some(tool) = self.toolbox.take_clicked() {
            self.choose_tool(tool);
            ctx.request_repaint();
        }
        self.run_requested_commands(ctx);
        self.workspace.advance_preview(ctx);

        let views = egui::CentralPanel::no_frame().show(ui, |ui| self.show_views(ui, started));
        self.workspace.notices.show(ctx, views.response.rect);
        self.panels.show_dialogs(ctx, &self.toolbox, &mut self.workspace);
        self.workspace.show_dialogs(ctx);
        self.run_requested_commands(ctx);
        self.end_frame(ctx);
    }

    fn follow_document(&mut self, ctx: &egui::Context) {
        if self.document != self.workspace.documents_opened {
            self.toolbox = Toolbox::new(&self.workspace.canvas.document);
            (self.panels, self.gestures) = Default::default();
            (self.document, self.frames) = (self.workspace.documents_opened, 0);
            self.dropped_steps = 0;
            ctx.request_repaint();
        }
    }

    fn take_input(&mut self, ctx: &egui::Context) {
        let (events, dropped) = ctx.input(|input| {
            (
                input.events.clone(),
                input.raw.dropped_files.first().map(|file| file.path().to_owned()),
            )
        });
        // Esc has already taken the keyboard from a text field by now.
        let typing = self.was_typing || ctx.text_edit_focused();
        for event in &events {
            let asking = self.workspace.is_asking() || self.panels.is_asking();
            match *event {
                Event::Key { key, physical_key, pressed: true, repeat, modifiers }
                    if key != Key::Space =>
                {
                    if !asking && (!typing || modifiers.command && key != Key::Z && key != Key::Y) {
                        self.press_key(ctx, [Some(key), physical_key], modifiers, repeat);
                    }
                }
                _ => {
                    let tool = self.toolbox.chosen();
                    let outcome = self.gestures.handle(event, ctx, tool, &mut self.workspace);
                    self.end_gesture_on_error(outcome);
                }
            }
            self.workspace.in_gesture = self.gestures.is_active();
            if let Some(view) = self.gestures.view(ctx, &self.workspace) {
                self.focused_view = view.id;
            }
        }
        let outcome = self.toolbox.chosen().update(&mut self.workspace);
        self.end_gesture_on_error(outcome);
        if let Some(path) = dropped.filter(|_| !self.workspace.is_asking()) {
            self.workspace.open(crate::document::Source::scan(path));
        }
    }

    fn end_gesture_on_error(&mut self, outcome: anyhow::Result<()>) {
        if self.workspace.notices.report(outcome).is_none() {
            self.cancel_gesture();
        }
    }

    fn run_requested_commands(&mut self, ctx: &egui::Context) {
        for command in std::mem::take(&mut self.workspace.commands) {
            self.run(command);
            ctx.request_repaint();
        }
    }

    fn show_views(&mut self, ui: &mut Ui, frame_started: Instant) {
        let redraw = views::show(ui, &mut self.workspace);
        if let Some(redraw) = self.workspace.notices.report(redraw) {
            if redraw.pixels > 0 {
                voxcarve_gl::finish(self.workspace.canvas.gl());
                self.panels.set_frame_time(frame_started.elapsed());
            }
            // Panels were drawn before the views, so they need one more frame to catch up.
            if redraw.pixels > 0 || !redraw.finished {
                ui.ctx().request_repaint();
            }
        }
        let painted = views::paint(ui, &mut self.workspace, self.toolbox.chosen(), &self.gestures);
        self.workspace.notices.report(painted);
    }

    fn end_frame(&mut self, ctx: &egui::Context) {
        self.was_typing = ctx.text_edit_focused();
        self.frames += 1;
        match self.frames {
            1 => ctx.request_repaint(),
            2 => {
                self.workspace.finish_opening();
                ctx.request_repaint();
            }
            _ => {}
        }
        // A drag on a colour changes the notes in every frame.
        if !ctx.input(|input| input.pointer.any_down()) {
            self.workspace.journal_notes();
        }
        let Workspace { canvas, settings, notices, .. } = &mut self.workspace;
        if canvas.document.journal_can_catch_up() {
            ctx.request_repaint();
        } else if canvas.document.journal_is_behind() {
            ctx.request_repaint_after(POLL_INTERVAL);
        }
        if let Some(error) = canvas.document.take_journal_error() {
            notices.error(error);
            ctx.request_repaint();
        }
        let dropped = canvas.document.dropped_steps();
        if self.dropped_steps == 0 && dropped > 0 {
            notices.warn(
                "History is full, so its oldest steps can no longer be undone. Restore still brings \
                 back the opened scan, and Preferences can give history more memory.",
            );
            ctx.request_repaint();
        }
        self.dropped_steps = dropped;
        settings.orthographic = canvas.view.camera.orthographic;
        settings.occlusion = canvas.view.lighting.occlusion;
        settings.shadows = canvas.view.lighting.shadows;
        settings.window_size = (ctx.content_rect().size() * ctx.zoom_factor()).into();
        let mark = if canvas.document.has_unsaved_work() { "*" } else { "" };
        let title = format!("{mark}{} - Voxcarve", canvas.document.name());
        if self.title != title {
            self.title.clone_from(&title);
            ctx.send_viewport_cmd(ViewportCommand::Title(title));
        }
        if self.workspace.closing {
            self.workspace.close();
            ctx.send_viewport_cmd(ViewportCommand::Close);
        } else if !self.workspace.is_idle() && !self.gestures.is_active() {
            ctx.request_repaint_after(POLL_INTERVAL);
        }
    }

    fn request_close(&mut self) {
        if !self.workspace.is_asking() {
            self.workspace.command(Command::Quit);
        }
    }
}
