//! Draws meshes into a texture, from the 3D view's camera. Each triangle is shaded flat, so that
//! the picture is no smoother than the print will be.

#![expect(unsafe_code, reason = "every GL call is unsafe")]

use std::sync::{Arc, Weak};

use anyhow::{Context, Result, anyhow, ensure};
use egui::TextureId;
use glow::HasContext;
use voxcarve_canvas::{Canvas, lengths};
use voxcarve_gl::{Gl, check_errors, clear_stale_errors};
use voxcarve_mesh::Mesh;
use voxcarve_raycast::Camera;
use voxcarve_shaders::{MESH_FRAGMENT, MESH_VERTEX};
use voxcarve_volume::Grid;
use voxcarve_volume::nalgebra::{Matrix4, RowVector4};

use crate::tasks::MadeMeshes;

/// Texels along each side of a pixel. Their mean smooths the edges.
const SUPERSAMPLING: u32 = 2;

/// All that decides the picture of given meshes.
#[derive(PartialEq)]
struct Look {
    camera: Camera,
    size: [u32; 2],
    background: [f32; 4],
    colours: Vec<[u8; 3]>,
}

/// One mesh on the GPU.
struct Buffers {
    vertex_array: glow::VertexArray,
    vertices: glow::Buffer,
    indices: glow::Buffer,
    index_count: i32,
}

/// It is used and dropped on the window's thread, where the context is current.
pub(super) struct MeshPicture {
    gl: Gl,
    program: glow::Program,
    framebuffer: glow::Framebuffer,
    texture: glow::Texture,
    depths: glow::Renderbuffer,
    buffers: Vec<Buffers>,
    /// The meshes in `buffers`.
    loaded: Weak<MadeMeshes>,
    drawn: Option<Look>,
}

fn refused(cause: String) -> anyhow::Error {
    anyhow!("the mesh cannot be drawn: {cause}")
}

impl MeshPicture {
    pub fn new(gl: &Gl) -> Result<Self> {
        // SAFETY: the context is current, and these calls only make objects in it.
        let picture = unsafe {
            Self {
                gl: gl.clone(),
                program: gl.create_program().map_err(refused)?,
                framebuffer: gl.create_framebuffer().map_err(refused)?,
                texture: gl.create_texture().map_err(refused)?,
                depths: gl.create_renderbuffer().map_err(refused)?,
                buffers: Vec::new(),
                loaded: Weak::new(),
                drawn: None,
            }
        };
        picture.link().map_err(refused)?;
        Ok(picture)
    }

    fn link(&self) -> Result<(), String> {
        let gl = &self.gl;
        let sources = [(glow::VERTEX_SHADER, MESH_VERTEX), (glow::FRAGMENT_SHADER, MESH_FRAGMENT)];
        // SAFETY: the context is current and holds the program. An attached shader lasts as long.
        unsafe {
            for (kind, source) in sources {
                let shader = gl.create_shader(kind)?;
                gl.shader_source(shader, source);
                gl.compile_shader(shader);
                gl.attach_shader(self.program, shader);
                gl.delete_shader(shader);
            }
            gl.link_program(self.program);
            let is_linked = gl.get_program_link_status(self.program);
            if is_linked { Ok(()) } else { Err(gl.get_program_info_log(self.program)) }
        }
    }

    /// Brings the picture up to date. `colours` has one for each mesh.
    pub fn draw(
        &mut self,
        made: &Arc<MadeMeshes>,
        colours: Vec<[u8; 3]>,
        size: [u32; 2],
        canvas: &Canvas,
    ) -> Result<TextureId> {
        if !self.loaded.ptr_eq(&Arc::downgrade(made)) {
            self.unload();
            made.meshes.iter().try_for_each(|made| self.load(&made.mesh))?;
            self.loaded = Arc::downgrade(made);
        }
        let view = &canvas.view;
        let look = Look { camera: view.camera, size, background: view.background, colours };
        if self.drawn.as_ref() != Some(&look) {
            clear_stale_errors(&self.gl);
            let texels = self.texels_for(size);
            if self.drawn.take().is_none_or(|drawn| drawn.size != size) {
                self.resize(texels);
            }
            self.render(&look, texels, canvas.document.grid())?;
            check_errors(&self.gl, "drawing the mesh")?;
            self.drawn = Some(look);
        }
        Ok(TextureId::User(self.texture.0.get().into()))
    }

    /// Gives back the GPU's memory for the meshes. The texture stays, since egui may yet paint it.
    pub fn unload(&mut self) {
        for Buffers { vertex_array, vertices, indices, .. } in self.buffers.drain(..) {
            // SAFETY: the context is current, and nothing else has these names.
            unsafe {
                self.gl.delete_vertex_array(vertex_array);
                self.gl.delete_buffer(vertices);
                self.gl.delete_buffer(indices);
            }
        }
        self.loaded = Weak::new();
        self.drawn = None;
    }

    fn load(&mut self, mesh: &Mesh) -> Result<()> {
        let gl = &self.gl;
        clear_stale_errors(gl);
        let vertex_bytes = bytemuck::cast_slice(mesh.vertices_mm());
        let index_bytes = bytemuck::cast_slice(mesh.triangles());
        // glow passes a buffer's length in 32 bits.
        let index_byte_count = i32::try_from(index_bytes.len());
        let index_count = index_byte_count.context("the mesh is too large to draw")? / 4;
        let upload = |bytes: &[u8]| {
            // SAFETY: the context is current, and GL copies the bytes during the call.
            unsafe {
                let buffer = gl.create_buffer().map_err(refused)?;
                gl.bind_buffer(glow::ARRAY_BUFFER, Some(buffer));
                gl.buffer_data_u8_slice(glow::ARRAY_BUFFER, bytes, glow::STATIC_DRAW);
                gl.bind_buffer(glow::ARRAY_BUFFER, None);
                anyhow::Ok(buffer)
            }
        };
        let vertices = upload(vertex_bytes)?;
        let indices = upload(index_bytes)?;
        // SAFETY: the context is current, and the layout is that of the vertices.
        let vertex_array = unsafe {
            let vertex_array = gl.create_vertex_array().map_err(refused)?;
            gl.bind_vertex_array(Some(vertex_array));
            gl.bind_buffer(glow::ARRAY_BUFFER, Some(vertices));
            gl.vertex_attrib_pointer_f32(0, 3, glow::FLOAT, false, 0, 0);
            gl.enable_vertex_attrib_array(0);
            gl.bind_buffer(glow::ELEMENT_ARRAY_BUFFER, Some(indices));
            gl.bind_vertex_array(None);
            gl.bind_buffer(glow::ARRAY_BUFFER, None);
            vertex_array
        };
        self.buffers.push(Buffers { vertex_array, vertices, indices, index_count });
        Ok(check_errors(gl, "loading the mesh to draw it")?)
    }

    fn texels_for(&self, size: [u32; 2]) -> [i32; 2] {
        // SAFETY: the context is current, and this only asks for a number.
        let most = unsafe { self.gl.get_parameter_i32(glow::MAX_RENDERBUFFER_SIZE) };
        size.map(|edge| ((edge * SUPERSAMPLING) as i32).min(most))
    }

    fn resize(&self, [width, height]: [i32; 2]) {
        use glow::{RENDERBUFFER, RGBA, RGBA8, TEXTURE_2D, UNSIGNED_BYTE};
        let gl = &self.gl;
        let no_data = glow::PixelUnpackData::Slice(None);
        // SAFETY: the context is current and holds these objects, and no memory is passed.
        unsafe {
            gl.bind_texture(TEXTURE_2D, Some(self.texture));
            gl.tex_image_2d(
                TEXTURE_2D,
                0,
                RGBA8 as i32,
                width,
                height,
                0,
                RGBA,
                UNSIGNED_BYTE,
                no_data,
            );
            gl.tex_parameter_i32(TEXTURE_2D, glow::TEXTURE_MIN_FILTER, glow::LINEAR as i32);
            gl.bind_texture(TEXTURE_2D, None);
            gl.bind_renderbuffer(RENDERBUFFER, Some(self.depths));
            gl.renderbuffer_storage(RENDERBUFFER, glow::DEPTH_COMPONENT24, width, height);
            gl.bind_renderbuffer(RENDERBUFFER, None);
        }
    }

    /// It leaves bound no object of its own, and egui sets all other state that it needs.
    fn render(&self, look: &Look, [width, height]: [i32; 2], grid: &Grid) -> Result<()> {
        use glow::{COLOR_ATTACHMENT0, DEPTH_ATTACHMENT, FRAMEBUFFER, RENDERBUFFER, TEXTURE_2D};
        let gl = &self.gl;
        let [red, green, blue, _] = look.background;
        // SAFETY: the context is current and holds these objects.
        let status = unsafe {
            gl.bind_framebuffer(FRAMEBUFFER, Some(self.framebuffer));
            gl.framebuffer_texture_2d(
                FRAMEBUFFER,
                COLOR_ATTACHMENT0,
                TEXTURE_2D,
                Some(self.texture),
                0,
            );
            gl.framebuffer_renderbuffer(
                FRAMEBUFFER,
                DEPTH_ATTACHMENT,
                RENDERBUFFER,
                Some(self.depths),
            );
            let status = gl.check_framebuffer_status(FRAMEBUFFER);
            gl.viewport(0, 0, width, height);
            gl.disable(glow::SCISSOR_TEST);
            gl.disable(glow::BLEND);
            gl.enable(glow::DEPTH_TEST);
            gl.clear_color(red, green, blue, 1.0);
            gl.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT);
            self.draw_triangles(look, grid);
            gl.disable(glow::DEPTH_TEST);
            gl.bind_framebuffer(FRAMEBUFFER, None);
            status
        };
        ensure!(
            status == glow::FRAMEBUFFER_COMPLETE,
            refused(format!("GL's status is {status:#x}"))
        );
        Ok(())
    }

    fn draw_triangles(&self, look: &Look, grid: &Grid) {
        let gl = &self.gl;
        let matrices = [
            ("eye_from_world", eye_from_world(&look.camera)),
            ("clip_from_world", clip_from_world(&look.camera, look.size, grid)),
        ];
        // SAFETY: the context is current and holds these objects. The buffers were filled without
        // an error, and a mesh's indices are all those of its vertices.
        unsafe {
            gl.use_program(Some(self.program));
            let location = |name| gl.get_uniform_location(self.program, name);
            for (name, matrix) in matrices {
                gl.uniform_matrix_4_f32_slice(
                    location(name).as_ref(),
                    false,
                    matrix.cast().as_slice(),
                );
            }
            for (buffers, colour) in self.buffers.iter().zip(&look.colours) {
                let colour = colour.map(|part| f32::from(part) / 255.0);
                gl.uniform_3_f32_slice(location("colour").as_ref(), &colour);
                gl.bind_vertex_array(Some(buffers.vertex_array));
                gl.draw_elements(glow::TRIANGLES, buffers.index_count, glow::UNSIGNED_INT, 0);
            }
            gl.bind_vertex_array(None);
            gl.use_program(None);
        }
    }
}

impl Drop for MeshPicture {
    fn drop(&mut self) {
        self.unload();
        // SAFETY: the context is current, and nothing else has these names.
        unsafe {
            self.gl.delete_program(self.program);
            self.gl.delete_framebuffer(self.framebuffer);
            self.gl.delete_texture(self.texture);
            self.gl.delete_renderbuffer(self.depths);
        }
    }
}

fn eye_from_world(camera: &Camera) -> Matrix4<f64> {
    let [right, up, toward] =
        camera.axes().map(|axis| axis.push(-axis.dot(&camera.eye_mm().coords)));
    Matrix4::from_columns(&[right, up, toward, [0.0, 0.0, 0.0, 1.0].into()]).transpose()
}

/// The camera's own matrix, with a range of depths that reaches from the eye to beyond the scan.
fn clip_from_world(camera: &Camera, size: [u32; 2], grid: &Grid) -> Matrix4<f64> {
    let depth_mm = -eye_from_world(camera).row(2);
    let one = RowVector4::new(0.0, 0.0, 0.0, 1.0);
    let far_mm = (camera.eye_mm() - grid.centre_mm()).norm() + lengths::diagonal_mm(grid);
    let near_mm = camera.distance_mm / 100.0;
    let depth_row = if camera.orthographic {
        depth_mm * (2.0 / far_mm) - one
    } else {
        depth_mm - one * (2.0 * near_mm)
    };
    let mut matrix = camera.clip_from_world(size);
    matrix.set_row(2, &depth_row);
    matrix
}
