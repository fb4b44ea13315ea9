//! Byte-exact NIfTI reading and writing, label tables and mesh files.
