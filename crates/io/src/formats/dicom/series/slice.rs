//! The slices that a file holds: its one image, its frames or the tiles of its mosaic.

use std::cmp::Ordering;
use std::sync::Arc;

use dicom_dictionary_std::tags;
use voxcarve_volume::{Scaling, check_room, try_with_capacity};

use super::super::file::private_tags;
use super::super::{DataSet, DicomFile};
use super::{Frame, Instance, Plane, mosaic};
use crate::error::Cause;
use crate::metadata::readable_text;

/// A generous guess at what a slice takes while its series is sorted.
const SLICE_BYTES: usize = 1 << 10;

#[derive(Clone, Debug)]
pub(crate) struct Slice {
    pub instance: Arc<Instance>,
    pub frame: usize,
    /// Its first column and row within a mosaic.
    pub tile: Option<[usize; 2]>,
    pub plane: Plane,
    /// Whether its position was counted off from that of its file's first frame.
    pub is_placed_by_step: bool,
    pub rescale: Scaling,
    /// Such as `ORIGINAL\PRIMARY\M`, which tells magnitude from phase.
    pub image_type: String,
    pub acquisition: Option<i64>,
    pub instance_number: Option<i64>,
    /// What orders the images of one position, the most telling number first.
    sequence: Vec<f64>,
}

impl Slice {
    pub fn all_of(file: &DicomFile) -> Result<Vec<Self>, Cause> {
        let data_set = &file.data_set;
        let instance = Arc::new(Instance::of(file)?);
        let frame_count = instance.pixels.format.frame_count;
        let described = data_set.items(tags::PER_FRAME_FUNCTIONAL_GROUPS_SEQUENCE).len();
        if described > 0 && described != frame_count {
            let cause = format!("it has {frame_count} frames, and describes {described}");
            return Err(Cause::Header(cause));
        }
        check_room(frame_count * SLICE_BYTES)?;
        let mut slices = try_with_capacity(frame_count)?;
        for index in 0..frame_count {
            slices.push(Self::of(&instance, Frame { data_set, index })?);
        }
        match &slices[..] {
            [whole] if whole.has_type("MOSAIC") => return mosaic::tiles(whole, data_set),
            [_, _, ..] if described == 0 => place_frames(&mut slices, data_set),
            _ => {}
        }
        Ok(slices)
    }

    fn of(instance: &Arc<Instance>, frame: Frame) -> Result<Self, Cause> {
        let format = &instance.pixels.format;
        Ok(Self {
            instance: instance.clone(),
            frame: frame.index,
            tile: None,
            plane: Plane::of(frame, [format.columns, format.rows]),
            is_placed_by_step: false,
            rescale: rescale(frame)?,
            image_type: image_type(frame),
            acquisition: frame.data_set.integer(tags::ACQUISITION_NUMBER),
            instance_number: frame.data_set.integer(tags::INSTANCE_NUMBER),
            sequence: sequence(frame),
        })
    }

    pub fn has_type(&self, word: &str) -> bool {
        self.image_type.split('\\').any(|part| part == word)
    }

    /// Which of two images of one position is the earlier frame.
    pub fn cmp_in_time(&self, other: &Self) -> Ordering {
        let by_numbers = self.sequence.partial_cmp(&other.sequence);
        by_numbers.expect("a data set's numbers are finite").then(self.frame.cmp(&other.frame))
    }
}

fn rescale(frame: Frame) -> Result<Scaling, Cause> {
    let group = tags::PIXEL_VALUE_TRANSFORMATION_SEQUENCE;
    let number = |tag, name| match frame.number(group, tag) {
        None if frame.text(group, tag).is_some() => {
            Err(Cause::Header(format!("its {name} is not a number")))
        }
        number => Ok(number),
    };
    let dose_slope = frame.data_set.number(tags::DOSE_GRID_SCALING);
    let slope = number(tags::RESCALE_SLOPE, "RescaleSlope")?.or(dose_slope).unwrap_or(1.0);
    let intercept = number(tags::RESCALE_INTERCEPT, "RescaleIntercept")?.unwrap_or(0.0);
    Ok(Scaling { slope, intercept })
}

fn image_type(frame: Frame) -> String {
    let groups = [
        tags::MR_IMAGE_FRAME_TYPE_SEQUENCE,
        tags::CT_IMAGE_FRAME_TYPE_SEQUENCE,
        tags::PET_FRAME_TYPE_SEQUENCE,
    ];
    let data_set = frame.data_set;
    let frame_type = groups.into_iter().find_map(|group| frame.text(group, tags::FRAME_TYPE));
    let component = frame
        .text(tags::MR_IMAGE_FRAME_TYPE_SEQUENCE, tags::COMPLEX_IMAGE_COMPONENT)
        .or_else(|| ge_component(data_set).map(str::to_owned));
    let parts = [frame_type.or_else(|| data_set.text(tags::IMAGE_TYPE)), component];
    readable_text(Vec::from_iter(parts.into_iter().flatten()).join("\\").as_bytes())
}

/// GE gives all four parts of a complex image the same image type.
fn ge_component(data_set: &DataSet) -> Option<&'static str> {
    let number = data_set.bytes(private_tags::GE_IMAGE_TYPE)?.first()?;
    let name = ["MAGNITUDE", "PHASE", "REAL", "IMAGINARY"].get(usize::from(*number))?;
    data_set.text(tags::MANUFACTURER)?.starts_with("GE").then_some(name)
}

fn sequence(frame: Frame) -> Vec<f64> {
    let data_set = frame.data_set;
    let content = tags::FRAME_CONTENT_SEQUENCE;
    let numbers = [
        frame.number(content, tags::TEMPORAL_POSITION_INDEX),
        data_set.number(tags::TEMPORAL_POSITION_IDENTIFIER),
        data_set.number(tags::ECHO_NUMBERS),
        frame.number(tags::MR_ECHO_SEQUENCE, tags::EFFECTIVE_ECHO_TIME),
        data_set.number(tags::ECHO_TIME),
        data_set.number(tags::FRAME_REFERENCE_TIME),
        data_set.number(tags::ACQUISITION_NUMBER),
        data_set.number(tags::INSTANCE_NUMBER),
        // In a gated scan this differs from slice to slice, so it cannot come sooner.
        data_set.number(tags::TRIGGER_TIME),
        data_set.number(tags::ACQUISITION_TIME),
    ];
    let indices = frame.numbers(content, tags::DIMENSION_INDEX_VALUES).into_iter().take(8);
    numbers.into_iter().map(Option::unwrap_or_default).chain(indices).collect()
}

/// An older file of many frames has one position, which is that of its first.
fn place_frames(slices: &mut [Slice], data_set: &DataSet) {
    let first = slices[0].plane;
    let Some(origin_mm) = first.position_mm else {
        return;
    };
    let offsets_mm = data_set.numbers(tags::GRID_FRAME_OFFSET_VECTOR);
    let has_offsets = offsets_mm.len() == slices.len();
    let is_cine = data_set.number(tags::FRAME_TIME).is_some_and(|time| time > 0.0);
    if is_cine && !has_offsets {
        return;
    }
    for (index, slice) in slices.iter_mut().enumerate() {
        let depth_mm = if has_offsets {
            Some(offsets_mm[index] - offsets_mm[0]).filter(|mm| mm.abs() < 1e9)
        } else {
            first.stated_step_mm().map(|step_mm| index as f64 * step_mm)
        };
        slice.plane.position_mm = depth_mm.map(|mm| origin_mm + first.normal() * mm);
        slice.is_placed_by_step = !has_offsets;
    }
}
