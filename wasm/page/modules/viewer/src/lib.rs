//! The core without its engine: a third of the bytes, and enough to show a trace that the server
//! has made.

use passlens_session::{Session, dispatch};

passlens_rpc::facade!(Session, dispatch::<false>, passlens_targets::install_for_views);
