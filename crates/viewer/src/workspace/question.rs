//! Questions and file requests. Each dims the window until it is answered.

use std::cell::Cell;
use std::path::PathBuf;
use std::rc::Rc;

use anyhow::Result;
use egui::Key;

use super::{Then, Workspace};
use crate::ui::file_dialog::{Answer, FileDialog, FileRequest};
use crate::ui::widgets;

/// Enter gives the first answer. Esc, and the button that is always added for it, do nothing.
pub struct Question {
    title: String,
    text: String,
    answers: Vec<(&'static str, Then)>,
    refusal: &'static str,
}

/// A value that either of two answers may need to own.
pub struct Shared<T>(Rc<Cell<Option<T>>>);

impl<T> Shared<T> {
    pub fn take(self) -> T {
        self.0.take().expect("a question gets only one answer")
    }
}

impl Question {
    pub fn shared<T>(value: T) -> [Shared<T>; 2] {
        let cell = Rc::new(Cell::new(Some(value)));
        [Shared(cell.clone()), Shared(cell)]
    }

    pub fn new(title: impl Into<String>, text: impl Into<String>) -> Self {
        Self { title: title.into(), text: text.into(), answers: Vec::new(), refusal: "Cancel" }
    }

    #[must_use]
    pub fn answer(
        mut self,
        name: &'static str,
        then: impl FnOnce(&mut Workspace) -> Result<()> + 'static,
    ) -> Self {
        self.answers.push((name, Box::new(then)));
        self
    }

    /// Another name for the Cancel button.
    #[must_use]
    pub fn refusal(self, refusal: &'static str) -> Self {
        Self { refusal, ..self }
    }

    /// Returns the index of the answer, once there is one. The refusal is past the last.
    fn show(&self, ctx: &egui::Context) -> Option<usize> {
        let mut chosen = None;
        widgets::modal(ctx, &self.title, 420.0, |ui| {
            ui.label(&self.text);
            widgets::dialog_buttons(ui, |ui| {
                let names = self.answers.iter().map(|(name, _)| *name).chain([self.refusal]);
                for (index, name) in names.enumerate() {
                    let button = if index == 0 {
                        widgets::primary_button(ui, name)
                    } else {
                        ui.button(name)
                    };
                    chosen = chosen.or(button.clicked().then_some(index));
                }
            });
        });
        // A button that was reached with Tab has had the first claim on Enter.
        let [enter, escape] = [Key::Enter, Key::Escape].map(|key| widgets::take_key(ctx, key));
        chosen.or(enter.then_some(0)).or(escape.then_some(self.answers.len()))
    }
}

impl Workspace {
    pub fn ask(&mut self, question: Question) {
        self.questions.push_back(question);
    }

    /// Asks for a file, and hands it to `then` unless the user cancels. The dialog has already
    /// asked whether to replace a file that exists.
    pub fn request_file(
        &mut self,
        request: FileRequest,
        then: impl FnOnce(&mut Self, PathBuf) -> Result<()> + 'static,
    ) {
        let folder = self.last_folder.as_deref().unwrap_or(".".as_ref());
        self.file_dialog = Some((FileDialog::new(request, folder), Box::new(then)));
    }

    pub fn is_asking(&self) -> bool {
        !self.questions.is_empty() || self.file_dialog.is_some()
    }

    pub(crate) fn show_dialogs(&mut self, ctx: &egui::Context) {
        if let Some((mut dialog, then)) = self.file_dialog.take() {
            match dialog.show(ctx) {
                None => return self.file_dialog = Some((dialog, then)),
                Some(Answer::Cancelled) => {}
                Some(Answer::Chosen(path)) => {
                    self.last_folder = path.parent().map(Into::into);
                    self.attempt(|workspace| then(workspace, path));
                }
            }
            ctx.request_repaint();
        } else if let Some(chosen) = self.questions.front().and_then(|question| question.show(ctx))
        {
            let answers = self.questions.pop_front().into_iter().flat_map(|asked| asked.answers);
            if let Some((_, then)) = answers.into_iter().nth(chosen) {
                self.attempt(then);
            }
            ctx.request_repaint();
        }
    }
}
