//! What a function has that LLVM 22 does not, such as a flag from LLVM's main branch.

use rustc_hash::FxHashMap;

#[derive(Clone, Debug, Default)]
pub struct Unknown {
    /// The first thing that may mean something, as a message names it. No pass may ignore it.
    pub(crate) significant: Option<String>,
    /// Whether there is anything, be it only a key with an empty value.
    pub(crate) is_present: bool,
    /// The flags at each place of the instruction on a line, each with a space after it.
    pub(crate) flags: FxHashMap<(u32, FlagPlace), String>,
    /// Keys of the function's document, each as it was written.
    pub(crate) sections: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FlagPlace {
    Opcode,
    Operand(usize),
    Memory(usize),
}

impl Unknown {
    pub fn is_present(&self) -> bool {
        self.is_present
    }

    /// Why the function can be shown, but neither changed nor run.
    pub fn obstacle(&self) -> Option<String> {
        self.significant.as_ref().map(|what| format!("the meaning of {what} is not known"))
    }
}
