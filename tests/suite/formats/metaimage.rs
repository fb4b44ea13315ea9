//! MetaImage files.
