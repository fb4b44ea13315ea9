//! The scene that the VTK benchmark draws, so that the two can be compared.

use std::array::from_fn;

use anyhow::Result;
use voxcarve_canvas::lengths::finest_mm;
use voxcarve_canvas::{Canvas, ScanWithProfile, ViewId};
use voxcarve_document::{Opened, OpenedVolume};
use voxcarve_edit::{Action, Edit, Options, Region};
use voxcarve_gl::{Gl, finish};
use voxcarve_io::Scan;
use voxcarve_raycast::{
    Camera, Effort, Mode, StandardView, TransferFunction, TransferPoint, ViewSettings,
};
use voxcarve_volume::nalgebra::{Isometry3, Matrix4, Vector3};
use voxcarve_volume::{Encoding, Grid, Texels, Volume};

pub const AIR: f64 = -1000.0;
pub const BONE: f64 = 200.0;
pub const BRUSH_RADIUS_VOXELS: f64 = 16.0;

/// Hounsfield units, colour, and opacity per voxel.
const TRANSFER: [(f64, [f32; 3], f32); 7] = [
    (-1000.0, [0.0, 0.0, 0.0], 0.0),
    (-500.0, [0.9, 0.6, 0.45], 0.0),
    (-300.0, [0.9, 0.6, 0.45], 0.2),
    (-150.0, [0.9, 0.6, 0.45], 0.0),
    (150.0, [0.8, 0.3, 0.25], 0.0),
    (300.0, [0.95, 0.9, 0.8], 0.5),
    (1000.0, [1.0, 1.0, 0.95], 0.9),
];

pub fn canvas(gl: &Gl, scan: &Volume, options: Options) -> Result<Canvas> {
    let scan_to_show = ScanWithProfile::new(Opened::new(Scan::from_volume(scan)));
    let mut canvas = Canvas::new(gl, scan_to_show, options)?;
    set_up(&mut canvas.view, scan.grid());
    Ok(canvas)
}

/// Shares a picture of `size` pixels among the 3D view and the three slices.
pub fn show_quad(canvas: &mut Canvas, size: [u32; 2]) {
    for view in ViewId::ALL {
        canvas.set_size(view, Some(size.map(|edge| edge.div_ceil(2))));
    }
}

/// Draws at full resolution and one sample per pixel, as the window does while anything moves.
/// Returns how many pixels were drawn.
pub fn frame(canvas: &mut Canvas) -> Result<u64> {
    let pixels = canvas.draw(Effort::Draft)?.pixels;
    finish(canvas.gl());
    Ok(pixels)
}

fn set_up(view: &mut ViewSettings, grid: &Grid) {
    view.mode = Mode::Composite;
    view.step_voxels = 0.5;
    view.transfer = TransferFunction::new(
        TRANSFER
            .map(|(value, colour, opacity)| TransferPoint::new(value, colour, opacity))
            .to_vec(),
    );
    view.transfer.thickness_mm = finest_mm(grid);
    view.camera = Camera::framing(grid, StandardView::Anterior);
    view.camera.distance_mm =
        (grid.centre_mm() - grid.world_mm([0.0; 3])).norm().max(1.0) / 15_f64.to_radians().sin();
    view.camera.field_of_view_degrees = 30.0 / 1.3;
    set_lighting(view, false);
}

pub fn set_lighting(view: &mut ViewSettings, occlusion_and_shadows: bool) {
    view.lighting.occlusion = occlusion_and_shadows;
    view.lighting.shadows = occlusion_and_shadows;
}

pub fn threshold(level: f64, fill: f64) -> Edit {
    Edit::new("Threshold", !Region::at_least(level), Action::Set(fill))
}

/// A map of z over the whole scan, in floats and at 96³: a ripple of noise, and blobs of both signs.
pub fn statistical_map(scan: &Volume) -> Result<OpenedVolume> {
    const EDGE: usize = 96;
    const BLOBS: usize = 24;
    let steps = Vector3::from(scan.grid().dims().map(|edge| edge as f64 / EDGE as f64));
    let world_from_voxel = scan.grid().world_from_voxel() * Matrix4::new_nonuniform_scaling(&steps);
    // Irrational steps scatter the blobs evenly over the middle of the grid.
    let blobs: [_; BLOBS] = from_fn(|index| {
        let place = |step: f64| EDGE as f64 * (0.2 + 0.6 * (index as f64 * step).fract());
        let peak = if index % 3 == 0 { -7.0 } else { 9.0 };
        (Vector3::new(0.8192, 0.6710, 0.5497).map(place), peak)
    });
    let z = |voxel: [usize; 3]| {
        let at = Vector3::from(voxel.map(|index| index as f64));
        let ripple: f64 = at.iter().map(|along| 0.8 * (0.9 * along).sin()).sum();
        let blob = |&(centre, peak): &(Vector3<f64>, f64)| {
            peak * (-(at - centre).norm_squared() / 20.0).exp()
        };
        ripple + blobs.iter().map(blob).sum::<f64>()
    };
    let grid = Grid::new([EDGE; 3], world_from_voxel)?;
    Ok(OpenedVolume::of_voxels("map", Volume::from_fn(grid, Encoding::F32, z)))
}

/// The scan itself, a little turned and shifted as if it had been taken again.
pub fn second_scan(scan: &Volume) -> Result<OpenedVolume> {
    let grid = scan.grid();
    let turn = Isometry3::rotation(Vector3::new(0.02, 0.01, 0.03)).rotation;
    let mut motion = Isometry3::rotation_wrt_point(turn, grid.centre_mm());
    motion.translation.vector += Vector3::repeat(2.0 * finest_mm(grid));
    let moved = Grid::new(grid.dims(), motion.to_homogeneous() * grid.world_from_voxel())?;
    let texels = scan.try_clone()?.into_texels();
    Ok(OpenedVolume::of_voxels(
        "scan",
        Volume::new(moved, scan.encoding(), scan.scaling(), texels)?,
    ))
}

/// The scan as a cube of 16-bit, 1 mm voxels, interpolated linearly.
pub fn resampled(scan: &Volume, edge: usize) -> Result<Volume> {
    let grid = Grid::with_spacing([edge; 3], [1.0; 3])?;
    let bounds = scan.grid().bounds();
    // `Volume::from_fn` cannot report a lack of memory, so try the allocation first.
    Texels::try_zeroed(Encoding::I16Flipped, grid.voxel_count()).map(std::hint::black_box)?;
    let taps: [Vec<([usize; 2], f64)>; 3] = bounds.end.map(|length| {
        let tap = |index: usize| {
            let at = (index * (length - 1)) as f64 / (edge - 1).max(1) as f64;
            ([at as usize, (at as usize + 1).min(length - 1)], at.fract())
        };
        (0..edge).map(tap).collect()
    });
    let values: Vec<f32> =
        (0..scan.texels().len()).map(|offset| scan.value_at(offset) as f32).collect();
    Ok(Volume::from_fn(grid, Encoding::I16Flipped, |voxel| {
        let [x, y, z] = from_fn(|axis| taps[axis][voxel[axis]]);
        let along_x = |y, z| mix(x, |x| values[bounds.offset_of([x, y, z])].into());
        mix(z, |z| mix(y, |y| along_x(y, z)))
    }))
}

fn mix(([below, above], share): ([usize; 2], f64), value: impl Fn(usize) -> f64) -> f64 {
    value(below) * (1.0 - share) + value(above) * share
}
