//! Blocking work, kept off the runtime and bounded.

use std::sync::Arc;

use tokio::sync::Semaphore;

use super::Problem;
use crate::limits;

pub struct Pool {
    threads: Arc<Semaphore>,
    queue: Semaphore,
}

impl Pool {
    pub fn new(threads: usize) -> Self {
        Self { threads: Semaphore::new(threads).into(), queue: Semaphore::new(limits::QUEUED_JOBS) }
    }

    /// Refuses at once when the queue is full. A job whose client has left is never started.
    pub async fn run<T, F>(&self, job: F) -> Result<T, Problem>
    where
        T: Send + 'static,
        F: FnOnce() -> Result<T, Problem> + Send + 'static,
    {
        let place = self.queue.try_acquire().map_err(|_| Problem::busy())?;
        let thread = self.threads.clone().acquire_owned().await.map_err(Problem::internal)?;
        drop(place);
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
    async fn a_full_queue_refuses_and_then_recovers() {
        let pool = Pool::new(1);
        let waiting = pool.queue.try_acquire_many(limits::QUEUED_JOBS as u32).unwrap();
        assert_eq!(pool.run(|| Ok(())).await.unwrap_err().code, "busy");
        drop(waiting);
        assert_eq!(pool.run(|| Ok(7)).await.unwrap(), 7);
    }

    #[tokio::test]
    async fn a_crash_is_a_problem_and_frees_its_thread() {
        let pool = Pool::new(1);
        let crashed = pool.run::<(), _>(|| panic!("on purpose")).await;
        assert_eq!(crashed.unwrap_err().code, "internal");
        assert_eq!(pool.run(|| Ok(7)).await.unwrap(), 7);
    }
}
