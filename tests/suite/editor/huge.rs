//! More voxels than 32 bits can count.

use std::io::Read;

use voxcarve_edit::{Attachment, Connectivity, EditPath, Editor, Layer, Options, Region};
use voxcarve_gl::VolumeTexture;
use voxcarve_io::Scan;
use voxcarve_volume::{Encoding, Progress, Scaling, Volume};

use super::rig::{cubes, set};
use crate::support::{Scratch, headless};

const EDGE: usize = 2048;
const HEADER_BYTES: u64 = 352;

#[test]
#[ignore = "needs an NVIDIA GPU with 40 GB, and 64 GB of host memory"]
fn a_huge_volume_edits_undoes_and_saves() {
    let context = headless();
    let scratch = Scratch::new();
    let grid = cubes([EDGE; 3]);
    // Each plane has its own value, so an offset that wraps finds the wrong one.
    let value_of_plane = |z: usize| (z % 199 + 1) as u8;
    let mut texels = vec![0_u8; grid.voxel_count()];
    texels.chunks_mut(EDGE * EDGE).enumerate().for_each(|(z, plane)| plane.fill(value_of_plane(z)));
    let scan = Volume::new(grid, Encoding::U8, Scaling::IDENTITY, texels.into()).unwrap();
    let texture = VolumeTexture::from_volume(context.gl(), &scan).unwrap();
    let attachment = Attachment::new(texture.name(), *grid.world_from_voxel());
    let mut editor = Editor::attach(context.gl(), attachment, Options::default()).unwrap();
    assert_eq!(editor.path(), EditPath::CudaShared);

    assert_eq!(editor.apply(&set(Region::All, 0.0)).unwrap().changed, 1 << 33);
    editor.undo().unwrap();
    assert!(editor.snapshot(Layer::Scan).unwrap() == scan);

    let centre = [2000.0; 3];
    assert_eq!(editor.apply(&set(Region::ball(centre, 5.0), 255.0)).unwrap().changed, 515);
    let ball = Region::Largest {
        of: Box::new(Region::at_least(255.0)),
        connectivity: Connectivity::Faces,
    };
    assert_eq!(editor.apply(&set(ball, 250.0)).unwrap().changed, 515);
    assert_eq!(editor.changed_since_open().unwrap(), 515);

    let path = scratch.path("huge.nii");
    let edited = [(0, editor.snapshot(Layer::Scan).unwrap())];
    Scan::from_volume(&scan).save(&path, &edited, &Progress::default()).unwrap();
    let mut file = std::fs::File::open(path).unwrap();
    let mut plane = vec![0; EDGE * EDGE];
    assert_eq!(file.metadata().unwrap().len(), HEADER_BYTES + (1 << 33));
    file.read_exact(&mut [0; HEADER_BYTES as usize]).unwrap();
    let mut carved = Vec::new();
    for (z, original) in scan.texels().as_bytes().chunks(EDGE * EDGE).enumerate() {
        file.read_exact(&mut plane).unwrap();
        if plane != original {
            let changed = (0..plane.len()).filter(|&at| plane[at] != original[at]);
            carved.extend(changed.map(|at| ([at % EDGE, at / EDGE, z], plane[at])));
        }
    }
    let is_in_ball =
        |voxel: &[usize; 3]| voxel.iter().map(|at| at.abs_diff(2000).pow(2)).sum::<usize>() <= 25;
    assert!(
        carved.len() == 515
            && carved.iter().all(|(voxel, value)| is_in_ball(voxel) && *value == 250)
    );
}
