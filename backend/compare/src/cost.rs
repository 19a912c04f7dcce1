//! What a function costs on each side, and what a pass did differently to it.

use std::collections::{BTreeMap, BTreeSet};

use elf::ElfBytes;
use elf::abi::{EM_ARM, STT_FUNC};
use elf::endian::AnyEndian;
use passlens_base::graph::{Cfg, Dominators, Loops};
use passlens_base::trace::{Language, Snapshot};
use passlens_loops::Tally;
use passlens_syntax::listing::{LineKind, Listing};
use passlens_view::{Counts, Level};
use serde::{Deserialize, Serialize};

use crate::report::{Cost, Edit, Shape};

/// A function in an object file.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Encoded {
    pub bytes: u32,
    pub digest: u64,
}

/// `None` unless it is ELF: the other formats do not say how long a function is.
pub fn encoded_functions(object: &[u8]) -> Option<BTreeMap<String, Encoded>> {
    let file = ElfBytes::<AnyEndian>::minimal_parse(object).ok()?;
    let ((symbols, names), sections) = (file.symbol_table().ok()??, file.section_headers()?);
    let functions = symbols.iter().filter(|it| it.st_symtype() == STT_FUNC).filter_map(|symbol| {
        let (section, _) = file.section_data(&sections.get(symbol.st_shndx.into()).ok()?).ok()?;
        // The lowest bit marks Thumb code.
        let start = (symbol.st_value & !u64::from(file.ehdr.e_machine == EM_ARM)) as usize;
        let code = section.get(start..)?.get(..symbol.st_size as usize)?;
        let encoded = Encoded { bytes: code.len() as u32, digest: passlens_llvm::digest(code) };
        Some((names.get(symbol.st_name as usize).ok()?.to_owned(), encoded))
    });
    Some(functions.collect())
}

/// A side that lacks the function pays nothing for it.
pub fn of(sides: [Option<&Snapshot>; 2], encoded: [Option<Encoded>; 2], triple: &str) -> Cost {
    let listings = sides.map(|side| side.map(Listing::new));
    let both = |measure: &dyn Fn(usize, &Snapshot, &Listing) -> Option<u32>| {
        let [old, new] = [0, 1].map(|side| match (sides[side], &listings[side]) {
            (Some(snapshot), Some(listing)) => measure(side, snapshot, listing),
            _ => Some(0),
        });
        Some([old?, new?])
    };
    let loops = [0, 1].map(|side| match (sides[side]?, listings[side].as_ref()?) {
        (Snapshot { language: Language::Assembly, text, .. }, _) => Tally::of(triple, text),
        (Snapshot { language: Language::Ir, .. }, listing) => Some(loops_of_ir(listing)),
        _ => None,
    });
    Cost {
        instructions: both(&|_, _, listing| Some(opcodes(listing).count() as u32)),
        bytes: both(&|side, _, _| Some(encoded[side]?.bytes)),
        spills: both(&|_, snapshot, _| {
            let is_spill = |line: &&str| line.contains("-byte ") && is_marked_as_spill(line);
            let spills = snapshot.text.lines().filter(is_spill).count() as u32;
            (snapshot.language == Language::Assembly).then_some(spills)
        }),
        vector_loops: both(&|side, _, _| Some(loops[side]?.vectorised)),
        tail_predicated_loops: both(&|side, _, _| Some(loops[side]?.tail_predicated)),
    }
}

/// The printer ends such a line with `4-byte Spill` or `8-byte Folded Reload`.
fn is_marked_as_spill(line: &str) -> bool {
    [" Spill", " Reload"].iter().any(|mark| line.trim_end().ends_with(mark))
}

/// A call of an intrinsic goes by its name, without its types.
fn opcodes(listing: &Listing) -> impl Iterator<Item = &str> {
    let lines = listing.line_numbers().filter(|&it| listing.line(it).kind == LineKind::Instruction);
    let name = |line: u32| {
        let mut words = listing.tokens(line).iter().map(|token| listing.text_of(token));
        let intrinsic = words.find(|word| word.starts_with("@llvm.")).map(|name| {
            let is_type = |at: &usize| {
                let part = name[at + 1..].trim_start_matches(['n', 'x', 'v', 'i', 'f', 'p', 'b']);
                part.starts_with(|first: char| first.is_ascii_digit())
            };
            &name[1..name.match_indices('.').map(|(at, _)| at).find(is_type).unwrap_or(name.len())]
        });
        intrinsic.or(listing.opcode(line))
    };
    lines.filter_map(name).filter(|opcode| *opcode != "CFI_INSTRUCTION")
}

fn loops_of_ir(listing: &Listing) -> Tally {
    let edges = listing.edges.iter().map(|edge| (edge.from as usize, edge.to as usize));
    let cfg = Cfg::new(listing.blocks.len().max(1), edges);
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    let with = |is_mark: &dyn Fn(&str) -> bool| {
        let blocks = cfg.nodes().take(listing.blocks.len()).filter(|node| {
            listing.instructions(node.index() as u32).any(|it| is_mark(listing.line_text(it)))
        });
        blocks.filter_map(|node| loops.innermost(node)).collect::<BTreeSet<_>>().len() as u32
    };
    let opens_vector = |rest: &str| rest.split(' ').nth(1) == Some("x");
    Tally {
        vectorised: with(&|line| line.split('<').skip(1).any(opens_vector)),
        tail_predicated: with(&|line| line.contains(".active.lane.mask") || line.contains(".vctp")),
    }
}

/// `level` is the first that tells the two apart, and `counts` are those of their diff.
pub fn edit(sides: [&Snapshot; 2], level: Level, counts: Counts) -> Edit {
    let listings = sides.map(Listing::new);
    let mut surplus = BTreeMap::<&str, i32>::new();
    for (listing, sign) in listings.iter().zip([-1, 1]) {
        opcodes(listing).for_each(|opcode| *surplus.entry(opcode).or_default() += sign);
    }
    let [lost, gained] = [-1, 1].map(|sign| {
        let opcodes = surplus.iter().filter(|(_, count)| count.signum() == sign);
        opcodes.map(|(opcode, _)| opcode.to_string()).collect::<Vec<_>>()
    });
    let shape = match (lost.is_empty(), gained.is_empty()) {
        (false, false) => Shape::Replaced,
        (false, true) => Shape::Fewer,
        (true, false) => Shape::More,
        _ if level > Level::Code => Shape::Details,
        _ if counts.moved + counts.added > 0 => Shape::Moved,
        _ => Shape::Operands,
    };
    Edit { shape, lost, gained }
}
