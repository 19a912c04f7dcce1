//! Scalar evolution, line by line: each value's expression, and each loop's trip count.

use passlens_analysis::{Evolution, Expr, IrLoops, Kind, LoopId};
use passlens_base::trace::{Language, Snapshot};
use passlens_ir::{self as ir, DumpReader, Function, InstId, Op, Printer};
use passlens_syntax::listing::Listing;

/// A note for each line of an IR snapshot, or why there are none. `module` is the text of the
/// module that the function is from, or empty.
pub fn evolution(
    triple: Option<&str>,
    module: &str,
    snapshot: &Snapshot,
) -> Result<Vec<Option<String>>, String> {
    if snapshot.language != Language::Ir {
        return Err("recurrences are worked out only in IR".into());
    }
    let (has_module, mut whole) = (!module.is_empty(), ir::read(module).0);
    triple.iter().for_each(|triple| whole.set_triple(triple));
    let module = DumpReader::new(&whole).read(&snapshot.text);
    let module = module.map_err(|fault| format!("this is no whole function: it has {fault}"))?;
    let function = &module.functions[0];
    let loops = IrLoops::new(function);
    let mut writer = Writer {
        function,
        loops: &loops,
        evolution: Evolution::new(&module, function, &loops),
        printer: Printer::new(&module, function),
        knows_layout: whole.knows_layout() && (has_module || triple.is_some()),
    };

    let mut notes = vec![None; snapshot.text.lines().count()];
    let mut set = |line: Option<u32>, note| {
        if let Some(slot) = line.and_then(|line| notes.get_mut(line as usize)) {
            *slot = note;
        }
    };
    for id in function.insts() {
        set(function.location(id).and_then(|it| it.line.checked_sub(1)), writer.of_value(id));
    }
    let blocks = Listing::new(snapshot).blocks;
    for id in loops.iter() {
        let header = blocks.get(loops.header(id).node().index());
        set(header.map(|block| block.lines.start), Some(writer.of_loop(id)));
    }
    Ok(notes)
}

struct Writer<'a> {
    function: &'a Function,
    loops: &'a IrLoops,
    evolution: Evolution<'a>,
    printer: Printer<'a>,
    /// Without the sizes of pointers and types, an address would be a guess.
    knows_layout: bool,
}

impl Writer<'_> {
    fn text(&mut self, expr: Expr) -> Option<String> {
        let is_guess = !self.knows_layout
            && self.evolution.any_part(expr, &mut |it| self.evolution.is_pointer(it));
        (!is_guess).then(|| self.evolution.brief(expr, &mut self.printer))
    }

    fn of_value(&mut self, id: InstId) -> Option<String> {
        let expr = self.evolution.of(id.into())?;
        if self.evolution.kind(expr) != Kind::Opaque(id.into()) {
            return self.text(expr);
        }
        let starts_loop = self.loops.headed_by(self.function.block_of(id)?).is_some();
        (starts_loop && matches!(self.function[id].op, Op::Phi(_))).then(|| "unknown".into())
    }

    fn of_loop(&mut self, id: LoopId) -> String {
        let count = self.evolution.trip_count(id);
        let most = count.most_backedges.map(|most| u128::from(most) + 1);
        let backedges = match count.backedges {
            Ok(backedges) => backedges,
            Err(why) => {
                let bound = most.map(|most| format!(" (at most {most})")).unwrap_or_default();
                return format!("trip count unknown{bound}: {}", why.cause);
            }
        };
        if let Some(backedges) = self.evolution.as_unsigned(backedges) {
            return format!("trip count {}", u128::from(backedges) + 1);
        }
        // The sum is shown as it stands where it could wrap to zero.
        let bits = self.evolution.bits(backedges);
        let (one, may_wrap) = (self.evolution.constant(bits, 1), most == Some(1 << bits));
        let shown = if may_wrap { backedges } else { self.evolution.plus(one, backedges) };
        let Some(text) = self.text(shown) else {
            return "trip count unknown: it depends on the data layout".into();
        };
        match (most, self.evolution.trip_multiple(id)) {
            _ if may_wrap => format!("trip count {text} + 1"),
            (Some(most), 1) => format!("trip count {text}, at most {most}"),
            (_, multiple) => format!("trip count {text}, a multiple of {multiple}"),
        }
    }
}
