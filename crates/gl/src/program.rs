use std::cell::RefCell;
use std::collections::HashMap;

use glow::{HasContext, UniformLocation};

use crate::home_context::HomeContext;
use crate::{Gl, GlError, Sampler, Texture3d, WorkTexture};

/// A compute shader that is deleted when dropped.
#[derive(Debug)]
pub struct ComputeProgram {
    gl: Gl,
    home: HomeContext,
    program: glow::Program,
    locations: RefCell<HashMap<&'static str, Option<UniformLocation>>>,
}

/// A compiled program that is on its way to a context that shares its objects. If it never
/// arrives, it lasts as long as those contexts do.
#[derive(Debug)]
pub struct LinkedProgram(glow::Program);

impl LinkedProgram {
    /// Compiles and links a whole GLSL source.
    pub fn new(gl: &Gl, source: &str) -> Result<Self, GlError> {
        // SAFETY: GL copies the source, and the shader is deleted once it is linked.
        unsafe {
            let shader = gl.create_shader(glow::COMPUTE_SHADER).map_err(GlError::Object)?;
            let program = gl.create_program().inspect_err(|_| gl.delete_shader(shader));
            let program = program.map_err(GlError::Object)?;
            gl.shader_source(shader, source);
            gl.compile_shader(shader);
            gl.attach_shader(program, shader);
            gl.link_program(program);
            let log = (!gl.get_program_link_status(program))
                .then(|| gl.get_shader_info_log(shader) + &gl.get_program_info_log(program));
            gl.detach_shader(program, shader);
            gl.delete_shader(shader);
            let Some(log) = log else { return Ok(Self(program)) };
            gl.delete_program(program);
            Err(GlError::Shader(log))
        }
    }
}

impl ComputeProgram {
    /// Compiles and links a whole GLSL source.
    pub fn new(gl: &Gl, source: &str) -> Result<Self, GlError> {
        Ok(Self::adopt(gl, LinkedProgram::new(gl, source)?))
    }

    /// Takes over a program of the current context, or of one that shares its objects.
    pub fn adopt(gl: &Gl, LinkedProgram(program): LinkedProgram) -> Self {
        let home = HomeContext::current();
        Self { gl: gl.clone(), home, program, locations: RefCell::default() }
    }

    /// Makes this the current program, to be given its inputs and dispatched.
    pub fn begin(&self) -> Pass<'_> {
        // SAFETY: the program is linked and alive.
        unsafe { self.gl.use_program(Some(self.program)) };
        Pass { program: self }
    }
}

impl Drop for ComputeProgram {
    fn drop(&mut self) {
        // SAFETY: this value made the program and is its only owner.
        self.home.delete("program", || unsafe { self.gl.delete_program(self.program) });
    }
}

/// A [`ComputeProgram`] while it is current. Dropping it leaves no program current and texture
/// unit 0 active.
#[derive(Debug)]
pub struct Pass<'program> {
    program: &'program ComputeProgram,
}

impl Pass<'_> {
    /// Sets a uniform. One that the shader does not use is passed over.
    pub fn set(&self, name: &'static str, value: impl Uniform) -> &Self {
        let ComputeProgram { gl, program, locations, .. } = self.program;
        // SAFETY: GL reads the name during the call.
        let find = || unsafe { gl.get_uniform_location(*program, name) };
        if let Some(location) = locations.borrow_mut().entry(name).or_insert_with(find) {
            value.upload(gl, location);
        }
        self
    }

    /// Lets the shader sample a volume through `sampler`, whatever the texture's own parameters.
    pub fn sample_volume(&self, unit: u32, volume: &Texture3d, sampler: &Sampler) -> &Self {
        self.bind(unit, glow::TEXTURE_3D, volume.texture, Some(sampler.handle))
    }

    /// Lets the shader sample a texture.
    pub fn sample<const AXES: usize>(&self, unit: u32, texture: &WorkTexture<AXES>) -> &Self {
        self.bind(unit, WorkTexture::<AXES>::TARGET, texture.handle(), None)
    }

    /// Lets the shader load from and store to one level of a texture.
    pub fn image<const AXES: usize>(
        &self,
        unit: u32,
        texture: &WorkTexture<AXES>,
        level: u32,
    ) -> &Self {
        let name = Some(texture.handle());
        let format = texture.format() as u32;
        let gl = &self.program.gl;
        let layered = AXES == 3;
        // SAFETY: GL checks the numbers; no memory is passed.
        unsafe {
            gl.bind_image_texture(unit, name, level as i32, layered, 0, glow::READ_WRITE, format)
        };
        self
    }

    /// Runs work groups. Whatever GL does next sees the images that they write.
    pub fn dispatch(&self, [x, y, z]: [u32; 3]) {
        const READERS: u32 = glow::TEXTURE_FETCH_BARRIER_BIT
            | glow::SHADER_IMAGE_ACCESS_BARRIER_BIT
            | glow::TEXTURE_UPDATE_BARRIER_BIT
            | glow::FRAMEBUFFER_BARRIER_BIT;
        // SAFETY: shaders reach only textures, whose bounds GL checks.
        unsafe {
            self.program.gl.dispatch_compute(x, y, z);
            self.program.gl.memory_barrier(READERS);
        }
    }

    /// As [`Self::dispatch`], but the next dispatch may run beside this one, and so must not read
    /// what it writes.
    #[doc(hidden)]
    pub fn start(&self, [x, y, z]: [u32; 3]) {
        // SAFETY: shaders reach only textures, whose bounds GL checks.
        unsafe { self.program.gl.dispatch_compute(x, y, z) }
    }

    fn bind(
        &self,
        unit: u32,
        target: u32,
        texture: glow::Texture,
        sampler: Option<glow::Sampler>,
    ) -> &Self {
        let gl = &self.program.gl;
        // SAFETY: GL checks the names; no memory is passed.
        unsafe {
            gl.active_texture(glow::TEXTURE0 + unit);
            gl.bind_texture(target, Some(texture));
            gl.bind_sampler(unit, sampler);
        }
        self
    }
}

impl Drop for Pass<'_> {
    fn drop(&mut self) {
        // SAFETY: sets plain state.
        unsafe {
            self.program.gl.active_texture(glow::TEXTURE0);
            self.program.gl.use_program(None);
        }
    }
}

/// A value for [`Pass::set`]: a scalar, a vector, the columns of a `mat3`, or an array of `vec2`
/// or `vec4`.
pub trait Uniform {
    /// Sets a uniform of the current program.
    #[doc(hidden)]
    fn upload(self, gl: &glow::Context, location: &UniformLocation);
}

macro_rules! impl_uniform {
    ($($type:ty => |$value:ident| $call:ident($($argument:expr),+);)*) => {$(
        impl Uniform for $type {
            fn upload(self, gl: &glow::Context, location: &UniformLocation) {
                let $value = self;
                // SAFETY: glow passes each slice with its length, and GL checks the type.
                unsafe { gl.$call(Some(location), $($argument),+) }
            }
        }
    )*};
}

impl_uniform! {
    bool => |value| uniform_1_i32(value.into());
    i32 => |value| uniform_1_i32(value);
    f32 => |value| uniform_1_f32(value);
    [i32; 2] => |value| uniform_2_i32_slice(&value);
    [i32; 3] => |value| uniform_3_i32_slice(&value);
    [f32; 2] => |value| uniform_2_f32_slice(&value);
    [f32; 3] => |value| uniform_3_f32_slice(&value);
    [f32; 4] => |value| uniform_4_f32_slice(&value);
    [[f32; 3]; 3] => |value| uniform_matrix_3_f32_slice(false, value.as_flattened());
    &[[f32; 2]] => |value| uniform_2_f32_slice(value.as_flattened());
    &[[f32; 4]] => |value| uniform_4_f32_slice(value.as_flattened());
}
