//! Going through many cases: scans and labels paired by name, results in a folder of their own.

mod bids;
mod case_reading;
mod counting;
mod folders;
mod pairing;
mod progress;
mod results;
mod table;

pub use self::case_reading::ReadCase;
pub use self::folders::Case;
pub use self::progress::{Destination, Review};
pub use self::table::{Mark, Record};
