//! Questions and file dialogs. They show one at a time, and dim the window until answered.
//!
//! Asking gives a [`Reply`] to poll in later frames. Dropping that withdraws the dialog.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::{Rc, Weak};
use std::task::Poll;

use egui::Key;
use voxcarve_io::is_dicom_image;
use voxcarve_volume::Cancelled;

use crate::ui::file_dialog::{Answer, FileDialog, FileRequest};
use crate::ui::series_chooser::SeriesChooser;
use crate::ui::spacing_form::SpacingForm;
use crate::ui::widgets;

/// Enter gives the first answer. Esc, and the button that is always added for it, cancel.
pub struct Question<A> {
    title: String,
    text: String,
    answers: Vec<(&'static str, A)>,
    cancel_name: &'static str,
}

impl<A: Clone> Question<A> {
    pub fn new(title: impl Into<String>, text: impl Into<String>) -> Self {
        Self { title: title.into(), text: text.into(), answers: Vec::new(), cancel_name: "Cancel" }
    }

    #[must_use]
    pub fn answer(mut self, button: &'static str, answer: A) -> Self {
        self.answers.push((button, answer));
        self
    }

    /// Another name for the Cancel button.
    #[must_use]
    pub fn cancel_name(self, cancel_name: &'static str) -> Self {
        Self { cancel_name, ..self }
    }
}

/// A dialog that ends with an answer, or is cancelled.
pub trait Form {
    type Answer;

    fn show(&mut self, ctx: &egui::Context) -> Option<Result<Self::Answer, Cancelled>>;

    /// The folder that the next file dialog should start in, after this answer.
    fn folder_of(_answer: &Self::Answer) -> Option<PathBuf> {
        None
    }
}

impl<A: Clone> Form for Question<A> {
    type Answer = A;

    fn show(&mut self, ctx: &egui::Context) -> Option<Result<A, Cancelled>> {
        let mut clicked = None;
        widgets::modal(ctx, &self.title, 420.0, |ui| {
            ui.label(&self.text);
            widgets::dialog_buttons(ui, |ui| {
                for (index, (name, answer)) in self.answers.iter().enumerate() {
                    let button = match index {
                        0 => widgets::primary_button(ui, name),
                        _ => ui.button(*name),
                    };
                    if button.clicked() {
                        clicked = Some(Ok(answer.clone()));
                    }
                }
                if ui.button(self.cancel_name).clicked() {
                    clicked = Some(Err(Cancelled));
                }
            });
        });
        let entered = widgets::take_key(ctx, Key::Enter);
        let escaped = widgets::take_key(ctx, Key::Escape);
        // A button that was reached with Tab has had the first claim on Enter.
        let first = self.answers.first().filter(|_| entered).map(|(_, answer)| Ok(answer.clone()));
        clicked.or(first).or(escaped.then_some(Err(Cancelled)))
    }
}

impl Form for FileDialog {
    type Answer = PathBuf;

    fn show(&mut self, ctx: &egui::Context) -> Option<Result<PathBuf, Cancelled>> {
        Some(match FileDialog::show(self, ctx)? {
            Answer::Chosen(path) => Ok(path),
            Answer::Cancelled => Err(Cancelled),
        })
    }

    fn folder_of(path: &PathBuf) -> Option<PathBuf> {
        // What is exported should not land among the slices of a series.
        path.ancestors().nth(if is_dicom_image(path) { 2 } else { 1 }).map(Into::into)
    }
}

impl Form for SeriesChooser {
    type Answer = usize;

    fn show(&mut self, ctx: &egui::Context) -> Option<Result<usize, Cancelled>> {
        SeriesChooser::show(self, ctx)
    }
}

impl Form for SpacingForm {
    type Answer = Option<[f64; 3]>;

    fn show(&mut self, ctx: &egui::Context) -> Option<Result<Self::Answer, Cancelled>> {
        SpacingForm::show(self, ctx)
    }
}

type Answered<A> = Rc<RefCell<Option<Result<A, Cancelled>>>>;

/// The answer to a dialog, once the user has given it.
pub struct Reply<A> {
    answer: Answered<A>,
    /// The queue holds only a weak reference to the dialog.
    _dialog: Rc<RefCell<dyn Queued>>,
}

impl<A: Clone> Reply<A> {
    pub fn poll(&self) -> Poll<Result<A, Cancelled>> {
        self.answer.borrow().clone().map_or(Poll::Pending, Poll::Ready)
    }
}

/// A form in the queue, whatever the type of its answer.
trait Queued {
    fn is_answered(&self) -> bool;
    fn show(&mut self, ctx: &egui::Context, folder: &mut Option<PathBuf>);
}

struct Asked<F: Form> {
    form: F,
    answer: Answered<F::Answer>,
}

impl<F: Form> Queued for Asked<F> {
    fn is_answered(&self) -> bool {
        self.answer.borrow().is_some()
    }

    fn show(&mut self, ctx: &egui::Context, folder: &mut Option<PathBuf>) {
        let Some(answer) = self.form.show(ctx) else { return };
        if let Some(chosen) = answer.as_ref().ok().and_then(F::folder_of) {
            *folder = Some(chosen);
        }
        self.answer.replace(Some(answer));
        ctx.request_repaint();
    }
}

#[derive(Default)]
pub struct Dialogs {
    queue: Vec<Weak<RefCell<dyn Queued>>>,
    /// Where the next file dialog starts.
    folder: Option<PathBuf>,
    protected: Rc<BTreeSet<PathBuf>>,
}

impl Dialogs {
    pub fn ask<A: Clone + 'static>(&mut self, question: Question<A>) -> Reply<A> {
        self.enqueue(question)
    }

    /// Asks whether to go on. `button` is the one answer besides Cancel.
    pub fn confirm(
        &mut self,
        title: impl Into<String>,
        text: impl Into<String>,
        button: &'static str,
    ) -> Reply<()> {
        self.ask(Question::new(title, text).answer(button, ()))
    }

    /// Asks for a file. The dialog itself asks whether to replace one that exists.
    pub fn choose_file(&mut self, request: FileRequest) -> Reply<PathBuf> {
        let folder = self.folder.as_deref().unwrap_or(".".as_ref());
        self.enqueue(FileDialog::new(request, folder, self.protected.clone()))
    }

    /// Sets the files that file dialogs refuse to write. Their paths must have their links
    /// resolved.
    pub fn protect(&mut self, files: BTreeSet<PathBuf>) {
        self.protected = Rc::new(files);
    }

    /// Shows any form, once those before it are answered.
    pub fn enqueue<F: Form + 'static>(&mut self, form: F) -> Reply<F::Answer> {
        let answer = Answered::default();
        let dialog: Rc<RefCell<dyn Queued>> =
            Rc::new(RefCell::new(Asked { form, answer: answer.clone() }));
        self.queue.retain(|dialog| dialog.strong_count() > 0);
        self.queue.push(Rc::downgrade(&dialog));
        Reply { answer, _dialog: dialog }
    }

    /// Makes the next file dialog start beside this file.
    pub fn start_beside(&mut self, file: &Path) {
        self.folder = std::path::absolute(file).ok().and_then(|file| FileDialog::folder_of(&file));
    }

    /// Whether a dialog shows, or its answer has yet to be acted on.
    pub fn is_asking(&self) -> bool {
        self.queue.iter().any(|dialog| dialog.strong_count() > 0)
    }

    /// Whether a dialog shows.
    pub fn is_showing(&self) -> bool {
        self.front().is_some()
    }

    fn front(&self) -> Option<Rc<RefCell<dyn Queued>>> {
        self.queue.iter().filter_map(Weak::upgrade).find(|dialog| !dialog.borrow().is_answered())
    }

    pub fn show(&mut self, ctx: &egui::Context) {
        if let Some(dialog) = self.front() {
            dialog.borrow_mut().show(ctx, &mut self.folder);
        }
    }
}
