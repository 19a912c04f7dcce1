//! Takes turns, and gives up.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::Error;

const CANCEL_CHECK_INTERVAL: Duration = Duration::from_millis(20);

/// Once set, the request leaves the queue, or its process is ended.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

/// Held by an async handler, it cancels the work when the client goes away.
#[derive(Debug)]
pub struct CancelOnDrop(Cancel);

impl Cancel {
    pub fn set(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_set(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// For a signal's handler to set.
    pub fn flag(&self) -> Arc<AtomicBool> {
        self.0.clone()
    }

    #[must_use]
    pub fn on_drop(&self) -> CancelOnDrop {
        CancelOnDrop(self.clone())
    }
}

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.set();
    }
}

/// First come, first served.
pub struct Queue {
    running_limit: usize,
    waiting_limit: usize,
    state: Mutex<State>,
    moved: Condvar,
}

#[derive(Default)]
struct State {
    /// The first `running_limit` of these run.
    tickets: Vec<u64>,
    issued: u64,
}

/// A place in the queue, given up when it is dropped.
pub struct Turn<'a> {
    queue: &'a Queue,
    ticket: u64,
}

/// A panic elsewhere leaves nothing half done behind these locks.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Queue {
    pub fn new(running_limit: usize, waiting_limit: usize) -> Self {
        Self { running_limit, waiting_limit, state: Mutex::default(), moved: Condvar::new() }
    }

    pub fn wait_for_turn(&self, cancel: &Cancel) -> Result<Turn<'_>, Error> {
        let turn = self.join()?;
        while !cancel.is_set() {
            let state = lock(&self.state);
            if state.tickets.iter().take(self.running_limit).any(|&ticket| ticket == turn.ticket) {
                return Ok(turn);
            }
            drop(self.moved.wait_timeout(state, CANCEL_CHECK_INTERVAL));
        }
        Err(Error::Cancelled)
    }

    fn join(&self) -> Result<Turn<'_>, Error> {
        let mut state = lock(&self.state);
        if state.tickets.len() >= self.running_limit + self.waiting_limit {
            return Err(Error::Busy);
        }
        state.issued += 1;
        let ticket = state.issued;
        state.tickets.push(ticket);
        Ok(Turn { queue: self, ticket })
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        lock(&self.queue.state).tickets.retain(|&ticket| ticket != self.ticket);
        self.queue.moved.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_queue_refuses_and_a_cancelled_request_frees_its_place() {
        let (queue, cancel) = (Queue::new(1, 1), Cancel::default());
        let running = queue.wait_for_turn(&Cancel::default()).unwrap();
        std::thread::scope(|scope| {
            let waiting = scope.spawn(|| queue.wait_for_turn(&cancel).err());
            while lock(&queue.state).tickets.len() < 2 {
                std::thread::yield_now();
            }
            assert!(matches!(queue.wait_for_turn(&Cancel::default()), Err(Error::Busy)));
            drop(cancel.on_drop());
            assert!(matches!(waiting.join().unwrap(), Some(Error::Cancelled)));
            let next = scope.spawn(|| queue.wait_for_turn(&Cancel::default()).is_ok());
            drop(running);
            assert!(next.join().unwrap());
        });
    }
}
