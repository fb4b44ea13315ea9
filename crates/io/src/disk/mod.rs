//! What formats share: compression, blocks of voxels, and saves that are never half done.

#[cfg(unix)]
mod access;
pub(crate) mod atomic;
pub(crate) mod block;
pub(crate) mod data;
pub(crate) mod detached;
pub(crate) mod gzip;
mod lock;
pub(crate) mod pair;
pub(crate) mod spelled;
pub(crate) mod stream;
pub(crate) mod transposed;
mod zlib;
