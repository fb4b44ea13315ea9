//! The file behind a label layer, and what is known of it.

use std::collections::BTreeMap;
use std::path::Path;

use voxcarve_volume::Grid;

use super::fit::LabelFit;
use super::lattice::Lattice;
use super::numbers::LabelNumbers;
use super::table::LabelTable;
use crate::names::format_named_by;
use crate::{Header, HeaderLabel, Saved, Scan};

/// The file behind a label layer. The layer is always 16-bit and on the scan's grid; the file keeps
/// its own type, order, box, header and extensions.
#[derive(Clone, Debug)]
pub struct LabelFile {
    /// The scan's header with all of its text, which some formats refer to.
    pub(super) scan: Header,
    pub(super) target: Target,
    pub(super) source: Source,
    pub(super) numbers: LabelNumbers,
    /// Whether the user has asked for the header's text to be left out.
    pub(super) is_cleared: bool,
}

/// What a save starts from.
#[derive(Clone, Debug)]
pub(super) enum Target {
    New {
        scan_header: Header,
    },
    Opened {
        file: Scan,
        lattice: Lattice,
    },
    /// The header of a segmentation that was on another grid, for its segments' own fields.
    Moved {
        header: Header,
    },
}

/// What is known of the file that the labels were read from, if there is one.
#[derive(Clone, Debug, Default)]
pub(super) struct Source {
    pub on_disk: Option<Saved>,
    pub fit: LabelFit,
    pub in_header: BTreeMap<u32, HeaderLabel>,
    pub notes: Vec<String>,
    /// Which of the file's frames the layer is.
    pub layer: usize,
    /// `None` unless the file is a segmentation.
    pub layer_count: Option<usize>,
    /// How many labelled voxels the layer lacks, as they lie outside the scan.
    pub voxels_outside: usize,
}

impl Target {
    pub fn new(scan: &Header) -> Self {
        Self::New { scan_header: scan.without_text() }
    }

    /// The target for labels that came with this header, and have been put on the scan's grid.
    pub fn moved(header: &Header, scan: &Header) -> Self {
        let Some(segmentation) = header.patchable().filter(|_| header.has_segments()) else {
            return Self::new(scan);
        };
        Self::Moved { header: segmentation.regridded(header.layout().on_grid(*scan.grid())) }
    }
}

impl LabelFile {
    /// For a new layer, which is saved with the scan's geometry and none of its text.
    pub fn new(scan: &Header) -> Self {
        Self {
            scan: scan.clone(),
            target: Target::new(scan),
            source: Source::default(),
            numbers: LabelNumbers::default(),
            is_cleared: false,
        }
    }

    /// Makes a new layer the copy of a layer on another grid. If that is a segmentation's, its
    /// segments keep their fields, such as their terminology.
    pub fn become_copy_of(&mut self, original: &Self) {
        if original.is_segmentation() {
            let Source { on_disk, layer, layer_count, .. } = original.source.clone();
            self.source = Source { on_disk, layer, layer_count, ..Source::default() };
            self.target = Target::moved(original.header(), &self.scan);
        }
    }

    /// The header that it is saved with or, if it is new, the scan's without its text.
    pub fn header(&self) -> &Header {
        match &self.target {
            Target::New { scan_header } => scan_header,
            Target::Opened { file, .. } => file.header(),
            Target::Moved { header } => header,
        }
    }

    /// What the layer's codes stand for.
    pub fn numbers(&self) -> &LabelNumbers {
        &self.numbers
    }

    /// Says that the layer's voxels have these codes now.
    pub fn set_numbers(&mut self, numbers: LabelNumbers) {
        self.numbers = numbers;
    }

    /// Which of its file's layers it is, counted from 0.
    pub fn layer(&self) -> usize {
        self.source.layer
    }

    /// How many layers that file has.
    pub fn layer_count(&self) -> usize {
        self.source.layer_count.unwrap_or(1)
    }

    /// Whether it was read from a file of segments, which holds their names and colours.
    pub fn is_segmentation(&self) -> bool {
        self.source.layer_count.is_some()
    }

    /// The names and colours in the opened file's header, up to the first malformed one.
    pub fn described_labels(&self) -> BTreeMap<u16, HeaderLabel> {
        by_code(self.source.in_header.clone(), &self.numbers)
    }

    /// The same, with the defaults for what the header does not say.
    pub fn described_styles(&self) -> LabelTable {
        let mut table = LabelTable { labels: BTreeMap::new(), numbers: self.numbers.clone() };
        for (code, described) in self.described_labels() {
            table.labels.insert(code, described.over(table.style(code)));
        }
        table
    }

    /// The names and colours that the header will give if it is saved to a file of one layer.
    pub fn described_when_saved(
        &self,
        path: &Path,
        numbers: &LabelNumbers,
    ) -> BTreeMap<u16, HeaderLabel> {
        if self.keeps_header_in(path) {
            by_code(self.header().described_labels(), numbers)
        } else {
            BTreeMap::new()
        }
    }

    /// Whether a file of this name can have the header that was opened.
    fn keeps_header_in(&self, path: &Path) -> bool {
        let both = self.header().patchable().zip(format_named_by(path));
        both.is_some_and(|(original, named)| original.fits(named)) && !self.is_segmentation()
    }

    /// What the user should know of how the file was read; see [`Header::notes`].
    pub fn notes(&self) -> &[String] {
        &self.source.notes
    }

    /// What was allowed when it was opened.
    pub fn fit(&self) -> LabelFit {
        self.source.fit
    }

    /// The grid of the layer.
    pub fn grid(&self) -> &Grid {
        self.scan.grid()
    }

    /// The files that were opened; `None` for a new layer.
    pub fn on_disk(&self) -> Option<&Saved> {
        self.source.on_disk.as_ref()
    }

    /// The same labels under a header with no text, extension or padding.
    #[must_use]
    pub fn without_header_text(&self) -> Self {
        let mut cleared = Self { is_cleared: true, ..self.clone() };
        match &mut cleared.target {
            Target::New { .. } => {}
            Target::Opened { file, .. } => *file = file.without_header_text(),
            Target::Moved { header } => *header = header.without_text(),
        }
        cleared
    }
}

fn by_code(
    described: BTreeMap<u32, HeaderLabel>,
    numbers: &LabelNumbers,
) -> BTreeMap<u16, HeaderLabel> {
    described.into_iter().filter_map(|(number, it)| Some((numbers.code(number)?, it))).collect()
}
