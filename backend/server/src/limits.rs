//! The fixed limits. `docs/hosting.md` lists them, with those that flags set.

use std::time::Duration;

pub const BODY_BYTES: usize = 16 << 20;
/// A body of up to this size never waits, so large uploads cannot hold up everyday requests.
pub const SMALL_BODY_BYTES: usize = 64 << 10;
/// All larger bodies that are held at one time. Further requests wait before theirs is read.
pub const ALL_BODIES_BYTES: usize = 128 << 20;
pub const ANSWER_BYTES: usize = 128 << 20;
/// An answer of up to this size is never refused for the sake of others.
pub const SMALL_ANSWER_BYTES: usize = 1 << 20;
/// All larger answers that clients have yet to take, and those in the cache.
pub const ALL_ANSWERS_BYTES: usize = 2 * ANSWER_BYTES + CACHE_BYTES;
pub const CACHE_BYTES: usize = 64 << 20;
pub const CACHE_ENTRIES: usize = 256;
pub const HEADER_TIME: Duration = Duration::from_secs(30);
pub const BODY_TIME: Duration = Duration::from_secs(60);
pub const SHUTDOWN_TIME: Duration = Duration::from_secs(8);
/// What a cancelled job gets to end by itself, which saves its worker from being killed.
pub const CANCEL_TIME: Duration = Duration::from_millis(500);
/// A file of a corpus that needs longer steps aside.
pub const FIRST_TRY_TIME: Duration = Duration::from_secs(2);
/// The most threads in a pool, however many cores there are. Each may need a worker.
pub const POOL_THREADS: usize = 16;
/// Jobs that may wait for each pool of threads.
pub const QUEUED_JOBS: usize = 512;
/// The stack of a thread that runs the engine: the same as that of the command line.
pub const STACK_BYTES: usize = 8 << 20;

pub const QUERY_BYTES: usize = 1000;
pub const COMPILED_REGEX_BYTES: usize = 2 << 20;

pub const LINK_NAME_BYTES: usize = 1000;
pub const LINK_VIEW_BYTES: usize = 8 << 10;
pub const LINK_COMPRESSED_BYTES: usize = 2 << 20;
