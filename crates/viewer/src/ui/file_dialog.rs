//! A file dialog inside the window, which needs no desktop portal.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::env::home_dir;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::rc::Rc;

use alphanumeric_sort::compare_str;
use egui::{Button, Key, RichText, ScrollArea, TextEdit, Ui};

use voxcarve_io::{check_writable, file_replaced_by, resolved_files};

pub use super::file_request::FileRequest;
use super::file_request::Wanted;
use super::{theme, widgets};

pub enum Answer {
    Chosen(PathBuf),
    Cancelled,
}

struct Entry {
    path: PathBuf,
    name: String,
    /// `None` for a folder.
    bytes: Option<u64>,
}

impl Entry {
    /// Folders come first, and `slice2` before `Slice10`.
    fn order(&self, other: &Self) -> Ordering {
        let by_kind = self.bytes.is_some().cmp(&other.bytes.is_some());
        by_kind.then_with(|| compare_str(self.name.to_lowercase(), other.name.to_lowercase()))
    }

    fn button(&self, typed: &str, width: f32) -> Button<'static> {
        let button = match self.bytes {
            None => {
                let name = RichText::new(format!("{}{MAIN_SEPARATOR}", self.name));
                Button::selectable(false, name.color(theme::ACCENT)).right_text("")
            }
            Some(bytes) => Button::selectable(typed == self.name, self.name.clone())
                .right_text(RichText::new(indicatif::DecimalBytes(bytes).to_string()).weak()),
        };
        button.truncate().min_size(egui::vec2(width, 0.0))
    }
}

pub struct FileDialog {
    request: FileRequest,
    /// Files that may not be chosen for writing, by names free of links.
    protected: Rc<BTreeSet<PathBuf>>,
    folder: PathBuf,
    entries: Vec<Entry>,
    /// How many files have other endings. DICOM files often have none.
    unlisted_files: usize,
    typed: String,
    problem: Option<String>,
    /// The existing file that the user has been warned of.
    replacing: Option<PathBuf>,
    select_name: bool,
    /// Whether the last click entered a folder.
    clicked_folder: bool,
}

impl FileDialog {
    pub fn new(request: FileRequest, folder: &Path, protected: Rc<BTreeSet<PathBuf>>) -> Self {
        let suggested = request.suggestion().map(|name| folder.join(name));
        let folder = suggested.as_deref().and_then(Path::parent).unwrap_or(folder);
        let mut dialog = Self {
            typed: suggested.as_deref().map(file_name).unwrap_or_default(),
            request,
            protected,
            folder: PathBuf::new(),
            entries: Vec::new(),
            unlisted_files: 0,
            problem: None,
            replacing: None,
            select_name: true,
            clicked_folder: false,
        };
        dialog.enter(folder);
        dialog
    }

    fn enter(&mut self, folder: &Path) {
        let listing = std::fs::canonicalize(folder).and_then(|at| Ok((at.read_dir()?, at)));
        let (listing, folder) = match listing {
            Ok(found) => found,
            Err(error) => {
                self.problem = Some(format!("{}: {error}", folder.display()));
                return;
            }
        };
        self.entries = (listing.flatten())
            .filter_map(|entry| {
                let path = entry.path();
                let name = file_name(&entry.path());
                let metadata = path.metadata().ok().filter(|_| !name.starts_with('.'))?;
                let bytes = (!metadata.is_dir()).then_some(metadata.len());
                Some(Entry { path, name, bytes })
            })
            .collect();
        let entry_count = self.entries.len();
        self.entries.retain(|entry| entry.bytes.is_none() || self.request.accepts(&entry.name));
        self.unlisted_files = entry_count - self.entries.len();
        self.entries.sort_by(Entry::order);
        self.folder = folder;
        self.problem = None;
        self.replacing = None;
    }

    pub fn show(&mut self, ctx: &egui::Context) -> Option<Answer> {
        let entered = widgets::take_key(ctx, Key::Enter);
        let escaped = widgets::take_key(ctx, Key::Escape);
        widgets::modal(ctx, &self.request.title.clone(), 620.0, |ui| {
            self.folder_bar(ui);
            let double_clicked = self.listing(ui);
            self.name_field(ui);
            let (accepted, cancelled) = widgets::dialog_buttons(ui, |ui| {
                let verb = match (&self.request.wanted, &self.replacing) {
                    _ if self.opens_this_folder() => "Open this folder",
                    (Wanted::FileToRead | Wanted::FileOrFolderToRead, _) => "Open",
                    (Wanted::Folder | Wanted::FolderToWrite, _) => "Choose this folder",
                    (_, None) => "Save",
                    _ => "Replace",
                };
                (widgets::primary_button(ui, verb).clicked(), ui.button("Cancel").clicked())
            });
            if cancelled || escaped {
                return Some(Answer::Cancelled);
            }
            let is_accepted = accepted || entered || double_clicked;
            if is_accepted { self.accept().map(Answer::Chosen) } else { None }
        })
    }

    fn opens_this_folder(&self) -> bool {
        matches!(self.request.wanted, Wanted::FileOrFolderToRead) && self.typed.trim().is_empty()
    }

    fn folder_bar(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            let places = [("Up", self.folder.parent().map(Path::to_owned)), ("Home", home_dir())];
            for (name, place) in places {
                let clicked = ui.add_enabled(place.is_some(), Button::new(name)).clicked();
                if let Some(place) = place.filter(|_| clicked) {
                    self.enter(&place);
                }
            }
            let folder = RichText::new(self.folder.to_string_lossy()).weak();
            ui.add(egui::Label::new(folder).truncate());
        });
    }

    /// Returns whether a file was double-clicked.
    fn listing(&mut self, ui: &mut Ui) -> bool {
        let mut folder = None;
        let mut double_clicked = false;
        let height = (ui.ctx().content_rect().height() - 260.0).clamp(80.0, 340.0);
        let row_height = ui.spacing().interact_size.y;
        let frame = egui::Frame::NONE.fill(ui.visuals().extreme_bg_color).inner_margin(4);
        frame.corner_radius(4).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            let area = ScrollArea::vertical().id_salt(&self.folder).auto_shrink(false);
            let area = area.min_scrolled_height(height).max_height(height);
            area.show_rows(ui, row_height, self.entries.len(), |ui, rows| {
                for entry in &self.entries[rows] {
                    let response = ui.add(entry.button(&self.typed, ui.available_width()));
                    // The second click of a double one on a folder lands on what is inside it.
                    if !response.clicked() || self.clicked_folder && response.double_clicked() {
                        continue;
                    }
                    self.clicked_folder = entry.bytes.is_none();
                    if self.clicked_folder {
                        folder = Some(entry.path.clone());
                    } else if !self.request.is_for_folder() {
                        double_clicked = response.double_clicked() && self.typed == entry.name;
                        self.typed.clone_from(&entry.name);
                        self.problem = None;
                        self.replacing = None;
                    }
                }
            });
        });
        if let Some(folder) = folder {
            // A name from the last folder would keep this one from being opened.
            if self.request.suggestion().is_none() {
                self.typed.clear();
            }
            self.enter(&folder);
        }
        double_clicked
    }

    fn name_field(&mut self, ui: &mut Ui) {
        let field = TextEdit::singleline(&mut self.typed).hint_text(self.request.field_hint());
        let output = field.desired_width(f32::INFINITY).margin(5).show(ui);
        if output.response.changed() {
            self.problem = None;
            self.replacing = None;
        }
        if !output.response.has_focus() {
            output.response.request_focus();
        }
        if self.select_name && !ui.is_sizing_pass() {
            self.select_name = false;
            widgets::select_all(ui, &output);
        }
        match (&self.problem, &self.replacing) {
            (Some(problem), _) => ui.colored_label(theme::ERROR, problem),
            (_, Some(path)) => {
                ui.colored_label(theme::WARNING, format!("{} exists. Replace it?", file_name(path)))
            }
            _ if self.opens_this_folder() && self.unlisted_files > 0 => {
                ui.weak(format!("Files here with other endings: {}", self.unlisted_files))
            }
            _ => ui.weak(self.request.advice()),
        };
    }

    /// The path that was typed, unless it is a folder, cannot be used or needs a warning first.
    fn accept(&mut self) -> Option<PathBuf> {
        let typed = self.typed.trim();
        // A listed name may hold bytes that its text cannot.
        let listed = self.entries.iter().find(|entry| entry.name == self.typed);
        let mut path = match (listed, Path::new(typed).strip_prefix("~"), home_dir()) {
            (Some(entry), ..) => entry.path.clone(),
            (_, Ok(rest), Some(home)) => home.join(rest),
            _ => self.folder.join(typed),
        };
        if self.request.is_for_folder() || self.opens_this_folder() {
            return self.accept_folder(path);
        }
        if path.is_dir() {
            self.typed = self.request.suggestion().map(file_name).unwrap_or_default();
            self.select_name = true;
            self.enter(&path);
            return None;
        }
        let saving = self.request.suggestion().is_some();
        if saving && !self.request.accepts(typed) {
            path.as_mut_os_string().push(self.request.endings.first().unwrap_or(&""));
        }
        let is_protected = resolved_files(&path).iter().any(|file| self.protected.contains(file));
        self.problem = if saving && is_protected {
            Some(format!("{} is an input of the review, and is never replaced", file_name(&path)))
        } else if saving {
            check_writable(&path).err().map(|error| error.to_string())
        } else {
            path.metadata().err().map(|error| format!("{}: {error}", path.display()))
        };
        if self.problem.is_some() {
            return None;
        }
        let is_written = saving && self.request.naming_rule.is_none();
        let replaced = file_replaced_by(&path).filter(|_| is_written);
        if replaced.is_some() && replaced != self.replacing {
            self.replacing = replaced;
            return None;
        }
        Some(path)
    }

    fn accept_folder(&mut self, path: PathBuf) -> Option<PathBuf> {
        let may_be_made = matches!(self.request.wanted, Wanted::FolderToWrite) && !path.exists();
        if path.is_dir() || may_be_made {
            return Some(path.components().collect());
        }
        self.problem = Some(format!("{} is not a folder", path.display()));
        None
    }
}

/// The last part of a path, to show.
pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folders_come_first_and_numbers_count_by_value() {
        let entry = |name: &str, bytes| Entry { path: name.into(), name: name.into(), bytes };
        let mut entries = [entry("Z10", Some(1)), entry("z2", Some(1)), entry("zz", None)];
        entries.sort_by(Entry::order);
        assert_eq!(entries.map(|entry| entry.name), ["zz", "z2", "Z10"]);
    }
}
