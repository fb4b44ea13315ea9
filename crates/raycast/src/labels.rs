use std::collections::BTreeMap;

use voxcarve_gl::{Gl, ImageFormat, Texture2d};

use crate::Result;

/// The look of one label.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LabelLook {
    /// Red, green and blue.
    pub colour: [u8; 3],
    /// The opacity of its surface in 3D and of its fill on slices, from 0 to 1.
    pub opacity: f32,
    /// Whether it is drawn.
    pub visible: bool,
}

impl LabelLook {
    /// A look from its parts.
    pub fn new(colour: [u8; 3], opacity: f32, visible: bool) -> Self {
        Self { colour, opacity, visible }
    }

    fn built_in(label: u16) -> Self {
        Self::new(voxcarve_data::label_colour(label), 1.0, true)
    }

    fn texel(self) -> [u8; 4] {
        let [red, green, blue] = self.colour;
        [red, green, blue, if self.visible { (self.opacity * 255.0).ceil() as u8 } else { 0 }]
    }
}

/// The look of every label. Each starts visible, opaque and in a colour of its own; 0 is never drawn.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LabelStyles(BTreeMap<u16, LabelLook>);

impl LabelStyles {
    /// The look of one label.
    pub fn get(&self, label: u16) -> LabelLook {
        self.0.get(&label).copied().unwrap_or_else(|| LabelLook::built_in(label))
    }

    /// Changes the look of one label.
    pub fn set(&mut self, label: u16, look: LabelLook) {
        self.0.insert(label, look);
    }

    /// The colours and opacities of all labels, 256 to a row.
    pub(crate) fn texture(&self, gl: &Gl) -> Result<Texture2d> {
        let drawn = (1..=u16::MAX).flat_map(|label| self.get(label).texel());
        let texels: Vec<u8> = [0; 4].into_iter().chain(drawn).collect();
        Ok(Texture2d::new(gl, ImageFormat::Rgba8, [256; 2], Some(&texels))?)
    }
}
