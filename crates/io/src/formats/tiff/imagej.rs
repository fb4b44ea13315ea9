//! ImageJ's description: lines of `key=value` on the first page.

use voxcarve_volume::{Scaling, VoxelType};

use super::order::{Axis, PlaneOrder};
use super::spacing::{self, CENTIMETRE_MM, Resolution, Sizes, Spacing, positive, tidy};
use crate::error::Cause;
use crate::time_step::unit_seconds;

/// The version that programs other than ImageJ give.
const VERSION: &str = "1.11a";

/// What ImageJ calls values that have no unit.
const PLAIN_VALUES: &str = "Gray Value";

/// ImageJ shows no more channels together.
const MAX_CHANNELS: usize = 7;

/// The keys whose values are numbers or flags, and so name nobody.
const NUMBERS: &[&str] = &[
    "images",
    "channels",
    "slices",
    "frames",
    "hyperstack",
    "spacing",
    "finterval",
    "fps",
    "loop",
    "min",
    "max",
    "xorigin",
    "yorigin",
    "zorigin",
    "inverty",
    "cf",
    "c0",
    "c1",
    "c2",
    "c3",
    "c4",
    "zeroclip",
];

/// Its lines, read as Latin-1 so that any bytes can be written back.
#[derive(Clone, Debug)]
pub(super) struct ImageJ(Vec<String>);

impl Default for ImageJ {
    fn default() -> Self {
        Self(vec![format!("ImageJ={VERSION}")])
    }
}

impl ImageJ {
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let text = || bytes.iter().copied().map(char::from).collect::<String>();
        bytes.starts_with(b"ImageJ=").then(|| Self(text().lines().map(str::to_owned).collect()))
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.iter().flat_map(|line| line.chars().chain(['\n'])).map(|sign| sign as u8).collect()
    }

    fn get(&self, key: &str) -> Option<&str> {
        self.0.iter().find_map(|line| Some(line.strip_prefix(key)?.strip_prefix('=')?.trim()))
    }

    fn number(&self, key: &str) -> Option<f64> {
        self.get(key)?.parse().ok()
    }

    fn set(&mut self, key: &str, value: Option<impl ToString>) {
        let start = format!("{key}=");
        let place = self.0.iter().position(|line| line.starts_with(&start));
        self.0.retain(|line| !line.starts_with(&start));
        if let Some(value) = value {
            self.0.insert(place.unwrap_or(self.0.len()), start + &value.to_string());
        }
    }

    fn count(&self, key: &str) -> Result<Option<usize>, Cause> {
        let Some(text) = self.get(key) else { return Ok(None) };
        let invalid = || Cause::Header(format!("ImageJ's number of {key} is {text:.40}"));
        text.parse().ok().filter(|&count| count > 0).ok_or_else(invalid).map(Some)
    }

    /// How its pages are arranged, with a note if that had to be chosen.
    pub fn order(&self, notes: &mut Vec<String>) -> Result<PlaneOrder, Cause> {
        let [slices, times, channels] = ["slices", "frames", "channels"].map(|key| self.count(key));
        let lengths = [slices?, times?, channels?].map(|count| count.unwrap_or(1));
        let order = PlaneOrder::new(Axis::IMAGEJ, lengths);
        let images = self.count("images")?.unwrap_or(order.count());
        let channels = lengths[Axis::Channel as usize];
        // tifffile calls the first axis of a 3D array channels, unless it is told otherwise.
        let is_tifffiles = self.get("ImageJ") == Some(VERSION) && self.get("slices").is_none();
        let is_unlikely = channels > MAX_CHANNELS || self.get("spacing").is_some();
        let is_misnamed = is_tifffiles && channels == images && is_unlikely;
        if order.count() == 1 {
            return Ok(PlaneOrder::of_slices(images));
        }
        if order.count() == images && !is_misnamed {
            return Ok(order);
        }
        notes.push(match is_misnamed {
            true => format!("its {images} channels, of one slice each, are taken to be slices"),
            false => format!(
                "ImageJ's channels, slices and frames do not multiply to its {images} images, \
                 which are all taken to be slices"
            ),
        });
        Ok(PlaneOrder::of_slices(images))
    }

    /// The units along y and z are that along x, unless they are named.
    fn unit_mm(&self, key: &str) -> Option<f64> {
        spacing::unit_mm(self.get(key).or(self.get("unit"))?)
    }

    pub fn spacing(&self, resolution: &Resolution) -> Spacing {
        let [width, height] = resolution.pixel_size();
        let depth = self.number("spacing").map(f64::abs).and_then(positive);
        let in_mm = |size: Option<f64>, key| Some(size? * self.unit_mm(key)?);
        let mut known = [in_mm(width, "unit"), in_mm(height, "yunit"), in_mm(depth, "zunit")];
        let mut assumed = [None; 3];
        match self.unit_mm("unit") {
            // With just this spelling, ImageJ takes the tags in their own unit.
            Some(_)
                if self.get("unit") == Some("um")
                    && resolution.unit_mm() == Some(CENTIMETRE_MM) =>
            {
                known[..2].copy_from_slice(&resolution.sizes()[..2]);
            }
            // These come from a resolution for printing, which may be a default.
            Some(unit_mm) if unit_mm >= CENTIMETRE_MM => {
                if depth.is_none() && resolution.unit_mm() == Some(unit_mm) {
                    known = resolution.sizes();
                }
            }
            // ImageJ leaves out a distance of 1, whether or not anybody gave it.
            Some(_) => {
                assumed[2] = self.unit_mm("zunit").filter(|_| self.number("images") > Some(1.0))
            }
            None => {
                known = resolution.sizes();
                // Numbers without a unit still give the voxels' shape.
                if resolution.unit_mm().is_none() || width.is_none() {
                    assumed = [width, height, depth];
                }
            }
        }
        Spacing { known, assumed, is_new: false }
    }

    pub fn time_step_s(&self) -> Option<f64> {
        let unit = unit_seconds(self.get("tunit").unwrap_or("s"))?;
        positive(self.number("finterval")? * unit)
    }

    /// Its calibration, if that is a straight line. It is how ImageJ stores signed 16-bit values.
    pub fn scaling(&self, voxel_type: VoxelType, notes: &mut Vec<String>) -> Scaling {
        // ImageJ ignores a calibration that has no unit.
        let function = self.get("vunit").and(self.number("cf"));
        // It makes signed values unsigned before it calibrates them, and calibrates no wider ones.
        let (function, shift) = match (function, voxel_type) {
            (Some(function), VoxelType::U8 | VoxelType::U16) => (function, 0.0),
            (Some(function), VoxelType::I16) => (function, 32768.0),
            _ => return Scaling::IDENTITY,
        };
        let slope = self.number("c1").unwrap_or(0.0);
        let scaling =
            Scaling { slope, intercept: self.number("c0").unwrap_or(0.0) + slope * shift };
        if function == 0.0 && scaling.is_valid() {
            return scaling;
        }
        notes.push("ImageJ's calibration is no straight line, and is not applied".to_owned());
        Scaling::IDENTITY
    }

    /// The lines that could name a person.
    pub fn text(&self) -> Vec<u8> {
        Self(self.0.iter().filter(|line| is_text(line)).cloned().collect()).to_bytes()
    }

    pub fn without_text(&self) -> Self {
        let kept = self.0.iter().skip(1).filter(|line| !is_text(line)).cloned();
        let mut cleared = Self(Self::default().0.into_iter().chain(kept).collect());
        // The calibration needs a unit.
        cleared.set("vunit", self.get("vunit").map(|_| PLAIN_VALUES));
        cleared
    }

    /// For a stack on another grid, where the first voxel is another.
    pub fn forget_origin(&mut self) {
        for key in ["xorigin", "yorigin", "zorigin"] {
            self.set(key, None::<f64>);
        }
    }

    /// For other values, to which the calibration and the display range do not apply.
    pub fn forget_values(&mut self) {
        for key in ["cf", "c0", "c1", "c2", "c3", "c4", "vunit", "zeroclip", "min", "max"] {
            self.set(key, None::<f64>);
        }
    }

    pub fn set_lengths(&mut self, [slices, times, channels]: [usize; 3]) {
        self.set("images", Some(slices * times * channels));
        self.set("channels", (channels > 1).then_some(channels));
        self.set("slices", Some(slices));
        self.set("frames", (times > 1).then_some(times));
        self.set("hyperstack", (times * channels > 1).then_some(true));
    }

    pub fn set_time_step_s(&mut self, seconds: f64) {
        self.set("finterval", Some(seconds));
        self.set("tunit", None::<&str>);
    }

    /// Returns the tags that go with it. It keeps its unit, or else takes centimetres: of all units,
    /// only in those do ImageJ and ITK read the same size.
    pub fn set_sizes(&mut self, sizes: Sizes) -> Resolution {
        if sizes == [None; 3] {
            return Resolution::default();
        }
        if self.unit_mm("unit").is_none() {
            let is_tiny = sizes.iter().flatten().any(|&size| size < 1e-7);
            self.set("unit", Some(if is_tiny { "nm" } else { "cm" }));
        }
        let unit_mm = self.unit_mm("unit").unwrap_or(CENTIMETRE_MM);
        self.set("yunit", None::<f64>);
        self.set("zunit", None::<f64>);
        self.set("spacing", sizes[2].map(|size| tidy(size / unit_mm)));
        Resolution::stating(sizes, unit_mm)
    }

    /// Keeps another program's description, on one line so that it can add no key.
    pub fn add_remark(&mut self, remark: &[u8]) {
        let mut line =
            self.get("description").map(|earlier| format!("{earlier} ")).unwrap_or_default();
        for &byte in remark {
            match byte {
                b'\\' => line += "\\\\",
                b'\n' => line += "\\n",
                // ImageJ looks for `images=` anywhere.
                b'=' => line += "\\u003d",
                ..b' ' => line.push(' '),
                _ => line.push(byte.into()),
            }
        }
        self.set("description", Some(line));
    }
}

fn is_text(line: &str) -> bool {
    let (key, value) = line.split_once('=').unwrap_or(("", line));
    let value = value.trim();
    let is_harmless = match key {
        "ImageJ" => value.len() <= 8,
        "unit" | "yunit" | "zunit" => {
            spacing::unit_mm(value).is_some() || value.starts_with("pixel") && value.len() <= 6
        }
        "tunit" => unit_seconds(value).is_some(),
        "mode" => ["composite", "color", "grayscale"].contains(&value),
        "vunit" => value == PLAIN_VALUES,
        _ => {
            NUMBERS.contains(&key)
                && (value.parse::<f64>().is_ok() || value.parse::<bool>().is_ok())
        }
    };
    !is_harmless && !value.is_empty()
}
