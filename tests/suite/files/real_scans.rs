//! Every shared volume, against what nibabel reads from it.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use voxcarve_io::resolved_files;
use voxcarve_volume::{Progress, Volume, VoxelBox};

use super::{apply, assert_says, contents, json_of, open, read_json};
use crate::support::{CommandExt, Scratch, shared};

fn volumes() -> Vec<(PathBuf, Value)> {
    let Value::Object(expected) = read_json(shared("volumes/expected.json")) else { panic!() };
    assert!(expected.len() >= 52);
    expected.into_iter().map(|(name, facts)| (shared("volumes").join(name), facts)).collect()
}

fn agrees(found: &Value, expected: &Value) -> bool {
    match (found, expected) {
        (Value::Array(found), Value::Array(expected)) => {
            found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| agrees(a, b))
        }
        _ => match (found.as_f64(), expected.as_f64()) {
            (Some(a), Some(b)) => (a - b).abs() <= 1e-9 * b.abs().max(1.0),
            _ => found == expected,
        },
    }
}

/// The uncompressed bytes of a file, or of both halves of a pair.
fn all_bytes(path: &Path) -> Vec<u8> {
    resolved_files(path).into_iter().flat_map(contents).collect()
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn info_agrees_with_nibabel_by_either_name() {
    let scratch = Scratch::new();
    for (path, expected) in volumes() {
        for half in resolved_files(&path) {
            let info = json_of(scratch.voxcarve().arg("info").arg(&half));
            for (key, value) in expected.as_object().unwrap() {
                assert!(agrees(&info[key], value), "{half:?} {key}: {} is not {value}", info[key]);
            }
        }
    }
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn an_unedited_save_is_byte_identical() {
    let scratch = Scratch::new();
    for (path, _) in volumes() {
        let out = scratch.path(path.file_name().unwrap());
        let original = all_bytes(&path);
        apply(&scratch, json!([]), "").arg(&path).arg("-o").arg(&out).succeeds();
        assert!(all_bytes(&out) == original, "apply changed {path:?}");
        let file = open(&path);
        let frames: Vec<_> = (0..file.frame_count()).map(|at| (at, file.frame(at))).collect();
        let saved = file.save(&out, &frames, &Progress::default()).unwrap();
        assert!(all_bytes(&out) == original, "a save changed {path:?}");
        assert_eq!(saved.checksum(), file.on_disk().unwrap().checksum(), "{path:?}");
    }
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn an_edit_changes_one_voxels_bytes_or_is_refused_with_the_reason() {
    let scratch = Scratch::new();
    for (path, expected) in volumes() {
        let file = open(&path);
        let out = scratch.path(path.file_name().unwrap());
        let grid = file.grid();
        let frame = file.frame_count() - 1;
        let voxel = grid.dims().map(|edge| edge / 2);
        let old = file.frame(frame).value(voxel).unwrap();
        let target =
            file.scaling().value(if file.scaling().stored(old).round() == 7.0 { 8.0 } else { 7.0 });
        let point = grid.world_mm(voxel.map(|at| at as f64)).into();
        let edits = json!([super::at_point(point, json!({"set": target}))]);
        let mut command = apply(&scratch, edits, &format!("--frame {frame}"));
        command.arg(&path).arg("-o").arg(&out);

        let dtype = expected["dtype"].as_str().unwrap();
        if dtype.starts_with("rgb") || dtype.starts_with("complex") {
            assert_says(&command.fails(), &[dtype, "edited"]);
            assert!(!out.exists());
            continue;
        }
        assert_eq!(json_of(&mut command)["edits"][0]["changed"], 1, "{path:?}");
        assert_eq!(open(&out).frame(frame).value(voxel), Some(target), "{path:?}");
        let before = all_bytes(&path);
        let after = all_bytes(&out);
        let differing: Vec<_> = (0..before.len()).filter(|&at| before[at] != after[at]).collect();
        let span = differing[differing.len() - 1] - differing[0];
        assert!(span < file.header().format().voxel_type.bytes(), "{path:?}");
        assert_eq!(before.len(), after.len());
    }
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn pairs_and_single_files_convert_into_each_other() {
    let scratch = Scratch::new();
    let all = volumes();
    let small =
        Vec::from_iter(all.iter().filter(|(path, _)| path.metadata().unwrap().len() < 400_000));
    assert!(!small.is_empty());
    for (path, _) in small {
        let original = open(path);
        let mut file = original.clone();
        for name in ["a.nii", "b.IMG.GZ", "c.nii.gz", "d.hdr"] {
            file.save(scratch.path(name), &[], &Progress::default()).unwrap();
            file = open(scratch.path(name));
            assert!(file.frame(0) == original.frame(0), "{path:?} as {name}");
            assert_eq!(file.header().shape(), original.header().shape());
            assert_eq!(file.header().extensions(), original.header().extensions());
        }
        assert!(contents(scratch.path("a.nii")) == contents(scratch.path("c.nii.gz")), "{path:?}");
    }
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn a_crop_keeps_values_and_world_positions() {
    let scratch = Scratch::new();
    for (path, _) in volumes() {
        let file = open(&path);
        let dims = file.grid().dims();
        let last = file.frame_count() - 1;
        let bounds = VoxelBox {
            min: dims.map(|edge| edge / 2),
            end: dims.map(|edge| edge.min(edge / 2 + 5)),
        };
        let out = scratch.path("crop.nii");
        file.cropped(&bounds, &[]).unwrap().save(&out, &[], &Progress::default()).unwrap();
        let crop: Volume = open(&out).frame(last);
        assert_eq!(*crop.texels(), file.frame_texels(last).read_box(dims, &bounds), "{path:?}");
        assert_eq!(crop.scaling(), file.scaling());
        let corners = crop.grid().corners_mm(&crop.grid().bounds());
        let apart =
            corners.iter().zip(file.grid().corners_mm(&bounds)).map(|(a, b)| (a - b).norm());
        assert!(apart.fold(0.0, f64::max) < 1e-3, "{path:?}");
    }
}
