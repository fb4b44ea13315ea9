//! NRRD files.
