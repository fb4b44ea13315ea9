use voxcarve_volume::WorldAxis;

/// One of the four views.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ViewId {
    Slice(WorldAxis),
    Volume,
}

impl ViewId {
    /// In reading order of the quad layout, which is 3D Slicer's.
    pub const ALL: [Self; 4] = [
        Self::Slice(WorldAxis::Axial),
        Self::Volume,
        Self::Slice(WorldAxis::Coronal),
        Self::Slice(WorldAxis::Sagittal),
    ];

    pub fn index(self) -> usize {
        match self {
            Self::Slice(axis) => axis as usize,
            Self::Volume => 3,
        }
    }

    pub fn name(self) -> &'static str {
        ["Sagittal", "Coronal", "Axial", "3D"][self.index()]
    }
}
