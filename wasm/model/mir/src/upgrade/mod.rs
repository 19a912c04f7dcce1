//! Respells old MIR for LLVM 22, in place, so that comments, RUN lines and numbers stay.

mod pattern;

use crate::rules_of;
use passlens_base::source::Diagnostic;
pub use pattern::{HOLE, PatternUpgrade};

use crate::fault::Span;
use crate::module::Dedented;
use crate::print::Printer;
use crate::read::{Context, Purpose, Respelling};
use crate::{Change, Dialect, Function, InstId, Operand, ReadOptions, print_inst};

/// From this release on, the instructions that have not changed are left as they were written.
const NEARLY_CURRENT: u8 = 21;

/// A function that cannot be read stays as it is. Diagnostics are placed in the input.
pub fn upgrade(text: &str, options: &ReadOptions) -> (String, Vec<Diagnostic>) {
    let mut context = Context::new(text, Purpose::Upgrading);
    let mut file = context.file(options);
    let mut respellings = std::mem::take(&mut context.respellings);
    if file.dialect == Dialect::CURRENT {
        respellings.clear();
    }
    for (span, respelling) in &respellings {
        let &Respelling::Inst(function, inst) = respelling else { continue };
        let function = &mut file.functions[function];
        if let Err(cause) = mend(function, inst, &text[span.clone()]) {
            context.diagnostics.push(cause.at(context.lines.locate(span)));
        }
    }
    let mut printers: Vec<_> =
        file.functions.iter().map(|f| Printer::for_body(f, Dialect::CURRENT)).collect();
    let respell = |(span, respelling)| {
        let new = match respelling {
            Respelling::Text(new) => new,
            Respelling::Alignment(function) => file.functions[function].alignment.to_string(),
            Respelling::Label(function, block) => printers[function].text(|p| p.label(block)),
            Respelling::Inst(function, inst) => {
                let new = printers[function].text(|printer| printer.inst(inst));
                let is_recent = file.dialect.release() >= NEARLY_CURRENT;
                if is_recent && new == print_inst(&file.functions[function], inst) {
                    return None;
                }
                new
            }
        };
        Some((span, new))
    };
    let mut edits: Vec<_> = respellings.into_iter().filter_map(respell).collect();
    edits.extend(upgrade_module(text, &mut context));
    context.diagnostics.sort_by_key(|diagnostic| diagnostic.location);
    (apply(text, edits), context.diagnostics)
}

fn upgrade_module(text: &str, context: &mut Context) -> Option<(Span, String)> {
    let span = context.module_span.clone()?;
    let (written, first_line) = (&text[span.clone()], context.lines.number(span.start));
    let literal = Dedented::new(written);
    let (new, diagnostics) = passlens_ir::upgrade(&literal.text);
    context.diagnostics.extend(diagnostics.into_iter().map(|it| literal.relocate(it, first_line)));
    if new == literal.text {
        return None;
    }
    // Empty lines are indented if they were, so that they do not show as changes.
    let margin = " ".repeat(literal.margin);
    let indents_empty_lines = written.lines().any(|line| line == margin);
    let indent = |line: &str| indents_empty_lines || !line.trim().is_empty();
    let lines =
        new.split_inclusive('\n').flat_map(|line| [if indent(line) { &margin } else { "" }, line]);
    Some((span, lines.collect()))
}

/// What reading alone does not bring up to date.
fn mend(function: &mut Function, inst: InstId, written: &str) -> Result<(), Diagnostic> {
    let Some(target) = function.target.filter(|&it| rules_of(Some(it)).know_old_releases()) else {
        return Ok(());
    };
    if function[inst].opcode.foreign_index().is_some() {
        let name = function.names.opcode(function[inst].opcode);
        return Err(Diagnostic::error(format!("`{name}` cannot be upgraded; rewrite it by hand")));
    }
    // Register classes are numbered anew in each release, so only a comment can name one.
    let classed: Vec<_> =
        function[inst].asm_groups().filter(|(_, group)| group.class_number().is_some()).collect();
    for (position, group) in classed {
        let comment = written.split_once(&format!(" {} /* {}:", group.0, group.kind()));
        let name = comment.and_then(|(_, rest)| rest.split(' ').next());
        let named = name.and_then(|name| target.class(&name.to_ascii_lowercase()));
        let of_register = || function.class_of(function[inst].reg_at(position + 1).virt()?);
        match named.or_else(of_register).and_then(|class| class.number()) {
            Some(number) => {
                let word = group.with_class_number(number).0;
                function[inst].operands[position] = Operand::Imm(word.into());
            }
            None if function.dialect.has(Change::OperandComments) && name.is_none() => {}
            None => {
                let message = "this inline assembly has an old number for a register class, \
                               which may mean another class today";
                return Err(Diagnostic::warning(message));
            }
        }
    }
    Ok(())
}

/// An edit that lies inside another is part of that one.
fn apply(text: &str, mut edits: Vec<(Span, String)>) -> String {
    edits.sort_by_key(|(span, _)| (span.start, std::cmp::Reverse(span.end)));
    let (mut out, mut done) = (String::with_capacity(text.len()), 0);
    for (span, new) in edits {
        if span.start >= done {
            out.extend([&text[done..span.start], &new]);
            done = span.end;
        }
    }
    out + &text[done..]
}
