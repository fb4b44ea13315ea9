//! The names of the files of several labels.

/// File systems allow 255 bytes for a whole name.
const MOST_NAME_BYTES: usize = 60;

/// What follows the stem in the name of a label's file, such as `_label3_Left_kidney`. The number
/// keeps labels apart whatever their names are. Of a name only letters, digits and hyphens are
/// kept, so that it means nothing to a file system or a shell.
pub fn label_suffix(label: u32, name: Option<&str>) -> String {
    let is_separator = |letter: char| !letter.is_alphanumeric() && letter != '-';
    let words = name.unwrap_or_default().split(is_separator).filter(|word| !word.is_empty());
    let name: String = words.map(|word| format!("_{word}")).collect();
    let name = &name[..name.floor_char_boundary(MOST_NAME_BYTES)];
    format!("_label{label}{}", name.trim_end_matches('_'))
}
