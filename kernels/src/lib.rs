//! Voxcarve's CUDA kernels, compiled to PTX.
