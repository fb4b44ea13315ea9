//! Where one image lies, in DICOM's millimetres (LPS+).

use dicom_dictionary_std::tags;
use nalgebra::Vector3;

use super::Frame;

/// Cosines that differ by less are the same, but for rounding.
const COSINE_TOLERANCE: f64 = 5e-4;
const RELATIVE_SPACING_TOLERANCE: f64 = 5e-4;

/// No scanner reaches this far, and sums of such numbers stay finite.
pub(super) const MAX_MM: f64 = 1e9;

/// Each part is `None` where the file lacks it, or has nonsense.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Plane {
    /// Columns and rows.
    pub size: [usize; 2],
    /// The centre of the first pixel.
    pub position_mm: Option<Vector3<f64>>,
    /// The directions along a row and down a column.
    pub orientation: Option<[Vector3<f64>; 2]>,
    /// The steps in those directions.
    pub pixel_mm: Option<[f64; 2]>,
    pub thickness_mm: Option<f64>,
    pub between_slices_mm: Option<f64>,
}

impl Plane {
    pub(super) fn of(frame: Frame, size: [usize; 2]) -> Self {
        // Nuclear medicine keeps its geometry with its detector.
        let detector = frame.data_set.item(tags::DETECTOR_INFORMATION_SEQUENCE);
        let position = frame
            .array(tags::PLANE_POSITION_SEQUENCE, tags::IMAGE_POSITION_PATIENT)
            .or_else(|| detector?.array(tags::IMAGE_POSITION_PATIENT));
        let cosines = frame
            .array(tags::PLANE_ORIENTATION_SEQUENCE, tags::IMAGE_ORIENTATION_PATIENT)
            .or_else(|| detector?.array(tags::IMAGE_ORIENTATION_PATIENT));
        let is_length = |mm: &f64| (1.0 / MAX_MM..MAX_MM).contains(mm);
        let pixel_mm = |tag| {
            let [between_rows, between_columns] =
                frame.array(tags::PIXEL_MEASURES_SEQUENCE, tag)?;
            Some([between_columns, between_rows]).filter(|steps| steps.iter().all(is_length))
        };
        let length_mm = |tag| {
            frame.number(tags::PIXEL_MEASURES_SEQUENCE, tag).filter(|mm| is_length(&mm.abs()))
        };
        let spacing_tags =
            [tags::PIXEL_SPACING, tags::IMAGER_PIXEL_SPACING, tags::NOMINAL_SCANNED_PIXEL_SPACING];
        Self {
            size,
            position_mm: position.map(Vector3::from).filter(|position| position.amax() < MAX_MM),
            orientation: cosines.and_then(directions),
            pixel_mm: spacing_tags.into_iter().find_map(pixel_mm),
            thickness_mm: length_mm(tags::SLICE_THICKNESS).map(f64::abs),
            between_slices_mm: length_mm(tags::SPACING_BETWEEN_SLICES),
        }
    }

    /// The orientation, or an axial one.
    pub fn axes(&self) -> [Vector3<f64>; 2] {
        self.orientation.unwrap_or([Vector3::x(), Vector3::y()])
    }

    pub fn normal(&self) -> Vector3<f64> {
        let [along_row, down_column] = self.axes();
        along_row.cross(&down_column).normalize()
    }

    /// What the file says of the distance to the next slice, which only positions can confirm. It
    /// is negative if that lies against the normal.
    pub fn stated_step_mm(&self) -> Option<f64> {
        self.between_slices_mm.or(self.thickness_mm)
    }

    pub fn is_oriented_as(&self, other: &Self) -> bool {
        let mut pairs = self.axes().into_iter().zip(other.axes());
        pairs.all(|(own, other)| (own - other).amax() < COSINE_TOLERANCE)
    }

    pub fn has_pixels_of(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|plane| plane.pixel_mm.unwrap_or_default());
        let is_close =
            |(own, other): (f64, f64)| (own - other).abs() <= RELATIVE_SPACING_TOLERANCE * own;
        self.size == other.size && own.into_iter().zip(others).all(is_close)
    }

    pub fn orientation_name(&self) -> &'static str {
        ["sagittal", "coronal", "axial"][self.normal().iamax()]
    }
}

/// `None` unless they are unit vectors at right angles, but for rounding.
fn directions(cosines: [f64; 6]) -> Option<[Vector3<f64>; 2]> {
    let axes = [&cosines[..3], &cosines[3..]].map(Vector3::from_column_slice);
    let are_units = axes.iter().all(|axis| (axis.norm() - 1.0).abs() < 0.02);
    (are_units && axes[0].dot(&axes[1]).abs() < 0.02).then(|| axes.map(|axis| axis.normalize()))
}
