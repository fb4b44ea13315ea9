/// Why GL could not do what was asked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GlError {
    /// No context could be made.
    #[error("no OpenGL 4.3 context could be created: {0}")]
    ContextCreation(String),
    /// The calling thread has no current context.
    #[error("no OpenGL context is current on this thread")]
    NoCurrentContext,
    /// The calling thread's context is not the one that holds the texture.
    #[error("the current OpenGL context is not the one that holds the texture")]
    OtherContext,
    /// The context lacks compute shaders.
    #[error("OpenGL 4.3 is needed, but {renderer} offers {version}")]
    TooOld {
        /// `GL_RENDERER`.
        renderer: String,
        /// `GL_VERSION`.
        version: String,
    },
    /// The name is no texture in the current context.
    #[error(
        "{0} is not the name of a texture in the current OpenGL context; it may have been deleted"
    )]
    NoSuchTexture(u32),
    /// The texture has another target, or no storage.
    #[error("texture {0} is not a GL_TEXTURE_3D with storage")]
    Not3d(u32),
    /// The texture's format holds no single channel that can be edited exactly.
    #[error(
        "texture {name} has the unsupported internal format {internal_format:#06x}; supported are \
         R8 and R16 (also as SNORM, UI and I) and R32F"
    )]
    UnsupportedFormat {
        /// The texture.
        name: u32,
        /// `GL_TEXTURE_INTERNAL_FORMAT`.
        internal_format: u32,
    },
    /// The volume is over `GL_MAX_3D_TEXTURE_SIZE`.
    #[error(
        "the volume is {} x {} x {} voxels, but this OpenGL driver's 3D textures have at most \
         {limit} along an axis", dims[0], dims[1], dims[2]
    )]
    TooLarge {
        /// The volume's size.
        dims: [usize; 3],
        /// The driver's limit.
        limit: usize,
    },
    /// A box or an array does not fit the texture.
    #[error("the voxels do not fit the texture's size and format")]
    Mismatch,
    /// `GL_OUT_OF_MEMORY`.
    #[error("out of graphics memory while {0}")]
    OutOfMemory(String),
    /// Any other `glGetError`.
    #[error("OpenGL error {code:#06x} while {doing}")]
    Call {
        /// The error code.
        code: u32,
        /// What was being done.
        doing: String,
    },
    /// The driver's compiler refused a shader.
    #[error("the OpenGL driver could not compile a shader: {0}")]
    Shader(String),
    /// GL gave no name for a new object.
    #[error("OpenGL could not create an object: {0}")]
    Object(String),
}
