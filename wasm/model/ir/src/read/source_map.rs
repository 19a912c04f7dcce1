//! Where the input has each thing, for `upgrade` to edit it in place.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::{BlockId, GlobalId, InstId, Value};

#[derive(Clone, Debug)]
pub struct Edit {
    pub span: Range<usize>,
    pub text: String,
}

#[derive(Default)]
pub struct SourceMap {
    /// Old spellings that the model has no trace of. One may lie inside another.
    pub respellings: Vec<Edit>,
    /// For a function with a body, its header.
    pub globals: Vec<(GlobalId, Range<usize>)>,
    pub nodes: Vec<(u32, Range<usize>)>,
    /// One for each of the module's functions.
    pub functions: Vec<FunctionSource>,
}

#[derive(Default)]
pub struct FunctionSource {
    pub insts: Vec<(InstId, Range<usize>)>,
    /// The numbers of the unnamed values.
    pub numbers: FxHashMap<Value, u32>,
    /// Blocks after the entry that have no label, and where they start.
    pub unlabelled: Vec<(BlockId, usize)>,
}

impl SourceMap {
    pub fn respell(&mut self, span: Range<usize>, text: impl Into<String>) {
        self.respellings.push(Edit { span, text: text.into() });
    }
}
