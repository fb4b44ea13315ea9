//! The slices that a file holds: its one image, its frames or the tiles of its mosaic.

use std::sync::Arc;

use dicom_dictionary_std::tags;
use voxcarve_volume::{Scaling, check_room, try_with_capacity};

use super::super::file::private_tags;
use super::super::{DataSet, DicomFile};
use super::plane::MAX_MM;
use super::{Frame, Instance, Order, Plane, Timing, mosaic};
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
    pub order: Order,
    pub timing: Option<Timing>,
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
            order: Order::of(frame),
            timing: Timing::of(frame),
        })
    }

    pub fn has_type(&self, word: &str) -> bool {
        self.image_type.split('\\').any(|part| part == word)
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
    let slope = dose_slope.or(number(tags::RESCALE_SLOPE, "RescaleSlope")?).unwrap_or(1.0);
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

/// An older file of many frames has one position, which is that of its first.
fn place_frames(slices: &mut [Slice], data_set: &DataSet) {
    let first = slices[0].plane;
    let Some(origin_mm) = first.position_mm else {
        return;
    };
    let offsets_mm = data_set.numbers(tags::GRID_FRAME_OFFSET_VECTOR);
    let has_offsets = offsets_mm.len() == slices.len();
    // Nuclear medicine numbers the slices of each gate. Its other images are views of the whole body.
    let numbers = data_set.numbers(tags::SLICE_VECTOR);
    let has_numbers = numbers.len() == slices.len();
    let are_views = data_set.bytes(tags::DETECTOR_VECTOR).is_some();
    let is_cine = data_set.number(tags::FRAME_TIME).is_some_and(|time| time > 0.0);
    if (is_cine || are_views) && !has_offsets && !has_numbers {
        return;
    }
    for (index, slice) in slices.iter_mut().enumerate() {
        let depth_mm = if has_offsets {
            Some(offsets_mm[index] - offsets_mm[0])
        } else {
            let steps = if has_numbers { numbers[index] - numbers[0] } else { index as f64 };
            first.stated_step_mm().map(|step_mm| steps * step_mm)
        };
        let depth_mm = depth_mm.filter(|mm| mm.abs() < MAX_MM);
        slice.plane.position_mm = depth_mm.map(|mm| origin_mm + first.normal() * mm);
        slice.is_placed_by_step = !has_offsets;
    }
}
