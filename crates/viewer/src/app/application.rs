//! One frame of the application, and the passage from one scan to the next.

use std::time::{Duration, Instant};

use anyhow::Result;
use egui::{Ui, ViewportCommand};
use voxcarve_document::Abandoned;
use voxcarve_edit::Layer;

use super::launch::{Launch, Launched};
use super::loaded_scan::open_loaded;
use super::session::Session;
use crate::bindings::Command;
use crate::request::Request;
use crate::review::Review;
use crate::scan::OpenScan;
use crate::services::Services;
use crate::tasks::{LoadLabels, LoadedScan, Outcome, Recover, RefusedLabels, TaskContext, Tasks};

/// How often to look at work on other threads, which is also how often its bar moves.
const POLL_INTERVAL: Duration = Duration::from_millis(30);

/// Fields drop in order: tasks end their jobs before the scan goes.
pub struct App {
    tasks: Tasks,
    session: Session,
    pub services: Services,
    title: String,
    is_closing: bool,
}

impl App {
    pub(super) fn new(Launched { scan, services, left_out }: Launched) -> Self {
        let mut app = Self {
            tasks: Tasks::default(),
            session: Session::new(scan),
            services,
            title: String::new(),
            is_closing: false,
        };
        app.begin_session(left_out.problems);
        // The launch has checked that these labels can be fitted.
        if let Some((path, error)) = left_out.misfit_labels {
            app.offer_to_fit(RefusedLabels { path, error });
        }
        app.announce_review();
        app
    }

    pub fn scan(&mut self) -> &mut OpenScan {
        &mut self.session.scan
    }

    pub fn tool_name(&self) -> &'static str {
        self.session.tool_name()
    }

    pub fn tool_names(&self) -> Vec<&'static str> {
        self.session.tool_names()
    }

    /// Does what a menu or a button would ask for, and begins any task that this starts.
    pub fn request(&mut self, request: Request) {
        self.session.handle(request, &mut self.services, &mut self.tasks);
        self.advance_tasks();
    }

    /// Whether anything is under way that will go on without the user.
    pub fn is_computing(&self) -> bool {
        let waits_for_user = self.services.dialogs.is_showing() || self.session.is_drawing();
        !self.services.jobs.is_empty()
            || self.session.scan.preview.is_computing()
            || self.session.scan.review.as_ref().is_some_and(Review::is_counting)
            || !self.tasks.is_empty() && !waits_for_user
    }

    /// Call it once the window is painted, before the swap.
    pub(crate) fn wait_for_frame(&mut self) {
        self.session.wait_for_frame();
    }

    pub(super) fn ui(&mut self, ui: &mut Ui) {
        let ctx = &ui.ctx().clone();
        let started = Instant::now();
        self.session.catch_up_journal();
        // Tasks advance only before anything is drawn. One may replace the scan, and egui would
        // otherwise be left to paint textures that went with the old one.
        self.advance_tasks();
        let deferred = self.session.take_input(ctx, &mut self.services, &mut self.tasks);
        self.advance_tasks();

        let from_panels = self.session.show_panels(ui, &mut self.services);
        self.handle(ctx, deferred.into_iter().chain(from_panels));
        self.session.show_views(ui, &mut self.services, started);
        let from_dialog = self.session.show_dialog(ctx, &mut self.services);
        self.services.dialogs.show(ctx);
        self.handle(ctx, from_dialog);
        self.end_frame(ctx);
    }

    fn handle(&mut self, ctx: &egui::Context, requests: impl IntoIterator<Item = Request>) {
        for request in requests {
            self.session.handle(request, &mut self.services, &mut self.tasks);
            ctx.request_repaint();
        }
    }

    fn advance_tasks(&mut self) {
        // A task may edit the document, which must not happen in the middle of a stroke.
        while !self.session.is_drawing() && !self.is_closing {
            let context =
                &mut TaskContext { scan: &mut self.session.scan, services: &mut self.services };
            let Some(outcome) = self.tasks.advance(context) else { return };
            // Loading, saving, opening and quitting are all tasks.
            self.remember_files();
            match outcome {
                Outcome::Done => {}
                Outcome::ShowLabelStats(rows) => self.session.show_label_stats(rows),
                Outcome::ShowComparison(table) => self.session.show_comparison(table),
                Outcome::ReplaceScan(read) => {
                    let replaced = self.replace_scan(*read);
                    self.services.notices.report(replaced);
                }
                Outcome::Quit => self.is_closing = true,
            }
        }
    }

    fn remember_files(&mut self) {
        self.session.scan.remember_files_in(&mut self.services.settings);
    }

    /// The old scan stays if the new one does not fit on the GPU.
    fn replace_scan(&mut self, loaded: LoadedScan) -> Result<()> {
        let continues_review = matches!(loaded, LoadedScan::OtherCase(_));
        self.session.cancel_gesture(&mut self.services);
        let earlier = &mut self.session.scan;
        earlier.remember_choices_in(&mut self.services.settings);
        let gl = earlier.canvas.gl().clone();
        let (scan, left_out) = open_loaded(&gl, loaded, Some(earlier), &self.services)?;
        self.tasks.leave_scan();
        self.session.scan.canvas.document.close_journal();
        let earlier = std::mem::replace(&mut self.session, Session::new(scan));
        self.services.notices.clear();
        if continues_review {
            self.services.notices.report(self.session.carry_over_tools(earlier));
        } else {
            self.announce_review();
        }
        self.begin_session(left_out.problems);
        if let Some((path, error)) = left_out.misfit_labels
            && let Some(refused) = self.services.notices.report(RefusedLabels::new(path, error))
        {
            self.offer_to_fit(refused);
        }
        Ok(())
    }

    /// Keeps a new review's inputs from being written, and says what it has left out.
    fn announce_review(&mut self) {
        let review = self.session.scan.review.as_ref();
        self.services.dialogs.protect(review.map(Review::inputs).cloned().unwrap_or_default());
        let Some(review) = review else { return };
        self.services.settings.remember_review(&review.folders);
        match review.unpaired() {
            [] => {}
            [only] => self.services.notices.warn(format!("Left out: {only}.")),
            [first, others @ ..] => self.services.notices.warn(format!(
                "Left out: {first}, and {} more. \"Unpaired\", at the top right, lists them.",
                others.len()
            )),
        }
    }

    /// Remembers the scan's file, starts its journal, and offers any work that a crash left.
    fn begin_session(&mut self, problems: Vec<anyhow::Error>) {
        let Services { settings, places, notices, dialogs, .. } = &mut self.services;
        let OpenScan { canvas, project_file, review, .. } = &mut self.session.scan;
        let document = &mut canvas.document;
        let project = project_file.as_ref().map(|file| file.path.as_path());
        if let Some(path) = project.or(document.opened_path(Layer::Scan)) {
            dialogs.start_beside(path);
            // A review's cases would crowd out every other recent file.
            if review.is_none() {
                settings.remember_file(path);
                settings.forget_missing_labels(path);
            }
        }
        problems.into_iter().for_each(|problem| notices.error(problem));
        // Several cases can share a scan, and the work on one must not become another's result.
        let is_wanted = |journal: &Abandoned| {
            review
                .as_ref()
                .is_none_or(|review| journal.label_files().any(|at| review.case().owns(at)))
        };
        if let Some(folder) = &places.journal_folder
            && let Some(abandoned) =
                notices.report(document.start_journal_offering(folder, is_wanted)).flatten()
        {
            self.tasks.start(Box::new(Recover::offer(abandoned, document, dialogs)));
        }
        self.remember_files();
    }

    fn offer_to_fit(&mut self, refused: RefusedLabels) {
        self.tasks.start(Box::new(LoadLabels::fit(refused, &mut self.services.dialogs)));
    }

    fn end_frame(&mut self, ctx: &egui::Context) {
        self.session.end_frame(ctx, &mut self.services);
        self.services.settings.window_size = (ctx.content_rect().size() * ctx.zoom_factor()).into();
        self.update_title(ctx);
        let document = &mut self.session.scan.canvas.document;
        if self.is_closing {
            document.close_journal();
            self.services.save_settings();
            ctx.send_viewport_cmd(ViewportCommand::Close);
        } else if document.journal_can_catch_up() || self.services.jobs.drawings().count() > 0 {
            ctx.request_repaint();
        } else if document.journal_is_behind() || self.is_computing() {
            // egui wakes one frame early.
            let frame = Duration::from_secs_f32(ctx.input(|input| input.predicted_dt));
            ctx.request_repaint_after(POLL_INTERVAL + frame);
        }
    }

    fn update_title(&mut self, ctx: &egui::Context) {
        let document = &self.session.scan.canvas.document;
        let mark = if document.has_unsaved_work() { "*" } else { "" };
        let title = format!("{mark}{} - Voxcarve", document.name());
        if self.title != title {
            self.title.clone_from(&title);
            ctx.send_viewport_cmd(ViewportCommand::Title(title));
        }
    }

    pub(super) fn request_close(&mut self) {
        if !self.services.dialogs.is_asking() {
            self.request(Request::Command(Command::Quit));
        }
    }

    /// Lets saves that are under way finish, and leaves the rest of the work in the journal.
    /// Returns whether the journal holds all of it.
    pub(super) fn flush_before_relaunch(&mut self) -> bool {
        self.session.cancel_gesture(&mut self.services);
        self.advance_tasks();
        while !self.services.jobs.is_empty() && !self.is_closing {
            std::thread::sleep(POLL_INTERVAL);
            self.advance_tasks();
        }
        self.remember_files();
        self.services.save_settings();
        self.session.scan.canvas.document.flush_journal()
    }

    /// What opens the last save of this scan again.
    pub(super) fn launch_again(&mut self) -> Launch {
        Launch::again(&mut self.session.scan, &self.services)
    }
}
