//! Converts frames to NV12, which encoders take: a plane of luma, then one of chroma pairs for each
//! 2x2 block. The colours are limited-range BT.709, in integers so that `kernels/nv12.cu` gives
//! the same bytes.

use anyhow::Result;
use rayon::prelude::*;
use voxcarve_edit::interop::{
    Access, Device, DeviceBuffer, Filter, GlImage, Kernel, Mapping, Module, PixelFormat,
    SharedImage, Stream,
};
use voxcarve_gl::Gl;

/// The weights of red, green and blue, in 65536ths.
const LUMA: [i32; 3] = [11966, 40254, 4064];
const CHROMA: [[i32; 3]; 2] = [[-6596, -22188, 28784], [28784, -26145, -2639]];

/// Converts RGBA pixels of even width and height.
pub(super) fn from_rgba(rgba: &[u8], width: usize) -> Vec<u8> {
    let (pixels, _) = rgba.as_chunks::<4>();
    let weigh = |weights: [i32; 3], pixel: &[u8; 4]| -> i32 {
        (0..3).map(|channel| weights[channel] * i32::from(pixel[channel])).sum()
    };
    let luma = |pixel| (16 + ((weigh(LUMA, pixel) + (1 << 15)) >> 16)) as u8;
    let mut planes: Vec<u8> = pixels.par_iter().map(luma).collect();
    planes.par_extend(pixels.par_chunks(2 * width).flat_map_iter(|rows| {
        (0..width).step_by(2).flat_map(move |x| {
            CHROMA.map(|weights| {
                let block = [x, x + 1, x + width, x + width + 1];
                let sum: i32 = block.iter().map(|&at| weigh(weights, &rows[at])).sum();
                (128 + ((sum + (1 << 17)) >> 18)) as u8
            })
        })
    }));
    planes
}

/// Converts a GL texture on the GPU, so that only 1.5 bytes for each pixel are read back and not 4.
pub(super) struct CudaConverter {
    frame: SharedImage,
    planes: DeviceBuffer,
    kernel: Kernel,
    stream: Stream,
}

impl CudaConverter {
    pub fn new(gl: &Gl, texture: u32) -> Result<Self> {
        let device = Device::of_current_gl()?;
        let stream = Stream::new(device)?;
        let image = GlImage::texture(gl, texture)?;
        let [width, height] = image.size().map(|edge| edge as usize);
        Ok(Self {
            frame: SharedImage::register(device, image, Access::Read)?,
            planes: DeviceBuffer::new(&stream, width * height * 3 / 2)?,
            kernel: Module::load(device, voxcarve_kernels::NV12)?.kernel("nv12")?,
            stream,
        })
    }

    #[expect(unsafe_code, reason = "launches a kernel")]
    pub fn convert(&self) -> Result<Vec<u8>> {
        let mapping = Mapping::new(&self.stream, &[&self.frame])?;
        let frame = mapping.texture(&self.frame, PixelFormat::Rgba8, Filter::Nearest)?;
        let [width, height] = self.frame.image().size();
        let blocks = [width.div_ceil(32), height.div_ceil(32), 1];
        // SAFETY: these are the kernel's arguments, and the buffer was sized for this even frame.
        unsafe {
            let planes = self.planes.address();
            self.kernel.launch(
                &self.stream,
                blocks,
                [16, 16, 1],
                &[&frame, &planes, &width, &height],
            )
        }?;
        mapping.unmap()?;
        Ok(self.planes.to_vec()?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_get_their_bt709_codes() {
        for (rgb, [y, cb, cr]) in [
            ([0, 0, 0], [16, 128, 128]),
            ([255, 255, 255], [235, 128, 128]),
            ([255, 0, 0], [63, 102, 240]),
            ([0, 255, 0], [173, 42, 26]),
            ([0, 0, 255], [32, 240, 118]),
        ] {
            let block = [rgb[0], rgb[1], rgb[2], 255].repeat(4);
            assert_eq!(from_rgba(&block, 2), [y, y, y, y, cb, cr], "{rgb:?}");
        }
    }
}
