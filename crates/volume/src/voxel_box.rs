use std::array::from_fn;

/// A box of voxel indices, from `min` up to but not including `end`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct VoxelBox {
    /// The first voxel on each axis.
    pub min: [usize; 3],
    /// One past the last voxel on each axis.
    pub end: [usize; 3],
}

impl VoxelBox {
    /// The box that holds no voxel.
    pub const EMPTY: Self = Self { min: [0; 3], end: [0; 3] };

    /// Every voxel of a grid of this size.
    pub fn whole(dims: [usize; 3]) -> Self {
        Self { min: [0; 3], end: dims }
    }

    /// The smallest box around the voxels of a grid that are wanted, if there are any.
    #[doc(hidden)]
    pub fn around(dims: [usize; 3], is_wanted: impl Fn([usize; 3]) -> bool) -> Option<Self> {
        let of_row = |(y, z)| {
            let first = (0..dims[0]).find(|&x| is_wanted([x, y, z]))?;
            let last = (0..dims[0]).rfind(|&x| is_wanted([x, y, z]))?;
            Some(Self { min: [first, y, z], end: [last + 1, y + 1, z + 1] })
        };
        Self::whole(dims).rows().filter_map(of_row).reduce(|a, b| a.union(&b))
    }

    /// Voxels along each axis.
    pub fn size(&self) -> [usize; 3] {
        from_fn(|axis| self.end[axis].saturating_sub(self.min[axis]))
    }

    /// The number of voxels inside.
    pub fn voxel_count(&self) -> usize {
        self.size().into_iter().fold(1, usize::saturating_mul)
    }

    /// Whether no voxel is inside.
    pub fn is_empty(&self) -> bool {
        self.size().contains(&0)
    }

    /// Whether `voxel` is inside.
    pub fn contains(&self, voxel: [usize; 3]) -> bool {
        (0..3).all(|axis| (self.min[axis]..self.end[axis]).contains(&voxel[axis]))
    }

    /// Whether every voxel of `other` is inside.
    pub fn encloses(&self, other: &Self) -> bool {
        other.is_empty() || self.intersection(other) == *other
    }

    /// The smallest box around both.
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        if self.is_empty() {
            return *other;
        }
        if other.is_empty() {
            return *self;
        }
        Self {
            min: from_fn(|axis| self.min[axis].min(other.min[axis])),
            end: from_fn(|axis| self.end[axis].max(other.end[axis])),
        }
    }

    /// The voxels in both.
    #[must_use]
    pub fn intersection(&self, other: &Self) -> Self {
        let shared = Self {
            min: from_fn(|axis| self.min[axis].max(other.min[axis])),
            end: from_fn(|axis| self.end[axis].min(other.end[axis])),
        };
        if shared.is_empty() { Self::EMPTY } else { shared }
    }

    /// This box with a margin on every side, kept within a grid of size `dims`.
    #[must_use]
    pub fn grown(&self, margin: [usize; 3], dims: [usize; 3]) -> Self {
        if self.is_empty() {
            return Self::EMPTY;
        }
        Self {
            min: from_fn(|axis| self.min[axis].saturating_sub(margin[axis])),
            end: from_fn(|axis| self.end[axis].saturating_add(margin[axis]).min(dims[axis])),
        }
    }

    /// The `(y, z)` of each row, in file order.
    pub fn rows(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let Self { min, end } = if self.is_empty() { Self::EMPTY } else { *self };
        (min[2]..end[2]).flat_map(move |z| (min[1]..end[1]).map(move |y| (y, z)))
    }

    /// Each voxel, in file order.
    pub fn voxels(&self) -> impl Iterator<Item = [usize; 3]> + use<> {
        let along_x = self.min[0]..self.end[0];
        self.rows().flat_map(move |(y, z)| along_x.clone().map(move |x| [x, y, z]))
    }

    /// Where `voxel` is in an array that holds just this box, x fastest.
    #[inline]
    #[doc(hidden)]
    pub fn offset_of(&self, [x, y, z]: [usize; 3]) -> usize {
        let [width, height, _] = self.size();
        ((z - self.min[2]) * height + y - self.min[1]) * width + x - self.min[0]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn empty_boxes_do_not_stretch_a_union() {
        let far = VoxelBox { min: [5; 3], end: [7; 3] };
        assert_eq!(VoxelBox::EMPTY.union(&far), far);
        assert_eq!(far.intersection(&VoxelBox::whole([5; 3])), VoxelBox::EMPTY);
        assert_eq!(far.grown([6, 1, 0], [8; 3]), VoxelBox { min: [0, 4, 5], end: [8, 8, 7] });
    }

    #[test]
    fn voxels_come_in_offset_order() {
        let bounds = VoxelBox { min: [1, 2, 3], end: [4, 4, 5] };
        assert!(bounds.voxels().map(|voxel| bounds.offset_of(voxel)).eq(0..12));
    }
}
