//! The files that hold the voxels, and the reading of each.

use std::path::Path;

use crc32fast::Hasher;
use voxcarve_volume::Progress;

use super::header::Padding;
use super::invalid;
use super::lines::{Kind, Line, Lines, MAX_HEADER_BYTES};
use super::storage::{ByteSkip, Encoding, Storage};
use crate::disk::block::{MAX_BYTES_AFTER_VOXELS, VoxelBlock};
use crate::disk::detached;
use crate::disk::stream::Stream;
use crate::error::{At, Cause, Result};

/// How much is decompressed between one check for a cancellation and the next.
const STEP_BYTES: u64 = 16 << 20;

/// The most text that a byte of a voxel may take.
const MAX_CHARACTERS_PER_BYTE: u64 = 64;

/// The names that a header gives to its data files. It has none if its voxels follow it.
pub(super) fn data_names(lines: &Lines) -> Result<Vec<String>, Cause> {
    let Some(value) = lines.field("data file") else { return Ok(Vec::new()) };
    let words = Vec::from_iter(value.split_whitespace());
    let numbered = |pattern, numbers: [&str; 3]| {
        let [first, last, step] = numbers.map(|word| word.parse().ok());
        detached::numbered_names(pattern, [first?, last?, step?])
    };
    let names = match words[..] {
        [] => Vec::new(),
        ["LIST", ..] => {
            lines.all.iter().filter(|line| line.kind == Kind::ListedFile).map(Line::value).collect()
        }
        ["SKIPLIST", ..] => {
            let problem = "its data files are a SKIPLIST, which Voxcarve cannot read; join them \
                           with `unu save -f nrrd`";
            return Err(Cause::Unsupported(problem.into()));
        }
        [pattern, first, last, step] | [pattern, first, last, step, _] => {
            numbered(pattern, [first, last, step]).unwrap_or_else(|| Ok(vec![value.clone()]))?
        }
        _ => vec![value.clone()],
    };
    if names.is_empty() {
        return Err(invalid("its field \"data file\" names no file"));
    }
    Ok(names)
}

/// The data file that the header at `path` names, if there is such a header and it names just one.
pub(super) fn named_on_disk(path: &Path) -> Option<String> {
    if !path.is_file() {
        return None;
    }
    let lines = Lines::read(&mut Stream::open_uncompressed(path).ok()?).ok()?;
    let [name] = data_names(&lines).ok()?.try_into().ok()?;
    Some(name)
}

/// The numbers in one file, in its own order.
pub(super) struct DataFile {
    source: Source,
    padding: Padding,
}

enum Source {
    Block(VoxelBlock),
    /// Text, and compressed voxels whose start is known only from their end, are read whole.
    Unread(Option<Stream>),
    Read {
        bytes: Vec<u8>,
        position: usize,
        text: Option<Vec<u8>>,
    },
}

/// What a data file held besides its numbers.
pub(super) struct FinishedData {
    pub padding: Padding,
    /// The numbers as they were spelled, if they are text.
    pub text: Option<Vec<u8>>,
}

/// What is the same for all of a header's data files.
#[derive(Clone)]
pub(super) struct DataFormat {
    pub storage: Storage,
    /// The bytes of voxels in each.
    pub length: usize,
    pub progress: Progress,
}

impl DataFile {
    /// Passes over what is to be skipped, and checks that the file can hold the voxels.
    pub fn open(mut stream: Stream, path: &Path, format: &DataFormat) -> Result<Self> {
        let DataFormat { storage, length, .. } = *format;
        let mut padding = Padding::default();
        for _ in 0..storage.line_skip {
            if stream.read_line(&mut padding.skipped_lines, MAX_HEADER_BYTES).at(path)? == 0 {
                let problem = "the file is truncated: it ends within the lines that are skipped";
                return Err(Cause::Unsupported(problem.into())).at(path);
            }
        }
        let mut stream = stream.continue_as(storage.codec()).at(path)?;
        let size = stream.size_on_disk().filter(|_| storage.encoding == Encoding::Raw);
        let start = match storage.byte_skip {
            ByteSkip::Count(count) => Some(count),
            ByteSkip::AllButVoxels => size.map(|size| size.saturating_sub(length as u64)),
        };
        let skipped = &mut padding.skipped_bytes;
        let source = match (start, storage.spelling()) {
            (Some(start), _) if start > MAX_HEADER_BYTES => return Err(skips_too_much()).at(path),
            (Some(start), None) => {
                Source::Block(VoxelBlock::with_length(stream, path, start, length, skipped)?)
            }
            (start, spelling) => {
                let start = start.unwrap_or_default();
                let least = spelling.map_or(length as u64, |it| it.least_characters(length));
                stream.check_holds(start + least).at(path)?;
                stream.fill(skipped, start).at(path)?;
                Source::Unread(Some(stream))
            }
        };
        Ok(Self { source, padding })
    }

    /// Fills `buffer` with the next bytes of voxels.
    pub fn read(&mut self, buffer: &mut [u8], path: &Path, format: &DataFormat) -> Result<()> {
        if let Source::Unread(stream) = &mut self.source
            && let Some(stream) = stream.take()
        {
            self.source = self.read_whole(stream, format).at(path)?;
        }
        match &mut self.source {
            Source::Block(block) => block.read(buffer),
            Source::Unread(_) => Err(Cause::Pixels("reading it has failed before".into())).at(path),
            Source::Read { bytes, position, .. } => {
                buffer.copy_from_slice(&bytes[*position..][..buffer.len()]);
                *position += buffer.len();
                Ok(())
            }
        }
    }

    fn read_whole(&mut self, mut stream: Stream, format: &DataFormat) -> Result<Source, Cause> {
        let spelling = format.storage.spelling();
        let needed = format.length as u64;
        let most = match spelling {
            Some(_) => needed.saturating_mul(MAX_CHARACTERS_PER_BYTE) + MAX_BYTES_AFTER_VOXELS,
            None => needed + MAX_HEADER_BYTES,
        };
        let mut whole = Vec::new();
        let mut wanted = STEP_BYTES;
        while stream.fill(&mut whole, wanted)? {
            format.progress.check()?;
            if wanted > most {
                return Err(Cause::TooLong { needed, limit: most - needed });
            }
            wanted += STEP_BYTES;
        }
        self.padding.had_trailing_bytes = stream.has_trailing_bytes();
        let Some(spelling) = spelling else {
            let found = whole.len() as u64;
            let start = found.checked_sub(needed).ok_or(Cause::Truncated { needed, found })?;
            if start > MAX_HEADER_BYTES {
                return Err(skips_too_much());
            }
            self.padding.skipped_bytes = whole[..start as usize].to_vec();
            return Ok(Source::Read { bytes: whole, position: start as usize, text: None });
        };
        let (bytes, end) = spelling.read(&whole, format.length)?;
        if (whole.len() - end) as u64 > MAX_BYTES_AFTER_VOXELS {
            return Err(Cause::TooLong { needed, limit: MAX_BYTES_AFTER_VOXELS });
        }
        self.padding.after_voxels = whole.split_off(end);
        Ok(Source::Read { bytes, position: 0, text: Some(whole) })
    }

    /// Checks the file to its end.
    pub fn finish(self) -> Result<FinishedData> {
        let Self { source, mut padding } = self;
        let text = match source {
            Source::Block(mut block) => {
                padding.after_voxels = block.read_rest()?;
                padding.had_trailing_bytes = block.has_trailing_bytes();
                None
            }
            Source::Unread(_) => None,
            Source::Read { text, .. } => text,
        };
        Ok(FinishedData { padding, text })
    }
}

impl FinishedData {
    /// The CRC of the file, uncompressed, given that of its numbers.
    pub fn crc(&self, numbers_crc: &Hasher) -> Hasher {
        let mut crc = Hasher::new();
        crc.update(&self.padding.skipped_lines);
        crc.update(&self.padding.skipped_bytes);
        match &self.text {
            Some(text) => crc.update(text),
            None => crc.combine(numbers_crc),
        }
        crc.update(&self.padding.after_voxels);
        crc
    }
}

fn skips_too_much() -> Cause {
    invalid(format!("its byte skip of -1 passes over more than {MAX_HEADER_BYTES} bytes"))
}
