//! Outputs are checked before any work, and labels take their names along.

use voxcarve_document::{Destinations, Document, OpenRequest};

use super::*;

const LIVER: &str = "# Mine\n1 255 0 0 1 1 1 \"Liver\"\n";

fn with_named_labels() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("in.nii", Nii::ramp());
    scratch.write("seg.nii", Nii::new(&[4, 5, 6], UINT8, &[1_u8; 120]));
    scratch.write("seg.names.txt", LIVER);
    scratch
}

#[test]
fn not_even_force_lets_one_layer_replace_the_others_file() {
    let scratch = with_named_labels();
    scratch.write("other.nii", Nii::ramp());
    let before = ["in.nii", "seg.nii"].map(|name| contents(scratch.path(name)));
    for words in ["in.nii --labels-out in.nii", "in.nii --labels seg.nii -o seg.nii"] {
        let words = format!("{words} --force");
        assert_says(&apply(&scratch, json!([]), &words).fails(), &["not even --force"]);
        assert_says(&scratch.voxcarve().args(words.split(' ')).fails(), &["not even --force"]);
    }
    let both = scratch.voxcarve().args(["in.nii", "-o", "x.hdr", "--labels-out", "x.img"]).fails();
    assert_says(&both, &["cannot both"]);
    assert_eq!(["in.nii", "seg.nii"].map(|name| contents(scratch.path(name))), before);
}

#[test]
fn an_output_is_refused_before_its_input_is_even_looked_for() {
    let scratch = Scratch::new();
    scratch.write("r.json", r#"{"version": 1, "edits": []}"#);
    for words in [
        "mesh absent.nii --level 1 -o nowhere/out.stl",
        "render absent.nii -o nowhere/out.png",
        "render absent.nii --turntable -o nowhere/out.mp4",
        "apply r.json absent.nii --labels-out nowhere/out.nii",
        "absent.nii -o nowhere/out.nii",
    ] {
        assert_says(
            &scratch.voxcarve().args(words.split(' ')).fails(),
            &["nowhere does not exist"],
        );
    }
    let too_long = format!("absent.nii -o {}.nii", "n".repeat(250));
    assert_says(&apply(&scratch, json!([]), &too_long).fails(), &["too long"]);
}

#[test]
fn a_batch_first_reports_the_outputs_that_have_no_place_and_then_does_the_rest() {
    let scratch = with_named_labels();
    fs::create_dir_all(scratch.path("out/seg_labels.nii.gz")).unwrap();
    let paint = json!([{"where": "all", "do": {"paint": 1}}]);
    let errors = apply(&scratch, paint, "absent.nii in.nii seg.nii --out-dir out").fails();
    assert_says(errors.lines().next().unwrap(), &["seg_labels.nii.gz", "folder"]);
    assert_says(&errors, &["2 of 3 files failed"]);
    assert!(scratch.path("out/in.nii").exists() && !scratch.path("out/seg.nii").exists());
}

#[test]
fn a_failure_says_what_was_written() {
    let scratch = with_named_labels();
    let progress = &Progress::default();
    let document = Document::open_in_place(
        &OpenRequest::scan(scratch.path("in.nii")),
        Default::default(),
        progress,
    );
    let [scan, labels] = ["out.nii", "gone/labels.nii"].map(|name| Some(scratch.path(name)));
    let saved = document.unwrap().save_and_close(&Destinations { scan, labels }, progress);
    let message = saved.unwrap_err().to_string();
    assert_says(&message, &["gone does not exist", "out.nii had already been written"]);
}

#[test]
fn names_follow_their_labels_and_replace_only_other_names() {
    let scratch = with_named_labels();
    let paint = || json!([{"where": {"range": {"min": 100}}, "do": {"paint": 0}}]);
    let run = |words| apply(&scratch, paint(), &format!("in.nii --labels seg.nii {words}"));
    scratch.write("stale.names.txt", "1 0 0 0 1 1 1 \"Spleen\"\n");
    for (words, out) in [
        ("--labels-out new.nii.gz", "new.nii.gz"),
        ("--labels-out stale.hdr", "stale.img"),
        ("--out-dir all", "all/in_labels.nii.gz"),
        ("--labels-out seg.nii --force", "seg.nii"),
    ] {
        run(words).succeeds();
        let table = scratch.voxcarve().args(["stats", "in.nii", "--labels", out]).succeeds();
        assert_says(&table, &["Liver"]);
    }
    assert_eq!(contents(scratch.path("seg.names.txt")), LIVER.as_bytes());

    scratch.write("diary.names.txt", "Dear diary");
    let output = run("--labels-out diary.nii").output().unwrap();
    assert_says(&String::from_utf8_lossy(&output.stderr), &["names were not saved"]);
    assert_eq!(contents(scratch.path("diary.names.txt")), b"Dear diary");
}
