//! Builds the page and its WebAssembly, and embeds them.
