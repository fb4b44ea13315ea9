//! TIFF stacks. `tests/readers/test_tiff.py` has those that other programs write.

mod damaged;
mod folders;
mod labels;
mod reading;
mod saving;

use std::path::Path;

use voxcarve_io::{ReadOptions, Scan};
use voxcarve_volume::Progress;

const WIDTH: u16 = 256;
const HEIGHT: u16 = 257;
const BITS: u16 = 258;
const COMPRESSION: u16 = 259;
const PHOTOMETRIC: u16 = 262;
const DESCRIPTION: u16 = 270;
const RESOLUTION_UNIT: u16 = 296;
const ARTIST: u16 = 315;
const SAMPLE_FORMAT: u16 = 339;

/// One strip, and its tags as a number, a type, a count and bytes.
#[derive(Clone)]
struct Page {
    strip: Vec<u8>,
    tags: Vec<(u16, u16, usize, Vec<u8>)>,
}

impl Page {
    /// Of 3 x 2 bytes that count up from `first`.
    fn counting_from(first: u8) -> Self {
        let page = Self { strip: (first..first + 6).collect(), tags: Vec::new() };
        page.number(WIDTH, 3).number(HEIGHT, 2).number(BITS, 8).number(PHOTOMETRIC, 1)
    }

    fn with(mut self, tag: u16, kind: u16, count: usize, bytes: &[u8]) -> Self {
        self.tags.retain(|own| own.0 != tag);
        self.tags.push((tag, kind, count, bytes.to_vec()));
        self
    }

    fn number(self, tag: u16, value: u32) -> Self {
        self.with(tag, 4, 1, &value.to_le_bytes())
    }

    fn text(self, tag: u16, text: &str) -> Self {
        self.with(tag, 2, text.len() + 1, format!("{text}\0").as_bytes())
    }

    fn resolution(self, pixels: u32, unit: u32) -> Self {
        let fraction = [pixels, 1].map(u32::to_le_bytes).concat();
        self.with(282, 5, 1, &fraction).with(283, 5, 1, &fraction).number(RESOLUTION_UNIT, unit)
    }
}

/// `count` pages whose bytes count up from 0, with `describe` applied to the first.
fn stack(count: u8, describe: impl FnOnce(Page) -> Page) -> Vec<Page> {
    let mut pages = Vec::from_iter((0..count).map(|index| Page::counting_from(6 * index)));
    pages[0] = describe(pages[0].clone());
    pages
}

fn hyperstack() -> Vec<Page> {
    let description = "ImageJ=1.54f\nimages=12\nchannels=2\nslices=3\nframes=2\nhyperstack=true\n\
        unit=\\u00B5m\nspacing=2.5\nfinterval=40\ntunit=ms\nnote=TEST^PATIENT\n";
    stack(12, |page| page.text(DESCRIPTION, description).resolution(4, 1).text(ARTIST, "TEST^USER"))
}

/// Two slices at two times.
fn ome(blocks: &str) -> String {
    format!(
        r#"<?xml version="1.0"?><OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06"
        UUID="urn:uuid:1"><Image ID="Image:0" Name="TEST^PATIENT"><Pixels ID="Pixels:0" Type="uint8"
        DimensionOrder="XYTZC" SizeX="3" SizeY="2" SizeZ="2" SizeT="2" SizeC="1" PhysicalSizeX="2"
        PhysicalSizeY="3" PhysicalSizeZ="0.5" PhysicalSizeZUnit="mm" TimeIncrement="7">{blocks}
        </Pixels></Image></OME>"#
    )
}

/// A little-endian file, with each directory before its values and its strip.
fn encode(pages: &[Page]) -> Vec<u8> {
    let long = |number: usize| (number as u32).to_le_bytes();
    let mut file = b"II*\0\x08\0\0\0".to_vec();
    for (index, page) in pages.iter().enumerate() {
        let mut page = page.clone().number(279, page.strip.len() as u32).number(273, 0);
        let values_start = file.len() + 6 + 12 * page.tags.len();
        let lengths = page.tags.iter().map(|tag| tag.3.len()).filter(|&length| length > 4);
        let strip_start = values_start + lengths.sum::<usize>();
        page = page.number(273, strip_start as u32);
        page.tags.sort();
        file.extend((page.tags.len() as u16).to_le_bytes());
        let mut values = Vec::new();
        for (tag, kind, count, mut bytes) in page.tags {
            if bytes.len() > 4 {
                let offset = long(values_start + values.len());
                values.append(&mut bytes);
                bytes.extend(offset);
            }
            bytes.resize(4, 0);
            file.extend(
                [&tag.to_le_bytes()[..], &kind.to_le_bytes(), &long(count), &bytes].concat(),
            );
        }
        file.extend(long(if index + 1 < pages.len() { strip_start + page.strip.len() } else { 0 }));
        file.extend([values, page.strip].concat());
    }
    file
}

fn open(path: impl AsRef<Path>) -> Scan {
    Scan::open(path, &Progress::default()).unwrap()
}

fn open_sized(path: &Path, voxel_size_mm: [f64; 3]) -> Scan {
    let options = ReadOptions { voxel_size_mm: Some(voxel_size_mm), ..ReadOptions::default() };
    Scan::open_with(path, options, &Progress::default()).unwrap()
}

fn refusal(path: impl AsRef<Path>) -> String {
    Scan::open(path, &Progress::default()).expect_err("it must be refused").to_string()
}

/// Which page of [`stack`] each slice is.
fn page_numbers(scan: &Scan) -> Vec<u8> {
    scan.stored_voxels().iter().step_by(6).map(|first| first / 6).collect()
}

fn notes(scan: &Scan) -> String {
    scan.header().notes().join("\n")
}
