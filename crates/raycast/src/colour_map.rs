use std::array::from_fn;

use serde::{Deserialize, Serialize};
use voxcarve_gl::{Gl, ImageFormat, Texture2d};

use crate::Result;
use crate::named::named;

/// Numbers above this take the colours of 1, 2 and so on again, on slices as in the `atlas` preset.
/// It is prime, so that labels a round number apart differ.
pub(crate) const NUMBER_CYCLE: usize = 59;

/// The colours that the values of a window take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ColourMap {
    /// Black to white.
    #[default]
    Grey,
    /// White to black.
    InverseGrey,
    /// Black through red and yellow to white.
    Hot,
    /// Grey with cool shadows and warm highlights.
    Bone,
    /// Deep blue through green to yellow, steadily brighter.
    Ocean,
    /// The rainbow, from black and violet to red.
    Spectrum,
    /// Blue through white to red, for values around a middle.
    BlueRed,
    /// Red to yellow, for the positive values of a statistical map.
    RedYellow,
    /// Blue to cyan, for its negative values.
    BlueCyan,
    /// Dark to bright red.
    Red,
    /// Dark to bright green.
    Green,
    /// Dark to bright blue.
    Blue,
    /// Dark to bright violet.
    Violet,
}

named!(ColourMap, "colour map",
    Grey => "grey", InverseGrey => "inverse-grey", Hot => "hot", Bone => "bone", Ocean => "ocean",
    Spectrum => "spectrum", BlueRed => "blue-red", RedYellow => "red-yellow", BlueCyan => "blue-cyan",
    Red => "red", Green => "green", Blue => "blue", Violet => "violet",
);

impl ColourMap {
    /// The colour at a fraction of the window, from 0 to 1.
    pub fn colour(self, fraction: f32) -> [u8; 3] {
        let stops = self.stops();
        let position = fraction.clamp(0.0, 1.0) * (stops.len() - 1) as f32;
        let index = (position as usize).min(stops.len() - 2);
        from_fn(|channel| {
            let [from, to] =
                [index, index + 1].map(|at| f32::from(stops[at].to_be_bytes()[channel + 1]));
            (from + (to - from) * (position - index as f32)).round() as u8
        })
    }

    /// Evenly spaced colours, as `0xRRGGBB`.
    fn stops(self) -> &'static [u32] {
        match self {
            Self::Grey => &[0x000000, 0xffffff],
            Self::InverseGrey => &[0xffffff, 0x000000],
            Self::Hot => &[0x000000, 0xe01400, 0xffd21e, 0xffffff],
            Self::Bone => &[0x000000, 0x464e6c, 0xa8b4b4, 0xfffcf0],
            Self::Ocean => &[0x0a0a30, 0x1c468c, 0x148c96, 0x64c864, 0xfaf050],
            Self::Spectrum => {
                &[0x000000, 0x5014a0, 0x1464f0, 0x14c8b4, 0x50dc28, 0xfadc14, 0xf01e14]
            }
            Self::BlueRed => &[0x143ca0, 0x78aae6, 0xf5f5f5, 0xf09678, 0xaa141e],
            Self::RedYellow => &[0xe60000, 0xff8200, 0xffff28],
            Self::BlueCyan => &[0x0028ff, 0x0096ff, 0x50ffff],
            Self::Red => &[0x640000, 0xff1e1e],
            Self::Green => &[0x005a14, 0x32ff46],
            Self::Blue => &[0x0a1478, 0x3c78ff],
            Self::Violet => &[0x460a78, 0xc864ff],
        }
    }

    /// A texture with one row of 256 colours for each map, in the order of the variants. A last
    /// row holds the colours of label numbers.
    pub(crate) fn texture(gl: &Gl) -> Result<Texture2d> {
        let row = |map: Self| (0..=255u8).map(move |step| map.colour(f32::from(step) / 255.0));
        let colours = Self::ALL.iter().copied().flat_map(row);
        let colours = colours.chain((0..256).map(voxcarve_data::label_colour));
        let texels: Vec<u8> = colours.flat_map(|[r, g, b]| [r, g, b, 255]).collect();
        Ok(Texture2d::new(
            gl,
            ImageFormat::Rgba8,
            [256, Self::ALL.len() as u32 + 1],
            Some(&texels),
        )?)
    }
}
