//! Assembly lists no successors, so its edges come from branches, jump tables and falling through.

use rustc_hash::FxHashMap;

use super::flow::AssemblyLine;
use super::is_jump_table;
use crate::listing::{Edge, LineKind, Listing, Role, SymbolId};

/// How a block ends, as its own lines tell.
#[derive(Default)]
struct Exit {
    /// With the mnemonic of each conditional branch.
    targets: Vec<(u32, Option<String>)>,
    has_barrier: bool,
    jumps_indirectly: bool,
}

#[derive(Default)]
struct Scan {
    exits: Vec<Exit>,
    /// The start of each of Hexagon's hardware loops.
    loop_starts: FxHashMap<char, u32>,
    /// The first block that mentions each jump table.
    table_users: FxHashMap<SymbolId, u32>,
    /// Each jump table with the block that it lies in, if any, and its entries.
    tables: Vec<(SymbolId, Option<u32>, Vec<u32>)>,
    in_table: bool,
    in_call: bool,
}

pub fn find(listing: &Listing) -> Vec<Edge> {
    let mut scan = Scan::default();
    scan.exits.resize_with(listing.blocks.len(), Exit::default);
    let block_of = listing.blocks_by_symbol();
    for line in listing.line_numbers() {
        let target = listing.symbols_of(line, Role::Use).find_map(&block_of);
        scan.read_line(listing, line, target);
    }
    let mut exits = scan.resolve_tables();
    add_fall_throughs(&mut exits);
    adopt_orphans(listing, &mut exits);
    let edges_of = |(from, exit): (u32, Exit)| {
        exit.targets.into_iter().map(move |(to, condition)| Edge::new(from, to, condition))
    };
    (0..).zip(exits).flat_map(edges_of).collect()
}

impl Scan {
    fn read_line(&mut self, listing: &Listing, line: u32, target: Option<u32>) {
        let (kind, block) = (listing.line(line).kind, listing.line(line).block);
        let is_table = |&symbol: &SymbolId| is_jump_table(&listing.symbols[symbol].name);
        let table = listing.symbols_of(line, Role::Use).find(is_table);
        let first = listing.tokens(line).first().map_or("", |token| listing.text_of(token));
        if kind == LineKind::Label {
            self.in_table = false;
        } else if let Some(table) = table.filter(|_| is_jump_table(first)) {
            self.tables.push((table, block, vec![]));
            self.in_table = true;
        } else if let Some((.., entries)) = self.tables.last_mut().filter(|_| self.in_table) {
            entries.extend(target);
        } else if let Some(block) = block {
            if let Some(table) = table {
                self.table_users.entry(table).or_insert(block);
            }
            match kind {
                LineKind::Instruction => self.read_instruction(listing, line, block, target),
                LineKind::Other if first == "}" => self.end_packet(listing.line_text(line), block),
                // A constant pool is not run into, nor out of.
                LineKind::Other if first.contains("CPI") => {
                    self.exits[block as usize].has_barrier |=
                        listing.instructions(block).next().is_none();
                }
                _ => {}
            }
        }
    }

    fn read_instruction(&mut self, listing: &Listing, line: u32, block: u32, target: Option<u32>) {
        let instruction = AssemblyLine::at(listing, line);
        let exit = &mut self.exits[block as usize];
        let is_barrier = instruction.is_barrier();
        self.in_call |= instruction.stores_return_address();
        if is_barrier && target.is_none() && std::mem::take(&mut self.in_call) {
            return;
        }
        exit.has_barrier |= is_barrier;
        exit.jumps_indirectly |= instruction.is_indirect_jump();
        let Some(target) = target else { return };
        if let Some(digit) = instruction.hardware_loop() {
            self.loop_starts.insert(digit, target);
        } else if instruction.branches() {
            exit.targets.push((target, (!is_barrier).then(|| instruction.mnemonic.to_owned())));
        }
    }

    fn end_packet(&mut self, text: &str, block: u32) {
        let digits = text.split(":endloop").skip(1).flat_map(str::chars);
        for start in digits.filter_map(|digit| self.loop_starts.get(&digit)) {
            self.exits[block as usize].targets.push((*start, Some("endloop".to_owned())));
        }
    }

    /// A table among the code belongs to the indirect jump before it, and one after the function to
    /// the first indirect jump from where its address is taken.
    fn resolve_tables(mut self) -> Vec<Exit> {
        let jumps: Vec<u32> =
            (0..).zip(&self.exits).filter(|(_, it)| it.jumps_indirectly).map(|it| it.0).collect();
        for (table, home, entries) in self.tables {
            let position = match (home, self.table_users.get(&table)) {
                (Some(home), _) => jumps.partition_point(|&it| it <= home).checked_sub(1),
                (None, user) => user.map(|&user| jumps.partition_point(|&it| it < user)),
            };
            if let Some(home) = home {
                self.exits[home as usize].has_barrier = true;
            }
            if let Some(&jump) = position.and_then(|position| jumps.get(position)) {
                let exit = &mut self.exits[jump as usize];
                exit.targets.extend(entries.into_iter().map(|to| (to, None)));
                exit.jumps_indirectly = false;
            }
        }
        self.exits
    }
}

fn add_fall_throughs(exits: &mut [Exit]) {
    let with_a_next = exits.len().saturating_sub(1);
    for (next, exit) in (1..).zip(&mut exits[..with_a_next]).filter(|(_, it)| !it.has_barrier) {
        exit.targets.push((next, None));
    }
}

/// Where a jump's table is out of sight, it gets the later blocks with code that nothing else reaches.
fn adopt_orphans(listing: &Listing, exits: &mut [Exit]) {
    let mut is_reached = vec![false; exits.len()];
    for &(to, _) in exits.iter().flat_map(|exit| &exit.targets) {
        is_reached[to as usize] = true;
    }
    let mut jump: Option<usize> = None;
    for block in 0..exits.len() {
        let has_code = listing.instructions(block as u32).next().is_some();
        if let Some(jump) = jump.filter(|_| has_code && !is_reached[block]) {
            exits[jump].targets.push((block as u32, None));
        }
        if exits[block].jumps_indirectly {
            jump = Some(block);
        }
    }
}
