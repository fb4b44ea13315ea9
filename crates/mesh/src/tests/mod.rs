mod printing;

use std::collections::{HashMap, HashSet};
use std::f64::consts::PI;

use voxcarve_volume::{Encoding, Grid, Progress, Volume};

use super::*;

fn mesh(grid: Grid, surface: Surface, value: impl Fn([usize; 3]) -> f64 + Sync) -> Mesh {
    let volume = Volume::from_fn(grid, Encoding::F32, value);
    plain_mesh(volume, surface).unwrap()
}

fn plain_mesh(volume: Volume, surface: Surface) -> Result<Mesh, MeshError> {
    Mesher::new(volume).mesh(surface, &MeshOptions::default(), &Progress::default())
}

fn cube(edge: usize) -> Grid {
    Grid::with_spacing([edge; 3], [1.0; 3]).unwrap()
}

fn from_centre(voxel: [usize; 3]) -> f64 {
    Vector3::from(voxel.map(|at| at as f64 - 15.3)).norm()
}

/// Around each vertex the triangles form one closed fan, and no two vertices coincide.
#[track_caller]
fn assert_closed_manifold(mesh: &Mesh) {
    let mut fans = vec![HashMap::new(); mesh.vertices_mm.len()];
    for &[a, b, c] in &mesh.triangles {
        for [hub, from, to] in [[a, b, c], [b, c, a], [c, a, b]] {
            assert_eq!(fans[hub as usize].insert(from, to), None, "an edge is used twice");
        }
    }
    for fan in fans {
        let start = *fan.keys().next().unwrap();
        let walk = std::iter::successors(Some(fan[&start]), |at| Some(fan[at]));
        assert_eq!(walk.take(fan.len()).position(|at| at == start), Some(fan.len() - 1));
    }
    let places: HashSet<_> = mesh.vertices_mm.iter().map(|at| at.map(f32::to_bits)).collect();
    assert_eq!(places.len(), mesh.vertices_mm.len());
    assert!(mesh.volume_ml() > 0.0);
}

#[test]
fn every_pair_of_neighbouring_cubes_is_closed_and_manifold() {
    for dims in [[3, 2, 2], [2, 3, 2], [2, 2, 3]] {
        let grid = Grid::with_spacing(dims, [1.0; 3]).unwrap();
        for pattern in 1..1u32 << 12 {
            let bit = |voxel| f64::from(pattern >> grid.bounds().offset_of(voxel) & 1);
            assert_closed_manifold(&mesh(grid, Surface::Label(1), bit));
        }
    }
}

#[test]
fn noise_with_nan_infinity_and_values_at_the_level_is_closed_and_manifold() {
    let values = [0.0, 1.0, 1.0, 2.0, f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 7.0];
    let grid = cube(14);
    let pick = |offset: u64| (offset * offset).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 61;
    let bits: Vec<_> =
        (0..14 * 14 * 14).map(|offset| (values[pick(offset) as usize] as f32).to_bits()).collect();
    let volume = Volume::new(grid, Encoding::F32, Default::default(), bits.into()).unwrap();
    let mut mesh = plain_mesh(volume, Surface::Level(1.0)).unwrap();
    assert_closed_manifold(&mesh);
    mesh.smooth(20, &Progress::default()).unwrap();
    assert_closed_manifold(&mesh);
}

#[test]
fn a_ball_has_its_volume_whichever_axes_are_mirrored() {
    for mirrored in 0..8 {
        let spacing =
            [0, 1, 2].map(|axis| [0.5, 1.0, 3.0][axis] * [1.0, -1.0][mirrored >> axis & 1]);
        let grid = Grid::with_spacing([32; 3], spacing).unwrap();
        let ball = mesh(grid, Surface::Level(-12.0), |voxel| -from_centre(voxel));
        let expected_ml = 4.0 / 3.0 * PI * 12f64.powi(3) * grid.voxel_ml();
        assert!((ball.volume_ml() / expected_ml - 1.0).abs() < 0.005, "{}", ball.volume_ml());
    }
}

/// The mask holds 64 voxels of a row in a word, and this moves a shape across the ends of two.
#[test]
fn a_shape_has_the_same_triangles_anywhere_along_a_row() {
    let shape = |width: usize| {
        let grid = Grid::with_spacing([width, 3, 3], [1.0; 3]).unwrap();
        let is_inside =
            |[x, y, z]: [usize; 3]| x + 5 >= width && !(width - x + y * z).is_multiple_of(3);
        mesh(grid, Surface::Level(0.5), |voxel| is_inside(voxel).into())
    };
    let at_start = shape(5);
    assert_closed_manifold(&at_start);
    for width in 6..135 {
        let moved = shape(width);
        let moved_back = moved.vertices_mm.iter().map(|&[x, y, z]| [x - (width - 5) as f32, y, z]);
        assert_eq!(Vec::from_iter(moved_back), at_start.vertices_mm, "{width} wide");
        assert_eq!(moved.triangles, at_start.triangles, "{width} wide");
    }
}

#[test]
fn a_full_scan_closes_at_its_outer_faces() {
    let slab = mesh(Grid::with_spacing([5, 4, 1], [1.0; 3]).unwrap(), Surface::Level(0.0), |_| 9.0);
    assert_closed_manifold(&slab);
    let along = |axis: usize| slab.vertices_mm.iter().map(move |at| at[axis]);
    assert_eq!([0, 1, 2].map(|axis| along(axis).fold(9.0, f32::min)), [-0.5; 3]);
    assert_eq!([0, 1, 2].map(|axis| along(axis).fold(0.0, f32::max)), [4.5, 3.5, 0.5]);
}

#[test]
fn smoothing_rounds_a_label_and_keeps_its_volume() {
    for radius in [0.6, 12.0] {
        let mut ball =
            mesh(cube(32), Surface::Label(1), |voxel| (from_centre(voxel) < radius).into());
        let volume_ml = ball.volume_ml();
        let rough_mm2 = ball.area_mm2();
        ball.smooth(20, &Progress::default()).unwrap();
        assert_closed_manifold(&ball);
        assert!((ball.volume_ml() / volume_ml - 1.0).abs() < 1e-4, "radius {radius}");
        if radius > 1.0 {
            let sphere_mm2 = 4.0 * PI * radius * radius;
            assert!(rough_mm2 > 1.07 * sphere_mm2 && ball.area_mm2() < 1.01 * sphere_mm2);
        }
    }
}

/// Beside a large ball, which would otherwise make up the volume that a thin part loses.
#[test]
fn smoothing_keeps_the_width_of_thin_parts() {
    type Shape = fn([usize; 3]) -> bool;
    let parts: [(&str, Shape, f64); 8] = [
        ("vessel", |[x, y, z]| x > 20 && y == 15 && z == 15, 1.0),
        ("wider vessel", |[x, y, z]| x > 20 && y / 2 == 7 && z / 2 == 7, 2.0),
        ("slanting vessel", |[x, y, z]| x > 32 && y == x - 32 && z == 15, 1.0),
        ("sheet", |[x, _, z]| x > 20 && z == 15, 1.0),
        ("lone voxel", |voxel| voxel == [46, 15, 15], 1.0),
        ("small plate", |[x, y, z]| x / 4 == 11 && y / 4 == 3 && z == 15, 1.0),
        ("canal", |[x, y, z]| x > 32 && (y != 15 || z != 15), 1.0),
        ("gap", |[x, _, z]| x > 32 && z != 15, 1.0),
    ];
    for spacing in [[1.0; 3], [0.4, -0.4, 3.0], [5.0, 0.5, 0.5]] {
        let grid = Grid::with_spacing([62, 32, 32], spacing).unwrap();
        for (name, is_in_part, width) in parts {
            let is_inside = |voxel| from_centre(voxel) < 12.0 || is_in_part(voxel);
            let rough = mesh(grid, Surface::Label(1), |voxel| is_inside(voxel).into());
            let voxel =
                |at: &[f32; 3]| grid.voxel_from_world().transform_point(&at.map(f64::from).into());
            for passes in [1, 20, 100] {
                let mut smooth = rough.clone();
                smooth.smooth(passes, &Progress::default()).unwrap();
                let heights = smooth.vertices_mm.iter().map(voxel).filter_map(|at| {
                    let is_middle = (at - Vector3::new(46.0, 15.0, 15.0)).coords.amax() < 4.0;
                    is_middle.then_some(at.z)
                });
                let found = heights.clone().fold(0.0, f64::max) - heights.fold(99.0, f64::min);
                assert!(
                    (0.85..1.12).contains(&(found / width)),
                    "{name}, {spacing:?}, {passes}: {found}"
                );
            }
        }
    }
}

#[test]
fn smoothing_does_not_swell_a_small_plate_on_its_own() {
    for (edge, thickness) in [(2, 1), (4, 1), (6, 1), (10, 1), (6, 2)] {
        for passes in [5, 20, 100] {
            let grid = Grid::with_spacing([edge, edge, thickness], [1.0; 3]).unwrap();
            let mut plate = mesh(grid, Surface::Label(1), |_| 1.0);
            let volume_ml = plate.volume_ml();
            plate.smooth(passes, &Progress::default()).unwrap();
            let heights = plate.vertices_mm.iter().map(|at| at[2]);
            let found = heights.clone().fold(0.0, f32::max) - heights.fold(0.0, f32::min);
            let swelling = found / thickness as f32;
            assert!((1.0..1.04).contains(&swelling), "{edge} wide, {passes} passes: {found}");
            assert!((plate.volume_ml() / volume_ml - 1.0).abs() < 1e-4);
        }
    }
}

#[test]
fn smoothing_takes_the_steps_out_of_a_thin_slanting_sheet() {
    let height = |x: f64, y: f64| 0.3 * x + 0.2 * y + 6.0;
    let is_in_sheet = |[x, y, z]: [usize; 3]| z as f64 == height(x as f64, y as f64).round();
    let mut sheet = mesh(cube(32), Surface::Label(1), |voxel| is_in_sheet(voxel).into());
    let unevenness = |sheet: &Mesh| {
        let points = sheet.vertices_mm.iter().map(|at| at.map(f64::from));
        let inner = points.filter(|[x, y, _]| (x - 16.0).abs() < 10.0 && (y - 16.0).abs() < 10.0);
        let errors: Vec<_> = inner.map(|[x, y, z]| (z - height(x, y)).abs() - 0.5).collect();
        (errors.iter().map(|error| error * error).sum::<f64>() / errors.len() as f64).sqrt()
    };
    let rough = unevenness(&sheet);
    sheet.smooth(20, &Progress::default()).unwrap();
    assert!(unevenness(&sheet) < 0.5 * rough, "{} of {rough}", unevenness(&sheet));
}

#[test]
fn a_level_that_nothing_reaches_is_named() {
    let volume = Volume::from_fn(cube(2), Encoding::U8, |_| 1.0);
    for level in [2.0, f64::NAN] {
        let error = plain_mesh(volume.clone(), Surface::Level(level)).unwrap_err();
        assert!(error.to_string().contains(&format!("a value of {level} or more")));
    }
}

#[test]
fn a_cancelled_save_leaves_the_old_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("old.STL");
    let progress = Progress::default();
    std::fs::write(&path, "old").unwrap();
    progress.cancel();
    let saved = mesh(cube(1), Surface::Label(1), |_| 1.0).save(&path, &progress);
    assert!(matches!(saved, Err(MeshError::Cancelled)));
    assert_eq!(std::fs::read(&path).unwrap(), b"old");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}
