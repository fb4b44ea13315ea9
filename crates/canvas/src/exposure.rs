//! A finished picture of a view, made a little at a time so that the window stays alive.

use anyhow::Result;
use voxcarve_raycast::{Effort, Picture, VolumeView};

use crate::canvas::Canvas;
use crate::view_id::ViewId;

/// A larger picture would take too much GPU memory whole. It is drawn in tiles, in one go.
const LARGEST_EDGE: u32 = 4096;

/// What is behind the scan in a picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backdrop {
    AsShown,
    Transparent,
}

pub struct Exposure {
    id: ViewId,
    size: [u32; 2],
    backdrop: Backdrop,
    view: VolumeView,
}

impl Exposure {
    pub fn new(canvas: &Canvas, id: ViewId, size: [u32; 2], backdrop: Backdrop) -> Result<Self> {
        Ok(Self { id, size, backdrop, view: VolumeView::new(canvas.gl())? })
    }

    /// Does a frame's worth of work, and gives the picture once it is done.
    pub fn advance(&mut self, canvas: &mut Canvas) -> Result<Option<Picture>> {
        let mut settings = canvas.view.clone();
        let mut style = canvas.slice_style;
        if self.backdrop == Backdrop::Transparent {
            settings.background = [0.0; 4];
            style.background = [0.0; 4];
        }
        let size = self.size;
        Ok(match self.id {
            ViewId::Slice(axis) => {
                let plane = canvas.slices.plane_at_size(axis, size);
                Some(canvas.scene()?.slice_picture(&plane, &style, size)?)
            }
            ViewId::Volume if size.iter().any(|&edge| edge > LARGEST_EDGE) => {
                Some(canvas.scene()?.picture(&settings, size, Effort::Finished)?)
            }
            ViewId::Volume => {
                let drawn = self.view.draw(canvas.scene()?, &settings, size, Effort::Responsive)?;
                drawn.finished.then(|| self.view.read()).transpose()?
            }
        })
    }
}
