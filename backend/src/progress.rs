//! A bar on standard error, if that is a terminal.

use std::io::{self, IsTerminal};
use std::sync::Mutex;
use std::time::{Duration, Instant};

const WIDTH: usize = 40;
const CLEAR_LINE: &str = "\r\x1b[K";
const LOG_INTERVAL: Duration = Duration::from_secs(10);

pub struct Progress {
    total: usize,
    /// In the plural.
    noun: &'static str,
    draws: bool,
    logs: bool,
    /// How many are done, and when that was last logged.
    state: Mutex<(usize, Instant)>,
}

impl Progress {
    pub fn new(total: usize, noun: &'static str) -> Self {
        let draws = total > 1 && io::stderr().is_terminal();
        let progress = Self { total, noun, draws, logs: false, state: (0, Instant::now()).into() };
        progress.draw(0);
        progress
    }

    /// Where there is no terminal, it writes a line now and then.
    pub fn also_in_logs(mut self) -> Self {
        self.logs = !self.draws;
        self
    }

    pub fn advance(&self) {
        let Ok(mut state) = self.state.lock() else { return };
        state.0 += 1;
        self.draw(state.0);
        if self.logs && state.1.elapsed() >= LOG_INTERVAL {
            eprintln!("{} of {} {}", state.0, self.total, self.noun);
            state.1 = Instant::now();
        }
    }

    /// Makes room for other output, until the next advance.
    pub fn clear(&self) {
        if self.draws {
            eprint!("{CLEAR_LINE}");
        }
    }

    fn draw(&self, done: usize) {
        let Self { total, noun, .. } = *self;
        if self.draws {
            let bar = "#".repeat(done * WIDTH / total);
            eprint!("{CLEAR_LINE}[{bar:WIDTH$}] {done} of {total} {noun}");
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.clear();
    }
}
