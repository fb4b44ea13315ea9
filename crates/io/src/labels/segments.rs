//! Gathers label layers, with their names and colours, for a format that stores segments.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::Path;

use voxcarve_volume::Progress;

use super::file::{LabelFile, Target};
use super::file_box::FileBox;
use super::lattice::Lattice;
use super::numbers::codes_in;
use super::saving::LabelsToSave;
use super::table::{LabelStyle, LabelTable};
use crate::disk::detached::OldDataFiles;
use crate::error::{At, Cause, Result};
use crate::formats::segmentation::{LayerToWrite, Segment, Segmentation, WriteSegmentation};
use crate::names::{ScanFiles, format_named_by};
use crate::saving::check_labels_savable;
use crate::{Header, Saved, Scan, overwrites};

const NAMES_PATIENT: &str = "it still names the patient and the study, as a DICOM SEG must; to share \
                             the labels without them, save .seg.nrrd or .nii.gz";

/// Whether any file of this name can hold several label layers, with their names and colours.
pub fn holds_layers(path: &Path) -> bool {
    format_named_by(path).is_some_and(|format| format.segmentation_writer().is_some())
}

impl LabelFile {
    /// Whether saving under this name writes a segmentation. One that came under a plain name, such
    /// as `a.nrrd`, stays one under such names.
    pub fn holds_layers_in(&self, path: &Path) -> bool {
        self.segmentation_writer(path).is_some()
    }

    pub(super) fn segmentation_writer(
        &self,
        path: &Path,
    ) -> Option<&'static dyn WriteSegmentation> {
        let named = format_named_by(path)?;
        named.segmentation_writer().or_else(|| {
            let was_named = format_named_by(self.on_disk()?.path())?;
            let original = self.header().patchable().filter(|original| original.fits(named))?;
            let stays = self.is_segmentation() && was_named.name() == named.name();
            original.format().segmentation_writer().filter(|_| stays)
        })
    }
}

pub(super) fn save_segments(
    writer: &dyn WriteSegmentation,
    path: &Path,
    scan: &Header,
    layers: &[LabelsToSave],
    progress: &Progress,
) -> Result<Saved> {
    check_labels_savable(path, Some(scan))?;
    let saved = write(writer, path, scan, layers, progress).at(path);
    let saved = saved.inspect_err(|error| log::info!("could not save {error}"))?;
    log::info!("saved {} with {} layers", path.display(), layers.len());
    Ok(saved)
}

fn write(
    writer: &dyn WriteSegmentation,
    path: &Path,
    scan: &Header,
    layers: &[LabelsToSave],
    progress: &Progress,
) -> Result<Saved, Cause> {
    let codes = layers.iter().map(LabelsToSave::codes).collect::<Result<Vec<_>, _>>()?;
    let base = Base::among(layers, path);
    let around = |base: &Base| FileBox::around(base.header(), base.lattice, codes);
    let file_box = base.as_ref().filter(|_| !writer.needs_scans_grid()).map(around).transpose()?;

    let mut notes = Vec::new();
    let mut unclaimed = BTreeSet::from_iter(0..base.as_ref().map_or(0, Base::segment_layer_count));
    let mut placed = Vec::new();
    for labels in layers {
        let own_file = base.as_ref().filter(|base| base.is_file_of(labels.file));
        let has_more = labels.file.source.voxels_outside > 0;
        let stored_in = own_file.filter(|_| has_more && file_box.is_some()).and_then(Base::voxels);
        if stored_in.is_none() {
            notes.extend(labels.note_on_voxels_outside());
        }
        let mut layer = PlacedLayer::new(labels, file_box.as_ref(), stored_in)?;
        // A duplicate's segments are new ones.
        let is_opened_layer = own_file.is_some() && unclaimed.remove(&labels.file.layer());
        layer.opened_layer = is_opened_layer.then(|| labels.file.layer());
        placed.push(layer);
    }
    notes.extend(notes_on_fields(layers, base.as_ref(), path));
    if writer.needs_scans_grid() && layers.iter().any(|labels| labels.file.is_cleared) {
        notes.push(NAMES_PATIENT.to_owned());
    }
    let grown = file_box.as_ref().map(|file_box| &file_box.header);
    let segmentation = Segmentation {
        scan,
        opened: grown.or(base.as_ref().map(Base::header)),
        layers: placed.iter_mut().map(PlacedLayer::take_to_write).collect(),
    };
    notes.extend(writer.losses(&segmentation));
    let old_data = OldDataFiles::named_by(path);
    let checksum = writer.write_segmentation(&ScanFiles::of(path), &segmentation, progress)?;
    notes.extend(old_data.note_if_left());
    Ok(Saved::found(path).with_checksum(checksum).with_notes(notes))
}

/// Names the segmentation files whose segments cannot bring their own fields along.
fn notes_on_fields(layers: &[LabelsToSave], base: Option<&Base>, path: &Path) -> BTreeSet<String> {
    let kept = base.filter(|base| base.has_format_of(path));
    let files = layers.iter().map(|labels| labels.file).filter(|file| file.is_segmentation());
    let others = files.filter(|file| kept.is_none_or(|base| !base.is_file_of(file)));
    let note = |file: &LabelFile| {
        Some(format!(
            "the segments of {} keep their names and colours, but no other fields, such as their \
             terminology",
            file.on_disk()?.path().file_name()?.display()
        ))
    };
    others.filter_map(note).collect()
}

/// The opened file whose header and box a segmentation keeps.
struct Base<'a> {
    file: &'a LabelFile,
    lattice: Lattice,
}

impl<'a> Base<'a> {
    /// The file that is being replaced, or else the first segmentation, or else the first of all.
    fn among(layers: &[LabelsToSave<'a>], path: &Path) -> Option<Self> {
        layers.iter().filter_map(|labels| Self::of(labels.file)).min_by_key(|base| {
            let is_replaced = base.file.on_disk().is_some_and(|it| overwrites(path, it.path()));
            (!is_replaced, !base.header().has_segments())
        })
    }

    fn of(file: &'a LabelFile) -> Option<Self> {
        let lattice = match &file.target {
            Target::New { .. } => return None,
            // A stack has no position of its own.
            Target::Opened { .. } if file.header().is_stack() => return None,
            Target::Opened { lattice, .. } => *lattice,
            Target::Moved { header } => Lattice::voxel_for_voxel(header.grid().dims()),
        };
        Some(Self { file, lattice })
    }

    fn header(&self) -> &'a Header {
        self.file.header()
    }

    fn voxels(&self) -> Option<&'a Scan> {
        let Target::Opened { file, .. } = &self.file.target else { return None };
        Some(file)
    }

    fn segment_layer_count(&self) -> usize {
        self.header().segment_layers().map_or(0, |layers| layers.len())
    }

    fn has_format_of(&self, path: &Path) -> bool {
        format_named_by(path).is_some_and(|named| match self.header().patchable() {
            Some(original) => original.fits(named),
            None => self.header().metadata().format_name == named.name(),
        })
    }

    fn is_file_of(&self, labels: &LabelFile) -> bool {
        let checksum = |file: &LabelFile| file.on_disk().map(Saved::checksum);
        Base::of(labels).is_some_and(|other| other.lattice == self.lattice)
            && checksum(labels) == checksum(self.file)
    }
}

/// A layer in the order of the file that is written.
struct PlacedLayer<'a> {
    codes: Cow<'a, [u16]>,
    segments: Vec<Segment>,
    opened_layer: Option<usize>,
}

impl<'a> PlacedLayer<'a> {
    /// `stored_in` is the file that has the layer's voxels beyond the scan, if there are any.
    fn new(
        labels: &LabelsToSave<'a>,
        file_box: Option<&FileBox>,
        stored_in: Option<&Scan>,
    ) -> Result<Self, Cause> {
        let stored = stored_in.map(|file| labels.stored(file)).transpose()?;
        let (stored, numbers) = stored.unzip();
        let codes = match file_box {
            Some(file_box) => file_box.place(labels.codes()?, stored.as_deref())?,
            None => labels.codes()?.into(),
        };
        let names = labels.names.clone().recoded(numbers.as_ref().unwrap_or(&labels.names.numbers));
        let segments = segments_of(&codes, &names, labels.file);
        Ok(Self { codes, segments, opened_layer: None })
    }

    fn take_to_write(&mut self) -> LayerToWrite<'_> {
        let segments = std::mem::take(&mut self.segments);
        LayerToWrite { opened_layer: self.opened_layer, codes: &self.codes, segments }
    }
}

/// The labels that have voxels, a name or a colour, or that came from the file. One that was merely
/// listed to be painted with is no segment.
fn segments_of(codes: &[u16], names: &LabelTable, file: &LabelFile) -> Vec<Segment> {
    let mut wanted = codes_in(codes);
    for (&code, style) in names.labels.range(1..) {
        let number = names.numbers.number(code);
        let default = LabelStyle::default_for(number);
        let is_described = style.name != default.name || style.rgb != default.rgb;
        if is_described || file.source.in_header.contains_key(&number) {
            wanted.insert(code);
        }
    }
    let segment = |code| {
        let LabelStyle { name, rgb, .. } = names.style(code);
        Segment { code, number: names.numbers.number(code), name, rgb }
    };
    let mut segments = Vec::from_iter(wanted.into_iter().map(segment));
    segments.sort_by_key(|segment| segment.number);
    segments
}
