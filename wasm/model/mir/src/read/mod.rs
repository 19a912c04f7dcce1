//! Reads MIR of any target and era into the one model.
//!
//! All offsets are into the whole file, so every error has its place.

mod body;
mod cursor;
mod dump;
mod finish;
mod frame;
mod header;
mod inst;
mod label;
mod memory;
mod names;
mod operand;
mod reference;
mod register;
mod shares;
mod snapshot;
mod unknown;

use std::cell::OnceCell;

use passlens_base::source::Diagnostic;
use passlens_isa::Target;
use rustc_hash::{FxHashMap, FxHashSet};

pub use snapshot::read_snapshot;

use crate::dialect::{self, Evidence};
use crate::fault::{Fault, Lines, Span};
use crate::module::{Dedented, Locals};
use crate::yaml::{self, Document, Node, Value};
use crate::{BlockId, Change, File, FrameIndex, Function, InstId, Module, VReg};

/// More errors than this in one file say nothing new.
const MOST_DIAGNOSTICS: usize = 100;

#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// `-mtriple`, which overrides the module's.
    pub triple: Option<String>,
    /// `-march`, which overrides the triple's architecture.
    pub march: Option<String>,
}

/// Returns the functions that could be read, and what is wrong with the rest.
pub fn read(text: &str, options: &ReadOptions) -> (File, Vec<Diagnostic>) {
    let mut context = Context::new(text, Purpose::Running);
    (context.file(options), context.diagnostics)
}

/// The text of the IR module that a file starts with, still indented.
pub fn embedded_module(text: &str) -> Option<&str> {
    let node = yaml::parse(text, yaml::documents(text).into_iter().next()?.span).ok()?;
    matches!(node.value, Value::Literal).then(|| &text[node.span])
}

/// Reads a snapshot, keeping its numbers. Lines that cannot be read are left out.
pub fn read_body(text: &str, target: Option<Target>) -> (Function, Vec<Diagnostic>) {
    read_body_for(text, target, None)
}

/// The triple says how wide a pointer is.
fn read_body_for(
    text: &str,
    target: Option<Target>,
    triple: Option<&str>,
) -> (Function, Vec<Diagnostic>) {
    let mut context = Context::new(text, Purpose::Inspecting);
    (context.target, context.triple) = (target, triple.map(str::to_owned));
    context.detect_sigil([text].into_iter());
    dialect::weigh_output(text, context.percent_registers, &mut context.evidence);
    let mut reader = Reader::new(&mut context);
    let blocks = reader.labels(0..text.len());
    reader.blocks(blocks);
    reader.compute_properties();
    let mut function = reader.function;
    finish::adopt_dialect(&mut function, context.evidence.settle());
    (function, context.diagnostics)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// Registers, blocks and stack objects get the numbers that `llc` would give them.
    Running,
    /// They keep their numbers, and need no declaration.
    Inspecting,
    /// They keep their numbers, and the places of old spellings are recorded.
    Upgrading,
}

/// A part of the text that LLVM 22 spells in another way.
pub(crate) enum Respelling {
    Text(String),
    /// Of the function at this position.
    Inst(usize, InstId),
    Label(usize, BlockId),
    Alignment(usize),
}

/// What the functions of a file share.
pub(crate) struct Context<'a> {
    text: &'a str,
    pub lines: Lines<'a>,
    purpose: Purpose,
    target: Option<Target>,
    triple: Option<String>,
    /// Empty if the file has none.
    module: Module,
    pub module_span: Option<Span>,
    /// Whether physical registers are written `%r0`.
    percent_registers: bool,
    evidence: Evidence,
    placeholders: OnceCell<FxHashSet<&'a str>>,
    functions_read: usize,
    pub respellings: Vec<(Span, Respelling)>,
    pub diagnostics: Vec<Diagnostic>,
}

impl<'a> Context<'a> {
    pub fn new(text: &'a str, purpose: Purpose) -> Self {
        Self {
            text,
            lines: Lines::new(text),
            purpose,
            target: None,
            triple: None,
            module: Module::default(),
            module_span: None,
            percent_registers: false,
            evidence: Evidence::default(),
            placeholders: OnceCell::new(),
            functions_read: 0,
            respellings: vec![],
            diagnostics: vec![],
        }
    }

    fn report(&mut self, fault: Fault) {
        if self.diagnostics.len() < MOST_DIAGNOSTICS {
            self.diagnostics.push(self.lines.error(fault));
        }
    }

    fn warn(&mut self, span: Span, message: String) {
        if self.diagnostics.len() < MOST_DIAGNOSTICS / 2 {
            self.diagnostics.push(Diagnostic::warning(message).at(self.lines.locate(&span)));
        }
    }

    fn warn_of_end(&mut self, sign: &str) {
        let end = self.text.trim_end().len();
        self.warn(end..end, format!("{sign}; is the text cut off?"));
    }

    /// Whether the file is a template, in which a RUN line replaces this word with `sed`.
    fn is_placeholder(&self, word: &str) -> bool {
        let replaced = || {
            let runs = self.text.lines().filter(|line| line.contains("RUN:"));
            runs.flat_map(|line| line.split("s/").skip(1)).filter_map(|rest| rest.split('/').next())
        };
        word.starts_with(char::is_uppercase)
            && (self.purpose == Purpose::Inspecting
                || self.placeholders.get_or_init(|| replaced().collect()).contains(word))
    }

    fn detect_sigil(&mut self, documents: impl Iterator<Item = &'a str>) {
        self.percent_registers = dialect::has_percent_registers(documents);
        if self.percent_registers {
            self.evidence.saw_old(Change::DollarRegisters);
        }
    }

    pub fn file(&mut self, options: &ReadOptions) -> File {
        let text = self.text;
        let mut documents = vec![];
        for document in yaml::documents(text) {
            match yaml::parse(text, document.span.clone()) {
                Ok(node) => documents.push((document, node)),
                Err(fault) => self.report(fault),
            }
        }
        if let Some(first) = documents.iter().position(|(_, n)| matches!(n.value, Value::Literal)) {
            self.embedded_module(documents.remove(first).1.span);
        }
        let triple = chosen_triple(options, self.module.ir.triple());
        triple.iter().for_each(|triple| self.module.ir.set_triple(triple));
        if self.purpose == Purpose::Running {
            self.module.ir.write_layout_of_triple();
        }
        self.target = triple.as_deref().and_then(Target::from_triple);
        self.triple.clone_from(&triple);
        self.detect_sigil(documents.iter().map(|(document, _)| &text[document.span.clone()]));
        if self.purpose == Purpose::Running {
            dialect::weigh_check_lines(text, self.percent_registers, &mut self.evidence);
        }

        let mut functions = self.functions_in_shares(&documents).unwrap_or_else(|| {
            let (mut names, mut functions) = (FxHashSet::default(), vec![]);
            for (document, node) in &documents {
                functions.extend(self.function(document, node, &mut names));
                self.functions_read = functions.len();
            }
            functions
        });
        if self.purpose == Purpose::Upgrading {
            self.evidence.tolerate_nothing();
        }
        let dialect = self.evidence.settle();
        functions.iter_mut().for_each(|function| finish::adopt_dialect(function, dialect));
        self.diagnostics.sort_by_key(|diagnostic| diagnostic.location);
        let module = self.module_span.is_some().then(|| std::mem::take(&mut self.module));
        File { module, functions, triple, target: self.target, dialect }
    }

    fn embedded_module(&mut self, span: Span) {
        let literal = Dedented::new(&self.text[span.clone()]);
        let (module, diagnostics) = Module::read(&literal.text);
        let first_line = self.lines.number(span.start);
        let diagnostics = diagnostics.into_iter().take(MOST_DIAGNOSTICS / 2);
        if self.purpose == Purpose::Running {
            self.diagnostics.extend(diagnostics.map(|it| literal.relocate(it, first_line)));
        }
        (self.module, self.module_span) = (module, Some(span));
    }

    /// The module, if the file has one.
    fn written_module(&self) -> Option<&Module> {
        self.module_span.as_ref().map(|_| &self.module)
    }

    fn function(
        &mut self,
        document: &Document,
        node: &Node,
        names: &mut FxHashSet<String>,
    ) -> Option<Function> {
        let respellings = self.respellings.len();
        let mut reader = Reader::new(self);
        if let Err(fault) = reader.document(node, names) {
            reader.fail(fault);
        }
        if reader.has_failed {
            self.respellings.truncate(respellings);
            if !document.is_closed && self.text.contains("\n...") {
                self.warn_of_end("the last function has no `...` after it");
            }
            return None;
        }
        if !document.is_closed {
            reader.warn_if_cut_off();
        }
        Some(reader.function)
    }
}

fn chosen_triple(options: &ReadOptions, of_module: Option<&str>) -> Option<String> {
    let triple = options.triple.as_deref().or(of_module).filter(|triple| !triple.is_empty());
    let Some(march) = &options.march else { return triple.map(str::to_owned) };
    let architecture = march.replace("x86-64", "x86_64");
    Some(match triple {
        Some(triple) if triple.starts_with(&architecture) => triple.to_owned(),
        Some(triple) => architecture + triple.find('-').map_or("", |dash| &triple[dash..]),
        None => architecture,
    })
}

/// Reads one function.
struct Reader<'a, 'c> {
    context: &'c mut Context<'a>,
    /// The file, up to the end of what is being read.
    text: &'a str,
    /// The start of the next token.
    at: usize,
    /// The end of the last one.
    token_end: usize,
    function: Function,
    scope: Scope<'a>,
    has_failed: bool,
}

/// What the numbers and names of one function stand for.
#[derive(Default)]
struct Scope<'a> {
    /// Those of the IR function, if it is known.
    locals: Option<Locals>,
    /// Whether the function has metadata nodes of its own.
    has_own_nodes: bool,
    /// The position of the operand that is being read.
    operand: usize,
    blocks: FxHashMap<u32, BlockId>,
    numbered_vregs: FxHashMap<u32, VReg>,
    named_vregs: FxHashMap<&'a str, VReg>,
    /// For each virtual register, its first mention, until it gets a class, a bank or a type.
    unconstrained: Vec<Option<Span>>,
    /// By whether it is fixed, and its id.
    stack_objects: FxHashMap<(bool, u32), FrameIndex>,
    constants: FxHashSet<u32>,
    jump_tables: FxHashMap<u32, u32>,
    foreign: FxHashMap<(names::Kind, &'a str), usize>,
}

impl<'a, 'c> Reader<'a, 'c> {
    fn new(context: &'c mut Context<'a>) -> Self {
        let (text, function) = (context.text, Function::new("", context.target));
        let scope = Scope::default();
        Self { context, text, at: 0, token_end: 0, function, scope, has_failed: false }
    }

    fn fail(&mut self, fault: Fault) {
        self.has_failed = true;
        self.context.report(fault);
    }

    /// Reports a name that the IR module lacks. The function can still be shown.
    fn missing_in_module(&mut self, start: usize, what: &str) {
        let fault = self.fault(start, format!("the IR module has no {what}"));
        self.context.report(fault);
    }

    fn keeps_numbers(&self) -> bool {
        self.context.purpose != Purpose::Running
    }

    fn respell(&mut self, span: Span, respelling: impl FnOnce(usize) -> Respelling) {
        if self.context.purpose == Purpose::Upgrading {
            self.context.respellings.push((span, respelling(self.context.functions_read)));
        }
    }

    fn respell_as(&mut self, span: Span, text: &str) {
        self.respell(span, |_| Respelling::Text(text.to_owned()));
    }
}
