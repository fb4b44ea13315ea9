//! Bytes to and from files: names, compression, and saves that are never half done.

pub(crate) mod atomic;
mod foreign;
mod gzip;
pub(crate) mod names;
mod pair;
pub(crate) mod reader;
pub(crate) mod saved;
pub(crate) mod writer;
