//! Sorts slices into stacks that could each be a volume. A series' UID is not
//! enough: scanners put scouts, several orientations, and phase beside magnitude under one.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use voxcarve_volume::VoxelType;

use super::positions::{Flaw, Levels};
use super::{Problem, Slice, Stack};

/// A series that would split into more parts than this is refused.
const MAX_PARTS: usize = 64;

/// A scout has up to three lone planes. Many more are a rotating view.
const MAX_LONE_ORIENTATIONS: usize = 6;

pub(super) fn into_stacks(slices: Vec<Slice>) -> Vec<Stack> {
    let mut series = BTreeMap::<_, Stack>::new();
    for slice in slices {
        let name = &slice.instance.series;
        let new = || Stack { name: name.clone(), ..Stack::default() };
        // Anonymisers blank the UID, or give every study's series the same one.
        let folder = slice.instance.pixels.path().parent();
        let stand_in =
            name.uid.is_empty().then(|| (folder.map(Path::to_owned), name.description.clone()));
        let key = (name.uid.clone(), name.number, name.study_date.clone(), stand_in);
        series.entry(key).or_insert_with(new).slices.push(slice);
    }
    let mut stacks = Vec::from_iter(series.into_values().flat_map(split));
    stacks
        .chunk_by_mut(|first, second| first.name.uid == second.name.uid)
        .for_each(name_orientations);
    stacks
}

/// Other programs show stacks that share a UID as one series, even if their numbers differ. Naming
/// their orientations shows why they are listed apart here.
fn name_orientations(stacks: &mut [Stack]) {
    let first = stacks[0].slices[0].plane;
    if stacks.iter().all(|stack| stack.slices[0].plane.is_oriented_as(&first)) {
        return;
    }
    for stack in stacks.iter_mut().filter(|stack| stack.distinctions.is_empty()) {
        stack.distinctions.push(orientation_name(&stack.slices[0]));
    }
}

fn orientation_name(slice: &Slice) -> String {
    format!("{} orientation", slice.plane.orientation_name())
}

fn split(mut series: Stack) -> Vec<Stack> {
    drop_duplicates(&mut series);
    let splits = [by_orientation, by_pixels, by_role, by_image_type, by_acquisition];
    let mut stacks = vec![series];
    for split in splits {
        let split_if_sound =
            |stack: Stack| if stack.problem.is_some() { vec![stack] } else { split(stack) };
        stacks = stacks.into_iter().flat_map(split_if_sound).collect();
    }
    stacks
}

/// Some anonymisers give every file the same UID, so all else must agree too.
fn drop_duplicates(series: &mut Stack) {
    let count_before = series.slices.len();
    let mut seen = HashSet::new();
    series.slices.retain(|slice| {
        let uid = &slice.instance.sop_instance_uid;
        let vectors = slice.plane.position_mm.into_iter().chain(slice.plane.axes());
        let numbers = vectors.flat_map(<[f64; 3]>::from).chain(slice.order.numbers());
        let numbers = Vec::from_iter(numbers.map(f64::to_bits));
        let image = (slice.frame, slice.tile, slice.plane.size, slice.image_type.clone());
        uid.is_empty() || seen.insert((uid.clone(), image, numbers))
    });
    let dropped = count_before - series.slices.len();
    if dropped > 0 {
        series.notes.push(format!("second copies of {dropped} of its images were passed over"));
    }
    // The order of the parts must not depend on the files' names.
    series.slices.sort_by_key(|slice| slice.instance_number);
}

/// `None` if there are too many groups.
fn groups(slices: &[Slice], are_alike: impl Fn(&Slice, &Slice) -> bool) -> Option<Vec<Vec<Slice>>> {
    let mut groups = Vec::<Vec<Slice>>::new();
    for slice in slices {
        match groups.iter().position(|group| are_alike(&group[0], slice)) {
            Some(index) => groups[index].push(slice.clone()),
            None if groups.len() == MAX_PARTS => return None,
            None => groups.push(vec![slice.clone()]),
        }
    }
    Some(groups)
}

/// Makes each group a stack, with the name that tells it from the others.
fn parts(
    mut whole: Stack,
    groups: Option<Vec<Vec<Slice>>>,
    differences: &str,
    name: impl Fn(&Slice) -> String,
) -> Vec<Stack> {
    let Some(groups) = groups else {
        let cause = format!(
            "its slices have mixed {differences}, and do not form a volume; put those that do in a \
             folder of their own"
        );
        whole.problem = Some(Problem { file: None, cause });
        return vec![whole];
    };
    let count = groups.len();
    if count == 1 {
        return vec![whole];
    }
    whole.slices.clear();
    let names = Vec::from_iter(groups.iter().map(|group| name(&group[0])));
    let part = |(index, slices): (usize, Vec<Slice>)| {
        let mut name = names[index].clone();
        if names.iter().filter(|other| **other == name).count() > 1 {
            name = format!("{name} {}", index + 1);
        }
        let mut part = Stack { slices, ..whole.clone() };
        part.notes.push(format!(
            "its series has {count} {differences}, and this is one of them ({name})"
        ));
        part.distinctions.push(name);
        part
    };
    groups.into_iter().enumerate().map(part).collect()
}

fn by_orientation(stack: Stack) -> Vec<Stack> {
    let is_rotating = |groups: &Vec<Vec<Slice>>| {
        groups.len() > MAX_LONE_ORIENTATIONS && groups.iter().all(|group| group.len() == 1)
    };
    let groups = groups(&stack.slices, |first, second| first.plane.is_oriented_as(&second.plane));
    parts(stack, groups.filter(|groups| !is_rotating(groups)), "orientations", orientation_name)
}

fn by_pixels(stack: Stack) -> Vec<Stack> {
    let is_rgb = |slice: &Slice| slice.instance.pixels.format.voxel_type == VoxelType::Rgb;
    let groups = groups(&stack.slices, |first, second| {
        first.plane.has_pixels_of(&second.plane) && is_rgb(first) == is_rgb(second)
    });
    let name = |slice: &Slice| {
        let [columns, rows] = slice.plane.size;
        let colour = if is_rgb(slice) { " colour" } else { "" };
        let size =
            slice.plane.pixel_mm.map(|[mm, _]| format!(" of {mm:.3} mm")).unwrap_or_default();
        format!("{columns} x {rows}{colour} pixels{size}")
    };
    parts(stack, groups, "sizes", name)
}

fn by_role(stack: Stack) -> Vec<Stack> {
    let role = |slice: &Slice| match slice.plane.position_mm {
        _ if slice.has_type("LOCALIZER") => "localizer",
        None => "without position",
        Some(_) => "slices",
    };
    let groups = groups(&stack.slices, |first, second| role(first) == role(second));
    parts(stack, groups, "kinds of image", |slice| role(slice).to_owned())
}

/// The type may also change along a stack, which is no reason to split it.
fn by_image_type(stack: Stack) -> Vec<Stack> {
    let is_mixed =
        |slices: &[&Slice]| slices.iter().any(|one| one.image_type != slices[0].image_type);
    let levels = Levels::of(&stack.slices);
    if !levels.is_some_and(|levels| levels.levels.iter().any(|level| is_mixed(&level.slices))) {
        return vec![stack];
    }
    let words =
        |slice: &Slice| BTreeSet::from_iter(slice.image_type.split('\\').map(str::to_owned));
    let groups = groups(&stack.slices, |first, second| first.image_type == second.image_type);
    let all_words = groups.iter().flatten().map(|group| words(&group[0]));
    let shared = all_words.reduce(|first, second| &first & &second).unwrap_or_default();
    let name = |slice: &Slice| {
        let own = Vec::from_iter(&words(slice) - &shared).join(" ");
        if own.is_empty() { "plain".to_owned() } else { own }
    };
    parts(stack, groups, "image types", name)
}

/// Separates passes over the same anatomy that do not combine, such as two phases of a CT.
fn by_acquisition(stack: Stack) -> Vec<Stack> {
    let Some(whole) = Levels::of(&stack.slices) else {
        return vec![stack];
    };
    let Some(flaw) = whole.flaw() else {
        return vec![stack];
    };
    let mut passes = BTreeMap::<_, Vec<Slice>>::new();
    for slice in &stack.slices {
        passes.entry(slice.acquisition).or_default().push(slice.clone());
    }
    let mut levels = Vec::from_iter(passes.values().filter_map(|slices| Levels::of(slices)));
    levels.sort_by(|first, second| first.first().depth_mm.total_cmp(&second.first().depth_mm));
    let are_stacks = levels.iter().all(|pass| pass.levels.len() > 1 && pass.frame_count() == 1);
    let overlap =
        levels.array_windows().any(|[one, next]| next.first().depth_mm <= one.last().depth_mm);
    // In MR and PET, a pass over some of another's positions is a time point that has lost slices.
    let has_lost_slices = matches!(flaw, Flaw::Incomplete(_))
        && stack.name.modality != "CT"
        && levels.iter().any(|pass| pass.levels.len() == whole.levels.len());
    if !are_stacks || !overlap || has_lost_slices || passes.len() > MAX_PARTS {
        return vec![stack];
    }
    let name = |slice: &Slice| format!("acquisition {}", slice.acquisition.unwrap_or_default());
    parts(stack, Some(passes.into_values().collect()), "acquisitions that overlap", name)
}
