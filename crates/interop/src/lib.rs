//! Safe sharing of OpenGL textures and buffers with CUDA.
