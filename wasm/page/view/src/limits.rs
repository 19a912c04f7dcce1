//! The sizes past which a view is refused. Below them, time and memory are about linear.

use std::fmt;

use passlens_base::trace::Snapshot;

const MOST_LINES: usize = 1_000_000;
const MOST_MEGABYTES: usize = 64;
/// Blocks and edges. An edge counts again for each outline of a loop that it crosses.
pub(crate) const MOST_GRAPH_PARTS: usize = 500_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TooLarge {
    Function,
    Graph,
}

/// To be asked before a view is made of snapshots that a user gave.
pub fn check_size<'a>(snapshots: impl IntoIterator<Item = &'a Snapshot>) -> Result<(), TooLarge> {
    let fits = |Snapshot { text, .. }: &Snapshot| {
        text.len() <= MOST_MEGABYTES << 20 && text.lines().nth(MOST_LINES).is_none()
    };
    snapshots.into_iter().all(fits).then_some(()).ok_or(TooLarge::Function)
}

impl fmt::Display for TooLarge {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Function => write!(
                f,
                "This function is too large to show: the limit is {MOST_LINES} lines or \
                 {MOST_MEGABYTES} MB."
            ),
            Self::Graph => write!(
                f,
                "This graph is too large to draw: the limit is {MOST_GRAPH_PARTS} blocks and \
                 edges, where an edge counts again for each loop that it enters or leaves."
            ),
        }
    }
}

impl From<TooLarge> for String {
    fn from(cause: TooLarge) -> Self {
        cause.to_string()
    }
}
