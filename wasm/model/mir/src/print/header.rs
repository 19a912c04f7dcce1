//! The keys of a function's document, up to its body.

use crate::rules_of;
use passlens_isa::PhysReg;
use rustc_hash::FxHashMap;

use super::Printer;
use crate::spelling::{COMPUTED, PROPERTIES};
use crate::yaml::{Writer, quoted};
use crate::{BlockId, Change, Reg};

pub(super) fn write(out: &mut String, printer: &mut Printer) {
    let omits_defaults = printer.simplify || !printer.has(Change::DefaultsPrinted);
    let yaml = &mut Writer::new(out, omits_defaults);
    printer.properties(yaml);
    printer.registers(yaml);
    printer.frame_info(yaml);
    printer.stack_objects(yaml);
    printer.carried(yaml, "entry_values", 17);
    printer.call_sites(yaml);
    printer.carried(yaml, "debugValueSubstitutions", 12);
    printer.constants(yaml);
    printer.target_info(yaml);
    printer.jump_tables(yaml);
    printer.verbatim(yaml, "machineMetadataNodes");
    printer.verbatim(yaml, "calledGlobals");
    printer.function.unknown.sections.iter().for_each(|section| yaml.verbatim(section));
    out.push('\n');
}

impl Printer<'_> {
    pub(super) fn is_since(&self, release: u8) -> bool {
        self.dialect.release() >= release
    }

    /// Empty for no register.
    pub(super) fn reg_text(&mut self, reg: Option<impl Into<Reg>>) -> String {
        let reg = reg.map(Into::into).filter(|reg| !reg.is_none());
        reg.map(|reg| self.text(|printer| printer.reg(reg))).unwrap_or_default()
    }

    pub(super) fn quoted_reg(&mut self, reg: PhysReg) -> String {
        quoted(&self.reg_text(Some(reg))).into_owned()
    }

    pub(super) fn quoted_block(&mut self, block: BlockId) -> String {
        quoted(&self.text(|printer| printer.block_reference(block))).into_owned()
    }

    fn properties(&self, yaml: &mut Writer) {
        let function = self.function;
        yaml.field("name", quoted(if function.is_unnamed { "" } else { &function.name }));
        yaml.field("alignment", self.code_alignment(function.alignment));
        for &(key, property, _) in PROPERTIES.iter().filter(|row| row.2.includes(self.dialect)) {
            let is_set = function.properties.contains(property);
            if COMPUTED.contains(property) || !self.has(Change::DefaultsPrinted) {
                yaml.field(key, is_set);
            } else {
                yaml.optional(key, is_set, false);
            }
        }
    }

    fn registers(&mut self, yaml: &mut Writer) {
        let function = self.function;
        let numbered = function.vregs().filter(|&reg| function[reg].name.is_none());
        yaml.sequence("registers", numbered, |yaml, reg| {
            yaml.flow_item(|yaml| {
                yaml.field("id", reg.as_u32());
                yaml.field("class", self.constraint(reg));
                yaml.optional_text(
                    "preferred-register",
                    &self.reg_text(Some(function[reg].preferred)),
                );
                let flags = &function[reg].flags;
                if !flags.is_empty() || (self.is_since(20) && !yaml.omits_defaults) {
                    yaml.flow_sequence("flags", flags);
                }
            });
        });
        yaml.sequence("liveins", &function.live_ins, |yaml, &(reg, copy)| {
            yaml.flow_item(|yaml| {
                yaml.field("reg", self.quoted_reg(reg));
                yaml.optional_text("virtual-reg", &self.reg_text(copy));
            });
        });
        if let Some(saved) = &function.callee_saved {
            yaml.flow_sequence("calleeSavedRegisters", saved.iter().map(|&r| self.quoted_reg(r)));
        }
    }

    /// Whether the input had the section.
    fn verbatim(&self, yaml: &mut Writer, key: &str) -> bool {
        let section = self.function.verbatim.iter().find(|section| section.0 == key);
        section.inspect(|section| yaml.verbatim(&section.1)).is_some()
    }

    fn carried(&self, yaml: &mut Writer, key: &str, since: u8) {
        if !self.verbatim(yaml, key) && self.is_since(since) {
            yaml.optional(key, "[]", "[]");
        }
    }

    fn call_sites(&mut self, yaml: &mut Writer) {
        if !self.is_since(9) {
            return;
        }
        let function = self.function;
        let by_call: FxHashMap<_, _> = function.call_sites.iter().map(|s| (s.call, s)).collect();
        let blocks = if by_call.is_empty() { &[] } else { function.blocks() };
        let places = blocks.iter().flat_map(|&block| function.insts(block).enumerate());
        let sites = places.filter_map(|(offset, inst)| Some((offset, *by_call.get(&inst)?)));
        yaml.sequence("callSites", sites, |yaml, (offset, site)| {
            yaml.flow_item(|yaml| {
                yaml.field("bb", function[function.block_of(site.call)].number);
                yaml.field("offset", offset);
                yaml.sequence("fwdArgRegs", &site.arguments, |yaml, &(number, reg)| {
                    yaml.flow_item(|yaml| {
                        yaml.field("arg", number);
                        yaml.field("reg", self.quoted_reg(reg));
                    });
                });
                if !site.callee_type_ids.is_empty() {
                    yaml.flow_sequence("calleeTypeIds", &site.callee_type_ids);
                }
            });
        });
    }

    fn constants(&self, yaml: &mut Writer) {
        yaml.sequence("constants", self.function.constants.iter().enumerate(), |yaml, (id, c)| {
            yaml.field("id", id);
            yaml.optional_text("value", &c.value);
            yaml.field("alignment", c.alignment);
            if self.is_since(6) {
                yaml.optional("isTargetSpecific", c.target_specific, false);
            }
        });
    }

    fn target_info(&self, yaml: &mut Writer) {
        const KEY: &str = "machineFunctionInfo";
        let (function, rules) = (self.function, rules_of(self.function.target));
        if rules.notes_spilled_link_register() && self.is_since(19) {
            return yaml.mapping(KEY, |yaml| yaml.field("isLRSpilled", function.frame.lr_spilled));
        }
        // Which keys an older release printed by itself is not known.
        let value = |key| match self.is_since(21) {
            true => rules.info(function, key),
            false => function.stated_info(key),
        };
        let fields = || rules.info_keys().iter().filter_map(|key| Some((key, value(key)?)));
        if self.verbatim(yaml, KEY) {
            return;
        }
        if fields().next().is_some() {
            yaml.mapping(KEY, |yaml| fields().for_each(|(key, value)| yaml.field(key, value)));
        } else if self.is_since(9) {
            yaml.field(KEY, "{}");
        }
    }

    fn jump_tables(&mut self, yaml: &mut Writer) {
        let jump_tables = &self.function.jump_tables;
        if jump_tables.tables.is_empty() {
            return;
        }
        yaml.mapping("jumpTable", |yaml| {
            yaml.field("kind", &jump_tables.kind);
            yaml.sequence("entries", jump_tables.tables.iter().enumerate(), |yaml, (id, table)| {
                yaml.field("id", id);
                yaml.flow_sequence("blocks", table.iter().map(|&block| self.quoted_block(block)));
            });
        });
    }
}
