//! Times what the viewer runs, from the input to `glFinish`, and checks each result.
//!
//! This library exists for `voxcarve bench`. It has no stable API.
#![doc(hidden)]
#![allow(missing_docs)]

mod files;
mod floors;
mod gestures;
mod label_files;
mod operations;
mod report;
mod resampling;
mod scene;
mod segmentation;

use std::path::Path;

use anyhow::{Result, ensure};
use voxcarve_edit::interop::Device;
use voxcarve_edit::{Backend, Editor, Options};
use voxcarve_gl::{GlInfo, HeadlessContext};
use voxcarve_volume::Volume;

use self::gestures::Gestures;
use self::label_files::LabelFiles;
use self::report::Memory;
pub use self::report::Report;
pub use self::scene::resampled;

/// Measurements that can be asked for on their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Frames,
    Brush,
    Threshold,
    Drags,
    Operations,
    Grids,
    Files,
    Seeds,
}

/// Times the groups in `only`, or all if it is empty, on a CT scan and a picture of `size` pixels.
/// `seeds` is the folder of label files that [`Group::Seeds`] needs.
pub fn measure(
    scan: &Volume,
    size: [u32; 2],
    backend: Backend,
    only: &[Group],
    seeds: Option<&Path>,
) -> Result<Report> {
    let wants = |group| only.is_empty() || only.contains(&group);
    ensure!(
        seeds.is_some() || !only.contains(&Group::Seeds),
        "the group seeds needs label files: name their folder with --seeds"
    );
    let seeds = seeds.filter(|_| wants(Group::Seeds));
    let label_files = seeds.map(|folder| LabelFiles::read(folder, scan)).transpose()?;

    let context = HeadlessContext::new()?;
    let gl = context.gl();
    let gpu = Device::of_current_gl().ok().filter(|_| backend != Backend::Cpu);
    let mut report = Report::new(GlInfo::query(gl)?.renderer, scan, size);
    let mut memory = gpu.map(|gpu| Memory::new(gpu, scan)).transpose()?;

    let options = Options::default().with_backend(backend);
    // Every result is compared with this one's, which shares nothing with the editor being timed.
    let mut reference =
        Editor::from_volume(scan.clone(), Options::default().with_backend(Backend::Cpu))?;
    let mut gestures = Gestures::new(gl, scan, options, size, &mut reference)?;
    report.path = gestures.editor()?.path().to_string();
    memory.as_mut().map(Memory::measure_at_rest).transpose()?;
    if let Some(gpu) = gpu {
        floors::measure(gl, gpu, scan.texels().as_bytes().len(), &mut report)?;
    }
    for (group, measure) in [
        (Group::Frames, Gestures::orbit as fn(&mut _, &mut _) -> _),
        (Group::Brush, Gestures::brush),
        (Group::Threshold, Gestures::threshold),
        (Group::Drags, Gestures::drags),
    ] {
        if wants(group) {
            measure(&mut gestures, &mut report)?;
        }
    }
    drop(gestures);
    if wants(Group::Operations) {
        let bytes = operations::measure(scan, options, &mut reference, &mut report)?;
        memory.iter_mut().for_each(|memory| memory.set_operation_peak(bytes));
    }
    if wants(Group::Grids) {
        resampling::measure(scan, backend, &mut report)?;
        operations::measure_masking(scan, options, &mut reference, &mut report)?;
    }
    if let Some(files) = label_files {
        segmentation::measure(gl, scan, options, size, files, &mut report)?;
    } else if wants(Group::Seeds) {
        report.not_run.push("the group seeds, which needs --seeds FOLDER");
    }
    if wants(Group::Files) {
        files::measure(scan, &mut report)?;
    }
    report.gpu_memory = memory;
    Ok(report)
}
