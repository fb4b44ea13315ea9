//! The slices that a user chooses as one series.

use std::collections::HashSet;
use std::path::Path;

use super::super::arrangement::Arrangement;
use super::positions::Levels;
use super::survey::RefusedImage;
use super::{Problem, SeriesName, Slice};
use crate::{ReadOptions, SeriesSummary};

/// If `problem` is `None`, there is at least one slice, and all have one size and orientation.
#[derive(Clone, Default)]
pub(crate) struct Stack {
    pub name: SeriesName,
    pub slices: Vec<Slice>,
    /// What tells it from the other parts of its series.
    pub distinctions: Vec<String>,
    pub notes: Vec<String>,
    pub problem: Option<Problem>,
    /// The size of each image that could not be read.
    pub refused_sizes: Vec<[usize; 2]>,
}

impl Stack {
    /// A hash that identifies the stack, wherever its files are and whatever lies beside them.
    /// Journals, projects and settings store it, so it must not change.
    pub fn key(&self) -> u32 {
        let first = self.slices.first();
        let image =
            first.map(|slice| format!("{} {}", slice.instance.sop_instance_uid, slice.frame));
        let number = self.name.number.unwrap_or_default();
        let identity = format!("{} {number} {}", self.name.uid, image.unwrap_or_default());
        crc32fast::hash(identity.as_bytes())
    }

    /// Records that one of its images cannot be read.
    pub(super) fn add_refused(&mut self, image: &RefusedImage) {
        self.problem.get_or_insert_with(|| image.problem.clone());
        self.refused_sizes.push(image.size);
    }

    pub fn file_count(&self) -> usize {
        let paths = self.slices.iter().map(|slice| slice.instance.pixels.path());
        HashSet::<&Path>::from_iter(paths).len() + self.refused_sizes.len()
    }

    pub fn summary(&self, series: usize) -> SeriesSummary {
        let levels = Levels::of(&self.slices);
        let first_size = self.slices.first().map(|slice| slice.plane.size);
        let mut shape =
            first_size.or(self.refused_sizes.first().copied()).unwrap_or_default().to_vec();
        let middle_slice = match &levels {
            Some(levels) => {
                shape.push(levels.levels.len());
                shape.extend(Some(levels.frame_count()).filter(|&count| count > 1));
                Some(levels.levels[levels.levels.len() / 2].slices[0])
            }
            None => {
                shape.push(self.slices.len() + self.refused_sizes.len());
                self.slices.get(self.slices.len() / 2)
            }
        };
        let problem = match &self.problem {
            Some(problem) => Some(problem.cause.clone()),
            None => {
                Arrangement::of(self, ReadOptions::default()).err().map(|cause| cause.to_string())
            }
        };
        let distinctions = self.distinctions.join(", ");
        let description = match (self.name.description.as_str(), distinctions.as_str()) {
            (only, "") | ("", only) => only.to_owned(),
            (description, distinctions) => format!("{description} ({distinctions})"),
        };
        SeriesSummary {
            series,
            series_number: self.name.number,
            modality: self.name.modality.clone(),
            description,
            shape,
            files: self.file_count(),
            problem,
            middle_slice: middle_slice.cloned(),
        }
    }
}
