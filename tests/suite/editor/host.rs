//! The editor on a texture that belongs to someone else.

use std::panic::{AssertUnwindSafe, catch_unwind};

use glow::HasContext;
use nalgebra::Matrix4;
use voxcarve_edit::{
    Attachment, Backend, EditPath, Editor, Error, KernelTarget, Layer, Options, Region,
};
use voxcarve_gl::{Gl, GlError, Texture3d, TextureFormat, VolumeTexture, check_errors};
use voxcarve_interop::{CudaError, Module};
use voxcarve_volume::{Encoding, Texels, Volume, VoxelBox};

use super::rig::{Rig, Route, assert_same, cubes, differing, set, speckled};
use crate::support::{gpu_required, headless};

fn attach(gl: &Gl, name: u32, backend: Backend) -> Result<Editor, Error> {
    Editor::attach(
        gl,
        Attachment::new(name, Matrix4::identity()),
        Options::default().with_backend(backend),
    )
}

/// A texture with mutable storage, as most hosts make.
fn specify(gl: &Gl, texture: glow::Texture, edge: i32, format: u32) {
    // SAFETY: the context is current, and no pixels are passed.
    unsafe {
        gl.bind_texture(glow::TEXTURE_3D, Some(texture));
        gl.tex_parameter_i32(glow::TEXTURE_3D, glow::TEXTURE_MIN_FILTER, glow::LINEAR as i32);
        let pixels = glow::PixelUnpackData::Slice(None);
        gl.tex_image_3d(
            glow::TEXTURE_3D,
            0,
            format as i32,
            edge,
            edge,
            edge,
            0,
            glow::RED,
            glow::UNSIGNED_BYTE,
            pixels,
        );
    }
}

fn misuse_names_its_cause(backend: Backend) {
    let context = headless();
    let gl = context.gl();
    let carve = set(Region::All, 1.0);
    // SAFETY: the context is current.
    let [flat, texture] = [(); 2].map(|()| unsafe { gl.create_texture() }.unwrap());
    // SAFETY: as above.
    unsafe { gl.bind_texture(glow::TEXTURE_2D, Some(flat)) };
    let name = texture.0.get();
    assert!(matches!(attach(gl, 999, backend), Err(Error::Gl(GlError::NoSuchTexture(999)))));
    assert!(matches!(attach(gl, flat.0.get(), backend), Err(Error::Gl(GlError::Not3d(_)))));
    specify(gl, texture, 8, glow::RGB8);
    assert!(matches!(attach(gl, name, backend), Err(Error::Gl(GlError::UnsupportedFormat { .. }))));

    specify(gl, texture, 8, glow::R8);
    let as_floats = Attachment::new(name, Matrix4::identity()).with_encoding(Encoding::F32);
    assert!(matches!(
        Editor::attach(gl, as_floats, Options::default()),
        Err(Error::WrongEncoding { .. })
    ));
    let flattened = Attachment::new(name, Matrix4::new_scaling(0.0));
    assert!(matches!(Editor::attach(gl, flattened, Options::default()), Err(Error::Grid(_))));

    let mut editor = attach(gl, name, backend).unwrap();
    assert!(matches!(editor.apply(&set(Region::Label(1), 0.0)), Err(Error::NoLabels)));
    for (range, bins) in [([0.0, 1.0], 0), ([0.0, 1.0], 4097), ([1.0, 0.0], 9), ([f64::NAN; 2], 9)]
    {
        assert!(matches!(editor.histogram(range, bins), Err(Error::InvalidHistogram { .. })));
    }
    let too_small = VolumeTexture::new(gl, [7; 3], TextureFormat::R16Ui).unwrap();
    assert!(matches!(editor.attach_labels(too_small.name()), Err(Error::LabelsDoNotFit(_))));
    std::thread::scope(|scope| {
        let elsewhere = scope.spawn(|| editor.apply(&carve)).join().unwrap();
        assert!(matches!(elsewhere, Err(Error::Gl(GlError::NoCurrentContext))));
    });
    std::thread::scope(|scope| {
        let in_another_context = scope.spawn(|| {
            let _other = headless();
            [editor.apply(&carve).map(drop), editor.reload()]
        });
        for refusal in in_another_context.join().unwrap() {
            assert!(matches!(refusal, Err(Error::Gl(GlError::OtherContext))));
        }
    });
    specify(gl, texture, 9, glow::R8);
    if let Err(refusal) = check_errors(gl, "re-specifying") {
        // NVIDIA's GL does not let a texture be re-specified while CUDA has it registered.
        assert_eq!(editor.path(), EditPath::CudaShared, "{refusal}");
    } else {
        assert!(matches!(editor.apply(&carve), Err(Error::TextureChanged(_))));
    }
    editor.reload().unwrap();
    editor.apply(&carve).unwrap();
    assert_eq!(editor.grid().dims(), Texture3d::inspect(gl, name).unwrap().dims());
    assert_eq!(editor.value_range().unwrap(), Some([1.0; 2]));
    // SAFETY: as above.
    unsafe { gl.delete_texture(texture) };
    assert!(matches!(editor.apply(&carve), Err(Error::Gl(GlError::NoSuchTexture(_)))));
}

fn the_hosts_gl_state_is_left_alone(backend: Backend) {
    let context = headless();
    let gl = context.gl();
    let scan = speckled(cubes([21; 3]));
    let [texture, other] = [(); 2].map(|()| VolumeTexture::from_volume(gl, &scan).unwrap());
    let settings = [
        (glow::UNPACK_ALIGNMENT, 8),
        (glow::UNPACK_ROW_LENGTH, 99),
        (glow::PACK_SKIP_ROWS, 3),
        (glow::UNPACK_SWAP_BYTES, 1),
    ];
    let bindings = [
        glow::ACTIVE_TEXTURE,
        glow::TEXTURE_BINDING_3D,
        glow::PIXEL_UNPACK_BUFFER_BINDING,
        glow::PIXEL_PACK_BUFFER_BINDING,
    ];
    // SAFETY: the context is current, and only plain state is read.
    let read = |name| unsafe { gl.get_parameter_i32(name) };
    let state = || Vec::from_iter(settings.iter().map(|it| it.0).chain(bindings).map(read));
    // SAFETY: the context is current, and no pixels are moved.
    unsafe {
        settings.iter().for_each(|&(name, value)| gl.pixel_store_i32(name, value));
        gl.active_texture(glow::TEXTURE5);
        gl.bind_texture(glow::TEXTURE_3D, Some(other.handle()));
        gl.bind_buffer(glow::PIXEL_UNPACK_BUFFER, gl.create_buffer().ok());
        gl.bind_buffer(glow::PIXEL_PACK_BUFFER, gl.create_buffer().ok());
    }
    let before = state();
    let mut editor = attach(gl, texture.name(), backend).unwrap();
    editor.apply(&set(Region::ball([10.0; 3], 3.0), 258.0)).unwrap();
    drop(editor);
    assert_eq!(state(), before);
    let edited = texture.read().unwrap();
    let changed = differing(&edited, scan.texels());
    assert!(changed.len() == 123 && changed.iter().all(|&offset| edited.bits(offset) == 258));
}

on_each_backend!(misuse_names_its_cause, the_hosts_gl_state_is_left_alone);

#[test]
fn auto_says_which_path_it_took_and_cuda_never_falls_back() {
    let context = headless();
    let texture = VolumeTexture::from_volume(context.gl(), &speckled(cubes([8; 3]))).unwrap();
    let automatic = attach(context.gl(), texture.name(), Backend::Auto).unwrap();
    let path = automatic.path();
    let reason = automatic.path_reason().to_owned();
    drop(automatic);
    match attach(context.gl(), texture.name(), Backend::Cuda) {
        Ok(editor) => {
            assert!(editor.path() == path && path.is_cuda() && reason.contains("CUDA"), "{reason}")
        }
        Err(error) => assert!(
            !gpu_required() && path == EditPath::Cpu && reason == error.to_string(),
            "{error}"
        ),
    }
}

#[test]
#[cfg_attr(not(has_gpu), ignore = "needs an NVIDIA GPU")]
fn cuda_without_a_gl_context_on_its_gpu_says_so() {
    assert_eq!(voxcarve_interop::Device::of_current_gl().unwrap_err(), CudaError::GlOnAnotherGpu);
}

fn a_box_from_the_host_is_a_step(route: Route) {
    let scan = speckled(cubes([40, 20, 20]));
    let mut rig = Rig::new(route, &scan);
    let bounds = VoxelBox { min: [13, 2, 15], end: [37, 5, 19] };
    let texels = Texels::from(Vec::from_iter(0..bounds.voxel_count() as u16));
    assert_eq!(rig.write_box("Paste", Layer::Scan, &bounds, &texels).unwrap().scan.bounds, bounds);
    assert_eq!(rig.scan().read_box([40, 20, 20], &bounds), texels);
    assert!(matches!(
        rig.write_box("Paste", Layer::Scan, &scan.grid().bounds(), &texels),
        Err(Error::Volume(_))
    ));
    rig.undo().unwrap();
    assert_same(&rig.scan(), scan.texels(), "the scan");
}

fn a_ragged_box_keeps_every_bit(route: Route) {
    let dims = [35, 18, 17];
    let bounds = VoxelBox { min: [15, 1, 14], end: [35, 18, 17] };
    // Quiet and signalling NaNs with payloads, -0, a subnormal and infinity.
    let awkward = [0x7fc1_2345, 0xff80_0001, 0x7fa5_5555, 0x8000_0000, 1, 0x7f80_0000_u32];
    let bits = awkward.into_iter().cycle().take(bounds.voxel_count());
    let texels = Texels::from(Vec::from_iter(bits));
    let scan = Volume::from_fn(cubes(dims), Encoding::F32, |[x, ..]| x as f64);
    let mut expected = scan.texels().clone();
    expected.write_box(dims, &bounds, texels.as_bytes());
    for options in [Options::default(), Options::default().without_history()] {
        let mut rig = Rig::with_options(route, &scan, options);
        let changes = rig.write_box("Paste", Layer::Scan, &bounds, &texels).unwrap();
        assert_eq!(changes.changed, bounds.voxel_count() as u64);
        assert_same(&rig.scan(), &expected, "the scan");
    }
}

on_each_route!(a_box_from_the_host_is_a_step, a_ragged_box_keeps_every_bit);

/// Writes 7 to the 16-bit texel at (thread, 2, 3).
const HOSTS_KERNEL: &str = "
.version 7.8
.target sm_52
.address_size 64
.visible .entry mark(.param .u64 surface) {
    .reg .b64 %surface;
    .reg .b32 %x, %y, %z;
    .reg .b16 %value;
    ld.param.u64 %surface, [surface];
    mov.u32 %x, %tid.x;
    shl.b32 %x, %x, 1;
    mov.u32 %y, 2;
    mov.u32 %z, 3;
    mov.b16 %value, 7;
    sust.b.3d.b16.trap [%surface, {%x, %y, %z, %z}], {%value};
    ret;
}";

fn launch_hosts_kernel(target: KernelTarget) -> Result<(), String> {
    let kernel = Module::load(target.queue.device(), HOSTS_KERNEL).unwrap().kernel("mark").unwrap();
    // SAFETY: the kernel takes one surface, and the volume holds the 20 texels that it writes.
    unsafe { kernel.launch(target.queue, [1; 3], [20, 1, 1], &[&target.surface]) }.unwrap();
    target.queue.synchronize().map_err(|error| error.to_string())
}

#[test]
#[cfg_attr(not(has_gpu), ignore = "needs an NVIDIA GPU")]
fn a_hosts_kernel_is_a_step_and_leaves_no_trace_if_it_fails() {
    let scan = speckled(cubes([21; 3]));
    let bounds = VoxelBox { min: [0, 2, 3], end: [20, 3, 4] };
    for route in [Route::CudaShared, Route::CudaUploaded] {
        let mut rig = Rig::new(route, &scan);
        let failing =
            |target: KernelTarget| launch_hosts_kernel(target).and(Err("refused".to_owned()));
        assert!(matches!(
            rig.run_kernel("Mark", Layer::Scan, &bounds, failing),
            Err(Error::Kernel(_))
        ));
        let panicking =
            |target: KernelTarget| launch_hosts_kernel(target).map(|()| panic!("the host's bug"));
        assert!(
            catch_unwind(AssertUnwindSafe(|| rig.run_kernel(
                "Mark",
                Layer::Scan,
                &bounds,
                panicking
            )))
            .is_err()
        );
        assert_same(&rig.scan(), scan.texels(), "after failures");

        let changes = rig.run_kernel("Mark", Layer::Scan, &bounds, launch_hosts_kernel).unwrap();
        assert_eq!(changes.changed, 20);
        assert_eq!(changes.scan.bounds, bounds);
        assert_eq!(rig.scan().read_box([21; 3], &bounds), vec![7_u16; 20].into());
        rig.undo().unwrap();
        assert_same(&rig.scan(), scan.texels(), "after undo");
    }
}

#[test]
fn a_hosts_kernel_needs_cuda() {
    let mut rig = Rig::new(Route::CpuArray, &speckled(cubes([21; 3])));
    let refused =
        rig.run_kernel("Mark", Layer::Scan, &VoxelBox::whole([21; 3]), launch_hosts_kernel);
    assert!(matches!(refused, Err(Error::NeedsCuda)));
}

#[test]
#[cfg_attr(not(has_gpu), ignore = "needs an NVIDIA GPU")]
fn a_shared_edit_reaches_gl_with_no_upload() {
    use std::sync::atomic::{AtomicUsize, Ordering};

    // A second set of GL functions, in which every way to put voxels in a texture is a counter.
    static UPLOADS: AtomicUsize = AtomicUsize::new(0);
    extern "system" fn count_upload() {
        UPLOADS.fetch_add(1, Ordering::Relaxed);
    }
    let context = headless();
    let is_upload = |name: &str| {
        ["SubImage3D", "glTexImage3D", "glCopyImageSubData"].iter().any(|part| name.contains(part))
    };
    // SAFETY: the context is current. On the 64-bit ABIs a callee may ignore its arguments.
    let spied: Gl = unsafe {
        let egl = libloading::Library::new("libEGL.so.1").unwrap();
        let look_up = *egl
            .get::<extern "C" fn(*const std::ffi::c_char) -> *const std::ffi::c_void>(
                b"eglGetProcAddress",
            )
            .unwrap();
        glow::Context::from_loader_function_cstr(|name| {
            if is_upload(name.to_str().unwrap()) {
                count_upload as *const _
            } else {
                look_up(name.as_ptr())
            }
        })
    }
    .into();
    let scan = speckled(cubes([61; 3]));
    let texture = VolumeTexture::from_volume(context.gl(), &scan).unwrap();
    for (backend, uploads, seen) in [(Backend::Cpu, 1, 0), (Backend::Cuda, 0, 515)] {
        attach(&spied, texture.name(), backend)
            .unwrap()
            .apply(&set(Region::ball([30.0; 3], 5.0), 0.0))
            .unwrap();
        assert_eq!(UPLOADS.swap(0, Ordering::Relaxed), uploads);
        assert_eq!(differing(&texture.read().unwrap(), scan.texels()).len(), seen);
    }
}
