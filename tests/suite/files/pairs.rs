//! A header, its image and an Analyze scan's `.mat` file are one thing.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

use super::*;

fn write_analyze(scratch: &Scratch, stem: &str) -> PathBuf {
    let file = Nii::ramp().with(108, &[0.0_f32]).with(252, &[0_u8; 96]).0;
    scratch.write(format!("{stem}.img"), &file[352..]);
    scratch.write(format!("{stem}.hdr"), &file[..348])
}

/// One variable of a MATLAB level 4 file.
fn level_4(name: &str, matrix: &Matrix4<f64>) -> Vec<u8> {
    let integers = [0, 4, 4, 0, name.len() as u32 + 1].map(u32::to_le_bytes);
    let numbers: &[u8] = bytemuck::cast_slice(matrix.as_slice());
    [integers.as_flattened(), name.as_bytes(), &[0], numbers].concat()
}

/// A MATLAB level 5 file with one variable, `mat`.
fn level_5(matrix: &Matrix4<f64>) -> Vec<u8> {
    let text = format!("{:116}", "MATLAB 5.0 MAT-file");
    let tags = [14, 176, 6, 8, 6, 0, 5, 8, 4, 4, 3 << 16 | 1].map(u32::to_le_bytes);
    let data_tag = [9, 128].map(u32::to_le_bytes);
    let numbers: &[u8] = bytemuck::cast_slice(matrix.as_slice());
    let version = b"\0\0\0\0\0\0\0\0\0\x01IM";
    [text.as_bytes(), version, tags.as_flattened(), b"mat\0", data_tag.as_flattened(), numbers]
        .concat()
}

/// MATLAB counts voxels from 1.
fn spm_matrix() -> Matrix4<f64> {
    placed([2.0, 3.0, 4.0], [-22.0, -33.0, 1.0])
}

fn spm_affine() -> Matrix4<f64> {
    placed([2.0, 3.0, 4.0], [-20.0, -30.0, 5.0])
}

fn affine_of(path: PathBuf) -> Matrix4<f64> {
    *open(path).grid().world_from_voxel()
}

#[test]
fn an_spm_matrix_places_an_analyze_scan_and_all_that_is_made_from_it() {
    let unflipped = spm_matrix().append_nonuniform_scaling(&[-1.0, 1.0, 1.0].into());
    for mat_file in [
        level_4("M", &unflipped),
        [level_4("M", &Matrix4::identity()), level_4("mat", &spm_matrix())].concat(),
        level_5(&spm_matrix()),
    ] {
        let scratch = Scratch::new();
        write_analyze(&scratch, "in");
        scratch.write("in.mat", mat_file);
        apply(&scratch, json!([]), "in.img -o copy.hdr --labels-out labels.hdr").succeeds();
        apply(&scratch, json!([]), "in.hdr -o packed.img.gz --labels-out labels.nii").succeeds();
        apply(&scratch, json!([]), "in.hdr -o single.nii").succeeds();
        for name in
            ["in.hdr", "copy.img", "packed.hdr.gz", "single.nii", "labels.hdr", "labels.nii"]
        {
            assert_eq!(affine_of(scratch.path(name)), spm_affine(), "{name}");
        }
        assert_eq!(contents(scratch.path("copy.hdr")), contents(scratch.path("in.hdr")));
    }
}

#[test]
fn labels_made_without_the_matrix_still_fit() {
    let scratch = Scratch::new();
    write_analyze(&scratch, "in");
    let paint = json!([{"where": {"range": {"max": 2}}, "do": {"paint": 1}}]);
    apply(&scratch, paint, "in.hdr --labels-out labels.nii").succeeds();
    scratch.write("in.mat", level_4("mat", &spm_matrix()));
    let rows = json_of(scratch.voxcarve().args(["stats", "in.hdr", "--labels", "labels.nii"]));
    assert_eq!((&rows[0]["voxels"], &rows[0]["max"]), (&json!(3), &json!(2.0)));
}

#[test]
fn a_mat_file_goes_with_its_scan_and_no_other_is_touched() {
    let scratch = Scratch::new();
    let centred = affine_of(write_analyze(&scratch, "plain"));
    for stem in ["spm", "old"] {
        write_analyze(&scratch, stem);
        scratch.write(format!("{stem}.mat"), level_4("mat", &spm_matrix()));
    }
    apply(&scratch, json!([]), "plain.hdr -o old.hdr").succeeds();
    assert_eq!(affine_of(scratch.path("old.hdr")), centred);

    let fsl_matrix = scratch.write("plain.mat", "1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1\n");
    let scan = open(scratch.path("plain.hdr"));
    assert_eq!(*scan.grid().world_from_voxel(), centred);
    assert_says(&scan.header().notes().concat(), &["plain.mat holds no SPM matrix"]);
    assert_says(&apply(&scratch, json!([]), "spm.hdr -o plain.hdr").fails(), &["in the way"]);
    assert!(contents(fsl_matrix).starts_with(b"1 0 0 0"));
}

#[test]
fn half_of_another_pair_is_not_replaced() {
    let scratch = Scratch::new();
    scratch.write("in.nii", Nii::new(&[1], UINT8, &[1_u8]));
    let header = write_analyze(&scratch, "p");
    let before = contents(&header);
    scratch.write("p.img.gz", gzip(contents(scratch.path("p.img"))));
    fs::remove_file(scratch.path("p.img")).unwrap();
    let message = apply(&scratch, json!([]), "in.nii -o p.img --force").fails();
    assert_says(&message, &["p.hdr, which belongs to p.img.gz"]);
    assert!(contents(header) == before && !scratch.path("p.img").exists());
}

#[test]
fn writers_and_readers_at_once_never_mix_two_scans() {
    let scratch = Scratch::new();
    let scans = [
        open(scratch.write("a.nii", Nii::new(&[8], INT16, &[1_i16; 8]))),
        open(scratch.write("b.nii", Nii::new(&[8], FLOAT32, &[2.0_f32; 8]))),
    ];
    let save = |scan: &Scan| scan.save(scratch.path("p.hdr"), &[], &Progress::default()).unwrap();
    let check = |read: Scan| assert!(scans.iter().any(|scan| scan.frame(0) == read.frame(0)));
    save(&scans[0]);
    for _ in 0..40 {
        let is_done = AtomicBool::new(false);
        thread::scope(|scope| {
            scope.spawn(|| {
                while !is_done.load(Relaxed) {
                    check(open(scratch.path("p.img")));
                }
            });
            let writers = [0, 1, 0, 1].map(|index| &scans[index]);
            let saved = writers.map(|scan| scope.spawn(move || save(scan))).map(|save| save.join());
            is_done.store(true, Relaxed);
            assert!(saved.iter().all(Result::is_ok));
        });
        check(open(scratch.path("p.hdr")));
    }
    assert_eq!(fs::read_dir(scratch.folder()).unwrap().count(), 4, "nothing is left behind");
}

#[test]
fn a_batch_takes_a_pair_once_though_its_halves_differ_in_compression() {
    let scratch = Scratch::new();
    write_analyze(&scratch, "p");
    scratch.write("p.img.gz", gzip(contents(scratch.path("p.img"))));
    fs::remove_file(scratch.path("p.img")).unwrap();
    let paint = json!([{"where": "all", "do": {"paint": 1}}]);
    let outcomes = json_of(&mut apply(&scratch, paint, "p.hdr p.img.gz --out-dir out"));
    assert_eq!(outcomes.as_array().unwrap().len(), 1);
}
