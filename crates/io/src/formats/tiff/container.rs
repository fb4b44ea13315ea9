//! The chain of directories in a TIFF or BigTIFF file.
//!
//! The `tiff` crate reads them too, but it refuses text that is not ASCII, and keeps only one of a
//! page's descriptions. Stacks have both, and a save must write them back.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use voxcarve_volume::{ByteOrder, Progress, try_zeros};

use super::entry::{Directory, Entry, number_in};
use super::tag;
use crate::error::Cause;

/// Tags may share a value, so together they may be this much larger than their file.
const MAX_SHARED_BYTES: u64 = 64 << 20;

/// How a file writes its numbers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Flavour {
    pub byte_order: ByteOrder,
    pub is_bigtiff: bool,
}

impl Flavour {
    /// The room that a file's start needs, in either flavour.
    pub const START_BYTES: u64 = 16;

    fn of(start: &[u8]) -> Option<Self> {
        let (byte_order, is_bigtiff) = match start.first_chunk()? {
            b"II*\0" => (ByteOrder::Little, false),
            b"MM\0*" => (ByteOrder::Big, false),
            b"II+\0" => (ByteOrder::Little, true),
            b"MM\0+" => (ByteOrder::Big, true),
            _ => return None,
        };
        Some(Self { byte_order, is_bigtiff })
    }

    fn offset_bytes(self) -> usize {
        if self.is_bigtiff { 8 } else { 4 }
    }

    fn count_bytes(self) -> usize {
        if self.is_bigtiff { 8 } else { 2 }
    }

    fn entry_bytes(self) -> usize {
        4 + 2 * self.offset_bytes()
    }

    fn push(self, out: &mut Vec<u8>, number: u64, width: usize) {
        match self.byte_order {
            ByteOrder::Little => out.extend(&number.to_le_bytes()[..width]),
            ByteOrder::Big => out.extend(&number.to_be_bytes()[8 - width..]),
        }
    }

    /// The first bytes of a file.
    pub fn encode_start(self, first_directory: u64) -> Vec<u8> {
        let mut out = Vec::from(if self.byte_order == ByteOrder::Big { b"MM" } else { b"II" });
        for &short in if self.is_bigtiff { &[43, 8, 0][..] } else { &[42] } {
            self.push(&mut out, short, 2);
        }
        self.push(&mut out, first_directory, self.offset_bytes());
        out
    }

    /// A chain of directories that starts at the even offset `start`.
    pub fn encode_chain(self, pages: impl Iterator<Item = Vec<Entry>>, start: u64) -> Vec<u8> {
        let width = self.offset_bytes();
        let mut out = Vec::new();
        let mut pages = pages.peekable();
        while let Some(mut entries) = pages.next() {
            entries.sort_by_key(|entry| entry.tag);
            self.push(&mut out, entries.len() as u64, self.count_bytes());
            let values_start =
                start + (out.len() + entries.len() * self.entry_bytes() + width) as u64;
            let mut values = Vec::new();
            for mut entry in entries {
                entry.swap_for(self.byte_order);
                self.push(&mut out, entry.tag.into(), 2);
                self.push(&mut out, entry.kind.into(), 2);
                self.push(&mut out, entry.count() as u64, width);
                if entry.bytes.len() <= width {
                    entry.bytes.resize(width, 0);
                    out.extend(entry.bytes);
                } else {
                    self.push(&mut out, values_start + values.len() as u64, width);
                    values.extend(entry.bytes);
                    values.resize(values.len().next_multiple_of(2), 0);
                }
            }
            let next = pages.peek().map_or(0, |_| values_start + values.len() as u64);
            self.push(&mut out, next, width);
            out.extend(values);
        }
        out
    }
}

/// A file's directories, of which there is at least one.
pub(super) struct Container {
    pub path: PathBuf,
    pub size: u64,
    pub flavour: Flavour,
    pub directories: Vec<Directory>,
}

impl Container {
    pub fn read(path: &Path, progress: &Progress) -> Result<Self, Cause> {
        let mut file = File::open(path)?;
        let size = file.metadata()?.len();
        let mut start = Vec::new();
        file.by_ref().take(Flavour::START_BYTES).read_to_end(&mut start)?;
        let unknown = if start.is_empty() { Cause::Empty } else { Cause::UnknownFormat };
        let flavour = Flavour::of(&start).ok_or(unknown)?;
        if !path.is_file() {
            return Err(Cause::Unsupported("a TIFF cannot be read from a pipe".to_owned()));
        }
        let width = flavour.offset_bytes();
        let first = start.get(width..2 * width).ok_or(Cause::TruncatedHeader)?;
        let mut next = number_in(first, flavour.byte_order);
        let mut reader = Reader { file, size, flavour, bytes_left: size + MAX_SHARED_BYTES };
        let mut seen = HashSet::new();
        let mut directories = Vec::new();
        while next != 0 {
            progress.check()?;
            if !seen.insert(next) {
                return Err(Cause::Header("its pages form a loop".to_owned()));
            }
            let (directory, after) = reader.directory_at(next)?;
            directories.push(directory);
            next = after;
        }
        if directories.is_empty() {
            return Err(Cause::Header("it has no page".to_owned()));
        }
        Ok(Self { path: path.to_owned(), size, flavour, directories })
    }
}

struct Reader {
    file: File,
    size: u64,
    flavour: Flavour,
    bytes_left: u64,
}

impl Reader {
    fn bytes_at(&mut self, offset: u64, length: u64) -> Result<Vec<u8>, Cause> {
        let needed = offset.saturating_add(length);
        if needed > self.size {
            return Err(Cause::Truncated { needed, found: self.size });
        }
        let too_much = || Cause::Header("its tags are far larger than the file".to_owned());
        self.bytes_left = self.bytes_left.checked_sub(length).ok_or_else(too_much)?;
        let mut bytes = try_zeros(length as usize)?;
        read_at(&mut self.file, offset, &mut bytes)?;
        Ok(bytes)
    }

    /// Also returns the offset of the next, or 0.
    fn directory_at(&mut self, offset: u64) -> Result<(Directory, u64), Cause> {
        let flavour = self.flavour;
        let number = |bytes: &[u8]| number_in(bytes, flavour.byte_order);
        let width = flavour.offset_bytes();
        let count = number(&self.bytes_at(offset, flavour.count_bytes() as u64)?);
        if count > 4096 {
            return Err(Cause::Header(format!("a page claims to have {count} tags")));
        }
        let length = count as usize * flavour.entry_bytes();
        let table =
            self.bytes_at(offset + flavour.count_bytes() as u64, (length + width) as u64)?;
        let mut entries = Vec::new();
        for fields in table[..length].chunks(flavour.entry_bytes()) {
            let tag = number(&fields[..2]) as u16;
            let kind = number(&fields[2..4]) as u16;
            let (count, value) = fields[4..].split_at(width);
            let Some(item_bytes) = Entry::item_bytes(kind) else { continue };
            let length = number(count).saturating_mul(item_bytes as u64);
            let bytes = if length <= width as u64 {
                value[..length as usize].to_vec()
            } else {
                match self.bytes_at(number(value), length) {
                    // Some instruments give wrong lengths to their own tags.
                    Err(Cause::Truncated { .. }) if tag >= tag::FIRST_PRIVATE => continue,
                    bytes => bytes?,
                }
            };
            let mut entry = Entry { tag, kind, bytes };
            entry.swap_for(flavour.byte_order);
            entries.push(entry);
        }
        Ok((Directory { entries }, number(&table[length..])))
    }
}

pub(super) fn read_at(file: &mut File, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
    file.seek(SeekFrom::Start(offset))?;
    file.read_exact(bytes)
}
