//! A finished picture of a view, made a little at a time so that the window stays alive.

use anyhow::Result;
use voxcarve_raycast::{Effort, Picture, VolumeView};

use super::{Canvas, ViewId};

/// A larger picture would take too much GPU memory whole. It is drawn in tiles, in one go.
const LARGEST_EDGE: u32 = 4096;

pub struct Exposure {
    id: ViewId,
    size: [u32; 2],
    transparent: bool,
    view: VolumeView,
}

impl Exposure {
    pub fn new(canvas: &Canvas, id: ViewId, size: [u32; 2], transparent: bool) -> Result<Self> {
        Ok(Self { id, size, transparent, view: VolumeView::new(canvas.gl())? })
    }

    /// Does a frame's worth of work, and gives the picture once it is done.
    pub fn advance(&mut self, canvas: &mut Canvas) -> Result<Option<Picture>> {
        let (mut settings, mut style) = (canvas.view.clone(), canvas.slice_style);
        if self.transparent {
            (settings.background, style.background) = Default::default();
        }
        let (scene, size) = (&mut canvas.scene, self.size);
        Ok(match self.id {
            ViewId::Slice(axis) => {
                Some(scene.slice_picture(&canvas.slices.plane_at_size(axis, size), &style, size)?)
            }
            ViewId::Volume if size.iter().any(|&edge| edge > LARGEST_EDGE) => {
                Some(scene.picture(&settings, size, Effort::Finished)?)
            }
            ViewId::Volume => {
                let drawn = self.view.draw(scene, &settings, size, Effort::Responsive)?;
                drawn.finished.then(|| self.view.read()).transpose()?
            }
        })
    }
}
