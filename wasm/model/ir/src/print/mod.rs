//! Prints the model, in the dialect of its input.

/// Appends formatted text to a printer.
macro_rules! put {
    ($printer:expr, $($format:tt)*) => {{
        use std::fmt::Write;
        _ = write!($printer.out, $($format)*);
    }};
}

mod attributes;
mod constants;
mod embedded;
mod functions;
mod globals;
mod insts;
mod metadata;
mod operations;
mod slots;
mod types;

use passlens_base::trace::{Language, Snapshot};
use rustc_hash::FxHashMap;

pub use embedded::print_embedded;
use slots::Renumbering;
pub(crate) use slots::{Slots, is_always_inline, printed_globals};

use crate::{BlockId, ConstId, Dialect, Function, GlobalId, InstId, Module, Name, TypeId, Value};

const LONGEST_QUOTE: usize = 100;

/// Prints parts of one function. Making one numbers the function's values, so keep it for a while.
pub struct Printer<'a> {
    module: &'a Module,
    function: Option<&'a Function>,
    dialect: Dialect,
    slots: Slots,
    /// Without it, globals, groups and metadata keep the numbers of the input.
    renumbering: Option<Renumbering>,
    /// For `blockaddress`: the numbers of a function's blocks, by those that the input has.
    block_numbers: FxHashMap<GlobalId, FxHashMap<u32, u32>>,
    /// The text replaces a piece of the input, so nothing is renumbered or filled in.
    is_in_place: bool,
    out: String,
    /// Where each instruction starts in `out`.
    starts: Vec<(usize, InstId)>,
}

/// The whole module, numbered as `opt -S` numbers it.
pub fn print(module: &Module) -> String {
    let mut printer = Printer::outside_functions(module);
    printer.renumbering = Some(Renumbering::new(module));
    printer.module();
    printer.out
}

/// One function. Attribute groups and metadata keep the numbers that they have in the input.
pub fn snapshot(module: &Module, function: &Function) -> Snapshot {
    let mut printer = Printer::new(module, function);
    printer.definition(function);
    let mut starts = printer.starts.iter().peekable();
    let mut offset = 0;
    let instructions = printer.out.split_inclusive('\n').map(|line| {
        offset += line.len();
        starts.next_if(|(start, _)| *start < offset).map(|&(_, id)| id)
    });
    Snapshot { language: Language::Ir, instructions: instructions.collect(), text: printer.out }
}

pub fn type_text(module: &Module, ty: TypeId) -> String {
    Printer::outside_functions(module).text(|printer| printer.ty(ty))
}

/// A constant with its type: `double 1.500000e+00`.
pub fn constant_text(module: &Module, id: ConstId) -> String {
    Printer::outside_functions(module).text(|printer| printer.typed(id))
}

impl<'a> Printer<'a> {
    pub fn new(module: &'a Module, function: &'a Function) -> Self {
        let slots = Slots::new(function);
        Self { function: Some(function), slots, ..Self::outside_functions(module) }
    }

    /// Prints pieces that replace pieces of the input: in today's spelling, with the input's numbers.
    pub(crate) fn in_place(
        module: &'a Module,
        function: Option<&'a Function>,
        slots: Slots,
    ) -> Self {
        let (dialect, printer) = (Dialect::Current, Self::outside_functions(module));
        Self { function, slots, dialect, is_in_place: true, ..printer }
    }

    fn outside_functions(module: &'a Module) -> Self {
        Self {
            module,
            function: None,
            dialect: module.dialect,
            slots: Slots::default(),
            renumbering: None,
            block_numbers: FxHashMap::default(),
            is_in_place: false,
            out: String::new(),
            starts: vec![],
        }
    }

    /// An instruction, without indentation.
    pub fn inst_text(&mut self, id: InstId) -> String {
        self.text(|printer| printer.inst(id))
    }

    /// The start of an instruction, short enough for a message.
    pub fn brief(&mut self, id: InstId) -> String {
        let text = self.inst_text(id);
        let line = text.lines().next().unwrap_or("");
        let shown = &line[..line.floor_char_boundary(LONGEST_QUOTE)];
        format!("{shown}{}", if shown.len() < text.len() { "…" } else { "" })
    }

    /// A value without its type: `%3`, `@f`, `zeroinitializer`.
    pub fn value_text(&mut self, value: Value) -> String {
        self.text(|printer| printer.value(value))
    }

    /// A block as an operand: `%entry`.
    pub fn block_text(&mut self, block: BlockId) -> String {
        self.text(|printer| printer.block_name(block))
    }

    pub(crate) fn text(&mut self, write: impl FnOnce(&mut Self)) -> String {
        let before = std::mem::take(&mut self.out);
        write(self);
        std::mem::replace(&mut self.out, before)
    }

    fn current(&self) -> &'a Function {
        self.function.expect("a local value outside a function")
    }

    fn is_old(&self) -> bool {
        self.dialect.has_typed_pointers()
    }

    fn put(&mut self, text: &str) {
        self.out.push_str(text);
    }

    fn put_if(&mut self, condition: bool, text: &str) {
        if condition {
            self.put(text);
        }
    }

    fn quoted_name(&mut self, name: &str) {
        _ = Name::quote(name, &mut self.out);
    }

    /// Items with commas between them, after `open` and before `close`.
    fn list<T>(
        &mut self,
        (open, close): (&str, &str),
        items: impl IntoIterator<Item = T>,
        mut item: impl FnMut(&mut Self, T),
    ) {
        self.put(open);
        for (index, next) in items.into_iter().enumerate() {
            self.put_if(index > 0, ", ");
            item(self, next);
        }
        self.put(close);
    }
}
