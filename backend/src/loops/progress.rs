//! A bar on standard error, if that is a terminal.

use std::io::{self, IsTerminal};
use std::sync::Mutex;

const WIDTH: usize = 40;
const CLEAR_LINE: &str = "\r\x1b[K";

pub struct Progress {
    total: usize,
    /// `None` if nothing is drawn.
    done: Option<Mutex<usize>>,
}

impl Progress {
    pub fn new(total: usize) -> Self {
        let progress =
            Self { total, done: (total > 1 && io::stderr().is_terminal()).then(Mutex::default) };
        progress.done.iter().for_each(|_| progress.draw(0));
        progress
    }

    pub fn advance(&self) {
        if let Some(Ok(mut done)) = self.done.as_ref().map(Mutex::lock) {
            *done += 1;
            self.draw(*done);
        }
    }

    fn draw(&self, done: usize) {
        eprint!(
            "{CLEAR_LINE}[{:WIDTH$}] {done} of {} files",
            "#".repeat(done * WIDTH / self.total),
            self.total
        );
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.done.iter().for_each(|_| eprint!("{CLEAR_LINE}"));
    }
}
