//! What formats share: compression, blocks of voxels, and saves that are never half done.

pub(crate) mod atomic;
pub(crate) mod block;
pub(crate) mod gzip;
pub(crate) mod pair;
pub(crate) mod stream;
