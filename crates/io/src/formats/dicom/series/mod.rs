//! Finds the series in a folder or file, from headers alone.

mod frame;
mod instance;
mod mosaic;
mod order;
mod plane;
pub(super) mod positions;
mod slice;
mod split;
mod stack;
mod survey;
mod timing;

use std::collections::HashSet;
use std::path::Path;

use dicom_dictionary_std::tags;
use voxcarve_volume::Progress;

use self::frame::Frame;
use self::instance::{Instance, Problem, SeriesName};
use self::order::Order;
pub(super) use self::plane::Plane;
pub(crate) use self::slice::Slice;
pub(super) use self::stack::Stack;
use self::survey::{RefusedImage, Survey, files_in};
pub(super) use self::timing::Timing;
use super::DicomFile;
use crate::error::{At, Cause, Result};

/// Finds at least one stack. They are sorted by study date and then by series number.
pub(super) fn find_stacks(path: &Path, progress: &Progress) -> Result<Vec<Stack>> {
    if path.is_dir() {
        return stacks_in_folder(path, progress);
    }
    let (file, damage) = DicomFile::open_partly(path)?;
    if file.is_segmentation() {
        return Err(Cause::UnknownFormat).at(path);
    }
    if file.is_directory() {
        return stacks_in_folder(folder_of(path), progress);
    }
    if let Some(damage) = damage {
        return Err(damage).at(path);
    }
    if !file.is_image() {
        let modality = file.data_set.text(tags::MODALITY).unwrap_or_default();
        let cause = format!("this DICOM file holds no image: its modality is \"{modality:.16}\"");
        return Err(Cause::Unsupported(cause)).at(path);
    }
    let slices = Slice::all_of(&file).at(path)?;
    // Nothing could join an image with neither UID nor position to those beside it.
    let may_have_series =
        |slice: &Slice| !slice.instance.series.uid.is_empty() || slice.plane.position_mm.is_some();
    match &slices[..] {
        [slice] if may_have_series(slice) => stack_around(slice, progress),
        _ => stacks_of(Survey { slices, ..Survey::default() }, path),
    }
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(".".as_ref())
}

fn stacks_in_folder(folder: &Path, progress: &Progress) -> Result<Vec<Stack>> {
    stacks_of(Survey::of(&files_in(folder, usize::MAX, progress)?, folder, progress)?, folder)
}

/// The stack of one slice, from the files beside it.
fn stack_around(slice: &Slice, progress: &Progress) -> Result<Vec<Stack>> {
    let path = slice.instance.pixels.path();
    let mut paths = files_in(folder_of(path), 1, progress)?;
    paths.retain(|other| other.file_name() != path.file_name());
    // Of several copies, the first is kept.
    paths.insert(0, path.to_owned());
    let mut stacks = stacks_of(Survey::of(&paths, path, progress)?, path)?;
    stacks.retain(|stack| stack.slices.iter().any(|slice| slice.instance.pixels.path() == path));
    let [stack] = &mut stacks[..] else {
        return Err(Cause::Pixels("the file changed while it was being read".to_owned())).at(path);
    };
    let count = stack.file_count();
    if count > 1 {
        stack.notes.push(format!("its whole series was read, from {count} files of its folder"));
    }
    Ok(stacks)
}

fn stacks_of(survey: Survey, opened: &Path) -> Result<Vec<Stack>> {
    let Survey { slices, mut refused, unreadable_count } = survey;
    drop_damaged_copies(&mut refused, &slices);
    let mut stacks = split::into_stacks(slices);
    let (nameless, named): (Vec<_>, Vec<_>) =
        refused.into_iter().partition(|image| image.series.uid.is_empty());
    for image in &named {
        let SeriesName { uid, number, .. } = &image.series;
        let may_hold_it = |stack: &Stack| {
            stack.name.uid == *uid && (number.is_none() || stack.name.number == *number)
        };
        if !stacks.iter().any(may_hold_it) {
            stacks.push(Stack { name: image.series.clone(), ..Stack::default() });
        }
        stacks
            .iter_mut()
            .filter(|stack| may_hold_it(stack))
            .for_each(|stack| stack.add_refused(image));
    }
    // An image that ends before it names its series belongs to the only one, or else to any.
    let mut doubtful_count = unreadable_count;
    match (&mut stacks[..], nameless.first()) {
        ([], None) => return Err(Cause::Folder).at(opened),
        ([], Some(image)) => return image.problem.refuse(opened),
        ([only], _) => nameless.iter().for_each(|image| only.add_refused(image)),
        _ => doubtful_count += nameless.len(),
    }
    if doubtful_count > 0 {
        let note =
            format!("{doubtful_count} of the folder's files cannot be read, and may be slices");
        stacks.iter_mut().for_each(|stack| stack.notes.push(note.clone()));
    }
    let order = |name: &SeriesName| (name.study_date.clone(), name.number, name.uid.clone());
    stacks.sort_by_cached_key(|stack| order(&stack.name));
    Ok(stacks)
}

/// A damaged file does no harm beside a whole copy of itself. Some anonymisers give every file the
/// same UID, so the series and the instance number must agree too.
fn drop_damaged_copies(refused: &mut Vec<RefusedImage>, slices: &[Slice]) {
    let identity = |uid: &str, series: &SeriesName, instance_number: Option<i64>| {
        (uid.to_owned(), series.uid.clone(), series.number, instance_number)
    };
    let whole = HashSet::<_>::from_iter(slices.iter().map(|slice| {
        let Instance { series, sop_instance_uid, .. } = &*slice.instance;
        identity(sop_instance_uid, series, slice.instance_number)
    }));
    refused.retain(|image| {
        let uid = &image.sop_instance_uid;
        uid.is_empty() || !whole.contains(&identity(uid, &image.series, image.instance_number))
    });
}
