//! Prints as `llc` does, in a function's own dialect.

/// Appends formatted text to a printer's output.
macro_rules! put {
    ($printer:expr, $($format:tt)*) => {{
        let _ = std::fmt::Write::write_fmt(&mut $printer.out, format_args!($($format)*));
    }};
}

mod block;
mod comments;
mod frame;
mod header;
mod inst;
mod memory;
mod operand;

use cranelift_entity::EntitySet;
use passlens_base::parallel;
use passlens_base::trace::{InstId, Language, Snapshot};
use rustc_hash::FxHashMap;

use crate::{Change, Dialect, File, Function, Operand, Reg, VReg};

#[derive(Clone, Copy, Debug, Default)]
pub struct PrintOptions {
    /// `-simplify-mir`: leaves out what a reader can work out.
    pub simplify: bool,
}

/// The whole file, as `llc -o -` writes it.
pub fn print(file: &File, options: &PrintOptions) -> String {
    let (mut out, nodes) = module_document(file);
    file.functions.iter().for_each(|function| push_function(&mut out, function, &nodes, options));
    out
}

/// The same on several threads, each of which has to own its functions.
pub fn print_in_shares(file: File, options: &PrintOptions) -> String {
    let (mut out, nodes) = module_document(&file);
    let size = parallel::share_size(file.functions.len());
    let mut rest = file.functions.into_iter().peekable();
    let shares =
        std::iter::from_fn(|| rest.peek().is_some().then(|| rest.by_ref().take(size).collect()));
    out.extend(parallel::map(shares, |share: Vec<Function>| {
        let mut out = String::new();
        share.into_iter().for_each(|function| push_function(&mut out, &function, &nodes, options));
        out
    }));
    out
}

/// With the spelling of each metadata node.
fn module_document(file: &File) -> (String, FxHashMap<u32, String>) {
    let mut out = String::from("--- |\n");
    let (module, nodes) = crate::module::print(file);
    push_indented(&mut out, &module);
    (out + "...\n", nodes)
}

fn push_function(
    out: &mut String,
    function: &Function,
    nodes: &FxHashMap<u32, String>,
    options: &PrintOptions,
) {
    let mut printer = Printer::for_body(function, function.dialect);
    printer.simplify = options.simplify;
    // Nodes of the function's own are carried as text, so all keep their numbers.
    let has_own_nodes = function.verbatim.iter().any(|(key, _)| key == "machineMetadataNodes");
    printer.nodes = (!has_own_nodes).then_some(nodes);
    out.push_str("---\n");
    header::write(out, &mut printer);
    printer.body();
    if !printer.out.is_empty() || !options.simplify {
        out.push_str("body:             |\n");
        push_indented(out, &printer.out);
    }
    out.push_str(if function.dialect.release() < 17 { "\n...\n" } else { "...\n" });
}

fn push_indented(out: &mut String, text: &str) {
    for line in text.lines() {
        out.extend(["  ", line, "\n"]);
    }
}

/// The body, with every successor written out.
pub fn snapshot(function: &Function) -> Snapshot {
    let mut printer = Printer::for_body(function, function.dialect);
    printer.body();
    Snapshot { language: Language::Mir, text: printer.out, instructions: printer.lines }
}

pub fn print_inst(function: &Function, inst: InstId) -> String {
    Printer::new(function, function.dialect).text(|printer| printer.inst(inst))
}

/// A register is printed without its flags.
pub fn print_operand(function: &Function, operand: &Operand) -> String {
    Printer::new(function, function.dialect).text(|printer| printer.operand(operand))
}

pub fn print_reg(function: &Function, reg: impl Into<Reg>) -> String {
    Printer::new(function, function.dialect).text(|printer| printer.reg(reg.into()))
}

pub(crate) struct Printer<'a> {
    function: &'a Function,
    dialect: Dialect,
    simplify: bool,
    /// The spelling of each metadata node, where the module is printed too.
    nodes: Option<&'a FxHashMap<u32, String>>,
    out: String,
    /// The instruction on each line of a body.
    lines: Vec<Option<InstId>>,
    /// The virtual registers that have a definition, if they have been gathered.
    defined: Option<EntitySet<VReg>>,
}

impl<'a> Printer<'a> {
    fn new(function: &'a Function, dialect: Dialect) -> Self {
        let (out, lines) = Default::default();
        Self { function, dialect, simplify: false, nodes: None, out, lines, defined: None }
    }

    pub fn for_body(function: &'a Function, dialect: Dialect) -> Self {
        let mut defined = EntitySet::new();
        if function.vregs().len() > 0 {
            let defs = function.all_insts().flat_map(|inst| function[inst].defs());
            defs.filter_map(|def| def.reg.virt()).for_each(|reg| _ = defined.insert(reg));
        }
        Self { defined: Some(defined), ..Self::new(function, dialect) }
    }

    /// What `print` prints, by itself.
    pub fn text(&mut self, print: impl FnOnce(&mut Self)) -> String {
        let earlier = std::mem::take(&mut self.out);
        print(self);
        std::mem::replace(&mut self.out, earlier)
    }

    fn has(&self, change: Change) -> bool {
        self.dialect.has(change)
    }

    fn push(&mut self, text: &str) {
        self.out.push_str(text);
    }

    fn number(&mut self, number: impl itoa::Integer) {
        self.push(itoa::Buffer::new().format(number));
    }

    fn list<T>(&mut self, items: impl IntoIterator<Item = T>, mut print: impl FnMut(&mut Self, T)) {
        for (position, item) in items.into_iter().enumerate() {
            if position > 0 {
                self.push(", ");
            }
            print(self, item);
        }
    }

    /// An alignment of code, which early releases gave as a power of two.
    fn code_alignment(&self, bytes: u64) -> u64 {
        if self.has(Change::AlignmentInBytes) { bytes } else { bytes.max(1).ilog2().into() }
    }
}
