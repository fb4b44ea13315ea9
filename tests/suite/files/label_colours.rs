//! The colours that a label file's own header gives.

use voxcarve_document::{Document, OpenRequest};
use voxcarve_edit::Options;

use super::*;
use crate::support::Picture;

fn with_table(labels: &[u8]) -> Nii {
    let xml = br#"<LabelTable><Label Key="1" Red="1" Green="0" Blue="0.2">liver</Label>
        <Label Key="2" Red="0" Green="1" Blue="0">spleen</Label></LabelTable>"#;
    let mut file = Nii::new(&[labels.len() as i16], UINT8, labels);
    file.0.splice(352..352, [0; 256]);
    file.with(108, &[608.0_f32]).with(348, &[1, 256, 30_i32]).with(360, xml)
}

fn colours(scratch: &Scratch, labels: &str) -> [[u8; 3]; 3] {
    let scan = OpenRequest::scan(scratch.path("scan.nii"));
    let request = OpenRequest { labels: Some(scratch.path(labels)), ..scan };
    let opened = request.read(&Progress::default()).unwrap();
    let document = Document::new(opened, Options::default()).unwrap();
    assert!(!document.has_unsaved_work());
    [1, 2, 3].map(|label| document.label_names().style(label).rgb)
}

#[test]
fn they_are_used_and_saved_with_no_names_file_which_would_win() {
    let scratch = Scratch::new();
    scratch.write("scan.nii", Nii::new(&[3], UINT8, &[0_u8; 3]));
    let file = with_table(&[1, 2, 3]);
    scratch.write("seg.nii", &file);
    let third = voxcarve_data::label_colour(3);
    assert_eq!(colours(&scratch, "seg.nii"), [[255, 0, 51], [0, 255, 0], third]);

    apply(&scratch, json!([]), "scan.nii --labels seg.nii --labels-out same.nii").succeeds();
    assert_eq!(contents(scratch.path("same.nii")), file.0);
    assert!(!scratch.path("same.names.txt").exists());
    let clear = "scan.nii --labels seg.nii --labels-out bare.nii --clear-header";
    apply(&scratch, json!([]), clear).succeeds();
    assert_eq!(colours(&scratch, "bare.nii"), colours(&scratch, "seg.nii"));

    scratch.write("seg.names.txt", "2 9 8 7 1 1 1 \"spleen\"\n");
    assert_eq!(colours(&scratch, "seg.nii"), [[255, 0, 51], [9, 8, 7], third]);
}

#[test]
fn render_draws_them_and_those_of_a_names_file() {
    let scratch = Scratch::new();
    scratch.write("scan.nii", Nii::new(&[3], UINT8, &[0_u8; 3]));
    scratch.write("seg.nii", with_table(&[1, 2, 3]));
    let drawn = |colours: [[u8; 3]; 3]| {
        let words = "render scan.nii --labels seg.nii --slice axial --size 120x60 -o out.png";
        scratch.voxcarve().args(words.split(' ')).succeeds();
        let pixels = Picture::open_png(scratch.path("out.png")).pixels;
        let is_near = |pixel: &[u8; 4], rgb: [u8; 3]| (0..3).all(|i| pixel[i].abs_diff(rgb[i]) < 3);
        colours.map(|rgb| pixels.iter().any(|pixel| is_near(pixel, rgb)))
    };
    let colours = [[255, 0, 51], [0, 255, 0], [0, 0, 255]];
    assert_eq!(drawn(colours), [true, true, false]);
    scratch.write("seg.names.txt", "2 0 0 255 1 1 1 \"spleen\"\n");
    assert_eq!(drawn(colours), [true, false, true]);
}
