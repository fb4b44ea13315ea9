//! Keeps a scene true to the label layers that are shown beside the active one.

use anyhow::Result;
use voxcarve_document::{LabelLayerId, LabelLayerInfo};
use voxcarve_raycast::{LabelTexture, Scene};

use crate::scene::styles_of;

/// Identifies the voxels of an inactive layer. The texture's name alone would not, since GL reuses
/// names.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct LayerVoxels {
    id: LabelLayerId,
    revision: u64,
    pub texture: u32,
}

impl LayerVoxels {
    pub fn of(layer: &LabelLayerInfo) -> Option<Self> {
        Some(Self { id: layer.id, revision: layer.revision, texture: layer.texture?.name() })
    }
}

#[derive(PartialEq)]
struct DrawnLayer {
    voxels: LayerVoxels,
    names_revision: u64,
}

#[derive(Default)]
pub(crate) struct OtherLabels(Vec<DrawnLayer>);

impl OtherLabels {
    /// Has the scene draw those of `layers` that are shown and not active.
    pub fn update_scene(&mut self, scene: &mut Scene, layers: Vec<LabelLayerInfo>) -> Result<()> {
        let shown: Vec<_> = layers
            .into_iter()
            .filter(|layer| layer.is_shown && !layer.is_active)
            .filter_map(|layer| Some((LayerVoxels::of(&layer)?, layer.names)))
            .collect();
        let wanted: Vec<_> = (shown.iter())
            .map(|&(voxels, names)| DrawnLayer { voxels, names_revision: names.revision() })
            .collect();
        if wanted != self.0 {
            let textures: Vec<_> = (shown.iter())
                .map(|(voxels, names)| LabelTexture {
                    name: voxels.texture,
                    styles: styles_of(names),
                })
                .collect();
            // A failure leaves the scene with none.
            self.0.clear();
            scene.set_other_labels(&textures)?;
            self.0 = wanted;
        }
        Ok(())
    }
}
