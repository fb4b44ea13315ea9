//! Volumes that lie over the scan.
