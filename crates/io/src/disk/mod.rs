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
pub(crate) mod stream;
pub(crate) mod text_encoding;
pub(crate) mod transposed;
mod zlib;
