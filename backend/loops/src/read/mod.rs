//! Shallow readings of what one compile leaves. They look at every function, so they build no
//! instruction; only the causes need the typed model.

pub mod assembly;
pub mod locations;
pub mod outline;
