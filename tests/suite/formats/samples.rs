//! The public samples of every format.
