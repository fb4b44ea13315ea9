use std::fs;

use egui::{Key, Shape, TextureId};
use voxcarve_canvas::ViewId;
use voxcarve_gl::glow::{self, HasContext};
use voxcarve_raycast::{CropBox, Mode};

use super::labels::rename;
use super::*;
use crate::support::CommandExt;
use crate::viewer::driver::CTRL;

fn read(scratch: &Scratch, name: &str) -> Vec<u8> {
    fs::read(scratch.path(name)).unwrap()
}

/// Runs `voxcarve mesh`, and returns what it prints.
fn command(scratch: &Scratch, words: &str) -> String {
    scratch.voxcarve().arg("mesh").args(words.split(' ')).succeeds()
}

/// The colour that the picture of the mesh has at a point of the world, if such a picture shows.
fn mesh_colour_at(driver: &mut Driver, world_mm: [f64; 3]) -> Option<[u8; 3]> {
    let rect = driver.view(ViewId::Volume).rect;
    let share = (driver.at(ViewId::Volume, world_mm) - rect.min) / rect.size();
    let scans_own = TextureId::User(driver.canvas().texture_name(ViewId::Volume).into());
    let mut shapes = driver.harness.output().shapes.iter().map(|clipped| &clipped.shape);
    let on_top = shapes.rfind(|shape: &&Shape| {
        matches!(shape.texture_id(), TextureId::User(_)) && shape.visual_bounding_rect() == rect
    });
    let id = on_top.unwrap().texture_id();
    let TextureId::User(name) = Some(id).filter(|&id| id != scans_own)? else { return None };
    let gl = driver.canvas().gl().clone();
    // SAFETY: the context is current, and the buffer has room for the whole texture.
    unsafe {
        let texture = glow::NativeTexture((name as u32).try_into().unwrap());
        gl.bind_texture(glow::TEXTURE_2D, Some(texture));
        let [width, height] = driver.view(ViewId::Volume).size().map(|edge| 2 * edge as usize);
        let mut rgba = vec![0; 4 * width * height];
        let out = glow::PixelPackData::Slice(Some(&mut rgba));
        gl.get_tex_image(glow::TEXTURE_2D, 0, glow::RGBA, glow::UNSIGNED_BYTE, out);
        let x = (share.x * width as f32) as usize;
        let y = ((1.0 - share.y) * height as f32) as usize;
        rgba[4 * (y * width + x)..].first_chunk().copied()
    }
}

#[test]
fn meshes_are_those_of_the_command_line_and_the_level_shows_in_3d() {
    let scratch = Scratch::new();
    let mut driver = labelled(&scratch);
    driver.choose(&["Label 7", "File", "Export a mesh…", "PLY", "Export…"]);
    driver.tap(Key::Enter);
    command(&scratch, "seg.nii --label=7 --smooth -o 7.ply");
    assert!(read(&scratch, "scan_label7.ply") == read(&scratch, "7.ply"));

    driver.choose(&["Islands", "Scan", "Keep the largest island", "Apply"]);
    driver.choose(&["Mesh", "STL"]);
    driver.type_number("Smoothing", "0");
    driver.type_number("Level", "100");
    let view = &driver.canvas().view;
    assert_eq!((view.mode, view.iso.level), (Mode::Iso, 100.0));
    driver.click("Export…");
    driver.tap(Key::Enter);
    driver.key(CTRL, Key::S);
    command(&scratch, "out.nii --level=100 -o big.stl");
    assert!(read(&scratch, "scan.stl") == read(&scratch, "big.stl"));
    driver.tap(Key::Num1);
    assert_eq!(driver.canvas().view.mode, Mode::Composite);
}

#[test]
fn the_picture_and_the_figures_are_those_of_the_mesh_that_is_written() {
    let scratch = Scratch::new();
    let mut driver = Driver::on(&scratch, &blocks());
    let is_drawn = |driver: &mut Driver, at| mesh_colour_at(driver, at).unwrap() != [0; 3];
    driver.click("Mesh");
    driver.type_number("Level", "100");
    assert!(driver.shows("3 pieces, 1 cavity"));
    for orthographic in [true, false] {
        driver.canvas().view.camera.orthographic = orthographic;
        driver.canvas().view.camera.orbit(5.0, 3.0);
        driver.settle();
        assert!(is_drawn(&mut driver, IN_BIG) && is_drawn(&mut driver, IN_SMALL));
        assert!(!is_drawn(&mut driver, [39.0, 20.0, 29.0]));
    }

    driver.choose(&["One solid piece", "Reduce the triangles"]);
    driver.type_number("At most", "1,000");
    driver.type_number("Smoothing", "5");
    assert!(driver.shows("1 piece") && driver.shows("1,000 triangles, 7.97 mL"));
    assert!(is_drawn(&mut driver, IN_BIG) && !is_drawn(&mut driver, IN_SMALL));
    driver.click("Export…");
    driver.tap(Key::Enter);
    let printed =
        command(&scratch, "scan.nii --level 100 --solid --smooth 5 --triangles 1000 -o a.stl");
    assert!(printed.starts_with("1000 triangles, 7.97"), "{printed}");
    assert!(read(&scratch, "scan.stl") == read(&scratch, "a.stl"));

    driver.type_number("Level", "999");
    assert!(driver.shows("No voxel has a value of 999 or more"));
    assert_eq!(mesh_colour_at(&mut driver, IN_BIG), None);
}

#[test]
fn the_mesh_follows_undo_and_redo() {
    let mut driver = labelled(&Scratch::new());
    driver.choose(&["Islands", "Keep the largest island", "Apply", "Mesh"]);
    assert!(driver.shows("1 piece, 1 cavity"));
    driver.key(CTRL, Key::Z);
    assert!(driver.shows("2 pieces, 1 cavity"));
    driver.key(CTRL, Key::Y);
    assert!(driver.shows("1 piece, 1 cavity"));
}

#[test]
fn what_is_hidden_is_mentioned_and_left_out_if_asked_as_from_a_saved_view() {
    let scratch = Scratch::new();
    let mut driver = labelled(&scratch);
    driver.click("Mesh");
    assert!(!driver.shows("what the 3D view hides"));
    driver.canvas().view.crop = Some(CropBox::new([0.0; 3], [60.0, 60.0, 19.5]));
    driver.settle();
    assert!(driver.shows("what the 3D view hides") && driver.shows("2 pieces, 1 cavity"));
    driver.click("Leave out what is hidden");
    assert!(!driver.shows("what the 3D view hides") && !driver.shows("cavity"));
    driver.click("Export…");
    driver.tap(Key::Enter);
    driver.choose(&["View", "Save the 3D view…"]);
    driver.enter("view.json");
    let printed = command(&scratch, "seg.nii --label 3 --smooth --load-view view.json -o a.stl");
    assert!(printed.contains(" 3.9") && printed.ends_with("1 piece\n"), "{printed}");
    assert!(read(&scratch, "scan_label3.stl") == read(&scratch, "a.stl"));
}

#[test]
fn several_labels_get_a_file_each_and_none_is_replaced_unasked() {
    let scratch = Scratch::new();
    let mut driver = labelled(&scratch);
    rename(&mut driver, "../Left lobe");
    scratch.write("scan_label7.stl", "mine");
    driver.choose(&["Mesh", "Several"]);
    assert!(driver.shows("2 files"));
    assert_ne!(mesh_colour_at(&mut driver, IN_BIG), mesh_colour_at(&mut driver, IN_SMALL));
    driver.click("Export…");
    driver.tap(Key::Enter);
    assert!(driver.shows("scan_label7.stl"));
    driver.tap(Key::Escape);
    assert_eq!(read(&scratch, "scan_label7.stl"), b"mine");
    assert!(!scratch.path("scan_label3_Left_lobe.stl").exists());

    driver.click("Export…");
    driver.tap(Key::Enter);
    driver.click("Replace");
    command(&scratch, "seg.nii --all-labels --smooth --out-dir .");
    assert!(read(&scratch, "scan_label3_Left_lobe.stl") == read(&scratch, "seg_label3.stl"));
    assert!(read(&scratch, "scan_label7.stl") == read(&scratch, "seg_label7.stl"));
}
