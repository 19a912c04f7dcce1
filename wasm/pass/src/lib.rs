//! What a pass is given, and what it reports.
