//! The box around each label of a volume.

use std::collections::BTreeMap;

use rayon::prelude::*;
use voxcarve_volume::{Texel, Volume, VoxelBox, with_texels};

type Boxes = BTreeMap<u16, VoxelBox>;

/// By code, 0 included.
pub(crate) fn label_boxes(volume: &Volume) -> Boxes {
    let slices = (0..volume.grid().dims()[2]).into_par_iter();
    slices.map(|z| boxes_in_slice(volume, z)).reduce(Boxes::new, |mut boxes, others| {
        others.into_iter().for_each(|(code, other)| widen(&mut boxes, code, other));
        boxes
    })
}

fn boxes_in_slice(volume: &Volume, z: usize) -> Boxes {
    let [width, height, _] = volume.grid().dims();
    let mut boxes = Boxes::new();
    for y in 0..height {
        let row_start = (z * height + y) * width;
        let mut x = 0;
        while x < width {
            let rest = row_start + x..row_start + width;
            let length = match volume.exact_values() {
                // Equal texels may then stand for different values.
                Some(_) => 1,
                None => with_texels!(volume.texels(), texels => run_length(&texels[rest])),
            };
            let run = VoxelBox { min: [x, y, z], end: [x + length, y + 1, z + 1] };
            widen(&mut boxes, volume.value_at(row_start + x) as u16, run);
            x += length;
        }
    }
    boxes
}

/// How many texels equal the first. Most runs are long, so it compares 16 at a time.
fn run_length<T: Texel>(texels: &[T]) -> usize {
    let first = texels[0];
    let blocks = texels.as_chunks::<16>().0;
    let whole = 16 * blocks.iter().take_while(|&&block| block == [first; 16]).count();
    whole + texels[whole..].iter().take_while(|&&texel| texel == first).count()
}

fn widen(boxes: &mut Boxes, code: u16, added: VoxelBox) {
    boxes.entry(code).and_modify(|found| *found = found.union(&added)).or_insert(added);
}
