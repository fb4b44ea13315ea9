class Error(Exception):
    """The base of this package's errors."""


class RecipeError(Error, ValueError):
    """A recipe or an edit is malformed, or does not suit the volume."""


class ContextError(Error):
    """The texture's OpenGL context is not current, or is too old."""


class TextureError(Error):
    """The texture is not 3D, has an unsupported format, or was resized or deleted."""


class BackendError(Error):
    """CUDA was demanded and cannot be used, or it failed."""
