//! Going through the cases of two folders.
