//! Lower bounds for this card: the time to map and unmap a texture, and to copy the scan.

use anyhow::Result;
use voxcarve_edit::interop::{Device, DeviceBuffer, Mapping, SharedVolume, Stream, Timer};
use voxcarve_gl::{ComputeProgram, Gl, TextureFormat, VolumeTexture, finish};

use super::report::{Report, Samples, repeats};

const TRIVIAL_PASS: &str = "#version 430\nlayout(local_size_x = 1) in;\nvoid main() {}\n";

pub fn measure(
    gl: &Gl,
    gpu: &'static Device,
    scan_bytes: usize,
    report: &mut Report,
) -> Result<()> {
    let stream = Stream::new(gpu)?;
    // A round trip costs the same whatever the texture's size.
    let texture = VolumeTexture::new(gl, [64; 3], TextureFormat::R16)?;
    let shared = SharedVolume::register(gpu, texture.name())?;
    let pass = ComputeProgram::new(gl, TRIVIAL_PASS)?;
    let mut round_trips = Samples::default();
    for _ in repeats(300) {
        round_trips.time(|| {
            let mapping = Mapping::new(&stream, &[&shared])?;
            mapping.volume(&shared)?;
            mapping.unmap()?;
            pass.begin().dispatch([1; 3]);
            finish(gl);
            Ok(())
        })?;
    }
    report.add("floor_map", round_trips);

    let source = DeviceBuffer::zeroed(&stream, scan_bytes)?;
    let mut target = DeviceBuffer::zeroed(&stream, scan_bytes)?;
    let mut copies = Samples::default();
    for _ in repeats(50) {
        copies.push(Timer::around(&stream, || target.copy_from(&source))?.0.elapsed_ms()?.into());
    }
    report.add("floor_copy", copies);
    Ok(())
}
