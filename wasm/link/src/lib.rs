//! The versioned codec of self-contained links.
