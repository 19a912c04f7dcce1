//! The HTTP server: corpus, search, links and API.
