//! A journal's bytes. Numbers are little-endian and 32 bits wide.
//!
//! ```text
//! journal = "VOXCARVE JOURNAL" version block(preamble as JSON) record*
//! record  = block(entry*) brick*      one gesture; each brick is an LZ4 block of texels
//! entry   = plane brick length crc    the plane is a frame, or u32::MAX - n for label layer n
//! block   = length crc bytes
//! ```
//!
//! The notes are JSON, and are stored as if they were brick u32::MAX of label layer 0. Label bricks
//! hold codes, and the preamble lists those that are not their own numbers. Version 1 had only
//! layer 0, and differs just in its JSON.
//!
//! Each brick has its own CRC, so that one can be overwritten with zeros when a later record
//! replaces it, and its record still be read.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};

use crate::Plane;
use crate::preamble::Preamble;

const MAGIC: &[u8; 16] = b"VOXCARVE JOURNAL";
const VERSION: u32 = 2;
/// The planes from here up are label layers.
const LEAST_LABELS_PLANE: u32 = 1 << 31;
const ENTRY_BYTES: usize = 16;

/// Keys sort by frame, with the labels last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct BrickKey {
    pub plane: Plane,
    pub brick: u32,
}

pub(crate) const NOTES: BrickKey = BrickKey { plane: Plane::Labels(0), brick: u32::MAX };

pub(crate) fn write_preamble(out: &mut impl Write, preamble: &Preamble) -> io::Result<()> {
    out.write_all(MAGIC)?;
    out.write_all(&VERSION.to_le_bytes())?;
    write_block(out, &serde_json::to_vec(preamble)?)
}

pub(crate) fn read_preamble(input: &mut impl Read) -> io::Result<Preamble> {
    let mut magic = [0; MAGIC.len()];
    input.read_exact(&mut magic)?;
    let version = read_number(input)?;
    if &magic != MAGIC || !(1..=VERSION).contains(&version) {
        return Err(io::Error::other(format!("it is not a journal of version 1 to {VERSION}")));
    }
    Ok(Preamble::from_json(&read_block(input)?)?)
}

/// Writes the entries of a record. Its bricks must follow, in the same order.
pub(crate) fn write_entries<'a>(
    out: &mut impl Write,
    bricks: impl Iterator<Item = (BrickKey, &'a [u8])>,
) -> io::Result<()> {
    let mut entries = Vec::new();
    for (key, compressed) in bricks {
        let plane = match key.plane {
            Plane::Frame(frame) => frame as u32,
            Plane::Labels(number) => u32::MAX - number,
        };
        for number in [plane, key.brick, compressed.len() as u32, crc32fast::hash(compressed)] {
            entries.extend(number.to_le_bytes());
        }
    }
    write_block(out, &entries)
}

/// Bricks by key; `None` where the bytes are missing or fail their CRC.
type Record<'a> = BTreeMap<BrickKey, Option<&'a [u8]>>;

/// The latest contents of each brick in the records that follow a preamble.
pub(crate) struct Contents<'a> {
    pub bricks: BTreeMap<BrickKey, &'a [u8]>,
    /// What had to be left out, for the user.
    pub warning: Option<String>,
}

pub(crate) fn read_records(mut rest: &[u8]) -> Contents<'_> {
    // The last record is kept apart from the earlier ones until it is known to be whole.
    let mut latest = Record::new();
    let mut last_record = Record::new();
    let mut is_torn = false;
    while !rest.is_empty() {
        latest.extend(std::mem::take(&mut last_record));
        let Ok(record) = read_record(&mut rest) else {
            is_torn = true;
            break;
        };
        last_record = record;
    }
    // A crash can tear the last record, but bricks are wiped only once their successors are on
    // disk: if the earlier records are whole, they are the state before that gesture.
    let is_whole = |record: &Record| record.values().all(Option::is_some);
    if !is_whole(&last_record) && is_whole(&latest) && !latest.is_empty() {
        is_torn = true;
    } else {
        latest.extend(last_record);
    }
    let lost = latest.values().filter(|compressed| compressed.is_none()).count();
    let warning = match lost {
        0 => is_torn.then(|| "The last edit was only partly recorded, and is left out.".into()),
        _ => Some(format!(
            "The journal is damaged: {lost} of its {} blocks of voxels are as they were last saved.",
            latest.len()
        )),
    };
    let bricks =
        latest.into_iter().filter_map(|(key, compressed)| Some((key, compressed?))).collect();
    Contents { bricks, warning }
}

fn read_record<'a>(rest: &mut &'a [u8]) -> io::Result<Record<'a>> {
    let entries = read_block(rest)?;
    if entries.is_empty() {
        // Zeros, which a power cut can leave, read as an empty block with a valid CRC.
        return Err(io::ErrorKind::InvalidData.into());
    }
    let read_brick = |entry: &[u8; ENTRY_BYTES]| {
        let [plane, brick, length, crc] =
            std::array::from_fn(|field| u32::from_le_bytes(entry.as_chunks().0[field]));
        let plane = match plane {
            LEAST_LABELS_PLANE.. => Plane::Labels(u32::MAX - plane),
            frame => Plane::Frame(frame as usize),
        };
        let compressed = rest.split_off(..rest.len().min(length as usize));
        (BrickKey { plane, brick }, compressed.filter(|compressed| has_crc(compressed, crc)))
    };
    Ok(entries.as_chunks().0.iter().map(read_brick).collect())
}

fn write_block(out: &mut impl Write, bytes: &[u8]) -> io::Result<()> {
    let length = u32::try_from(bytes.len()).map_err(io::Error::other)?;
    out.write_all([length, crc32fast::hash(bytes)].map(u32::to_le_bytes).as_flattened())?;
    out.write_all(bytes)
}

fn read_block(input: &mut impl Read) -> io::Result<Vec<u8>> {
    let length = read_number(input)?;
    let crc = read_number(input)?;
    let mut bytes = Vec::new();
    input.take(length.into()).read_to_end(&mut bytes)?;
    if bytes.len() < length as usize || !has_crc(&bytes, crc) {
        return Err(io::Error::other("it is damaged"));
    }
    Ok(bytes)
}

fn read_number(input: &mut impl Read) -> io::Result<u32> {
    let mut bytes = [0; 4];
    input.read_exact(&mut bytes).map(|()| u32::from_le_bytes(bytes))
}

#[allow(unexpected_cfgs, reason = "cargo-fuzz sets it, and could not get past a CRC")]
fn has_crc(bytes: &[u8], crc: u32) -> bool {
    cfg!(fuzzing) || crc32fast::hash(bytes) == crc
}
