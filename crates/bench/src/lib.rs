//! Times what the viewer runs, from the input to `glFinish`, and checks each result.
//!
//! This library exists for `voxcarve bench`. It has no stable API.
#![doc(hidden)]
#![allow(missing_docs)]

mod files;
mod floors;
mod gestures;
mod operations;
mod report;
mod scene;

use anyhow::Result;
use voxcarve_edit::interop::Device;
use voxcarve_edit::{Backend, Editor, Options};
use voxcarve_gl::{GlInfo, HeadlessContext};
use voxcarve_volume::Volume;

use self::gestures::Gestures;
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
    Files,
}

/// Times the groups in `only`, or all if it is empty, on a CT scan and a picture of `size` pixels.
pub fn measure(scan: &Volume, size: [u32; 2], backend: Backend, only: &[Group]) -> Result<Report> {
    let context = HeadlessContext::new()?;
    let gl = context.gl();
    let gpu = Device::of_current_gl().ok().filter(|_| backend != Backend::Cpu);
    let mut report = Report::new(GlInfo::query(gl)?.renderer, scan, size);
    let mut memory = gpu.map(|gpu| Memory::new(gpu, scan)).transpose()?;

    let wants = |group| only.is_empty() || only.contains(&group);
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
    if wants(Group::Files) {
        files::measure(scan, &mut report)?;
    }
    report.gpu_memory = memory;
    Ok(report)
}
