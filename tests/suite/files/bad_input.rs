//! Files that cannot be opened say why.

use super::*;

#[test]
fn each_bad_file_is_named_with_its_cause_and_nothing_is_written() {
    let scratch = Scratch::new();
    let ramp = Nii::ramp;
    let packed = gzip(ramp());
    let mut wrong_crc = packed.clone();
    wrong_crc[packed.len() - 6] ^= 1;
    let dicom = [&[0; 128][..], b"DICM", &[0; 400]].concat();
    fs::create_dir(scratch.path("series")).unwrap();
    scratch.write("series/notes.txt", "no slice");
    let mut cases = vec![("series", "holds no DICOM image"), ("missing.nii", "os error 2")];
    for (name, bytes, cause) in [
        ("empty.nii", vec![], "empty"),
        ("text.nii", b"<html>Not found</html>".into(), "not a NIfTI"),
        ("slice.dcm", dicom, "the header is invalid"),
        ("old.dcm", b"\x08\0\x05\0\x0a\0\0\0ISO_IR 100".into(), "DICOM"),
        ("scan.nrrd", b"NRRD0004\ntype: short\n".into(), "truncated"),
        ("half-header.nii", ramp().0[..200].into(), "truncated"),
        ("half-voxels.nii", ramp().0[..400].into(), "needs 592 bytes, and there are 400"),
        ("half-voxels.nii.gz", gzip(&ramp().0[..400]), "needs 592 bytes, and there are 400"),
        ("half-stream.nii.gz", packed[..packed.len() / 2].into(), "truncated"),
        ("no-trailer.nii.gz", packed[..packed.len() - 3].into(), "truncated"),
        ("crc.nii.gz", wrong_crc, "corrupt"),
        ("alone.hdr", ramp().0[..348].into(), "alone.img, is missing"),
        ("magic.nii", ramp().with(344, b"xyz").0, "magic"),
        ("rank.nii", ramp().with(40, &[9_i16]).0, "9 dimensions"),
        ("swapped-rank.nii", ramp().with(40, &[0x0300_i16]).0, "768 dimensions"),
        ("negative.nii", ramp().with(44, &[-5_i16]).0, "length -5"),
        ("type.nii", ramp().with(70, &[1536_i16]).0, "float128"),
        ("offset.nii", ramp().with(108, &[f32::NAN]).0, "vox_offset"),
        ("singular.nii", ramp().with(280, &[0.0_f32]).0, "sform cannot place"),
        ("nan.nii", ramp().with(292, &[f32::NAN]).0, "not finite"),
        ("huge.nii", ramp().with(42, &[30_000_i16; 3]).0, "30000 x 30000 x 30000"),
        ("large.nii.gz", gzip(ramp().with(42, &[3000_i16; 3])), "needs 54000000352 bytes"),
        ("frames.nii", ramp().with(40, &[7_i16, 1, 1, 1, 999, 999, 999, 999]).0, "frames"),
        (
            "bomb.nii.gz",
            [packed.clone(), gzip(vec![0; 1 << 20]).repeat(1000)].concat(),
            "far longer",
        ),
    ] {
        scratch.write(name, bytes);
        cases.push((name, cause));
    }
    for (name, cause) in cases {
        let parts = [&format!("error: {name}: "), cause];
        assert_says(&scratch.voxcarve().args(["info", name]).fails(), &parts);
        assert_says(&apply(&scratch, json!([]), &format!("{name} -o out.nii")).fails(), &parts);
        assert!(!scratch.path("out.nii").exists());
    }
}

#[test]
fn a_bad_recipe_is_named_with_its_line_and_one_from_windows_works() {
    let scratch = Scratch::new();
    scratch.write("in.nii", Nii::ramp());
    let recipe = "\u{feff}{\"version\": 1,\r\n\r\n\"edits\": [{\"where\": \"all\", \"do\": {\"set\": 1}}]}\r\n";
    let run = |bytes: Vec<u8>| {
        scratch.write("r.json", bytes);
        let mut command = scratch.voxcarve();
        command.args(["apply", "r.json", "in.nii"]);
        command
    };
    assert_says(
        &run(recipe.replace("where", "were").into()).fails(),
        &["r.json", "were", "line 3"],
    );
    for bytes in [recipe.into(), recipe.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        assert_says(&run(bytes).succeeds(), &["119 voxels"]);
    }
}

#[test]
fn a_bad_output_is_refused_with_its_cause() {
    let scratch = Scratch::new();
    scratch.write("in.nii", Nii::ramp());
    fs::create_dir(scratch.path("folder.nii")).unwrap();
    for (out, cause) in
        [("out.png", ".nii.gz"), ("no/out.nii", "does not exist"), ("folder.nii", "folder")]
    {
        let words = format!("in.nii -o good.nii --labels-out {out}");
        assert_says(&apply(&scratch, json!([]), &words).fails(), &[out, cause]);
        assert!(!scratch.path("good.nii").exists());
    }
}

#[test]
fn no_damaged_header_byte_causes_a_panic() {
    let scratch = Scratch::new();
    let mut random = fastrand::Rng::with_seed(7);
    let mut opened = 0;
    for _ in 0..3000 {
        let mut file = Nii::ramp().with(252, &[1, random.i16(0..2)]).with_extension(b"note");
        for _ in 0..random.usize(1..6) {
            file.0[random.usize(..384)] =
                [0, 1, 0x7f, 0x80, 0xff, random.u8(..)][random.usize(..6)];
        }
        if let Ok(file) = Scan::open(scratch.write("a.nii", file), &Progress::default()) {
            assert_eq!(file.frame(file.frame_count() - 1).grid(), file.grid());
            assert!(file.without_header_text().header().texts().is_empty());
            opened += 1;
        }
    }
    assert!((1000..2900).contains(&opened), "{opened}");
}

/// The files are sparse, and the cap is on address space.
#[cfg(target_os = "linux")]
#[test]
fn under_a_cap_on_memory_the_error_says_what_was_needed() {
    let scratch = Scratch::new();
    scratch.write("recipe.json", r#"{"version": 1, "edits": [{"where": "all", "do": "median"}]}"#);
    for (dims, cause) in
        [([2048, 2048, 1024], "in.nii: 4096 MiB"), ([1024, 1024, 256], "edit 1: 1024 MiB")]
    {
        let bytes = Nii::ramp().with::<i16>(42, &dims).with(70, &[2_i16, 8]);
        let file = fs::File::options().write(true).open(scratch.write("in.nii", bytes)).unwrap();
        file.set_len(352 + dims.map(|edge| edge as u64).iter().product::<u64>()).unwrap();
        let script = "ulimit -v 1200000; exec \"$0\" apply recipe.json in.nii --backend cpu";
        let mut shell = Command::new("sh");
        shell.current_dir(scratch.folder()).args(["-c", script]).arg(crate::support::binary());
        assert_says(&shell.env("RAYON_NUM_THREADS", "2").fails(), &[cause, "can be had"]);
    }
}
