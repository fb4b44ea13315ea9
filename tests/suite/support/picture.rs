use std::fs::File;
use std::io::BufReader;
use std::path::Path;

/// RGBA pixels, top row first.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture {
    /// Pixels in a row.
    pub width: usize,
    /// Rows.
    pub height: usize,
    /// Row after row.
    pub pixels: Vec<[u8; 4]>,
}

impl Picture {
    /// Reads an RGB or RGBA file.
    pub fn open_png(path: impl AsRef<Path>) -> Self {
        let mut decoder = png::Decoder::new(BufReader::new(File::open(path).unwrap()));
        decoder.set_transformations(png::Transformations::ALPHA);
        let mut reader = decoder.read_info().unwrap();
        let width = reader.info().width as usize;
        let height = reader.info().height as usize;
        assert_eq!(reader.output_color_type(), (png::ColorType::Rgba, png::BitDepth::Eight));
        let mut pixels = vec![[0; 4]; width * height];
        reader.next_frame(pixels.as_flattened_mut()).unwrap();
        Self { width, height, pixels }
    }

    /// One pixel, counted from the top left.
    pub fn pixel(&self, x: usize, y: usize) -> [u8; 4] {
        self.pixels[y * self.width + x]
    }

    /// How many pixels differ by more than `tolerance` in some channel.
    pub fn count_differing(&self, other: &Self, tolerance: u8) -> usize {
        assert_eq!((self.width, self.height), (other.width, other.height));
        let differ =
            |(a, b): &(&[u8; 4], &[u8; 4])| (0..4).any(|c| a[c].abs_diff(b[c]) > tolerance);
        self.pixels.iter().zip(&other.pixels).filter(differ).count()
    }
}
