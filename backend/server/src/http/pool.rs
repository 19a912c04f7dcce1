//! Blocking work, kept off the runtime and bounded.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::Problem;
use crate::limits;

pub struct Pool {
    threads: Arc<Semaphore>,
    queue: Semaphore,
    /// The longest wait in the queue.
    patience: Duration,
}

impl Pool {
    pub fn new(threads: usize) -> Self {
        Self::with_queue(threads, limits::QUEUED_JOBS, Duration::MAX)
    }

    pub fn with_queue(threads: usize, places: usize, patience: Duration) -> Self {
        Self { threads: Semaphore::new(threads).into(), queue: Semaphore::new(places), patience }
    }

    async fn free_thread(&self) -> Option<OwnedSemaphorePermit> {
        if let Ok(thread) = self.threads.clone().try_acquire_owned() {
            return Some(thread);
        }
        let _place = self.queue.try_acquire().ok()?;
        tokio::time::timeout(self.patience, self.threads.clone().acquire_owned()).await.ok()?.ok()
    }

    /// Refuses at once when the queue is full. A job whose client has left is never started.
    pub async fn run<T, F>(&self, job: F) -> Result<T, Problem>
    where
        T: Send + 'static,
        F: FnOnce() -> Result<T, Problem> + Send + 'static,
    {
        let thread = self.free_thread().await.ok_or_else(Problem::busy)?;
        let work = tokio::task::spawn_blocking(move || {
            let _held_until_done = thread;
            job()
        });
        work.await.map_err(Problem::internal)?
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_full_queue_and_a_long_wait_refuse() {
        for (places, patience) in [(0, Duration::MAX), (1, Duration::from_millis(1))] {
            let pool = Pool::with_queue(1, places, patience);
            let running = pool.free_thread().await;
            assert_eq!(pool.run(|| Ok(())).await.unwrap_err().code, "busy");
            drop(running);
            assert_eq!(pool.run(|| Ok(7)).await.unwrap(), 7);
        }
    }

    #[tokio::test]
    async fn a_crash_is_a_problem_and_frees_its_thread() {
        let pool = Pool::new(1);
        let crashed = pool.run::<(), _>(|| panic!("on purpose")).await;
        assert_eq!(crashed.unwrap_err().code, "internal");
        assert_eq!(pool.run(|| Ok(7)).await.unwrap(), 7);
    }
}
