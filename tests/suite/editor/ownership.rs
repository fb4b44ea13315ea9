//! Voxels that a caller hands to the editor, so that they are neither copied nor read back.

use voxcarve_edit::{
    Action, Attachment, Backend, Edit, EditPath, Editor, Error, Frames, Layer, Options, Region,
};
use voxcarve_gl::VolumeTexture;
use voxcarve_volume::{Encoding, Texels, Volume};

use super::rig::{cubes, set, speckled};
use crate::support::headless;

fn flat(value: f64) -> Volume {
    Volume::from_fn(cubes([21; 3]), Encoding::U16, |_| value)
}

fn owned_frames_are_edited_one_by_one_and_given_back(backend: Backend) {
    let ball = |radius_mm| Region::ball([10.0; 3], radius_mm);
    let edits = [
        set(ball(3.0), 0.0),
        Edit::new("Restore", ball(0.5), Action::Restore),
        Edit::new("Paint", Region::And(vec![ball(3.0), Region::at_least(30.0)]), Action::Paint(7)),
    ];
    let frames = vec![flat(10.0), flat(20.0), flat(30.0), flat(40.0)];
    let addresses = |frames: &[Volume]| {
        Vec::from_iter(frames.iter().map(|frame| frame.texels().as_bytes().as_ptr()))
    };
    let given = addresses(&frames);
    let options = Options::default().with_backend(backend).for_batch(&edits);
    let mut editor = Editor::from_frames(frames, options).unwrap();
    editor.set_labels(vec![0; 21 * 21 * 21]).unwrap();
    for edit in &edits {
        for frame in 0..3 {
            editor.apply(&edit.clone().with_frames(Frames::One(frame))).unwrap();
        }
    }
    editor.show_frame(3).unwrap();
    editor.show_frame(1).unwrap();

    let (frames, labels) = editor.into_frames().unwrap();
    let values_at = |voxel| Vec::from_iter(frames.iter().map(|frame| frame.value(voxel).unwrap()));
    assert_eq!(values_at([10, 10, 10]), [10.0, 20.0, 30.0, 40.0]);
    assert_eq!(values_at([11, 10, 10]), [0.0, 0.0, 0.0, 40.0]);
    let labels = labels.unwrap();
    assert_eq!([[10, 10, 10], [11, 10, 10]].map(|at| labels.value(at).unwrap()), [7.0, 0.0]);
    if backend == Backend::Cpu {
        assert_eq!(addresses(&frames), given, "a frame was copied");
    }
}

#[test]
fn frames_that_make_no_scan_are_refused() {
    let refusal = |frames| Editor::from_frames(frames, Options::default()).unwrap_err();
    assert!(matches!(refusal(Vec::new()), Error::NoSuchFrame { count: 0, .. }));
    assert!(matches!(refusal(vec![flat(1.0), speckled(cubes([21; 3]))]), Error::WrongState(_)));
}

fn held_texels_are_taken_in_place_of_the_textures(backend: Backend) {
    let context = headless();
    let gl = context.gl();
    // The textures differ from the held texels, which shows where the editor's voxels came from.
    let scan = VolumeTexture::from_volume(gl, &flat(1.0)).unwrap();
    let labels = VolumeTexture::from_labels(gl, &flat(1.0)).unwrap();
    let attachment = Attachment::new(scan.name(), *flat(1.0).grid().world_from_voxel());
    let options = Options::default().with_backend(backend);

    let mut too_few = Some(Texels::from(vec![0_u16; 5]));
    let refused = Editor::attach_holding(gl, attachment, &mut too_few, options);
    assert!(matches!(refused, Err(Error::Volume(_))) && too_few.is_some());

    for options in [options.without_sharing(), options] {
        let mut held_scan = Some(flat(2.0).into_texels());
        let mut held_labels = held_scan.clone();
        let mut editor = Editor::attach_holding(gl, attachment, &mut held_scan, options).unwrap();
        assert!(editor.attach_labels_holding(scan.name(), &mut held_labels).is_err());
        assert_eq!(held_labels.as_ref(), Some(flat(2.0).texels()));
        editor.attach_labels_holding(labels.name(), &mut held_labels).unwrap();
        assert!(held_scan.is_none() && held_labels.is_none());

        let expected = if editor.path() == EditPath::CudaShared { 1.0 } else { 2.0 };
        for layer in [Layer::Scan, Layer::Labels] {
            assert_eq!(editor.value_at(layer, [3; 3]).unwrap(), expected);
        }
    }
}

on_each_backend!(
    owned_frames_are_edited_one_by_one_and_given_back,
    held_texels_are_taken_in_place_of_the_textures,
);
