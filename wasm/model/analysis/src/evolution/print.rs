//! Expressions as text, in LLVM's notation.

use passlens_ir::Printer;

use super::{Evolution, Expr, Kind, Wrap};

impl Evolution<'_> {
    /// Such as `{(4 + %p),+,4}<nuw><%loop>`.
    pub fn text(&self, expr: Expr, printer: &mut Printer) -> String {
        self.write(expr, printer, true)
    }

    /// For people: only recurrences show their flags.
    pub fn brief(&self, expr: Expr, printer: &mut Printer) -> String {
        self.write(expr, printer, false)
    }

    fn write(&self, expr: Expr, printer: &mut Printer, has_all_flags: bool) -> String {
        let flags = if has_all_flags { self.wrap_text(expr) } else { "" };
        let (kind, operands) = (self.kind(expr), self.operands(expr));
        let mut joined = |operands: &[Expr], operator: &str| {
            operands
                .iter()
                .map(|&it| self.write(it, printer, has_all_flags))
                .collect::<Vec<_>>()
                .join(operator)
        };
        let mut cast = |word: &str| {
            let (from, to) = (self.type_text(operands[0]), self.type_text(expr));
            format!("({word} {from} {} to {to})", joined(operands, ""))
        };
        match kind {
            Kind::Constant(value) if self.bits(expr) == 1 => (value == 1).to_string(),
            Kind::Constant(_) => self.as_constant(expr).unwrap_or_default().to_string(),
            Kind::Truncate => cast("trunc"),
            Kind::ZeroExtend => cast("zext"),
            Kind::SignExtend => cast("sext"),
            Kind::Address => cast("ptrtoint"),
            Kind::Sum => format!("({}){flags}", joined(operands, " + ")),
            Kind::Product => format!("({}){flags}", joined(operands, " * ")),
            Kind::Quotient => format!("({})", joined(operands, " /u ")),
            Kind::Extreme(it) => format!("({})", joined(operands, &format!(" {} ", it.name()))),
            Kind::Recurrence(id) => {
                let mut chain = vec![expr];
                while let Some(last) = chain.pop_if(|last| self.kind(*last) == kind) {
                    chain.extend(self.operands(last));
                }
                let (chain, wrap) = (joined(&chain, ",+,"), self.wrap_text(expr));
                format!("{{{chain}}}{wrap}<{}>", printer.block_text(self.loops.header(id)))
            }
            Kind::Opaque(value) => printer.value_text(value),
        }
    }

    fn type_text(&self, expr: Expr) -> String {
        if self.is_pointer(expr) { "ptr".into() } else { format!("i{}", self.bits(expr)) }
    }

    fn wrap_text(&self, expr: Expr) -> &'static str {
        let wrap = self.wrap(expr);
        match (wrap.contains(Wrap::NUW), wrap.contains(Wrap::NSW)) {
            (true, true) => "<nuw><nsw>",
            (true, false) => "<nuw>",
            (false, true) => "<nsw>",
            (false, false) if wrap.contains(Wrap::NW) => "<nw>",
            (false, false) => "",
        }
    }
}
