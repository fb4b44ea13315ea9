//! Solid, reduced and cut meshes.

use super::*;

fn made(
    grid: Grid,
    options: &MeshOptions,
    is_inside: impl Fn([usize; 3]) -> bool + Sync,
) -> Result<Mesh, MeshError> {
    let volume = Volume::from_fn(grid, Encoding::U8, |voxel| is_inside(voxel).into());
    Mesher::new(volume).mesh(Surface::Label(1), options, &Progress::default())
}

fn reduced(mesh: &Mesh, most: usize) -> Mesh {
    let mut reduced = mesh.clone();
    reduced.reduce(most, &Progress::default()).unwrap();
    reduced.separate_coincident_vertices().unwrap();
    assert_closed_manifold(&reduced);
    assert!(reduced.triangles.len() <= most);
    let change = reduced.volume_ml() / mesh.volume_ml() - 1.0;
    assert!(change.abs() < 0.03, "{change} at {most}");
    reduced
}

/// The handles of a mesh of one shell, by Euler's formula.
fn handles(mesh: &Mesh) -> usize {
    (mesh.triangles.len() / 2 + 2 - mesh.vertices_mm.len()) / 2
}

fn is_noise([x, y, z]: [usize; 3], eighths: u64) -> bool {
    let offset = (x + 64 * (y + 64 * z)) as u64;
    (offset * offset).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 61 < eighths
}

#[test]
fn a_solid_is_the_largest_piece_without_its_cavities_or_what_is_in_them() {
    let is_inside = |voxel| {
        let radius = from_centre(voxel);
        (10.0..12.0).contains(&radius) || radius < 4.0 || voxel == [1, 1, 1]
    };
    for spacing in [[1.0; 3], [-0.5, 1.0, 2.0]] {
        let grid = Grid::with_spacing([32; 3], spacing).unwrap();
        let plain = MeshOptions::default();
        let whole = made(grid, &plain, is_inside).unwrap();
        assert_eq!(whole.figures().unwrap().shells(), "3 pieces, 1 cavity");
        let solid = made(grid, &MeshOptions { solid: true, ..plain.clone() }, is_inside).unwrap();
        assert_eq!(solid.figures().unwrap().shells(), "1 piece");
        assert!(solid == made(grid, &plain, |voxel| from_centre(voxel) < 12.0).unwrap());
    }
}

#[test]
fn thick_and_thin_shapes_reduce_to_one_closed_piece_of_the_same_volume() {
    type Shape = fn([usize; 3]) -> bool;
    let shapes: [(&str, Shape); 6] = [
        ("ball", |voxel| from_centre(voxel) < 12.0),
        ("block", |_| true),
        ("sheet", |[_, _, z]| z == 15),
        ("cross of threads", |[x, y, z]| z == 15 && (x == 15 || y == 15)),
        ("sieve", |[x, y, z]| z / 2 == 7 && (x % 4 != 2 || y % 4 != 2)),
        ("sponge", |voxel| from_centre(voxel) < 12.0 && is_noise(voxel, 6)),
    ];
    let grid = Grid::with_spacing([32; 3], [-0.5, 0.5, 1.5]).unwrap();
    for (name, shape) in shapes {
        for smoothing_passes in [0, 20] {
            let options = MeshOptions { solid: true, smoothing_passes, ..MeshOptions::default() };
            let mesh = made(grid, &options, shape).unwrap();
            for most in [2001, 300, 60] {
                println!("{name}, {smoothing_passes} passes, {most} triangles");
                assert_eq!(reduced(&mesh, most).figures().unwrap().shells(), "1 piece");
            }
        }
    }
}

#[test]
fn a_reduced_ball_stays_round_and_a_thin_ring_stays_a_ring() {
    let ball = reduced(&mesh(cube(32), Surface::Level(-12.0), |voxel| -from_centre(voxel)), 300);
    for vertex in &ball.vertices_mm {
        let radius = Vector3::from(vertex.map(|mm| mm - 15.3)).norm();
        assert!((radius - 12.0).abs() < 0.35, "{radius}");
    }
    let from_ring = |[x, y, z]: [usize; 3]| (from_centre([x, y, 15]) - 13.0).hypot(z as f64 - 15.3);
    let ring = mesh(cube(32), Surface::Level(-1.2), |voxel| -from_ring(voxel));
    assert_eq!(handles(&reduced(&ring, 100)), 1);
}

#[test]
fn specks_give_way_but_too_few_triangles_for_the_pieces_is_an_error() {
    let plain = MeshOptions::default();
    let is_speck = |voxel: [usize; 3]| voxel.iter().all(|at| at % 6 == 0);
    let specked = made(cube(32), &plain, |voxel| from_centre(voxel) < 12.0 || is_speck(voxel));
    assert_eq!(reduced(&specked.unwrap(), 100).figures().unwrap().pieces, 1);

    let mut specks = made(cube(32), &plain, is_speck).unwrap();
    let before = specks.clone();
    let error = specks.reduce(100, &Progress::default()).unwrap_err();
    let MeshError::TooFewTriangles { asked: 100, reached } = error else { panic!("{error}") };
    assert!(specks == before);
    reduced(&specks, reached);
}

fn half_space(point_mm: [f64; 3], normal: [f64; 3]) -> HalfSpace {
    HalfSpace { point_mm, normal }
}

#[test]
fn cuts_are_flat_and_closed_however_the_mesh_is_smoothed_and_reduced() {
    let centre = [15.0; 3];
    let corner = [0, 1, 2].map(|axis| half_space(centre, Vector3::ith(axis, 1.0).into()));
    let cuts = [
        (vec![vec![half_space(centre, [0.0, 0.0, 1.0])]], 0.5),
        (vec![vec![half_space(centre, [1.0, -2.0, 0.7])]], 0.5),
        (vec![corner.to_vec()], 0.875),
        (corner.map(|wall| vec![wall]).to_vec(), 0.125),
    ];
    let radius = |at: Vector3<f64>| at.add_scalar(-15.0).norm();
    let is_in_ball = |voxel: [usize; 3]| radius(voxel.map(|at| at as f64).into()) < 12.0;
    let whole_ml = made(cube(32), &MeshOptions::default(), is_in_ball).unwrap().volume_ml();
    for (hidden, share) in cuts {
        for (smoothing_passes, most_triangles) in [(0, None), (20, None), (20, Some(200))] {
            let hidden = hidden.clone();
            let options = MeshOptions { hidden, solid: false, smoothing_passes, most_triangles };
            let mesh = made(cube(32), &options, is_in_ball).unwrap();
            assert_closed_manifold(&mesh);
            let found = mesh.volume_ml() / whole_ml;
            assert!((found / share - 1.0).abs() < 0.04, "{found}: {options:?}");
            for vertex in &mesh.vertices_mm {
                let at = Point3::from(vertex.map(f64::from));
                let depth = mesh.hidden.depth(at);
                let is_on_ball = radius(at.coords) > 11.0;
                assert!(depth < 0.03 && (is_on_ball || depth > -0.03), "{depth}: {options:?}");
            }
        }
    }
}

#[test]
fn a_surface_that_is_all_hidden_is_told_from_one_that_is_not_there() {
    let hidden = vec![vec![half_space([-9.0; 3], [1.0; 3])]];
    let options = MeshOptions { hidden, ..MeshOptions::default() };
    assert!(matches!(made(cube(4), &options, |_| true), Err(MeshError::AllHidden(_))));
    assert!(matches!(made(cube(4), &options, |_| false), Err(MeshError::Empty(_))));
}

#[test]
fn a_labels_name_means_nothing_to_a_file_system_or_a_shell() {
    for (name, suffix) in [
        (None, "_label3"),
        (Some("Left kidney"), "_label3_Left_kidney"),
        (Some("../../C:\\a*b\n$(rm) 'x'.exe"), "_label3_C_a_b_rm_x_exe"),
        (Some("Hüfte 肝"), "_label3_Hüfte_肝"),
        (Some(" . "), "_label3"),
    ] {
        assert_eq!(label_suffix(3, name), suffix);
    }
    assert!(label_suffix(3, Some(&"肝".repeat(300))).len() < 70);
}
