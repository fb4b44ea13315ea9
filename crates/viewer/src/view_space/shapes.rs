//! The clip plane, the box and the cut-out of the 3D view, kept aside to be put back.

use voxcarve_raycast::{ClipPlane, CropBox, CutOut, ViewSettings};

#[derive(Default)]
pub struct ClipShapes {
    pub clip: Option<ClipPlane>,
    crop: Option<CropBox>,
    cut_out: Option<CutOut>,
}

impl ClipShapes {
    pub fn of(view: &ViewSettings) -> Self {
        Self { clip: view.clip, crop: view.crop, cut_out: view.cut_out }
    }

    /// Turns all three off in the view, and keeps them.
    pub fn take_from(view: &mut ViewSettings) -> Self {
        Self { clip: view.clip.take(), crop: view.crop.take(), cut_out: view.cut_out.take() }
    }

    /// Replaces the view's shapes with these.
    pub fn restore(self, view: &mut ViewSettings) {
        view.clip = self.clip;
        view.crop = self.crop;
        view.cut_out = self.cut_out;
    }

    /// Turns each on again, unless the user has made a new one since.
    pub fn put_back(&mut self, view: &mut ViewSettings) {
        view.clip = view.clip.or(self.clip.take());
        view.crop = view.crop.or(self.crop.take());
        view.cut_out = view.cut_out.or(self.cut_out.take());
    }
}
