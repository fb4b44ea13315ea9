//! The sequence of kernels in kernels/islands.cu.

use bytemuck::{Pod, Zeroable};
use voxcarve_interop::{Argument, DeviceBuffer};
use voxcarve_kernels::ISLANDS;

use super::launcher::{Launcher, Threads};
use crate::backend::{Joins, Keep, Mask, MaskShape, run_count};
use crate::error::Result;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Runs {
    mask: u64,
    before_word: u64,
    before_plane: u64,
    parents: u64,
    sizes: u64,
    shape: MaskShape,
    joins: [u32; 3],
    joins_diagonals: u32,
}
const _: () = assert!(size_of::<Runs>() == 72);

/// A size of 0 and no root.
const NO_CHOICE: [u64; 2] = [0, u64::MAX];

pub fn keep_islands(
    gpu: &mut Launcher,
    mask: &Mask,
    joins: Joins,
    keep: Keep,
) -> Result<DeviceBuffer> {
    let shape = mask.within.shape();
    let [_, ny, nz] = shape.dims();
    let before_word = gpu.buffer::<u32>(shape.words())?;
    let of_plane = gpu.buffer::<u32>(nz)?;
    let runs = Runs {
        mask: mask.words.address(),
        before_word: before_word.address(),
        shape,
        joins: joins.axes.map(u32::from),
        joins_diagonals: joins.diagonals.into(),
        ..Runs::zeroed()
    };
    // SAFETY: it fills one number for each word and each plane, and reads none of the null arrays.
    unsafe {
        gpu.launch(ISLANDS, "count_runs", Threads::blocks(nz), &[&runs, &of_plane.address()])
    }?;

    let mut total = 0_u64;
    let mut before_plane: Vec<u32> = of_plane.to_vec()?;
    // Each plane's own count becomes the count of all the planes before it.
    for runs in &mut before_plane {
        let in_plane = *runs;
        *runs = total as u32;
        total += u64::from(in_plane);
    }
    let count = run_count(total)?;
    let before_plane = gpu.upload(&before_plane)?;
    let choice = gpu.upload(&NO_CHOICE)?;
    let parents = gpu.buffer::<u32>(count as usize)?;
    let sizes = gpu.zeroed::<u64>(count as usize)?;
    let kept = gpu.buffer::<u32>(shape.words())?;
    let runs = Runs {
        before_plane: before_plane.address(),
        parents: parents.address(),
        sizes: sizes.address(),
        ..runs
    };

    let mut launch = |name: &str, threads: Threads, rest: &[&dyn Argument]| {
        // SAFETY: each takes the runs and then what is passed below, and the arrays were sized above.
        unsafe { gpu.launch(ISLANDS, name, threads, &[&[&runs as &dyn Argument], rest].concat()) }
    };
    let per_run = Threads::at_least(count as usize);
    let per_word = Threads::per_word(shape);
    launch("separate_runs", per_run, &[&count])?;
    launch("join_runs", per_word, &[])?;
    if !matches!(keep, Keep::At(_)) {
        launch("measure_islands", Threads::covering([ny, nz, 1], [64, 1, 1]), &[])?;
    }
    // The last kernel keeps the chosen island or, given no choice, all of at least some size.
    let (choice, min_size): (u64, u64) = match keep {
        Keep::Largest => {
            launch("find_greatest_size", per_run, &[&count, &choice.address()])?;
            launch("choose_largest", per_run, &[&count, &choice.address()])?;
            (choice.address(), 0)
        }
        Keep::At(voxel) => {
            let [x, y, z] = voxel.map(|at| at as u32);
            launch(
                "choose_at",
                Threads::covering([1; 3], [1; 3]),
                &[&x, &y, &z, &choice.address()],
            )?;
            (choice.address(), 0)
        }
        Keep::AtLeast(voxels) => (0, voxels),
        Keep::Enclosed => {
            launch("forget_open_islands", per_word, &[])?;
            (0, 1)
        }
    };
    launch("keep_islands", per_word, &[&choice, &min_size, &kept.address()])?;
    Ok(kept)
}
