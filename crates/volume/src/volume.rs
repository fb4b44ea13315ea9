use rayon::prelude::*;

use crate::{
    Binning, Encoding, ExactValues, Grid, Histogram, OutOfMemory, Scaling, Texel, Texels,
    with_texels,
};

/// Why a volume cannot be made from the parts given.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum VolumeError {
    /// The array and the grid differ in size.
    #[error("the grid has {needed} voxels but the array has {given}")]
    Count {
        /// Voxels in the grid.
        needed: usize,
        /// Texels in the array.
        given: usize,
    },
    /// The array's element is not the encoding's.
    #[error("{0:?} voxels do not have the array's {1} bytes each")]
    TexelSize(Encoding, usize),
    /// The scaling cannot be inverted.
    #[error("slope {} and intercept {} must be finite, and the slope not 0", .0.slope, .0.intercept)]
    Scaling(Scaling),
}

/// One 3D array of voxels in host memory, with its grid, encoding and scaling.
#[derive(Clone, Debug, PartialEq)]
pub struct Volume {
    grid: Grid,
    encoding: Encoding,
    scaling: Scaling,
    texels: Texels,
    /// Present if the texels are rounded.
    exact: Option<ExactValues>,
}

impl Volume {
    /// Checks that the parts agree.
    pub fn new(
        grid: Grid,
        encoding: Encoding,
        scaling: Scaling,
        texels: Texels,
    ) -> Result<Self, VolumeError> {
        if texels.len() != grid.voxel_count() {
            return Err(VolumeError::Count { needed: grid.voxel_count(), given: texels.len() });
        }
        if texels.texel_bytes() != encoding.texel_bytes() {
            return Err(VolumeError::TexelSize(encoding, texels.texel_bytes()));
        }
        if !scaling.is_valid() {
            return Err(VolumeError::Scaling(scaling));
        }
        Ok(Self { grid, encoding, scaling, texels, exact: None })
    }

    /// A label layer: one unscaled 16-bit label for each voxel.
    pub fn from_labels(grid: Grid, labels: Vec<u16>) -> Result<Self, VolumeError> {
        Self::new(grid, Encoding::U16, Scaling::IDENTITY, labels.into())
    }

    /// An unscaled volume whose voxels are the nearest to what `value` returns for each index.
    pub fn from_fn(
        grid: Grid,
        encoding: Encoding,
        value: impl Fn([usize; 3]) -> f64 + Sync,
    ) -> Self {
        let [nx, ny, _] = grid.dims();
        let mut texels = Texels::zeroed(encoding, grid.voxel_count());
        with_texels!(&mut texels, texels => {
            texels.par_chunks_mut(nx).enumerate().for_each(|(row, texels)| {
                for (x, texel) in texels.iter_mut().enumerate() {
                    *texel = Texel::from_bits(encoding.encode(value([x, row % ny, row / ny])));
                }
            });
        });
        Self { grid, encoding, scaling: Scaling::IDENTITY, texels, exact: None }
    }

    /// This volume, whose `f32` texels are roundings of these values.
    #[doc(hidden)]
    #[must_use]
    pub fn with_exact_values(self, exact: Option<ExactValues>) -> Self {
        Self { exact, ..self }
    }

    /// The values that its texels are roundings of, if they are rounded.
    #[doc(hidden)]
    pub fn exact_values(&self) -> Option<&ExactValues> {
        self.exact.as_ref()
    }

    /// As [`Clone::clone`], for a volume that may not fit in memory twice.
    #[doc(hidden)]
    pub fn try_clone(&self) -> Result<Self, OutOfMemory> {
        Ok(Self { texels: self.texels.try_clone()?, exact: self.exact.clone(), ..*self })
    }

    /// A bound in the scan's units, as it is compared with this volume's values.
    #[doc(hidden)]
    pub fn comparable(&self, bound: f64) -> f64 {
        if self.exact.is_some() { bound } else { self.encoding.comparable(bound, self.scaling) }
    }

    /// The size and the affine.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// How texels represent stored values.
    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    /// How stored values become the scan's units.
    pub fn scaling(&self) -> Scaling {
        self.scaling
    }

    /// The voxels, x fastest.
    pub fn texels(&self) -> &Texels {
        &self.texels
    }

    /// Takes the voxels out, without a copy.
    pub fn into_texels(self) -> Texels {
        self.texels
    }

    /// A voxel in the scan's units, or `None` outside the grid.
    pub fn value(&self, voxel: [usize; 3]) -> Option<f64> {
        let bounds = self.grid.bounds();
        bounds.contains(voxel).then(|| self.value_at(bounds.offset_of(voxel)))
    }

    /// The voxel at an offset in file order, in the scan's units. Panics past the end.
    #[inline]
    #[doc(hidden)]
    pub fn value_at(&self, offset: usize) -> f64 {
        match &self.exact {
            Some(exact) => self.exact_value_at(exact, offset),
            None => self.shown_value_at(offset),
        }
    }

    /// Kept out of line, so that loops over the usual types stay small.
    #[inline(never)]
    fn exact_value_at(&self, exact: &ExactValues, offset: usize) -> f64 {
        self.scaling.value(exact.stored(offset, f32::from_bits(self.texels.bits(offset))))
    }

    /// As [`Self::value`], but from the texel alone, which is what a picture shows.
    #[doc(hidden)]
    pub fn shown_value(&self, voxel: [usize; 3]) -> Option<f64> {
        let bounds = self.grid.bounds();
        bounds.contains(voxel).then(|| self.shown_value_at(bounds.offset_of(voxel)))
    }

    /// As [`Self::value_at`], but from the texel alone.
    #[inline]
    #[doc(hidden)]
    pub fn shown_value_at(&self, offset: usize) -> f64 {
        self.scaling.value(self.encoding.decode(self.texels.bits(offset)).into())
    }

    /// The least and the greatest finite value, if any voxel is finite.
    pub fn value_range(&self) -> Option<[f64; 2]> {
        self.texels.stored_range(self.encoding).map(|stored| self.scaling.value_range(stored))
    }

    /// Counts the finite values within `range` in `bins` equal bins, kept from 1 to 4096.
    pub fn histogram(&self, range: [f64; 2], bins: usize) -> Histogram {
        let binning = Binning::new(range, bins, self.scaling);
        binning.histogram(binning.count(&self.texels, self.encoding))
    }
}
