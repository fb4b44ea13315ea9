//! Which frame of a 4D scan each image of one position belongs to.

use std::cmp::Ordering;

use dicom_dictionary_std::tags;

use super::super::DataSet;
use super::super::file::private_tags;
use super::{Frame, Slice};

const MAX_DIMENSIONS: usize = 8;

/// What tells an image from the others of its position. A missing number is 0.
#[derive(Clone, Debug)]
pub(crate) struct Order {
    /// When it was taken, the most telling number first.
    sequence: Vec<f64>,
    /// How it was taken, which is the same throughout a volume.
    contrast: Vec<f64>,
}

impl Order {
    pub(super) fn of(frame: Frame) -> Self {
        Self { sequence: sequence(frame), contrast: contrast(frame) }
    }

    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        self.sequence.iter().chain(&self.contrast).copied()
    }
}

/// Which of two images of one position is the earlier frame.
pub(crate) fn compare(first: &Slice, second: &Slice) -> Ordering {
    compare_numbers(&first.order.sequence, &second.order.sequence)
        .then(first.frame.cmp(&second.frame))
        .then_with(|| compare_numbers(&first.order.contrast, &second.order.contrast))
}

/// Puts one position's images in the order of another's, if both have the same contrasts. Philips
/// numbers its images in no order, so a volume could otherwise mix diffusion gradients.
pub(super) fn match_contrasts(slices: &mut [&Slice], model: &[&Slice]) {
    let own_order = by_contrast(slices);
    let model_order = by_contrast(model);
    let own_contrasts = own_order.iter().map(|&index| &slices[index].order.contrast);
    if own_contrasts.eq(model_order.iter().map(|&index| &model[index].order.contrast)) {
        let before = slices.to_vec();
        for (from, to) in own_order.into_iter().zip(model_order) {
            slices[to] = before[from];
        }
    }
}

/// The indices of `slices`. Repeats of one contrast keep their order.
fn by_contrast(slices: &[&Slice]) -> Vec<usize> {
    let contrast = |index: usize| &slices[index].order.contrast;
    let mut indices = Vec::from_iter(0..slices.len());
    indices.sort_by(|&first, &second| compare_numbers(contrast(first), contrast(second)));
    indices
}

fn compare_numbers(first: &[f64], second: &[f64]) -> Ordering {
    first.partial_cmp(second).expect("a data set's numbers are finite")
}

fn sequence(frame: Frame) -> Vec<f64> {
    let data_set = frame.data_set;
    let content = tags::FRAME_CONTENT_SEQUENCE;
    let philips = if_by_philips(data_set);
    let numbers = [
        frame.number(content, tags::TEMPORAL_POSITION_INDEX),
        data_set.number(tags::TEMPORAL_POSITION_IDENTIFIER),
        data_set.number(tags::ECHO_NUMBERS),
        frame.number(tags::MR_ECHO_SEQUENCE, tags::EFFECTIVE_ECHO_TIME),
        data_set.number(tags::ECHO_TIME),
        philips.and_then(|it| it.number(private_tags::PHILIPS_PHASE)),
        philips.and_then(|it| it.number(private_tags::PHILIPS_ACQUISITION_ORDER)),
        // PET counts its images by time or gate, and then by slice.
        data_set.number(tags::IMAGE_INDEX),
        data_set.number(tags::FRAME_REFERENCE_TIME),
        data_set.number(tags::ACQUISITION_NUMBER),
        data_set.number(tags::INSTANCE_NUMBER),
        // In a gated scan this differs from slice to slice, so it cannot come sooner.
        data_set.number(tags::TRIGGER_TIME),
        data_set.number(tags::ACQUISITION_TIME),
    ];
    let indices = frame.numbers(content, tags::DIMENSION_INDEX_VALUES);
    let indices = indices.into_iter().take(MAX_DIMENSIONS);
    numbers.into_iter().map(Option::unwrap_or_default).chain(indices).collect()
}

fn contrast(frame: Frame) -> Vec<f64> {
    let data_set = frame.data_set;
    let diffusion = data_set.functional_group(frame.index, tags::MR_DIFFUSION_SEQUENCE);
    let direction = diffusion.and_then(|it| it.item(tags::DIFFUSION_GRADIENT_DIRECTION_SEQUENCE));
    let gradient = direction.unwrap_or(data_set).array::<3>(tags::DIFFUSION_GRADIENT_ORIENTATION);
    let cardiac = tags::CARDIAC_SYNCHRONIZATION_SEQUENCE;
    let numbers = [
        frame.number(tags::MR_DIFFUSION_SEQUENCE, tags::DIFFUSION_B_VALUE),
        if_by_philips(data_set).and_then(|it| it.number(private_tags::PHILIPS_GRADIENT)),
        data_set.number(tags::INVERSION_TIME),
        frame.number(tags::CTX_RAY_DETAILS_SEQUENCE, tags::KVP),
        frame.number(cardiac, tags::NOMINAL_PERCENTAGE_OF_CARDIAC_PHASE),
    ];
    numbers.into_iter().map(Option::unwrap_or_default).chain(gradient.unwrap_or_default()).collect()
}

/// Other makers may mean something else by the same private elements.
fn if_by_philips(data_set: &DataSet) -> Option<&DataSet> {
    let maker = data_set.text(tags::MANUFACTURER)?;
    maker.to_ascii_lowercase().starts_with("philips").then_some(data_set)
}
