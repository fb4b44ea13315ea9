//! Label tables.
