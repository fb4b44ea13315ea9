//! A save leaves the old file or the new one, and changes nothing else.

use voxcarve_io::ScanFrames;
use voxcarve_volume::{Encoding, Grid, Scaling, Texels, Volume, VoxelBox};

use super::*;

fn names(scratch: &Scratch) -> Vec<String> {
    let entries = fs::read_dir(scratch.folder()).unwrap().map(|entry| entry.unwrap().file_name());
    let mut names: Vec<_> = entries.map(|name| name.into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn random_volumes_survive_saving_and_reopening() {
    use Encoding::*;
    let scratch = Scratch::new();
    let mut random = fastrand::Rng::with_seed(3);
    let encodings = [U8, I8, I8Flipped, U16, I16, I16Flipped, F32, I32InF32, U64InF32, Rgba8];
    for (round, (_, affine)) in axis_orders().enumerate() {
        let encoding = encodings[round % 10];
        let salt = random.usize(..1000);
        // The first volume is large enough to be compressed in several batches.
        let dims = if round == 0 { [301, 256, 229] } else { [(); 3].map(|()| random.usize(1..40)) };
        let grid = Grid::new(dims, affine).unwrap();
        let noise = |[x, y, z]: [usize; 3]| ((x * y + z * salt) % 601) as f64 - 300.0;
        let scaling = if encoding == Rgba8 {
            Scaling::IDENTITY
        } else {
            Scaling { slope: -0.5, intercept: 3.0 }
        };
        let texels = Volume::from_fn(grid, encoding, noise).into_texels();
        let volume = Volume::new(grid, encoding, scaling, texels).unwrap();
        let path = scratch.path(["a.nii.gz", "a.nii", "a.hdr", "b.img.gz"][round % 4]);
        Scan::from_volume(&volume).save(&path, &[], &Progress::default()).unwrap();

        let reopened = open(&path).frame(0);
        assert_eq!(*reopened.grid(), grid);
        assert!((0..grid.voxel_count()).all(|at| reopened.value_at(at) == volume.value_at(at)));
        assert!(ScanFrames::open(&path, &Progress::default()).unwrap().frames == [reopened]);
        if round % 4 == 1 {
            let qform_only = scratch.write("qform.nii", Nii(contents(&path)).with(254, &[0_i16]));
            assert!((open(qform_only).grid().world_from_voxel() - affine).amax() < 1e-5);
        }
    }
}

#[test]
fn a_crop_holds_the_edits_and_moves_both_forms() {
    let scratch = Scratch::new();
    let file =
        open(scratch.write("in.nii", Nii::ramp().with(252, &[1_i16]).with(268, &[10.0_f32])));
    let edited = [(0, Volume::from_fn(*file.grid(), file.encoding(), |[x, ..]| -(x as f64)))];
    let crop = file.cropped(&VoxelBox { min: [2, 1, 3], end: [9, 2, 4] }, &edited).unwrap();
    crop.save(scratch.path("crop.nii"), &[], &Progress::default()).unwrap();
    let moved = Matrix4::new_translation(&[2.0, 1.0, 3.0].into());
    let expected =
        Nii::new(&[2, 1, 1], INT16, &[-2_i16, -3]).with(48, &[1_i16; 4]).with_sform(&moved);
    let expected = expected.with(252, &[1_i16]).with(268, &[12.0_f32, 1.0, 3.0]);
    assert_eq!(contents(scratch.path("crop.nii")), expected.0);
    assert!(file.cropped(&VoxelBox { min: [4; 3], end: [9; 3] }, &[]).is_err());
}

#[test]
fn a_cancelled_or_misfitting_save_leaves_the_old_file() {
    let scratch = Scratch::new();
    let file = open(scratch.write("in.nii", Nii::ramp()));
    let out = scratch.write("out.nii", "old");
    let cancelled = Progress::default();
    cancelled.cancel();
    assert!(Scan::open(scratch.path("in.nii"), &cancelled).unwrap_err().is_cancelled());
    assert!(file.save(&out, &[], &cancelled).unwrap_err().is_cancelled());
    let bytes =
        Volume::new(*file.grid(), Encoding::U8, Scaling::IDENTITY, Texels::Bits8(vec![0; 120]));
    for edited in [(0, bytes.unwrap()), (1, file.frame(0))] {
        assert!(file.save(&out, &[edited], &Progress::default()).is_err());
    }
    assert_eq!(contents(out), b"old");
    assert_eq!(names(&scratch), ["in.nii", "out.nii"]);
}

#[test]
fn a_change_by_another_program_is_noticed_in_either_half() {
    let scratch = Scratch::new();
    let file = open(scratch.write("in.nii", Nii::ramp()));
    for half in ["pair.hdr", "pair.img"] {
        let saved = file.save(scratch.path("pair.hdr"), &[], &Progress::default()).unwrap();
        assert!(!saved.changed_on_disk() && !file.on_disk().unwrap().changed_on_disk());
        scratch.write(half, "other");
        assert!(saved.changed_on_disk());
    }
}

#[test]
fn saving_over_a_mixed_pair_leaves_no_stale_image() {
    let scratch = Scratch::new();
    scratch.write("a.hdr", &Nii::ramp().with(108, &[0.0_f32]).with(344, b"ni1").0[..348]);
    scratch.write("a.img.gz", gzip(&Nii::ramp().0[352..]));
    apply(&scratch, json!([{"where": "all", "do": {"set": 0}}]), "a.hdr -o a.hdr --force")
        .succeeds();
    assert_eq!(names(&scratch), ["a.hdr", "a.img.gz", "recipe.json"]);
    assert_eq!(contents(scratch.path("a.img.gz")), [0; 240]);
}

#[cfg(unix)]
#[test]
fn permissions_are_kept_and_links_are_followed() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let scratch = Scratch::new();
    let file = open(scratch.write("in.nii", Nii::ramp()));
    for extension in ["nii", "hdr", "img"] {
        let real = scratch.write(format!("real.{extension}"), "old");
        fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(format!("real.{extension}"), scratch.path(format!("link.{extension}"))).unwrap();
    }
    symlink("new.nii", scratch.path("dangling.nii")).unwrap();
    for (link, real) in
        [("link.nii", "real.nii"), ("link.hdr", "real.img"), ("dangling.nii", "new.nii")]
    {
        file.save(scratch.path(link), &[], &Progress::default()).unwrap();
        assert!(
            scratch.path(link).is_symlink() && open(scratch.path(real)).frame(0) == file.frame(0)
        );
    }
    for real in ["real.nii", "real.hdr", "real.img"] {
        assert_eq!(scratch.path(real).metadata().unwrap().permissions().mode() & 0o777, 0o640);
    }
}

/// A limit on file size kills the program in the middle of a write.
/// If its signal is ignored, the write fails instead, as on a full disk.
#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_or_a_kill_midway_leaves_the_old_files() {
    for (trap, status) in [("trap '' XFSZ;", Some(1)), ("", None)] {
        for out in ["out.nii", "out.hdr"] {
            let scratch = Scratch::new();
            scratch.voxcarve().args(["demo", "--size", "8", "-o", out]).succeeds();
            let old = open(scratch.path(out));
            let script =
                format!("{trap} ulimit -c 0; ulimit -f 16; exec \"$0\" demo --size 40 -o {out}");
            let mut shell = Command::new("sh");
            shell.current_dir(scratch.folder()).args(["-c", &script]).arg(crate::support::binary());
            let output = shell.output().unwrap();
            assert_eq!(output.status.code(), status, "{output:?}");
            assert_eq!(open(scratch.path(out)).frame(0), old.frame(0));
            if status.is_some() {
                assert_says(
                    &String::from_utf8_lossy(&output.stderr),
                    &["error:", out, "too large"],
                );
                assert!(names(&scratch).iter().all(|name| name.len() == out.len()));
            }
        }
    }
}
