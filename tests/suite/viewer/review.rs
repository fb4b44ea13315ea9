//! Going through the cases of two folders.

use std::fs;

use egui::{Event, Key};
use voxcarve_edit::{Action, Backend, Edit, Layer, Region};
use voxcarve_viewer::app::Launch;
use voxcarve_viewer::review::{Record, Review};
use voxcarve_viewer::settings::ReviewFolders;
use voxcarve_volume::{Encoding, Grid, Volume, VoxelBox};

use super::driver::{AXIAL, CTRL, Driver, options};
use super::scenes::{self, differences, plates, read};
use crate::support::{CommandExt, Scratch};

/// Each case's label lies somewhere else.
fn labels_of(case: usize) -> Volume {
    let block = VoxelBox { min: [2 * case, 4, 6], end: [2 * case + 5, 9, 11] };
    scenes::volume(|at| if block.contains(at) { 2.0 } else { 0.0 })
}

/// Cases 1, 2 and 10 as nnU-Net names them, and a scan with no labels.
fn write_cases(scratch: &Scratch) -> ReviewFolders {
    let [scans, labels, out] = ["scans", "labels", "out"].map(|name| scratch.path(name));
    fs::create_dir(&scans).unwrap();
    fs::create_dir(&labels).unwrap();
    for case in [1, 2, 10] {
        // Journals know a scan by its contents.
        let scan = scenes::volume(|[x, ..]| (x + case) as f64);
        scenes::write(scratch, &format!("scans/c_{case}_0000.nii.gz"), &scan);
        scenes::write(scratch, &format!("labels/c_{case}.nii.gz"), &labels_of(case));
    }
    scenes::write(scratch, "scans/alone_0000.nii.gz", &plates());
    scratch.write("labels/._c_1.nii.gz", "what macOS leaves");
    ReviewFolders { scans, labels, out }
}

fn start(scratch: &Scratch, folders: &ReviewFolders) -> Driver {
    let review = Review::open(folders.clone()).unwrap();
    Driver::start(Launch::of_review(review, options(scratch, "").places, Backend::Auto).unwrap())
}

fn case(driver: &mut Driver) -> String {
    driver.scan().review.as_ref().unwrap().case().name.clone()
}

fn table(scratch: &Scratch) -> Vec<String> {
    fs::read_to_string(scratch.path("out/review.csv")).unwrap().lines().map(Into::into).collect()
}

/// Labels the 7 voxels around a point.
fn paint_at(driver: &mut Driver, at_mm: [f64; 3]) {
    driver.scan().preview.run(Edit::new("Paint", Region::ball(at_mm, 1.0), Action::Paint(2)));
    driver.settle();
}

#[test]
fn one_key_saves_and_goes_on_and_the_way_of_working_stays() {
    let scratch = Scratch::new();
    let folders = write_cases(&scratch);
    let input = fs::read(scratch.path("labels/c_1.nii.gz")).unwrap();
    let mut driver = start(&scratch, &folders);
    assert!(driver.notices().contains("the scan alone_0000.nii.gz has no labels"));
    driver.tap(Key::Num9);
    driver.scan().brush.label_radius_mm = 1.75;
    driver.canvas().slice_style.window.level = 17.0;
    let mut style = driver.document().label_names().style(2);
    style.name = "Tumour".into();
    driver.document().restyle_label(2, style).unwrap();
    driver.drag(AXIAL, &[[30.0, 30.0, 8.0]]);
    let painted = driver.voxels(Layer::Labels);
    driver.tap(Key::F6);
    driver.click("Note");
    driver.frame([Event::Text("=edge, \"soft\"".into())]);
    driver.tap(Key::PageDown);

    assert_eq!(case(&mut driver), "c_2.nii.gz");
    assert!(differences(&driver.voxels(Layer::Labels), &labels_of(2)).is_empty());
    assert_eq!(driver.canvas().slices.crosshair_mm(), [6.0, 6.0, 8.0].into());
    assert_eq!(driver.app().tool_name(), "Paint");
    assert_eq!(driver.scan().brush.label_radius_mm, 1.75);
    assert_eq!(driver.canvas().slice_style.window.level, 17.0);
    assert_eq!(driver.document().label_names().style(2).name, "Tumour");
    assert!(!driver.document().has_unsaved_work() && driver.history().is_empty());
    assert!(differences(&read(&scratch.path("out/c_1.nii.gz")), &painted).is_empty());
    assert_eq!(fs::read(scratch.path("labels/c_1.nii.gz")).unwrap(), input);

    driver.tap(Key::PageDown);
    let changed = differences(&painted, &labels_of(1)).len();
    assert!(changed > 0);
    let expected = [
        "case,scan,reviewed,mark,note,voxels_changed".to_owned(),
        format!(r#"c_1.nii.gz,c_1_0000.nii.gz,yes,unsure,"'=edge, ""soft""",{changed}"#),
        "c_2.nii.gz,c_2_0000.nii.gz,yes,,,0".to_owned(),
        "c_10.nii.gz,c_10_0000.nii.gz,no,,,".to_owned(),
    ];
    assert_eq!(table(&scratch), expected);
    driver.tap(Key::PageDown);
    assert!(driver.notices().contains("the last case. 3 of 3 cases are reviewed"));
}

#[test]
fn tiffs_in_a_subfolder_are_slices_unless_one_has_labels() {
    let scratch = Scratch::new();
    let [scans, labels, out] = ["scans", "labels", "out"].map(|name| scratch.path(name));
    for folder in [scans.join("bone"), scans.join("stacks"), labels.clone()] {
        fs::create_dir_all(folder).unwrap();
    }
    let [width, height, depth] = plates().grid().dims();
    let plane = Grid::with_spacing([width, height, 1], [1.0; 3]).unwrap();
    for z in 0..depth {
        let slice = Volume::from_fn(plane, Encoding::U8, |_| z as f64);
        scenes::write(&scratch, &format!("scans/bone/z{z}.tif"), &slice);
    }
    for name in ["scans/stacks/tooth_1.tif", "scans/stacks/tooth_2.tif"] {
        scenes::write(&scratch, name, &plates());
    }
    for name in ["labels/bone.tif", "labels/tooth_1.tif"] {
        scenes::write(&scratch, name, &labels_of(1));
    }
    let mut driver = start(&scratch, &ReviewFolders { scans, labels, out });
    assert!(driver.notices().contains("tooth_2.tif has no labels"));
    let stacked = scenes::volume(|[.., z]| z as f64);
    assert!(differences(&driver.voxels(Layer::Scan), &stacked).is_empty());
    assert!(differences(&driver.voxels(Layer::Labels), &labels_of(1)).is_empty());
    driver.tap(Key::PageDown);
    assert_eq!(case(&mut driver), "tooth_1.tif");
    assert!(differences(&driver.voxels(Layer::Scan), &plates()).is_empty());
}

#[test]
fn scans_that_state_no_voxel_size_take_the_one_that_is_given() {
    let scratch = Scratch::new();
    let [scans, labels, out] = ["scans", "labels", "out"].map(|name| scratch.path(name));
    let header = b"NRRD0004\ntype: uint8\ndimension: 3\nsizes: 2 2 2\nencoding: raw\n\n";
    fs::create_dir(&scans).unwrap();
    fs::create_dir(&labels).unwrap();
    let grid = Grid::with_spacing([2; 3], [2.0, 3.0, 4.0]).unwrap();
    for case in [1, 2] {
        scratch.write(format!("scans/{case}.nrrd"), [&header[..], &[case; 8]].concat());
        let mask = Volume::from_fn(grid, Encoding::U8, |_| 1.0);
        scenes::write(&scratch, &format!("labels/{case}.tif"), &mask);
    }
    let review = Review::open(ReviewFolders { scans, labels, out }).unwrap();
    let review = review.with_voxel_size_mm(Some([2.0, 3.0, 4.0]));
    let launch = Launch::of_review(review, options(&scratch, "").places, Backend::Auto);
    let mut driver = Driver::start(launch.unwrap());
    // Going back opens the labels that were saved.
    for (key, name) in [(Key::PageDown, "2.tif"), (Key::PageUp, "1.tif")] {
        driver.tap(key);
        assert_eq!(case(&mut driver), name);
        assert_eq!(driver.voxels(Layer::Labels).grid().spacing_mm(), [2.0, 3.0, 4.0]);
    }
    assert_eq!(table(&scratch)[1], "1.tif,1.nrrd,yes,,,0");
}

#[test]
fn a_segmentation_keeps_its_layers_and_gains_no_segment_from_the_case_before() {
    let scratch = Scratch::new();
    let folders = write_cases(&scratch);
    scratch.write("labels/c_1.names.txt", "7 0 0 255 1 1 1 \"Aorta\"\n");
    fs::remove_file(scratch.path("labels/c_2.nii.gz")).unwrap();
    let input = scenes::write_overlapping(&scratch, "labels/c_2.seg.nrrd");
    let mut driver = start(&scratch, &folders);
    driver.tap(Key::PageDown);
    driver.tap(Key::PageDown);
    assert!(fs::read(scratch.path("out/c_2.seg.nrrd")).unwrap() == fs::read(input).unwrap());
}

#[test]
fn reopening_resumes_and_changes_are_counted_over_every_visit() {
    let scratch = Scratch::new();
    let folders = write_cases(&scratch);
    let mut driver = start(&scratch, &folders);
    paint_at(&mut driver, [30.0; 3]);
    driver.scan().review.as_mut().unwrap().note = "-1 slice".into();
    driver.tap(Key::PageDown);
    drop(driver);

    let mut driver = start(&scratch, &folders);
    assert_eq!(case(&mut driver), "c_2.nii.gz");
    driver.tap(Key::PageUp);
    assert_eq!(driver.scan().review.as_ref().unwrap().note, "-1 slice");
    assert!(!scratch.path("out/c_2.nii.gz").exists(), "going back reviews nothing");
    paint_at(&mut driver, [20.0; 3]);
    driver.choose(&["Case", "3  c_10.nii.gz"]);
    assert_eq!(case(&mut driver), "c_10.nii.gz");
    assert_eq!(table(&scratch)[1], "c_1.nii.gz,c_1_0000.nii.gz,yes,,'-1 slice,14");
}

#[test]
fn the_file_menu_starts_a_review_whose_inputs_cannot_be_replaced() {
    let scratch = Scratch::new();
    let folders = write_cases(&scratch);
    let mut driver = Driver::on(&scratch, &plates());
    driver.choose(&["File", "Review cases…"]);
    for folder in [&folders.scans, &folders.labels, &folders.out] {
        driver.enter_path(folder);
    }
    assert_eq!(case(&mut driver), "c_1.nii.gz");
    driver.choose(&["File", "Save as…"]);
    driver.enter_path(&scratch.path("labels/c_2.nii.gz"));
    assert!(driver.shows("is an input of the review"));
    driver.tap(Key::Escape);

    let scan = fs::read(scratch.path("scans/c_1_0000.nii.gz")).unwrap();
    driver.tap(Key::L);
    driver.scan().preview.run(Edit::new("Clear", Region::All, Action::Set(0.0)));
    driver.settle();
    driver.key(CTRL, Key::S);
    assert_eq!(read(&scratch.path("out/edited_scans/c_1_0000.nii.gz")).value([9; 3]), Some(0.0));
    assert_eq!(fs::read(scratch.path("scans/c_1_0000.nii.gz")).unwrap(), scan);
    assert!(table(&scratch)[1].ends_with("yes,,,0"));
}

#[test]
fn a_bad_case_is_passed_over_and_a_failed_save_stays_on_its_case() {
    let scratch = Scratch::new();
    let folders = write_cases(&scratch);
    scratch.write("labels/c_2.nii.gz", "cut short");
    let mut driver = start(&scratch, &folders);
    paint_at(&mut driver, [30.0; 3]);
    fs::create_dir(scratch.path("out/c_1.nii.gz")).unwrap();
    driver.tap(Key::PageDown);
    assert!(driver.notices().contains("not saved"), "{}", driver.notices());
    assert!(case(&mut driver) == "c_1.nii.gz" && driver.document().has_unsaved_work());
    fs::remove_dir(scratch.path("out/c_1.nii.gz")).unwrap();
    driver.tap(Key::PageDown);
    assert_eq!(case(&mut driver), "c_10.nii.gz");
    assert!(driver.notices().contains("c_2.nii.gz was passed over"));
}

#[test]
fn another_layer_is_never_saved_as_the_result() {
    let scratch = Scratch::new();
    let mut driver = start(&scratch, &write_cases(&scratch));
    let own = driver.document().active_label_layer().unwrap();
    driver.document().add_label_layer("Other", None).unwrap();
    driver.document().remove_label_layer(own).unwrap();
    driver.tap(Key::PageDown);
    assert!(driver.notices().contains("has been removed"));
    assert!(!scratch.path("out/c_1.nii.gz").exists());
}

#[test]
fn a_changed_copy_of_the_layer_is_asked_about_and_lends_no_names() {
    let scratch = Scratch::new();
    let mut driver = start(&scratch, &write_cases(&scratch));
    let own = driver.document().active_label_layer().unwrap();
    let copy = driver.document().duplicate_label_layer(own).unwrap();
    driver.document().activate_label_layer(copy).unwrap();
    let mut style = driver.document().label_names().style(2);
    style.name = "Vessel".into();
    driver.document().restyle_label(2, style).unwrap();
    driver.tap(Key::PageDown);
    assert!(driver.shows("Only the layer c_1 is this case's result"));
    driver.tap(Key::Enter);
    assert_eq!(case(&mut driver), "c_2.nii.gz");
    assert_eq!(driver.document().label_names().given_name(2), None);
    assert!(scratch.path("out/other_layers/c_1_c_1_copy.nii.gz").exists());
}

#[test]
fn work_that_a_crash_left_is_offered_only_to_its_own_case_of_a_scan() {
    let scratch = Scratch::new();
    let folders = write_cases(&scratch);
    scenes::write(&scratch, "labels/c_1_seg.nii.gz", &labels_of(3));
    let mut driver = start(&scratch, &folders);
    driver.key(CTRL, Key::S);
    paint_at(&mut driver, [30.0; 3]);
    assert!(driver.document().flush_journal());
    drop(driver);

    let mut driver = start(&scratch, &folders);
    assert!(case(&mut driver) == "c_1_seg.nii.gz" && !driver.shows("Recover unsaved work?"));
    driver.tap(Key::PageUp);
    driver.click("Recover");
    assert_eq!(differences(&driver.voxels(Layer::Labels), &labels_of(1)).len(), 7);

    // A table that has become unreadable does not keep the user from leaving.
    driver.key(CTRL, Key::S);
    driver.scan().review.as_mut().unwrap().note = "lost".into();
    scratch.write("out/review.csv", "no table");
    driver.key(CTRL, Key::Q);
    assert!(driver.shows("The note cannot be saved"));
}

#[cfg(target_os = "linux")]
#[test]
fn odd_file_names_resume_and_the_results_of_other_labels_are_refused() {
    use std::os::unix::ffi::OsStrExt;
    let scratch = Scratch::new();
    let mut folders = write_cases(&scratch);
    for name in [&b"M\xfcller.nii"[..], b" spaced.nii", b"-1.nii"] {
        for folder in [&folders.scans, &folders.labels] {
            fs::write(folder.join(std::ffi::OsStr::from_bytes(name)), "").unwrap();
        }
    }
    for _ in 0..3 {
        assert_eq!(Review::open(folders.clone()).unwrap().cases().len(), 6);
    }
    assert!(table(&scratch).len() == 7 && table(&scratch).concat().contains("M%fcller.nii"));

    folders.labels = scratch.path("others");
    fs::create_dir(&folders.labels).unwrap();
    scratch.write("others/c_1.nii.gz", "");
    let error = Review::open(folders.clone()).err().unwrap().to_string();
    assert!(error.contains("holds a review of the labels in"), "{error}");
    fs::remove_dir_all(scratch.path("labels")).unwrap();
    assert_eq!(Review::open(folders).unwrap().cases().len(), 1);
}

#[test]
fn results_of_version_1_resume_and_those_of_a_later_version_are_left_alone() {
    let scratch = Scratch::new();
    let folders = write_cases(&scratch);
    fs::create_dir(&folders.out).unwrap();
    let rows = include_str!("../../fixtures/review-v1.csv");
    scratch.write("out/review.csv", rows);
    let origin = include_str!("../../fixtures/review-v1.json");
    let without_version = r#"{"labels":"../labels"}"#;
    for text in [origin, without_version] {
        scratch.write("out/.review.json", text);
        let review = Review::open(folders.clone()).unwrap();
        assert_eq!(review.case().name, "c_2.nii.gz");
        let expected = Record {
            is_reviewed: true,
            mark: "unsure".into(),
            note: "Größe, \"soft\" edge".into(),
            voxels_changed: Some(7),
        };
        assert_eq!(review.cases().next().unwrap().1, &expected);
        assert_eq!(table(&scratch), Vec::from_iter(rows.lines()));
    }

    let later = r#"{"version":2,"labels":"../labels"}"#;
    let path = scratch.write("out/.review.json", later);
    let error = Review::open(folders).err().unwrap();
    assert!(format!("{error:#}").contains("not version 2"), "{error:#}");
    assert_eq!(fs::read_to_string(path).unwrap(), later);
}

#[test]
fn a_table_that_a_spreadsheet_saved_keeps_its_own_rows_and_columns() {
    let scratch = Scratch::new();
    let folders = write_cases(&scratch);
    fs::create_dir(&folders.out).unwrap();
    let saved = "\u{feff}Reader;Case;Reviewed;Note\r\nAB;c_1.nii.gz;TRUE;Größe, ok\r\n\
                 CD;gone.nii.gz;yes;\r\n;;;\r\n";
    scratch.write("out/review.csv", saved);
    let review = Review::open(folders.clone()).unwrap();
    assert_eq!(review.case().name, "c_2.nii.gz");
    assert_eq!(review.cases().next().unwrap().1.note, "Größe, ok");
    let rows = table(&scratch);
    assert_eq!(rows[0], "Reader;Case;Reviewed;Note;scan;mark;voxels_changed");
    assert_eq!(rows[1..3], ["AB;c_1.nii.gz;TRUE;Größe, ok;;;", "CD;gone.nii.gz;yes;;;;"]);

    for (text, cause) in [
        (&b"case,note\nc_1.nii.gz,Gr\xf6\xdfe\n"[..], "not UTF-8"),
        (b"name,note\n", "no column \"case\""),
        (b"case\nc_1.nii.gz\nc_1.nii.gz\n", "two rows"),
    ] {
        scratch.write("out/review.csv", text);
        let error = Review::open(folders.clone()).err().unwrap();
        assert!(format!("{error:#}").contains(cause), "{error:#}");
        assert_eq!(fs::read(scratch.path("out/review.csv")).unwrap(), text);
    }
}

#[test]
fn the_command_refuses_folders_that_would_lose_a_file() {
    let scratch = Scratch::new();
    write_cases(&scratch);
    let review = |scans: &str, out: &str| {
        scratch.voxcarve().args(["review", scans, "--labels", "labels", "--out-dir", out]).fails()
    };
    assert!(review("scans", "labels").contains("a folder of their own"));
    assert!(review("scans", "scans/../labels/").contains("a folder of their own"));
    assert!(review("nowhere", "out").contains("nowhere"));
    fs::create_dir(scratch.path("theirs")).unwrap();
    assert!(review("theirs", "out").contains("holds no scans"));
    scenes::write(&scratch, "theirs/c_2.nii.gz", &plates());
    assert!(review("scans", "theirs").contains("is not from a review"));
    #[cfg(unix)]
    {
        fs::create_dir(scratch.path("links")).unwrap();
        std::os::unix::fs::symlink("../labels/c_2.nii.gz", scratch.path("links/c_1.nii.gz"))
            .unwrap();
        assert!(review("scans", "links").contains("would replace the input"));
    }
    let with_no_display = review("scans", "out");
    assert!(with_no_display.contains("note: the scan alone_0000.nii.gz has no labels"));
}
