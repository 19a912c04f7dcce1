//! Reads IR of any era into the model.
//!
//! The tokens are first cut into top-level entities. Each is read on its own, so an error costs
//! one entity, and those that others depend on (the layout, types, attribute groups) come first.

mod attributes;
mod body;
mod calls;
mod constants;
mod cursor;
mod dumps;
mod entities;
mod globals;
mod insts;
pub(crate) mod lexer;
mod lines;
mod metadata;
mod numbers;
mod operations;
mod source_map;
mod types;
mod unknown;

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use passlens_base::source::Diagnostic;
use rustc_hash::FxHashMap;

use body::Scope;
pub use dumps::{DumpReader, local_names};
use lexer::{Kind, Token};
pub(crate) use lines::Lines;
pub(crate) use source_map::{Edit, FunctionSource, SourceMap};
use unknown::Before;

use crate::as_opt::expects_alignment_arguments;
use crate::limits::{MAX_ERRORS, MAX_TEXT};
use crate::modernize::upgrade_as_llvm_does;
use crate::{
    Attribute, Attributes, AttrsId, ConstId, Dialect, Function, GlobalId, Module, StructId,
};

struct Error {
    span: Range<usize>,
    message: String,
}

type Result<T> = std::result::Result<T, Error>;

#[derive(Default)]
struct Reader<'a> {
    text: &'a str,
    tokens: Vec<Token>,
    /// The next token, and the end of the entity that it is in.
    at: usize,
    end: usize,
    depth: u32,
    lines: Lines<'a>,
    errors: Vec<Error>,
    /// What LLVM 22 does not have: where, and its name in a message.
    unknown: Vec<(Range<usize>, String)>,

    module: Module,
    source: SourceMap,
    struct_tokens: SecondaryMap<StructId, Option<Token>>,
    groups: FxHashMap<u32, Vec<Attribute>>,
    /// The first use of each global and metadata node that is not defined yet.
    awaited_globals: FxHashMap<GlobalId, Token>,
    awaited_nodes: FxHashMap<u32, Token>,
    next_global_number: u32,
    mask_lanes: usize,

    /// The function that is being read; empty outside one.
    function: Function,
    scope: Scope,
}

/// Reads what can be read. A function with an error in its body is left as a declaration.
/// What LLVM 22 does not have is kept, with a warning.
///
/// With opaque pointers, intrinsics are converted as `opt` converts them. Older text keeps its own
/// until [`modernize`](crate::modernize) is called, so that it prints as it was written.
pub fn read(text: &str) -> (Module, Vec<Diagnostic>) {
    let (mut module, _, diagnostics) = read_as_written(text);
    if module.dialect == Dialect::Current {
        module.expects_alignment_arguments = expects_alignment_arguments(&module, text);
        upgrade_as_llvm_does(&mut module);
    }
    (module, diagnostics)
}

/// Reads a constant with its type, such as `double 1.5`, that may name what `module` defines.
pub fn read_constant(module: &mut Module, text: &str) -> std::result::Result<ConstId, String> {
    let tokens = lexer::tokens(text);
    let (end, globals) = (tokens.len(), module.globals.len());
    let mut reader =
        Reader { text, tokens, end, module: std::mem::take(module), ..Reader::default() };
    let constant = reader.typed_constant().and_then(|id| match reader.kind() {
        _ if reader.module.globals.len() > globals => Err(reader.expected("only defined globals")),
        Kind::End => Ok(id),
        _ => Err(reader.expected("the end of the constant")),
    });
    *module = reader.module;
    constant.map_err(|error| error.message)
}

/// Reads the attributes of a function, or else of a value, that name no types.
pub(crate) fn read_attributes(text: &str, of_function: bool) -> Attributes {
    let tokens = lexer::tokens(text);
    let mut reader = Reader { text, end: tokens.len(), tokens, ..Reader::default() };
    if of_function {
        return Attributes(reader.function_attributes().unwrap_or_default());
    }
    let set = reader.value_attributes(Before::Anything).unwrap_or(AttrsId::NONE);
    reader.module.attributes[set].clone()
}

/// Reads a text without bringing anything up to date.
pub(crate) fn read_as_written(text: &str) -> (Module, SourceMap, Vec<Diagnostic>) {
    if let Some(message) = refusal(text) {
        return (Module::default(), SourceMap::default(), vec![Diagnostic::error(message)]);
    }
    let (tokens, lines) = (lexer::tokens(text), Lines::new(text));
    let mut reader = Reader { text, tokens, lines, ..Reader::default() };
    reader.module.dialect = reader.dialect();
    reader.entities();
    let diagnostics = reader.diagnostics();
    (reader.module, reader.source, diagnostics)
}

fn refusal(text: &str) -> Option<String> {
    // Bitcode's magic numbers are no UTF-8, so they arrive with replacement characters.
    let wrapped = text.starts_with('\u{fffd}') && text.chars().take(4).any(|c| c == '\u{17}');
    if text.starts_with("BC\u{fffd}") || text.starts_with("BC\u{c0}\u{de}") || wrapped {
        return Some("this is LLVM bitcode: turn it into text with `llvm-dis`".into());
    }
    (text.len() > MAX_TEXT).then(|| format!("the text is over the limit of {} MB", MAX_TEXT >> 20))
}

impl Reader<'_> {
    fn dialect(&self) -> Dialect {
        let is_opaque = self.tokens.iter().any(|&token| self.spelling(token) == "ptr");
        let has_star = self.tokens.iter().any(|token| token.kind == Kind::Punct(b'*'));
        let label_comments = self.text.contains("; <label>:");
        if !is_opaque && (has_star || label_comments) {
            Dialect::TypedPointers { label_comments }
        } else {
            Dialect::Current
        }
    }

    fn diagnostics(&mut self) -> Vec<Diagnostic> {
        self.errors.sort_by_key(|error| error.span.start);
        let left_out = self.errors.len().saturating_sub(MAX_ERRORS);
        let shown = self.errors.drain(..).take(MAX_ERRORS);
        let mut diagnostics: Vec<_> = shown
            .map(|error| Diagnostic::error(error.message).at(self.lines.locate(error.span)))
            .collect();
        if left_out > 0 {
            diagnostics.push(Diagnostic::note(format!("{left_out} more errors are not shown")));
        }
        self.locate_unknown();
        diagnostics.extend(self.module.unknown.iter().take(MAX_ERRORS).map(|unknown| {
            let message =
                format!("LLVM 22 does not have {}, which is kept as written", unknown.name);
            Diagnostic::warning(message).at(unknown.location)
        }));
        diagnostics
    }
}
