//! Resampling, against SciPy's values and between the back ends.

use bytemuck::{Pod, cast_slice, pod_collect_to_vec};
use nalgebra::Matrix4;
use voxcarve_edit::{Backend, Error, Interpolation, Resampler, Resampling};
use voxcarve_volume::{ByteOrder, Grid, GridMap, Progress, VoxelFormat, VoxelType};

use super::rig::{cubes, speckled};

/// SciPy's `affine_transform` of [`speckled`] voxels from [`sheared`] to [`oblique`], with order
/// 0, the mode `grid-constant` and -1 outside.
pub const SCIPY_NEAREST: [i16; 72] = [
    464, 426, 530, 280, 343, 303, 502, 569, 530, 594, 594, 656, 608, 608, 674, 634, 697, 697, -1,
    714, 779, 779, 738, -1, 570, 426, 388, 491, 452, 514, 675, 675, 741, 702, 765, 554, 713, 780,
    780, 845, 805, 867, -1, 925, 885, 845, 949, 908, 533, 533, 599, 561, 624, 624, 781, 848, 848,
    913, 663, 725, 924, 886, 952, 913, 16, 976, 30, 30, 991, 56, 16, 78,
];

/// The same with order 1 and the mode `nearest`. It is -1 wherever [`SCIPY_NEAREST`] is.
const SCIPY_LINEAR: [f64; 72] = [
    368.339, 374.330, 379.628, 384.235, 388.150, 391.373, 502.943, 508.740, 513.846, 518.260,
    521.981, 525.011, 624.487, 643.897, 648.810, 653.030, 656.559, 629.831, -1.000, 753.215,
    743.715, 788.548, 745.102, -1.000, 492.766, 499.008, 504.558, 509.415, 513.581, 517.055,
    626.836, 632.885, 638.241, 642.906, 646.879, 650.160, 761.094, 767.508, 772.672, 777.144,
    780.924, 784.012, -1.000, 761.532, 819.034, 885.433, 915.714, 880.511, 649.634, 624.050,
    629.851, 634.960, 639.377, 655.461, 751.093, 757.393, 763.001, 767.917, 769.478, 775.674,
    885.376, 891.483, 896.898, 683.529, 581.366, 780.004, 432.884, 487.936, 567.130, 167.800,
    158.385, 292.749,
];

fn placed(dims: [usize; 3], rows: [[f64; 4]; 3]) -> Grid {
    let numbers = rows.into_iter().flatten().chain([0.0, 0.0, 0.0, 1.0]);
    Grid::new(dims, Matrix4::from_row_iterator(numbers)).unwrap()
}

pub fn sheared(dims: [usize; 3]) -> Grid {
    placed(dims, [[-1.5, 0.25, 0.0, 4.0], [0.0, 2.0, 0.625, -3.0], [0.125, 0.0, 2.5, -2.0]])
}

pub fn oblique(dims: [usize; 3]) -> Grid {
    let rows =
        [[1.25, -0.75, 0.375, -2.03], [0.875, 1.375, -0.5, -1.07], [-0.25, 0.625, 2.25, 0.11]];
    placed(dims, rows)
}

fn resampling(source: &Grid, target: &Grid, voxel_type: VoxelType) -> Resampling {
    Resampling {
        map: GridMap::new(source, target).unwrap(),
        format: VoxelFormat { voxel_type, byte_order: ByteOrder::NATIVE },
        interpolation: Interpolation::Linear,
        background: -1.0,
    }
}

fn run<T: Pod>(backend: Backend, resampling: &Resampling, source: &[T]) -> Vec<T> {
    let voxels: usize = resampling.map.target_dims().iter().product();
    let mut target = vec![0xab; voxels * resampling.format.voxel_type.bytes()];
    let mut resampler = Resampler::new(backend).unwrap();
    resampler.run(resampling, cast_slice(source), &mut target, &Progress::default()).unwrap();
    assert_eq!(resampler.backend(), backend);
    pod_collect_to_vec(&target)
}

fn ragged_values_are_scipys(backend: Backend) {
    let volume = speckled(sheared([6, 5, 4]));
    let doubles = Vec::from_iter((0..120).map(|offset| volume.value_at(offset)));
    let shorts = Vec::from_iter(doubles.iter().map(|&value| value as i16));
    let of = |voxel_type| resampling(volume.grid(), &oblique([6, 4, 3]), voxel_type);

    let nearest = Resampling { interpolation: Interpolation::Nearest, ..of(VoxelType::I16) };
    assert_eq!(run(backend, &nearest, &shorts), SCIPY_NEAREST);
    assert_eq!(
        run(backend, &of(VoxelType::I16), &shorts),
        SCIPY_LINEAR.map(|it| it.round() as i16)
    );
    for (found, expected) in run(backend, &of(VoxelType::F64), &doubles).iter().zip(SCIPY_LINEAR) {
        assert!((found - expected).abs() < 6e-4, "{found} is not {expected}");
    }
}

/// The voxels are arbitrary bytes, so they include NaN and values at the ends of each range.
fn ragged_types_and_byte_orders_agree(backend: Backend) {
    use VoxelType::*;
    let source = sheared([37, 11, 9]);
    let middle = Matrix4::new_translation(&[-30.0, -10.0, 0.0].into());
    let target = Grid::new([35, 13, 11], middle * oblique([1; 3]).world_from_voxel()).unwrap();
    let types = [U8, I8, U16, I16, U32, I32, U64, I64, F32, F64, Rgb, Rgba, Complex64, Complex128];
    for voxel_type in types {
        let count = source.voxel_count() * voxel_type.bytes();
        let noise = |at: u64| (at.pow(2).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as u8;
        let byte = |at: u64| if at % 4000 < 900 { 0xff } else { noise(at) };
        let native = Vec::from_iter((0..count as u64).map(byte));
        for interpolation in [Interpolation::Linear, Interpolation::Nearest] {
            let mut resampling =
                Resampling { interpolation, ..resampling(&source, &target, voxel_type) };
            let format = resampling.format;
            let mut expected = run(Backend::Cpu, &resampling, &native);
            assert!(
                run(backend, &resampling, &native) == expected,
                "{voxel_type:?} {interpolation:?}"
            );

            let mut big_endian = native.clone();
            format.reorder(&mut big_endian, ByteOrder::Big);
            format.reorder(&mut expected, ByteOrder::Big);
            resampling.format.byte_order = ByteOrder::Big;
            assert!(
                run(backend, &resampling, &big_endian) == expected,
                "big-endian {voxel_type:?}"
            );
        }
    }
}

fn halves_keep_precision_channels_and_holes_apart(backend: Backend) {
    let quarters =
        placed([5, 1, 1], [[0.5, 0.0, 0.0, -0.25], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]]);
    let of = |voxel_type| resampling(&cubes([2, 1, 1]), &quarters, voxel_type);
    let big = 1_i64 << 40;
    assert_eq!(
        run(backend, &of(VoxelType::I64), &[big, big + 4]),
        [big, big + 1, big + 3, big + 4, -1]
    );
    assert_eq!(run(backend, &of(VoxelType::U8), &[0_u8, 2]), [0, 0, 2, 2, 0]);
    let colours = run(backend, &of(VoxelType::Rgb), &[[0_u8, 80, 255], [40, 0, 255]]);
    assert_eq!(colours, [[0, 80, 255], [10, 60, 255], [30, 20, 255], [40, 0, 255], [0; 3]]);
    let hole = run(backend, &of(VoxelType::F32), &[f32::NAN, 8.0]);
    assert!(hole[0].is_nan() && hole[1].is_nan() && hole[2..] == [8.0, 8.0, -1.0], "{hole:?}");
}

/// The target is made in more than one slab.
fn a_large_target_has_no_seam_and_can_be_cancelled(backend: Backend) {
    let [nx, ny, nz] = [1024, 1024, 35];
    let source =
        placed([1, 1, 2], [[4e3, 0.0, 0.0, 0.0], [0.0, 4e3, 0.0, 0.0], [0.0, 0.0, 40.0, 0.0]]);
    let resampling = resampling(&source, &cubes([nx, ny, nz]), VoxelType::U8);
    let mut target = run(backend, &resampling, &[0_u8, 200]);
    for (z, plane) in target.chunks(nx * ny).enumerate() {
        assert!(plane.iter().all(|&value| usize::from(value) == 5 * z), "plane {z}");
    }
    let progress = Progress::default();
    progress.cancel();
    let stopped =
        Resampler::new(backend).unwrap().run(&resampling, &[0, 200], &mut target, &progress);
    assert!(matches!(stopped, Err(Error::Cancelled)));
}

on_each_backend!(
    ragged_values_are_scipys,
    ragged_types_and_byte_orders_agree,
    halves_keep_precision_channels_and_holes_apart,
    a_large_target_has_no_seam_and_can_be_cancelled,
);
