//! Laying another volume over the scan.
