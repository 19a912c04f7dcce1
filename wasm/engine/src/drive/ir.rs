//! `opt`.

use super::Driver;

impl Driver<'_> {
    pub(super) fn optimise(&mut self, _text: &str) {
        self.give_up("this build reads no IR");
    }

    pub(super) fn compile(&mut self, text: &str) {
        self.optimise(text);
    }
}
