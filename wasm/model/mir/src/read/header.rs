//! A function's document: its keys, in the order in which they depend on each other.

use crate::rules_of;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Reader, Respelling};
use crate::dialect::Era;
use crate::fault::{Parsed, Span};
use crate::spelling::{PROPERTIES, lookup};
use crate::yaml::{Entry, Node, Value};
use crate::{CallSite, Constant, InstId, Properties};

/// The keys that are not properties, with the first release that has each.
const SECTIONS: &[(&str, u8)] = &[
    ("name", 0),
    ("alignment", 0),
    ("registers", 0),
    ("liveins", 0),
    ("calleeSavedRegisters", 0),
    ("frameInfo", 0),
    ("fixedStack", 0),
    ("stack", 0),
    ("constants", 0),
    ("jumpTable", 0),
    ("body", 0),
    ("callSites", 9),
    ("machineFunctionInfo", 9),
    ("debugValueSubstitutions", 12),
    ("machineMetadataNodes", 13),
    ("entry_values", 17),
    ("calledGlobals", 20),
];

const CARRIED: [&str; 5] = [
    "machineFunctionInfo",
    "debugValueSubstitutions",
    "machineMetadataNodes",
    "entry_values",
    "calledGlobals",
];

/// The items of a section that may be missing.
pub(super) fn items<'n, 'a>(node: &'n Node<'a>, key: &str) -> Parsed<&'n [Node<'a>]> {
    node.get(key).map_or(Ok(&[]), Node::items)
}

impl Reader<'_, '_> {
    pub(super) fn document(&mut self, node: &Node, names: &mut FxHashSet<String>) -> Parsed<()> {
        if !matches!(node.value, Value::Mapping(_)) {
            return Err(node.fault("expected a machine function, which starts with `name:`"));
        }
        (self.function.properties, self.function.alignment) = (Properties::empty(), 0);
        node.entries()?.iter().try_for_each(|entry| self.simple_entry(entry))?;
        self.scope.has_own_nodes = node.get("machineMetadataNodes").is_some();
        self.identify(node.required("name")?, names)?;
        items(node, "registers")?.iter().try_for_each(|item| self.declare_register(item))?;
        items(node, "liveins")?.iter().try_for_each(|item| self.function_live_in(item))?;
        self.callee_saved(node)?;
        self.constants(items(node, "constants")?)?;
        let body = node.get("body").map_or(0..0, |body| body.span.clone());
        let blocks = self.labels(body);
        self.frame(node)?;
        node.get("jumpTable").map_or(Ok(()), |tables| self.jump_tables(tables))?;
        self.blocks(blocks);
        if self.has_failed {
            return Ok(());
        }
        self.call_sites(items(node, "callSites")?)?;
        self.require_constraints()?;
        self.compute_properties();
        self.stated_properties(node)
    }

    fn identify(&mut self, name: &Node, names: &mut FxHashSet<String>) -> Parsed<()> {
        let written = name.text()?;
        let number = self.context.module.next_unnamed(names).filter(|_| written.is_empty());
        self.function.is_unnamed = number.is_some();
        self.function.name = number.unwrap_or(written).to_owned();
        self.function.line = Some(self.context.lines.number(name.span.start));
        if !names.insert(self.function.name.clone()) {
            return Err(name.fault(format!("redefinition of machine function '{written}'")));
        }
        self.function.attributes = self.context.module.attributes(&self.function.name);
        let Some(module) = self.context.written_module() else { return Ok(()) };
        self.function.stack_guard = module.stack_guard;
        self.function.debug_lines = module.debug_lines.clone();
        self.scope.locals = module.locals(&self.function.name);
        if module.lacks_global(&self.function.name) {
            let message = format!("the IR module has no function '{}'", self.function.name);
            self.context.report(name.fault(message));
        }
        Ok(())
    }

    fn simple_entry(&mut self, entry: &Entry) -> Parsed<()> {
        let key = entry.key;
        let Some(since) = lookup(SECTIONS, key) else { return self.property(entry) };
        self.context.evidence.saw_era(Era::since(since));
        if key == "alignment" {
            let span = entry.node.span.clone();
            self.function.alignment = self.code_alignment(entry.node.number()?, span.clone())?;
            self.respell(span, Respelling::Alignment);
        } else if CARRIED.contains(&key) && !entry.node.is_empty() {
            let text = self.context.text[entry.key_span.start..entry.end].to_owned();
            self.function.verbatim.push((key.to_owned(), text));
            if rules_of(self.context.target).notes_spilled_link_register() {
                let spilled = entry.node.get("isLRSpilled").map(Node::flag).transpose()?;
                self.function.frame.lr_spilled |= spilled == Some(true);
            } else if key == "machineFunctionInfo" {
                self.target_info(&entry.node)?;
            }
        }
        Ok(())
    }

    /// A section that has a key of another release stays text.
    fn target_info(&mut self, node: &Node) -> Parsed<()> {
        let known = rules_of(self.context.target).info_keys();
        if known.is_empty() {
            return Ok(());
        }
        self.other_keys(node, known)?;
        if node.entries()?.iter().all(|entry| known.contains(&entry.key)) {
            self.function.verbatim.pop();
            for (&key, value) in known.iter().filter_map(|key| Some((key, node.get(key)?))) {
                self.function.info.push((key, value.text()?.to_owned()));
            }
        }
        Ok(())
    }

    fn property(&mut self, entry: &Entry) -> Parsed<()> {
        let row = PROPERTIES.iter().rfind(|row| row.0 == entry.key);
        let Some(&(_, property, era)) = row else {
            let text = &self.context.text[entry.key_span.start..entry.end];
            self.function.unknown.sections.push(text.to_owned());
            let known = PROPERTIES.iter().map(|row| row.0).chain(SECTIONS.iter().map(|row| row.0));
            return self.unknown_key(entry, known);
        };
        self.function.properties.set(property, entry.node.flag()?);
        // `isSSA` and `noVRegs` were dropped early on, and came back in LLVM 20.
        let era = match entry.key {
            "isSSA" if self.context.percent_registers => Era::before(4),
            "noVRegs" if self.context.percent_registers => Era(4, 6),
            // Without registers to tell, they could be of either time.
            "isSSA" | "noVRegs" => Era::ALWAYS,
            _ => era,
        };
        self.context.evidence.saw_era(era);
        if era.1 != Era::ALWAYS.1 {
            match PROPERTIES.iter().find(|row| row.1 == property && row.2.0 == era.1) {
                Some(successor) => self.respell_as(entry.key_span.clone(), successor.0),
                None => self.drop_line(entry.key_span.clone()),
            }
        }
        Ok(())
    }

    fn drop_line(&mut self, span: Span) {
        let line = self.context.lines.around(span.start);
        // A comment after the value stays.
        let comment = self.context.text[line.clone()].find(" #").map(|at| line.start + at + 1);
        self.respell_as(line.start..comment.unwrap_or(line.end), "");
    }

    fn declare_register(&mut self, item: &Node) -> Parsed<()> {
        self.other_keys(item, &["id", "class", "preferred-register", "flags"])?;
        let id = item.required("id")?;
        let reg = self.numbered_vreg(id.number()?, id.span.start);
        if self.scope.unconstrained[reg.as_u32() as usize].is_none() {
            return Err(id.fault(format!("redefinition of virtual register '%{}'", id.text()?)));
        }
        self.whole(&item.required("class")?.span, |reader| reader.constrain(reg))?;
        if let Some(preferred) = item.get("preferred-register").filter(|node| !node.is_empty()) {
            self.function[reg].preferred = self.whole(&preferred.span, Self::register)?;
        }
        for flag in items(item, "flags")? {
            self.function[reg].flags.push(flag.text()?.to_owned());
        }
        Ok(())
    }

    fn function_live_in(&mut self, item: &Node) -> Parsed<()> {
        self.other_keys(item, &["reg", "virtual-reg"])?;
        let reg = self.whole(&item.required("reg")?.span, Self::physical_register)?;
        let mut copy = None;
        if let Some(node) = item.get("virtual-reg").filter(|node| !node.is_empty()) {
            copy = self.whole(&node.span, Self::register)?.virt();
            copy.ok_or_else(|| node.fault("expected a virtual register"))?;
        }
        self.function.live_ins.push((reg, copy));
        Ok(())
    }

    fn callee_saved(&mut self, node: &Node) -> Parsed<()> {
        if let Some(list) = node.get("calleeSavedRegisters") {
            let regs =
                list.items()?.iter().map(|reg| self.whole(&reg.span, Self::physical_register));
            self.function.callee_saved = Some(regs.collect::<Parsed<_>>()?);
        }
        Ok(())
    }

    fn constants(&mut self, items: &[Node]) -> Parsed<()> {
        let mut positions = FxHashMap::default();
        for item in items {
            self.other_keys(item, &["id", "value", "alignment", "isTargetSpecific"])?;
            let id = item.required("id")?;
            if !self.scope.constants.insert(id.number()?) {
                return Err(id.fault(format!("redefinition of '%const.{}'", id.text()?)));
            }
            let constant = self.constant(item)?;
            // As in `llc`, equal constants share an entry, and operands keep the id as written.
            let constants = &mut self.function.constants;
            let position = *positions.entry(constant.value.clone()).or_insert(constants.len());
            match constants.get_mut(position).filter(|_| !constant.target_specific) {
                Some(shared) => shared.alignment = shared.alignment.max(constant.alignment),
                None => constants.push(constant),
            }
        }
        Ok(())
    }

    fn constant(&mut self, item: &Node) -> Parsed<Constant> {
        let value = item.required("value")?;
        let target_specific = item.get("isTargetSpecific").map_or(Ok(false), Node::flag)?;
        let as_written = Constant { value: value.text()?.into(), alignment: 4, target_specific };
        let mut constant = match self.context.module.constant(&as_written.value) {
            _ if target_specific => as_written,
            Ok(constant) => constant,
            // It may name a global of a module that was left out, or be one of ARM's own entries.
            Err(_) if value.text()?.contains('@') || !value.text()?.contains(' ') => as_written,
            Err(message) => return Err(value.fault(message)),
        };
        constant.alignment = item.get("alignment").map_or(Ok(constant.alignment), Node::number)?;
        Ok(constant)
    }

    fn jump_tables(&mut self, node: &Node) -> Parsed<()> {
        self.other_keys(node, &["kind", "entries"])?;
        self.function.jump_tables.kind = node.required("kind")?.text()?.to_owned();
        for (index, item) in (0..).zip(items(node, "entries")?) {
            self.other_keys(item, &["id", "blocks"])?;
            let id = item.required("id")?;
            if self.scope.jump_tables.insert(id.number()?, index).is_some() {
                return Err(id.fault(format!("redefinition of '%jump-table.{}'", id.text()?)));
            }
            let blocks = items(item, "blocks")?.iter();
            let table = blocks.map(|block| self.whole(&block.span, Self::block_reference));
            let table = table.collect::<Parsed<_>>()?;
            self.function.jump_tables.tables.push(table);
        }
        Ok(())
    }

    fn call_sites(&mut self, items: &[Node]) -> Parsed<()> {
        if items.is_empty() {
            return Ok(());
        }
        let blocks = self.function.blocks().iter();
        let insts: Vec<_> = blocks.map(|&block| self.function.insts(block).collect()).collect();
        items.iter().try_for_each(|item| self.call_site(item, &insts))
    }

    /// `insts` has those of each block.
    fn call_site(&mut self, item: &Node, insts: &[Vec<InstId>]) -> Parsed<()> {
        self.other_keys(item, &["bb", "offset", "fwdArgRegs", "calleeTypeIds"])?;
        let block = insts.get(item.required("bb")?.number::<usize>()?);
        let offset: usize = item.required("offset")?.number()?;
        let call = block.and_then(|block| block.get(offset).copied());
        let call = call.ok_or_else(|| item.fault("this call site names no instruction"))?;
        let mut arguments = vec![];
        for argument in items(item, "fwdArgRegs")? {
            let reg = self.whole(&argument.required("reg")?.span, Self::physical_register)?;
            arguments.push((argument.required("arg")?.number()?, reg));
        }
        let callee_type_ids = items(item, "calleeTypeIds")?.iter().map(Node::number);
        let callee_type_ids = callee_type_ids.collect::<Parsed<_>>()?;
        self.function.call_sites.push(CallSite { call, arguments, callee_type_ids });
        Ok(())
    }
}
