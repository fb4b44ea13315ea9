//! What every tool and panel works with: the canvas, and the services around it.

mod exports;
mod files;
mod jobs;
mod label_files;
mod labels;
mod masking;
mod preview;
mod question;
mod recipes;
mod recovery;
mod saving;

use std::collections::VecDeque;
use std::path::PathBuf;

use anyhow::Result;
use egui::Rect;
use voxcarve_edit::{Backend, Edit, Frames, Layer, Options, Region};

pub use self::exports::Extent;
use self::jobs::Running;
pub use self::labels::{Labels, OUTSIDE_SEEDS};
pub use self::masking::{Area, Masking, Overwrite, value_range};
use self::preview::Preview;
pub use self::question::Question;
use crate::bindings::Command;
use crate::canvas::{Canvas, ViewId};
use crate::document::{Destinations, Document, Opened};
use crate::panels::Dialog;
use crate::settings::{Places, Settings};
use crate::tools::{BrushSettings, Subject};
use crate::ui::file_dialog::FileDialog;
use crate::ui::notices::Notices;
use crate::views::ViewFrame;

/// The phantom's ventricles. Its middle is the base of the skull, which shows little.
const DEMO_CROSSHAIR_MM: [f64; 3] = [-8.0, 4.0, 50.0];

/// What to do once a question is answered or other work has ended. An error shows in the window.
type Then = Box<dyn FnOnce(&mut Workspace) -> Result<()>>;
type ThenWithPath = Box<dyn FnOnce(&mut Workspace, PathBuf) -> Result<()>>;

/// What belongs to the run and not to one scan.
pub struct Environment {
    pub settings: Settings,
    pub places: Places,
    pub backend: Backend,
    pub notices: Notices,
}

pub struct Workspace {
    jobs: Vec<Running>,
    pub canvas: Canvas,
    pub settings: Settings,
    pub notices: Notices,
    pub brush: BrushSettings,
    pub subject: Subject,
    pub labels: Labels,
    pub masking: Masking,
    /// A dialog that the panels are yet to show.
    pub(crate) wanted_dialog: Option<Dialog>,
    /// The name of a tool that a menu has asked for.
    pub(crate) wanted_tool: Option<&'static str>,
    /// Whether Enter has asked, in this frame, for the tool's Apply button.
    pub(crate) wants_apply: bool,
    /// Whether edits of a 4D scan go to every frame.
    pub edits_all_frames: bool,
    /// The view that fills the window, if one does.
    pub maximised: Option<ViewId>,
    /// Whether the clip plane and the crop box show their handles.
    pub shows_handles: bool,
    /// Where each view's picture is, by [`ViewId::index`].
    pub(crate) view_rects: [Option<Rect>; 4],
    /// What menus and buttons have asked for in this frame.
    pub(crate) commands: Vec<Command>,
    /// Rises when another scan is opened.
    pub(crate) documents_opened: u64,
    /// Whether a button is down in a view.
    pub(crate) in_gesture: bool,
    pub(crate) closing: bool,
    /// Where Save goes without asking.
    destinations: Destinations,
    preview: Option<Preview>,
    waiting: VecDeque<Then>,
    questions: VecDeque<Question>,
    file_dialog: Option<(FileDialog, ThenWithPath)>,
    last_folder: Option<PathBuf>,
    places: Places,
    backend: Backend,
}

impl Workspace {
    pub(crate) fn new(
        gl: &voxcarve_gl::Gl,
        opened: Opened,
        destinations: Destinations,
        environment: Environment,
    ) -> Result<Self> {
        let Environment { settings, places, backend, notices } = environment;
        let mut canvas = canvas_for(gl, opened, &settings, backend)?;
        canvas.document.watch(&destinations);
        let mut workspace = Self {
            jobs: Vec::new(),
            brush: BrushSettings::new(canvas.document.grid()),
            subject: Subject::new(&canvas.document),
            labels: Labels::default(),
            masking: Masking::default(),
            wanted_dialog: None,
            wanted_tool: None,
            wants_apply: false,
            canvas,
            settings,
            notices,
            edits_all_frames: false,
            maximised: None,
            shows_handles: true,
            view_rects: [None; 4],
            commands: Vec::new(),
            documents_opened: 0,
            in_gesture: false,
            closing: false,
            destinations,
            preview: None,
            waiting: VecDeque::new(),
            questions: VecDeque::new(),
            file_dialog: None,
            last_folder: None,
            places,
            backend,
        };
        workspace.welcome_document();
        Ok(workspace)
    }

    /// Turns what a tool built into the edit that is run. Every tool's edit passes through here.
    pub fn complete(&self, mut edit: Edit) -> Edit {
        let document = &self.canvas.document;
        if document.file().frame_count() > 1 && edit.frames.is_none() {
            let all = self.edits_all_frames && edit.action.layer() == Layer::Scan;
            edit.frames = Some(if all { Frames::All } else { Frames::One(document.frame()) });
        }
        self.masking.mask(edit, &self.labels)
    }

    pub(crate) fn open_dialog(&mut self, dialog: Dialog) {
        self.wanted_dialog = Some(dialog);
    }

    /// Asks for a command, as its key would.
    pub fn command(&mut self, command: Command) {
        self.commands.push(command);
    }

    /// Where a view is and how it projects, if it shows.
    pub fn view(&self, id: ViewId) -> Option<ViewFrame> {
        ViewFrame::new(id, self.view_rects[id.index()]?, &self.canvas)
    }

    /// Runs something whose error is for the user to see.
    pub fn attempt(&mut self, action: impl FnOnce(&mut Self) -> Result<()>) {
        let outcome = action(self);
        self.notices.report(outcome);
    }

    /// Shows another frame of a 4D scan. A preview is computed again there.
    pub fn show_frame(&mut self, frame: usize) -> Result<()> {
        if self.is_applying() || frame >= self.canvas.document.file().frame_count() {
            return Ok(());
        }
        self.restart_preview()?;
        self.canvas.show_frame(frame)
    }

    /// Does what opening a scan puts off until its first frame has been shown.
    pub(crate) fn finish_opening(&mut self) {
        if !self.canvas.document.is_colour() {
            self.notices.report(self.canvas.document.editor());
        }
        self.save_settings();
    }

    pub(crate) fn close(&mut self) {
        self.canvas.document.close_journal();
        self.save_settings();
    }

    pub(crate) fn save_settings(&mut self) {
        if let Some(path) = &self.places.settings_file {
            self.notices.report(self.settings.save(path));
        }
    }
}

fn canvas_for(
    gl: &voxcarve_gl::Gl,
    opened: Opened,
    settings: &Settings,
    backend: Backend,
) -> Result<Canvas> {
    let options = Options::default().with_backend(backend).with_history(settings.history_budget());
    let mut canvas = Canvas::new(Document::new(gl, opened, options)?)?;
    canvas.view.camera.orthographic = settings.orthographic;
    canvas.view.lighting.occlusion = settings.occlusion;
    canvas.view.lighting.shadows = settings.shadows;
    if canvas.document.file().path().is_none() {
        canvas.slices.set_crosshair(DEMO_CROSSHAIR_MM.into());
    }
    Ok(canvas)
}

/// A region within limits. The result is one flat `and`, in which a stroke stays soft.
pub fn limited(region: Region, limits: impl IntoIterator<Item = Region>) -> Region {
    let mut parts = match region {
        Region::And(parts) => parts,
        region => vec![region],
    };
    parts.extend(limits);
    if parts.len() == 1 { parts.remove(0) } else { Region::And(parts) }
}
