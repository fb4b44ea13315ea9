//! Several layers of labels.
