//! The volumes that lie over the scan: which are drawn, in what order and how.

use anyhow::{Context, Result};
use voxcarve_document::{Document, OpenedVolume, VolumeId};
use voxcarve_raycast::{ColourMap, OverlayProfile, OverlayStyle, OverlayTexture, Scene};
use voxcarve_volume::Encoding;

use crate::Canvas;

/// Colour maps for an overlay whose usual map is already in use: one for positive values, and one
/// for negative values.
const SPARE_COLOURS: [[ColourMap; 2]; 4] = [
    [ColourMap::Green, ColourMap::Violet],
    [ColourMap::Violet, ColourMap::Green],
    [ColourMap::Red, ColourMap::Blue],
    [ColourMap::Blue, ColourMap::Red],
];

/// A volume that has been read, and the survey of its values that chooses its first look.
/// Making it needs no GL.
#[derive(Clone)]
pub struct OverlayWithProfile {
    pub opened: OpenedVolume,
    profile: OverlayProfile,
}

impl OverlayWithProfile {
    pub fn new(opened: OpenedVolume) -> Self {
        Self { profile: OverlayProfile::of(&opened.voxels), opened }
    }

    fn is_colour(&self) -> bool {
        self.opened.voxels.encoding() == Encoding::Rgba8
    }
}

/// One of a document's volumes, as it is drawn.
#[derive(Clone, Debug, PartialEq)]
pub struct Overlay {
    pub id: VolumeId,
    /// The volume's name in the document.
    pub name: String,
    pub style: OverlayStyle,
    /// Its range of values, and the look that suits them.
    pub profile: OverlayProfile,
    /// Whether its voxels are red, green and blue, and so have no colour map.
    pub is_colour: bool,
}

impl Overlay {
    /// Its name for a colour bar or the readout. Files' names tend to differ at either end, so a
    /// long one loses its middle.
    pub fn short_name(&self) -> String {
        const END_LETTERS: usize = 7;
        let letters: Vec<char> = self.name.chars().collect();
        if letters.len() <= 2 * END_LETTERS + 1 {
            return self.name.clone();
        }
        let end = &letters[letters.len() - END_LETTERS..];
        letters[..END_LETTERS].iter().chain(&['…']).chain(end).collect()
    }

    /// The bar of its range, and then that of its negative values if they have colours. An overlay
    /// that is hidden or has no colour map has no bars.
    pub fn colour_bars(&self) -> impl Iterator<Item = OverlayBar> {
        let style = self.style;
        let has_bars = style.is_shown && !style.colours_by_number && !self.is_colour;
        let positive = OverlayBar { ends: style.range, map: style.colour_map };
        let mirrored = style.range.map(|end| 0.0 - end);
        let negative = style.negative_colours().map(|map| OverlayBar { ends: mirrored, map });
        [positive].into_iter().chain(negative).filter(move |_| has_bars)
    }
}

/// The colours of an overlay's values of one sign.
#[derive(Clone, Copy, Debug)]
pub struct OverlayBar {
    /// The threshold, and the value that has the last colour.
    pub ends: [f64; 2],
    map: ColourMap,
}

impl OverlayBar {
    /// The colour at a fraction of the way from the threshold. A mask, whose range is one value,
    /// has only the map's last colour.
    pub fn colour(&self, fraction: f32) -> [u8; 3] {
        self.map.colour(if self.ends[0] == self.ends[1] { 1.0 } else { fraction })
    }
}

/// The overlays of one document, from the bottom up.
#[derive(Default)]
pub struct Overlays {
    list: Vec<Overlay>,
    /// Whether the scene has borrowed other textures than the list's.
    is_scene_stale: bool,
}

impl Overlays {
    pub fn all(&self) -> &[Overlay] {
        &self.list
    }

    pub fn get(&self, id: VolumeId) -> Option<&Overlay> {
        self.list.iter().find(|overlay| overlay.id == id)
    }

    /// Gives the document a volume, to be drawn on top of the others in colours of its own.
    pub fn add(&mut self, document: &mut Document, new: OverlayWithProfile) -> Result<VolumeId> {
        let is_colour = new.is_colour();
        let OverlayWithProfile { opened, profile } = new;
        let id = document.add_volume(opened)?;
        let name = document.volume(id).context("the volume was not kept")?.opened.name.clone();
        let style = self.in_unused_colours(profile.style);
        self.list.push(Overlay { id, name, style, profile, is_colour });
        self.is_scene_stale = true;
        Ok(id)
    }

    fn in_unused_colours(&self, mut style: OverlayStyle) -> OverlayStyle {
        let bars = || self.list.iter().flat_map(Overlay::colour_bars);
        let is_used = |map: ColourMap| bars().any(|bar| looks_alike(bar.map, map));
        let spare = SPARE_COLOURS.into_iter().find(|&[positive, _]| !is_used(positive));
        if let Some([positive, negative]) = spare.filter(|_| is_used(style.colour_map)) {
            style.colour_map = positive;
            style.negative_colour_map = style.negative_colour_map.and(Some(negative));
        }
        style
    }

    fn index_of(&self, id: VolumeId) -> Result<usize> {
        let index = self.list.iter().position(|overlay| overlay.id == id);
        index.context("that overlay has been removed")
    }

    pub fn set_style(&mut self, id: VolumeId, style: OverlayStyle) -> Result<()> {
        let index = self.index_of(id)?;
        let overlay = &mut self.list[index];
        style.validate().with_context(|| format!("the overlay {}", overlay.name))?;
        overlay.style = style;
        Ok(())
    }

    /// Brings the overlays of the document's scene up to date.
    pub fn update_scene(&mut self, scene: &mut Scene, document: &Document) -> Result<()> {
        let count = self.list.len();
        self.list.retain(|overlay| document.volume(overlay.id).is_some());
        self.is_scene_stale |= self.list.len() < count;
        if self.is_scene_stale {
            let textures = self.list.iter().map(|overlay| texture_of(overlay, document));
            let textures: Option<Vec<_>> = textures.collect();
            scene.set_overlays(&textures.context("the document has no textures")?)?;
            self.is_scene_stale = false;
        }
        for (index, overlay) in self.list.iter().enumerate() {
            scene.set_overlay_style(index, &overlay.style)?;
        }
        Ok(())
    }
}

fn looks_alike(one: ColourMap, other: ColourMap) -> bool {
    let family = |map| match map {
        ColourMap::Hot | ColourMap::RedYellow => ColourMap::Red,
        ColourMap::BlueCyan => ColourMap::Blue,
        _ => map,
    };
    family(one) == family(other)
}

fn texture_of(overlay: &Overlay, document: &Document) -> Option<OverlayTexture> {
    let loaded = document.volume(overlay.id)?;
    let voxels = &loaded.opened.voxels;
    Some(OverlayTexture {
        name: loaded.texture.as_ref()?.name(),
        grid: *voxels.grid(),
        encoding: voxels.encoding(),
        scaling: voxels.scaling(),
        style: overlay.style,
    })
}

impl Canvas {
    /// From the bottom up.
    pub fn overlays(&self) -> &[Overlay] {
        self.overlays.all()
    }

    /// Lays a volume over the scan and the other overlays. After a failure all is as it was.
    pub fn add_overlay(&mut self, overlay: OverlayWithProfile) -> Result<VolumeId> {
        let name = overlay.opened.name.clone();
        let id = self.overlays.add(&mut self.document, overlay)?;
        if let Err(error) = self.scene() {
            self.remove_overlay(id);
            return Err(error.context(name));
        }
        Ok(id)
    }

    /// `None` if it has been removed.
    pub fn overlay_style(&self, id: VolumeId) -> Option<OverlayStyle> {
        self.overlays.get(id).map(|overlay| overlay.style)
    }

    /// Fails if the style is not valid, and then keeps the old one.
    pub fn set_overlay_style(&mut self, id: VolumeId, style: OverlayStyle) -> Result<()> {
        self.overlays.set_style(id, style)
    }

    /// Gives an overlay other voxels, such as another frame's, and keeps its look.
    pub fn replace_overlay(&mut self, id: VolumeId, new: OverlayWithProfile) -> Result<()> {
        let index = self.overlays.index_of(id)?;
        let is_colour = new.is_colour();
        self.document.replace_volume(id, new.opened)?;
        let overlay = &mut self.overlays.list[index];
        overlay.profile = new.profile;
        overlay.is_colour = is_colour;
        self.overlays.is_scene_stale = true;
        Ok(())
    }

    /// Gives an overlay another place in [`Self::overlays`].
    pub fn move_overlay(&mut self, id: VolumeId, to: usize) -> Result<()> {
        let overlays = &mut self.overlays;
        let overlay = overlays.list.remove(overlays.index_of(id)?);
        overlays.list.insert(to.min(overlays.list.len()), overlay);
        overlays.is_scene_stale = true;
        Ok(())
    }

    /// Drops the volume from the document too.
    pub fn remove_overlay(&mut self, id: VolumeId) {
        self.document.remove_volume(id);
        self.overlays.list.retain(|overlay| overlay.id != id);
        self.overlays.is_scene_stale = true;
    }
}
