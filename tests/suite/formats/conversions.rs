//! Saving in another format.
