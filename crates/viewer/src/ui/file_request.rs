//! What a file dialog asks for.

use std::path::{Path, PathBuf};

use voxcarve_io::readable_endings;

/// Which file or folder to ask for.
#[derive(Clone, Debug)]
pub struct FileRequest {
    pub(super) title: String,
    pub(super) endings: &'static [&'static str],
    pub(super) wanted: Wanted,
    /// How the names of several files are made from the one that is chosen, if they are.
    pub(super) naming_rule: Option<&'static str>,
}

#[derive(Clone, Debug)]
pub(super) enum Wanted {
    FileToRead,
    /// A scan may be a folder of slices.
    FileOrFolderToRead,
    /// With what to offer as its name.
    FileToWrite(PathBuf),
    Folder,
    /// One that need not exist yet.
    FolderToWrite,
}

impl FileRequest {
    /// A file that exists. `endings`, such as `".nii.gz"`, choose which files are listed.
    pub fn open(title: &str, endings: &'static [&'static str]) -> Self {
        Self { title: title.to_owned(), endings, wanted: Wanted::FileToRead, naming_rule: None }
    }

    /// A scan in any format.
    pub fn scan(title: &str) -> Self {
        Self::open(title, readable_endings()).or_folder()
    }

    /// Lets a folder be opened in place of a file.
    #[must_use]
    pub fn or_folder(self) -> Self {
        Self { wanted: Wanted::FileOrFolderToRead, ..self }
    }

    /// A file to write. A typed name that has none of the endings gets the first.
    pub fn save(title: &str, endings: &'static [&'static str], name: impl Into<PathBuf>) -> Self {
        Self { wanted: Wanted::FileToWrite(name.into()), ..Self::open(title, endings) }
    }

    /// A folder that exists. Its files are listed only so that it can be recognised.
    pub fn folder(title: &str, endings: &'static [&'static str]) -> Self {
        Self { wanted: Wanted::Folder, ..Self::open(title, endings) }
    }

    /// A folder to write in, which the caller makes if it is not there.
    pub fn folder_to_write(title: &str, endings: &'static [&'static str]) -> Self {
        Self { wanted: Wanted::FolderToWrite, ..Self::open(title, endings) }
    }

    /// The name is not itself written, so it is the caller who must ask before replacing files.
    #[must_use]
    pub fn for_several(self, naming_rule: &'static str) -> Self {
        Self { naming_rule: Some(naming_rule), ..self }
    }

    pub(super) fn accepts(&self, name: &str) -> bool {
        let name = name.to_lowercase();
        self.endings.iter().any(|ending| name.ends_with(ending))
    }

    pub(super) fn suggestion(&self) -> Option<&Path> {
        match &self.wanted {
            Wanted::FileToWrite(name) => Some(name),
            _ => None,
        }
    }

    pub(super) fn is_for_folder(&self) -> bool {
        matches!(self.wanted, Wanted::Folder | Wanted::FolderToWrite)
    }

    pub(super) fn field_hint(&self) -> &'static str {
        match self.wanted {
            Wanted::Folder => "Go into the folder, or type its path",
            Wanted::FolderToWrite => "Go into the folder, or type a path or a new name",
            Wanted::FileOrFolderToRead => {
                "A name or a path; for DICOM or TIFF slices, go into their folder"
            }
            _ => "A name or a path",
        }
    }

    /// What stands under the name field.
    pub(super) fn advice(&self) -> String {
        match self.naming_rule {
            Some(rule) => rule.to_owned(),
            None if self.is_for_folder() => String::new(),
            None => self.endings.join("  "),
        }
    }
}
