//! The commands on label files with several layers, and with numbers beyond 65535.

use super::*;
use crate::support::Picture;
use crate::viewer::scenes::{self, WIDE, overlapping_segments, read_numbers, segments_in};

fn with_scan() -> Scratch {
    let scratch = Scratch::new();
    scenes::write(&scratch, "scan.nii", &scenes::volume(|[x, ..]| x as f64));
    scenes::write_overlapping(&scratch, "in.seg.nrrd");
    scenes::write_numbers(&scratch, "atlas.nrrd", &[WIDE[1], 7, WIDE[0]]);
    scratch.write("atlas.names.txt", format!("{} 1 2 3 1 1 1 \"nucleus\"\n", WIDE[0]));
    scratch
}

fn run(scratch: &Scratch, words: &str) -> Command {
    let mut command = scratch.voxcarve();
    command.args(words.split_whitespace());
    command
}

fn atlas_segments() -> Value {
    json!([
        [null, 7, null, 16_000],
        [null, WIDE[0], "nucleus", 16_000],
        [null, WIDE[1], null, 16_000]
    ])
}

fn files_in(folder: PathBuf) -> Vec<String> {
    let names = folder.read_dir().unwrap().map(|it| it.unwrap().file_name().into_string().unwrap());
    let mut names = Vec::from_iter(names);
    names.sort();
    names
}

#[test]
fn stats_measures_every_layer_and_takes_any_table() {
    let scratch = with_scan();
    assert_eq!(segments_in(&scratch, "in.seg.nrrd"), overlapping_segments());
    assert_eq!(segments_in(&scratch, "atlas.nrrd"), atlas_segments());
    let csv = run(&scratch, "stats scan.nii --labels in.seg.nrrd --csv").succeeds();
    assert_says(&csv, &["max,layer\n", "\n1,lesion,16000,16.0,19.5,", ",15.0,24.0,1\n"]);
    let table = run(&scratch, "stats scan.nii --labels in.seg.nrrd").succeeds();
    assert!(table.starts_with("layer  label  voxels") && table.contains("\n    1      1   16000"));

    scratch.write("dseg.tsv", format!("index\tname\n{}\tcortex\n", WIDE[1]));
    let rows =
        json_of(&mut run(&scratch, "stats scan.nii --labels atlas.nrrd --label-table dseg.tsv"));
    assert_eq!([&rows[1]["name"], &rows[2]["name"]], [&Value::Null, &json!("cortex")]);
}

#[test]
fn compare_pairs_labels_by_number_and_not_by_code() {
    let scratch = with_scan();
    scenes::write_numbers(&scratch, "other.nrrd", &[WIDE[1], 65_535, 70_000]);
    let dice = |words| {
        let rows = json_of(&mut run(&scratch, words));
        let rows = rows.as_array().unwrap().iter();
        Value::from_iter(rows.map(|row| json!([row["layer"], row["label"], row["dice"]])))
    };
    let expected = [(7, 0.0), (65_535, 0.0), (70_000, 0.0), (WIDE[0], 0.0), (WIDE[1], 1.0)];
    let expected = Value::from_iter(expected.map(|(label, dice)| json!([null, label, dice])));
    assert_eq!(dice("compare atlas.nrrd other.nrrd"), expected);

    scenes::write_numbers(&scratch, "flat.nrrd", &[1, 1, 2]);
    let lacks_lesion = json!([[0, 1, 1.0], [0, 2, 1.0], [1, 1, 0.0]]);
    assert_eq!(dice("compare in.seg.nrrd flat.nrrd"), lacks_lesion);
    assert_eq!(dice("compare flat.nrrd in.seg.nrrd"), lacks_lesion);
    assert_eq!(dice("compare in.seg.nrrd in.seg.nrrd")[2], json!([1, 1, 1.0]));
}

#[test]
fn meshes_are_chosen_and_named_by_layer_and_number() {
    let scratch = with_scan();
    run(&scratch, "mesh in.seg.nrrd --all-labels --out-dir all").succeeds();
    let names = ["layer0_label1_liver", "layer0_label2_kidney", "layer1_label1_lesion"];
    assert_eq!(files_in(scratch.path("all")), names.map(|name| format!("in_{name}.stl")));
    let first = run(&scratch, "mesh in.seg.nrrd --label 1 -o one.stl").output().unwrap();
    assert_says(&String::from_utf8_lossy(&first.stderr), &["took label 1 of layer 0", "--layer"]);
    run(&scratch, "mesh in.seg.nrrd --label 1 --layer 1 -o one.stl").succeeds();
    assert!(
        contents(scratch.path("one.stl"))
            == contents(scratch.path("all/in_layer1_label1_lesion.stl"))
    );
    assert_says(
        &run(&scratch, "mesh in.seg.nrrd --label 1 --layer 2 -o one.stl").fails(),
        &["no layer 2"],
    );

    run(&scratch, &format!("mesh atlas.nrrd --label {} --out-dir wide", WIDE[0])).succeeds();
    assert_eq!(files_in(scratch.path("wide")), ["atlas_label614454277_nucleus.stl"]);
    assert_says(
        &run(&scratch, "mesh atlas.nrrd --label 65535 -o one.stl").fails(),
        &["label 65535"],
    );
}

#[test]
fn render_draws_every_layer() {
    let scratch = with_scan();
    run(&scratch, "render scan.nii --labels in.seg.nrrd --slice axial --size 96x96 -o out.png")
        .succeeds();
    let is_bluer = |&[red, green, blue, _]: &[u8; 4]| blue > red.min(green).saturating_add(30);
    assert!(Picture::open_png(scratch.path("out.png")).pixels.iter().any(is_bluer));
}

#[test]
fn labels_keep_their_names_numbers_and_layers_in_every_format() {
    let scratch = with_scan();
    for out in ["a.seg.nrrd", "b.nii.gz", "c.mha"] {
        convert(&scratch, &format!("atlas.nrrd -o {out}")).succeeds();
        assert_eq!(segments_in(&scratch, out), atlas_segments(), "{out}");
    }
    assert!(!scratch.path("a.names.txt").exists());
    convert(&scratch, "scan.nii --labels a.seg.nrrd --labels-out d.nii").succeeds();
    assert_eq!(segments_in(&scratch, "d.nii"), atlas_segments());

    convert(&scratch, "in.seg.nrrd -o flat.nii.gz").succeeds();
    assert_eq!(segments_in(&scratch, "flat.nii.gz")[1], json!([null, 2, "kidney", 16_000]));
    assert_eq!(segments_in(&scratch, "flat_layer1.nii.gz"), json!([[null, 1, "lesion", 16_000]]));
    assert_says(
        &convert(&scratch, "in.seg.nrrd -o flat.nii.gz").fails(),
        &["flat_layer1", "--force"],
    );
    convert(&scratch, "scan.nii --labels in.seg.nrrd --labels-out pad.seg.nrrd --pad 2").succeeds();
    assert_eq!(open(scratch.path("pad.seg.nrrd")).grid().dims(), [52, 44, 44]);
    assert_eq!(segments_in(&scratch, "pad.seg.nrrd"), overlapping_segments());
}

#[test]
fn labels_that_state_no_voxel_size_take_the_one_that_is_given() {
    let scratch = Scratch::new();
    let header = b"NRRD0004\ntype: uint8\ndimension: 3\nsizes: 2 2 2\nencoding: raw\n\n";
    scratch.write("mask.nrrd", [&header[..], &[1; 8]].concat());
    convert(&scratch, "mask.nrrd --voxel-size 5 -o sized.seg.nrrd").succeeds();
    assert_eq!(open(scratch.path("sized.seg.nrrd")).grid().spacing_mm(), [5.0; 3]);
    let mesh = |words| run(&scratch, &format!("mesh {words} --label 1 -o out.stl")).succeeds();
    assert_eq!(mesh("mask.nrrd --voxel-size 5"), mesh("sized.seg.nrrd"));
    assert_ne!(mesh("mask.nrrd"), mesh("sized.seg.nrrd"));
    let compared = run(&scratch, "compare mask.nrrd mask.nrrd --voxel-size 5 --json").succeeds();
    let rows: serde_json::Value = serde_json::from_str(&compared).unwrap();
    assert_eq!([&rows[0]["ml"], &rows[0]["reference_ml"]], [1.0; 2]);
}

#[test]
fn a_crop_finds_its_label_by_number_in_any_layer() {
    let scratch = with_scan();
    let words =
        format!("scan.nii --labels atlas.nrrd --labels-out crop.nii --crop-label {}", WIDE[0]);
    assert_eq!(values(&converted(&scratch, &words))[..2], [20.0, 21.0]);
    assert_eq!(read_numbers(&scratch.path("crop.nii")), [WIDE[0]; 4]);
    let both = converted(&scratch, "scan.nii --labels in.seg.nrrd --crop-label 1");
    assert_eq!(both.grid().dims(), [25, 40, 40]);
    converted(&scratch, "atlas.nrrd --spacing 1,2,2 --nearest");
    assert_eq!(read_numbers(&scratch.path("out.nii")), [WIDE[1], 7, WIDE[0], 0]);
    assert!(scratch.path("out.names.txt").exists());
}

#[test]
fn a_seg_of_a_scan_that_is_not_dicom_is_refused_before_anything_is_written() {
    let scratch = with_scan();
    let words = "scan.nii -o out.nii --labels atlas.nrrd --labels-out out.seg.dcm";
    assert_says(&convert(&scratch, words).fails(), &["out.seg.dcm", "DICOM"]);
    assert!(!scratch.path("out.nii").exists());
}

#[test]
fn the_header_can_be_cleared() {
    let scratch = Scratch::new();
    scratch.write("scan.nii", Nii::ramp().with_extension(b"TEST^PATIENT"));
    converted(&scratch, "scan.nii --clear-header");
    assert!(!open(scratch.path("out.nii")).header().has_text());
}
