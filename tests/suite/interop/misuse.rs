use glow::HasContext;
use voxcarve_gl::{Gl, TextureFormat, VolumeTexture, check_errors};
use voxcarve_interop::{
    Access, CudaError, Device, Filter, GlImage, Mapping, PixelFormat, SharedBuffer, SharedImage,
    Stream,
};

use super::{common, framebuffer};
use crate::support::headless;

fn blank(gl: &Gl, format: u32) -> glow::Texture {
    common::texture(gl, [8, 4], format, |_, _| [0.0; 4]).unwrap()
}

fn resize(gl: &Gl, texture: glow::Texture) {
    let target = glow::TEXTURE_2D;
    let none = glow::PixelUnpackData::Slice(None);
    // SAFETY: no memory is passed.
    unsafe {
        gl.bind_texture(target, Some(texture));
        gl.tex_image_2d(target, 0, glow::RGBA8 as i32, 9, 4, 0, glow::RGBA, glow::FLOAT, none);
    }
}

fn renderbuffer_framebuffer(gl: &Gl, samples: i32) -> u32 {
    let kind = glow::RENDERBUFFER;
    let attachment = glow::COLOR_ATTACHMENT0;
    // SAFETY: no memory is passed.
    unsafe {
        let framebuffer = gl.create_framebuffer().unwrap();
        let colour = gl.create_renderbuffer().ok();
        gl.bind_renderbuffer(kind, colour);
        gl.renderbuffer_storage_multisample(kind, samples, glow::RGBA8, 6, 5);
        gl.bind_framebuffer(glow::FRAMEBUFFER, Some(framebuffer));
        gl.framebuffer_renderbuffer(glow::FRAMEBUFFER, attachment, kind, colour);
        framebuffer.0.get()
    }
}

#[test]
fn images_are_described_by_gl_and_its_bindings_are_kept() {
    let context = headless();
    let gl = context.gl();
    let around_texture = framebuffer::draw_scene(gl, blank(gl, glow::RGBA16F), 0).unwrap();
    let around_renderbuffer = renderbuffer_framebuffer(gl, 0);
    // The last of each kind stays bound.
    renderbuffer_framebuffer(gl, 0);
    blank(gl, glow::R8);
    let keys =
        [glow::TEXTURE_BINDING_2D, glow::READ_FRAMEBUFFER_BINDING, glow::RENDERBUFFER_BINDING];
    // SAFETY: reads plain state.
    let bindings = || keys.map(|key| unsafe { gl.get_parameter_i32(key) });
    let before = bindings();

    let describe =
        |name| GlImage::framebuffer_colour(gl, name).map(|image| (image.size(), image.format()));
    assert_eq!(describe(around_texture), Ok(([8, 4], PixelFormat::Rgba16F)));
    assert_eq!(describe(around_renderbuffer), Ok(([6, 5], PixelFormat::Rgba8)));
    assert_eq!(bindings(), before);
}

#[test]
fn what_cannot_be_shared_is_named() {
    let context = headless();
    let gl = context.gl();
    let volume = VolumeTexture::new(gl, [2; 3], TextureFormat::R8).unwrap();
    for name in [0, 77, volume.name()] {
        assert!(
            matches!(GlImage::texture(gl, name), Err(CudaError::NoSuchObject { .. })),
            "{name}"
        );
    }
    for name in [77, renderbuffer_framebuffer(gl, 4)] {
        let refusal = GlImage::framebuffer_colour(gl, name);
        assert!(matches!(refusal, Err(CudaError::NoSuchObject { .. })), "{name}");
    }
    assert_eq!(GlImage::framebuffer_colour(gl, 0).err(), Some(CudaError::BackBuffer));
    let rgb = GlImage::texture(gl, blank(gl, glow::RGB8).0.get());
    assert_eq!(rgb.err(), Some(CudaError::UnsupportedFormat(glow::RGB8)));
    check_errors(gl, "being refused").unwrap();

    let texture = blank(gl, glow::RGBA8);
    let image = GlImage::texture(gl, texture.0.get()).unwrap();
    let mismatch = image.expect_format(PixelFormat::Rgba16F).unwrap_err();
    assert_eq!(mismatch.to_string(), "the kernel expects Rgba16F pixels, but the image has Rgba8");
    resize(gl, texture);
    assert_eq!(image.check_unchanged(), Err(CudaError::Changed(texture.0.get())));
}

#[test]
#[cfg_attr(not(has_gpu), ignore = "needs an NVIDIA GPU")]
fn a_mapping_refuses_the_wrong_format_access_or_object() {
    use PixelFormat::{Rgba8, Rgba16F};
    let context = headless();
    let gl = context.gl();
    let device = Device::of_current_gl().unwrap();
    let stream = Stream::new(device).unwrap();
    let share = |texture: glow::Texture, access| {
        SharedImage::register(device, GlImage::texture(gl, texture.0.get()).unwrap(), access)
            .unwrap()
    };
    for (found, expected) in [(Rgba8, Rgba16F), (Rgba16F, Rgba8)] {
        let image = share(blank(gl, found as u32), Access::ReadWrite);
        let mapping = Mapping::new(&stream, &[&image]).unwrap();
        let mismatch = Some(CudaError::FormatMismatch { expected, found });
        assert_eq!(mapping.surface(&image, expected).err(), mismatch);
        assert_eq!(mapping.texture(&image, expected, Filter::Nearest).err(), mismatch);
        mapping.surface(&image, found).unwrap();
        mapping.texture(&image, found, Filter::Linear).unwrap();
    }

    let texture = blank(gl, glow::RGBA8);
    let read_only = share(texture, Access::Read);
    let other = share(blank(gl, glow::RGBA8), Access::Read);
    let mapping = Mapping::new(&stream, &[&read_only]).unwrap();
    assert_eq!(mapping.surface(&read_only, Rgba8).err(), Some(CudaError::ReadOnly));
    assert_eq!(mapping.texture(&other, Rgba8, Filter::Nearest).err(), Some(CudaError::NotMapped));
    drop(mapping);
    Mapping::new(&stream, &[&read_only]).expect("dropping unmapped it").unmap().unwrap();

    // SAFETY: GL checks the name.
    unsafe { gl.delete_texture(texture) };
    assert_eq!(
        Mapping::new(&stream, &[&read_only]).err(),
        Some(CudaError::Changed(texture.0.get()))
    );
    assert!(matches!(SharedBuffer::register(device, gl, 77), Err(CudaError::NoSuchObject { .. })));
}

#[test]
#[cfg_attr(not(has_gpu), ignore = "needs an NVIDIA GPU")]
fn a_renderbuffer_is_drawn_into_as_a_texture_is() {
    let context = headless();
    let gl = context.gl();
    let name = renderbuffer_framebuffer(gl, 0);
    let mut centre = [0; 4];
    // SAFETY: one pixel is read into four bytes.
    unsafe {
        gl.clear_buffer_f32_slice(glow::COLOR, 0, &[1.0, 0.2, 0.0, 1.0]);
        framebuffer::draw_negative(gl, name).unwrap();
        let target = glow::PixelPackData::Slice(Some(&mut centre));
        gl.read_pixels(3, 2, 1, 1, glow::RGBA, glow::UNSIGNED_BYTE, target);
    }
    assert_eq!(centre, [0, 204, 255, 255]);
}
