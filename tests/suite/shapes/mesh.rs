//! `voxcarve mesh`.

use std::collections::{HashMap, HashSet};
use std::fs;

use nalgebra::{Matrix4, Vector3};
use voxcarve_volume::{Encoding, Grid, Volume};

use super::{abdomen, abdomen_path, save};
use crate::support::{CommandExt, Scratch, shared};

type Triangle = [[f32; 3]; 3];

fn point(bytes: &[u8]) -> [f32; 3] {
    [0, 1, 2].map(|axis| f32::from_le_bytes(bytes.as_chunks().0[axis]))
}

fn read_stl(bytes: &[u8]) -> Vec<Triangle> {
    assert!(!bytes.starts_with(b"solid"), "readers would take it for text");
    assert_eq!(bytes.len(), 84 + 50 * u32::from_le_bytes(bytes.as_chunks().0[20]) as usize);
    bytes[84..].chunks(50).map(|record| [12, 24, 36].map(|at| point(&record[at..]))).collect()
}

fn read_ply(bytes: &[u8]) -> Vec<Triangle> {
    let text = String::from_utf8_lossy(bytes);
    let header = text.split_inclusive("end_header\n").next().unwrap();
    let count = header.lines().find_map(|line| line.strip_prefix("element vertex ")).unwrap();
    let (vertices, faces) = bytes[header.len()..].split_at(12 * count.parse::<usize>().unwrap());
    let vertex = |index| point(&vertices[12 * u32::from_le_bytes(index) as usize..]);
    faces.chunks(13).map(|face| [0, 1, 2].map(|at| vertex(face[1..].as_chunks().0[at]))).collect()
}

fn read_obj(text: &str) -> Vec<Triangle> {
    let records = |kind: &'static str| {
        text.lines().filter_map(move |line| line.strip_prefix(kind)).map(|numbers| -> [f32; 3] {
            std::array::from_fn(|at| numbers.split(' ').nth(at).unwrap().parse().unwrap())
        })
    };
    let vertices: Vec<_> = records("v ").collect();
    records("f ").map(|face| face.map(|number| vertices[number as usize - 1])).collect()
}

/// The signed volume of a mesh, which must be closed: once corners at one position are welded, each
/// edge must be used once in each direction.
fn closed_volume_ml(triangles: &[Triangle]) -> f64 {
    let corners = triangles.iter().map(|triangle| triangle.map(|corner| corner.map(f32::to_bits)));
    let edges: HashSet<_> = corners.flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)]).collect();
    assert_eq!(edges.len(), 3 * triangles.len());
    assert!(edges.iter().all(|&(from, to)| edges.contains(&(to, from))));
    let cones = triangles
        .iter()
        .map(|triangle| triangle.map(|corner| Vector3::from(corner.map(f64::from))));
    cones.map(|[a, b, c]| a.dot(&b.cross(&c))).sum::<f64>() / 6000.0
}

/// A ball of radius 8 mm at (-10, 70, 30), on a mirrored grid, whose values are minus the distance.
fn scratch_with_ball() -> Scratch {
    let affine = Matrix4::new_nonuniform_scaling(&[-1.0, 0.5, 1.0].into())
        .append_translation(&[0.0, 60.0, 20.0].into());
    let grid = Grid::new([21, 41, 21], affine).unwrap();
    let value =
        |voxel: [usize; 3]| -(grid.world_mm(voxel.map(|at| at as f64)) - grid.centre_mm()).norm();
    let scratch = Scratch::new();
    save(&scratch, "ball.nii", &Volume::from_fn(grid, Encoding::F32, value));
    scratch
}

#[test]
fn every_format_holds_the_same_outward_surface_in_world_millimetres() {
    let scratch = scratch_with_ball();
    let [stl, ply, obj] = ["ball.stl", "ball.PLY", "ball.obj"].map(|name| {
        scratch.voxcarve().args(["mesh", "ball.nii", "--level", "-8", "-o", name]).succeeds();
        fs::read(scratch.path(name)).unwrap()
    });
    let triangles = read_stl(&stl);
    assert!(triangles == read_ply(&ply) && triangles == read_obj(str::from_utf8(&obj).unwrap()));
    assert!((closed_volume_ml(&triangles) - 2.145).abs() < 0.02);
    for &corner in triangles.as_flattened() {
        assert!(
            ((Vector3::from(corner) - Vector3::new(-10.0, 70.0, 30.0)).norm() - 8.0).abs() < 0.03
        );
    }
}

#[test]
fn mistakes_are_named_and_write_nothing() {
    let scratch = scratch_with_ball();
    for (words, status, message) in [
        ("--level 5 -o out.stl", 1, "ball.nii: no voxel has a value of 5 or more"),
        ("--label 1 -o out.stl", 1, "not a label file"),
        ("--level -8 --frame 1 -o out.stl", 1, "no frame 1"),
        ("--level -8 -o missing/out.stl", 1, "missing/out.stl"),
        ("--level nan -o out.stl", 2, "finite"),
        ("--level -8 -o out.vtk", 2, ".stl, .ply or .obj"),
        ("--level -8 --label 1 -o out.stl", 2, "cannot be used with"),
        ("-o out.stl", 2, "--level"),
        ("--level -8", 2, "--out"),
        ("--level -8 --triangles 3 -o out.stl", 2, "--triangles"),
        ("--level -8 --load-view absent.json -o out.stl", 1, "absent.json"),
        ("--level -8 --out-dir out", 2, "cannot be used with"),
        ("--level -8 --format ply -o out.stl", 2, "cannot be used with"),
        ("--label 1,2 -o out.stl", 2, "--out-dir"),
        ("--all-labels -o out.stl", 2, "--out-dir"),
    ] {
        let output =
            scratch.voxcarve().args(["mesh", "ball.nii"]).args(words.split(' ')).output().unwrap();
        let error = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(status) && error.contains(message),
            "{words}: {error}"
        );
    }
    assert_eq!(scratch.folder().read_dir().unwrap().count(), 1);
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs the shared scans")]
fn labelled_bone_encloses_the_reference_volume_smoothed_or_not() {
    let recipe = fs::read_to_string(shared("jobs/label-bone.json")).unwrap();
    let scratch = Scratch::new();
    let (scan, _) = abdomen();
    let (_, bone) = super::recipes::run(&recipe, scan);
    save(&scratch, "bone.nii", &bone.unwrap());
    let [rough_ml, smooth_ml] = ["0", "20"].map(|passes| {
        scratch
            .voxcarve()
            .args(["mesh", "bone.nii", "--label", "1", "--smooth", passes, "-o", "bone.stl"])
            .succeeds();
        closed_volume_ml(&read_stl(&fs::read(scratch.path("bone.stl")).unwrap()))
    });
    assert!((rough_ml / 665.0 - 1.0).abs() < 0.01, "{rough_ml}");
    assert!((smooth_ml - rough_ml).abs() < 0.01, "{smooth_ml}");
}

/// The triangles of an STL file that are joined to its first, through corners at one place.
fn first_shell(triangles: &[Triangle]) -> usize {
    let mut at_corner = HashMap::<_, Vec<usize>>::new();
    for (index, triangle) in triangles.iter().enumerate() {
        for corner in triangle {
            at_corner.entry(corner.map(f32::to_bits)).or_default().push(index);
        }
    }
    let mut reached = HashSet::from([0]);
    let mut front = vec![0];
    while let Some(index) = front.pop() {
        for corner in triangles[index] {
            let others = at_corner.remove(&corner.map(f32::to_bits)).unwrap_or_default();
            front.extend(others.into_iter().filter(|&other| reached.insert(other)));
        }
    }
    reached.len()
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs the shared scans")]
fn solid_bone_is_one_closed_shell_that_keeps_its_volume_as_it_is_reduced() {
    let scratch = Scratch::new();
    let [whole_ml, reduced @ ..] = [10_000_000, 20_000, 500].map(|most| {
        let words = format!("--level 200 --solid --smooth --triangles {most} -o bone.stl");
        let printed =
            scratch.voxcarve().arg("mesh").arg(abdomen_path()).args(words.split(' ')).succeeds();
        let triangles = read_stl(&fs::read(scratch.path("bone.stl")).unwrap());
        let ml = closed_volume_ml(&triangles);
        assert!(triangles.len() <= most && first_shell(&triangles) == triangles.len());
        assert!(printed.starts_with(&format!("{} triangles, {ml:.3} mL", triangles.len())));
        assert!(printed.ends_with(", 1 piece\n"), "{printed}");
        ml
    });
    assert!(reduced.iter().all(|ml| (ml / whole_ml - 1.0).abs() < 0.03), "{reduced:?}");
}

/// Labels 1 and 2 are blocks with one name, and label 5 is 25 specks.
fn scratch_with_labels() -> Scratch {
    let label = |[x, y, z]: [usize; 3]| match z {
        0..4 => 1.0,
        4..8 => 2.0,
        10 if x % 2 == 0 && y % 2 == 0 => 5.0,
        _ => 0.0,
    };
    let scratch = Scratch::new();
    let grid = Grid::with_spacing([10, 10, 12], [1.0; 3]).unwrap();
    save(&scratch, "seg.nii", &Volume::from_fn(grid, Encoding::U8, label));
    scratch.write("seg.names.txt", "1 9 9 9 1 1 1 \"../a b\"\n2 9 9 9 1 1 1 \"../a b\"\n");
    scratch
}

fn mesh_labels(scratch: &Scratch, words: &str) -> std::process::Command {
    let mut command = scratch.voxcarve();
    command.args(["mesh", "seg.nii"]).args(words.split(' '));
    command
}

fn files_in(scratch: &Scratch, folder: &str) -> Vec<String> {
    let entries = scratch.path(folder).read_dir().unwrap();
    let mut names: Vec<_> =
        entries.map(|it| it.unwrap().file_name().display().to_string()).collect();
    names.sort();
    names
}

#[test]
fn several_labels_get_a_file_each_and_replace_nothing_unasked() {
    let scratch = scratch_with_labels();
    let read = |name| fs::read(scratch.path(name)).unwrap();
    let printed = mesh_labels(&scratch, "--all-labels --out-dir all").succeeds();
    let names = ["seg_label1_a_b.stl", "seg_label2_a_b.stl", "seg_label5.stl"];
    assert_eq!(files_in(&scratch, "all"), names);
    assert!(printed.lines().count() == 3 && printed.ends_with("25 pieces\n"), "{printed}");
    mesh_labels(&scratch, "--label 2 -o 2.stl").succeeds();
    assert!(read("2.stl") == read("all/seg_label2_a_b.stl"));

    fs::remove_file(scratch.path("all/seg_label1_a_b.stl")).unwrap();
    scratch.write("all/seg_label2_a_b.stl", "mine");
    assert!(mesh_labels(&scratch, "--label 1,2 --out-dir all").fails().contains("--force"));
    assert_eq!(files_in(&scratch, "all"), names[1..]);
    assert_eq!(read("all/seg_label2_a_b.stl"), b"mine");
    mesh_labels(&scratch, "--label 1 --label 2 --out-dir all --force").succeeds();
    assert!(read("2.stl") == read("all/seg_label2_a_b.stl"));

    assert!(mesh_labels(&scratch, "--label 1,3 --out-dir none").fails().contains("label 3"));
    assert!(!scratch.path("none").exists());
}

#[test]
fn a_label_that_cannot_be_reduced_is_named_and_the_others_are_written() {
    let scratch = scratch_with_labels();
    let error =
        mesh_labels(&scratch, "--label 5,2 --triangles 40 --format ply --out-dir out").fails();
    assert!(error.contains("label 5: 40 triangles are too few"), "{error}");
    assert_eq!(files_in(&scratch, "out"), ["seg_label2_a_b.ply"]);
}

/// The limit rises through every stage's needs, until the mesh fits.
#[test]
#[cfg(target_os = "linux")]
fn running_out_of_memory_is_an_error_that_names_the_amount() {
    let scratch = Scratch::new();
    let grid = Grid::with_spacing([64; 3], [1.0; 3]).unwrap();
    let chequers = Volume::from_fn(grid, Encoding::U8, |[x, y, z]| ((x + y + z) % 2) as f64);
    save(&scratch, "chequers.nii", &chequers);
    let run = |mib: usize, words: &str| {
        let mut command = std::process::Command::new("sh");
        command.arg("-c").arg(format!("ulimit -v {}; exec \"$0\" {words}", mib << 10));
        command.arg(crate::support::binary()).current_dir(scratch.folder());
        command.env("MALLOC_ARENA_MAX", "1").env("RAYON_NUM_THREADS", "2").output().unwrap()
    };
    let limits = (40..600).step_by(12);
    let can_open = |&mib: &usize| run(mib, "info chequers.nii").status.success();
    for (refusals, mib) in limits.skip_while(|mib| !can_open(mib)).skip(1).enumerate() {
        let output =
            run(mib, "mesh chequers.nii --level 0.5 --smooth 1 --triangles 1000000 -o out.ply");
        if output.status.success() {
            return assert!(refusals > 3, "only {refusals} limits were too low");
        }
        let error = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && error.contains("MiB"), "{mib} MiB: {error}");
        assert!(!scratch.path("out.ply").exists());
    }
    panic!("the mesh never fitted");
}
