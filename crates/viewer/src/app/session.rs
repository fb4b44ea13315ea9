//! One scan in the window: its state, and the tools, panels and gestures that work on it.

use std::time::{Duration, Instant};

use anyhow::Result;
use egui::{Event, Key, Ui};
use voxcarve_canvas::ViewId;
use voxcarve_raycast::Effort;
use voxcarve_stats::LabelStats;

use super::commands::{self, Focus};
use super::keyboard::{KeyPress, Keyboard};
use super::upkeep::Upkeep;
use crate::bindings::Command;
use crate::panels::{Activity, Dialog, Panels};
use crate::request::Request;
use crate::scan::OpenScan;
use crate::services::{Remedy, Services};
use crate::tasks::{Comparison, OpenScanFile, Quit, Save, SaveMode, SaveWork, Task, Tasks};
use crate::tools::{self, Seeds, ToolContext, Toolbox};
use crate::views::{self, Gestures};

/// How long a brush must be held still before the 3D view is refined.
const REST_SECONDS: f32 = 0.1;

/// Fields drop in order: tools and dialogs hold pictures of the scan, and go before it.
pub(super) struct Session {
    toolbox: Toolbox,
    panels: Panels,
    dialog: Option<Dialog>,
    gestures: Gestures,
    pub scan: OpenScan,
    /// The view that keys go to: the last one under the pointer.
    focused_view: ViewId,
    /// When the frame began, if it has drawn a view and has not been waited for.
    drawing_since: Option<Instant>,
    keyboard: Keyboard,
    upkeep: Upkeep,
}

impl Session {
    pub fn new(scan: OpenScan) -> Self {
        Self {
            toolbox: Toolbox::new(tools::all(&scan.canvas)),
            panels: Panels::default(),
            dialog: None,
            gestures: Gestures::default(),
            scan,
            focused_view: ViewId::Volume,
            drawing_since: None,
            keyboard: Keyboard::default(),
            upkeep: Upkeep::default(),
        }
    }

    /// Takes over the tool and the panels of a review's earlier case.
    pub fn carry_over_tools(&mut self, earlier: Self) -> Result<()> {
        let tool = earlier.tool_name();
        self.focused_view = earlier.focused_view;
        self.panels.keep_arrangement_of(&earlier.panels);
        self.toolbox.keep_options_of(earlier.toolbox);
        self.toolbox.choose(tool, &self.scan.canvas.document)
    }

    pub fn tool_name(&self) -> &'static str {
        self.toolbox.chosen_info().name
    }

    pub fn tool_names(&self) -> Vec<&'static str> {
        self.toolbox.infos().map(|info| info.name).collect()
    }

    /// Whether a brush is in the middle of a stroke.
    pub fn is_drawing(&self) -> bool {
        self.gestures.is_active()
            && self.scan.canvas.document.in_transaction()
            && !self.scan.preview.is_active()
    }

    pub fn catch_up_journal(&mut self) {
        let document = &mut self.scan.canvas.document;
        if document.journal_can_catch_up() {
            document.catch_up_journal();
        }
    }

    /// Acts on this frame's events in their order. Returns a request that must wait for the panels.
    pub fn take_input(
        &mut self,
        ctx: &egui::Context,
        services: &mut Services,
        tasks: &mut Tasks,
    ) -> Option<Request> {
        let events = ctx.input(|input| input.events.clone());
        let mut deferred = None;
        for event in &events {
            match *event {
                Event::Key { key, physical_key, pressed: true, repeat, modifiers }
                    if key != Key::Space =>
                {
                    let press = KeyPress { key, physical_key, modifiers, is_repeat: repeat };
                    match self.request_of_key(&press, ctx, services) {
                        // Apply waits for the panels, where a newly chosen tool sets itself up.
                        apply @ Some(Request::Command(Command::Apply))
                            if !self.scan.preview.is_active() =>
                        {
                            deferred = apply;
                        }
                        Some(request) => self.handle(request, services, tasks),
                        None => {}
                    }
                }
                _ => {
                    let tool = self.toolbox.chosen();
                    let handled = self.gestures.handle(event, ctx, tool, &mut self.scan, services);
                    self.cancel_gesture_on_error(handled, services);
                }
            }
            if let Some(view) = self.gestures.view(ctx, &self.scan, services) {
                self.focused_view = view.id;
            }
        }
        let context = &mut ToolContext::new(&mut self.scan, &mut services.notices);
        let updated = self.toolbox.chosen().update(context);
        self.cancel_gesture_on_error(updated, services);

        let dropped = ctx.input(|input| Some(input.raw.dropped_files.first()?.path().to_owned()));
        if let Some(path) = dropped.filter(|_| !services.dialogs.is_asking())
            && let Some(open) = services.notices.report(OpenScanFile::of_path(&path))
        {
            tasks.start(Box::new(open));
        }
        deferred
    }

    /// While a dialog is open, keys are for that.
    fn request_of_key(
        &self,
        press: &KeyPress,
        ctx: &egui::Context,
        services: &Services,
    ) -> Option<Request> {
        if services.dialogs.is_asking() || self.dialog.is_some() {
            return None;
        }
        self.keyboard.request_of(press, ctx, &self.toolbox)
    }

    pub fn handle(&mut self, request: Request, services: &mut Services, tasks: &mut Tasks) {
        match request {
            Request::Command(command) => {
                let outcome = self.run(command, services);
                if let Some(task) = services.notices.report(outcome).flatten() {
                    tasks.start(task);
                }
            }
            Request::Remedy(remedy) => self.apply_remedy(remedy, services),
            Request::ChooseTool(name) => {
                let chosen = self.choose_tool(name, services);
                services.notices.report(chosen);
            }
            Request::LabelDialog(label, dialog) => {
                self.dialog = Some(Dialog::label(label, dialog, &self.scan));
            }
            Request::CropDialog => self.dialog = Some(Dialog::crop(&self.scan)),
            Request::HeaderTextDialog => self.dialog = Some(Dialog::HeaderText),
            Request::JournalsDialog => self.dialog = Some(Dialog::journals(&services.places)),
            Request::Start(task) => tasks.start(task),
        }
    }

    fn apply_remedy(&mut self, remedy: Remedy, services: &mut Services) {
        services.notices.withdraw_offers_of(remedy);
        services.notices.report(self.scan.apply_remedy(remedy));
    }

    fn choose_tool(&mut self, name: &str, services: &mut Services) -> Result<()> {
        if name == self.tool_name() {
            return Ok(());
        }
        self.cancel_gesture(services);
        let leaves_seeds = self.tool_name() == Seeds::NAME && !self.scan.seeds.is_empty();
        self.toolbox.choose(name, &self.scan.canvas.document)?;
        if self.scan.preview.is_applying() {
            return Ok(());
        }
        if leaves_seeds {
            services.notices.info("The seed strokes are not applied. They wait for you in Seeds.");
        } else if let Some(name) = self.scan.preview.unapplied_name() {
            services.notices.info(format!("{name} was only a preview, and was not applied."));
        }
        self.scan.cancel_preview()
    }

    pub fn cancel_gesture(&mut self, services: &mut Services) {
        self.gestures.cancel(&mut self.scan);
        let context = &mut ToolContext::new(&mut self.scan, &mut services.notices);
        let cancelled = self.toolbox.chosen().cancel(context);
        services.notices.report(cancelled);
    }

    fn cancel_gesture_on_error(&mut self, outcome: Result<()>, services: &mut Services) {
        if services.notices.report(outcome).is_none() {
            self.cancel_gesture(services);
        }
    }

    /// Returns the task that the command starts, if it starts one.
    fn run(&mut self, command: Command, services: &mut Services) -> Result<Option<Box<dyn Task>>> {
        if self.offer_to_tool(command, services)? {
            return Ok(None);
        }
        match command {
            Command::Save => return Ok(Some(Box::new(SaveWork::usual()))),
            Command::SaveAs => return Ok(Some(Box::new(Save::new(SaveMode::SaveAs)))),
            Command::SaveProject => return Ok(Some(Box::new(SaveWork::as_project()))),
            Command::Quit => return Ok(Some(Box::new(Quit::default()))),
            Command::Cancel => {
                let was_idle = !self.gestures.is_active();
                if !self.cancel_unfinished_edit(services)? && was_idle {
                    services.notices.clear();
                }
            }
            Command::Undo => {
                if !self.cancel_unfinished_edit(services)? {
                    self.scan.canvas.document.undo()?;
                }
            }
            // Nothing else may move a view or history under a gesture.
            _ if self.gestures.is_active() => {}
            Command::Apply if self.scan.preview.is_active() => self.scan.preview.apply(),
            Command::Apply => {
                let context = ToolContext::new(&mut self.scan, &mut services.notices);
                if let Some(edit) = self.toolbox.chosen().edit(&context) {
                    self.scan.preview.run(edit);
                }
            }
            Command::Screenshot => {
                self.dialog = Some(Dialog::screenshot(&self.scan, &services.settings));
            }
            Command::Preferences => self.dialog = Some(Dialog::Preferences),
            Command::Help => self.dialog = Some(Dialog::Help),
            _ => {
                let focus = Focus { view: self.focused_view, tool: self.toolbox.chosen_info() };
                return commands::run(command, focus, &mut self.scan, services);
            }
        }
        Ok(None)
    }

    /// Returns whether the tool has dealt with the command.
    fn offer_to_tool(&mut self, command: Command, services: &mut Services) -> Result<bool> {
        if self.gestures.is_navigating() {
            return Ok(false);
        }
        let context = &mut ToolContext::new(&mut self.scan, &mut services.notices);
        let is_taken = self.toolbox.chosen().take_command(command, context)?;
        if is_taken && matches!(command, Command::Cancel | Command::Undo) {
            self.gestures.cancel(&mut self.scan);
        }
        Ok(is_taken)
    }

    /// Gives up any gesture and preview. Returns whether an edit went with them.
    fn cancel_unfinished_edit(&mut self, services: &mut Services) -> Result<bool> {
        let had_edit = self.scan.canvas.document.in_transaction() || self.scan.preview.is_active();
        self.cancel_gesture(services);
        self.scan.cancel_preview()?;
        Ok(had_edit)
    }

    pub fn show_panels(&mut self, ui: &mut Ui, services: &mut Services) -> Option<Request> {
        self.scan.subject.follow_label_list(&mut self.scan.canvas.document);
        let pointer = self.gestures.pointer(ui.ctx(), &self.scan, services);
        let is_move =
            |event: &Event| matches!(event, Event::PointerMoved(_) | Event::MouseMoved(_));
        let has_only_moves = ui.input(|it| !it.events.is_empty() && it.events.iter().all(is_move));
        let activity =
            if self.is_drawing() && has_only_moves { Activity::BrushOnly } else { Activity::Any };
        self.panels.show(
            ui,
            &mut self.toolbox,
            pointer.as_ref(),
            activity,
            &mut self.scan,
            services,
        )
    }

    pub fn show_views(&mut self, ui: &mut Ui, services: &mut Services, frame_started: Instant) {
        let has_rested = ui.input(|input| input.pointer.time_since_last_movement()) > REST_SECONDS;
        let is_stroking = self.is_drawing() && !has_rested;
        let effort = if is_stroking { Effort::Stroking } else { Effort::Responsive };
        let scan = &mut self.scan;
        if scan.advance_preview(&mut services.notices) {
            ui.ctx().request_repaint_after(Duration::from_millis(30));
        }
        let area = egui::CentralPanel::no_frame().show(ui, |ui| {
            let drawn = views::draw(ui, scan, &services.settings, effort);
            if let Some(redraw) = services.notices.report(drawn) {
                if redraw.pixels > 0 {
                    // The GPU casts its rays while the rest of the window is laid out.
                    voxcarve_gl::flush(scan.canvas.gl());
                    self.drawing_since = Some(frame_started);
                }
                if redraw.pixels > 0 && !is_stroking {
                    // Panels were drawn before the views, so they need one more frame to catch up.
                    ui.ctx().request_repaint();
                } else if redraw.pixels > 0 || !redraw.finished {
                    // Refining waits for a shader, or for the brush to rest.
                    ui.ctx().request_repaint_after(Duration::from_millis(50));
                }
            }
            let painted = views::paint(ui, self.toolbox.chosen(), &self.gestures, scan, services);
            services.notices.report(painted);
        });
        if let Some(remedy) = services.notices.show(ui.ctx(), area.response.rect) {
            self.apply_remedy(remedy, services);
            ui.ctx().request_repaint();
        }
    }

    pub fn show_label_stats(&mut self, mut rows: Vec<LabelStats>) {
        let numbers = self.scan.canvas.document.label_numbers();
        rows.sort_by_key(|row| numbers.number(row.label));
        self.dialog = Some(Dialog::LabelStats(rows));
    }

    pub fn show_comparison(&mut self, comparison: Comparison) {
        self.dialog = Some(Dialog::Comparison(comparison));
    }

    /// Shows the dialog that a menu has opened, unless a question or a file dialog is showing.
    pub fn show_dialog(&mut self, ctx: &egui::Context, services: &mut Services) -> Option<Request> {
        let dialog = self.dialog.as_mut().filter(|_| !services.dialogs.is_showing())?;
        let response = dialog.show(ctx, &self.toolbox, &mut self.scan, services);
        if response.closes {
            self.dialog = None;
            ctx.request_repaint();
        }
        response.request
    }

    /// Waits until a frame that drew a view is finished, and notes how long it took.
    pub fn wait_for_frame(&mut self) {
        if let Some(started) = self.drawing_since.take() {
            voxcarve_gl::finish(self.scan.canvas.gl());
            self.panels.set_frame_time(started.elapsed());
        }
    }

    pub fn end_frame(&mut self, ctx: &egui::Context, services: &mut Services) {
        self.keyboard.end_frame(ctx);
        self.upkeep.end_frame(ctx, &mut self.scan, services);
    }
}
