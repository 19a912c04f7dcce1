//! Machine code and the MIR that stands for it, both as LLVM makes them.

use anyhow::{Context, Result, ensure};
use passlens_isa::{Opcode, Target};
use passlens_targets::{aarch64, arm};

use super::machine::Machine;
use crate::oracle;

#[derive(Clone, PartialEq)]
enum Operand {
    /// Empty for `$noreg`.
    Reg(String),
    Imm(i64),
}

#[derive(Clone)]
pub struct Instruction {
    pub opcode: Opcode,
    operands: Vec<Operand>,
    pub text: String,
    pub code: Vec<u8>,
}

pub struct Assembler {
    pub machine: &'static Machine,
    /// Hexagon's printer gives only numbers: those of the real opcodes, in the order of their names.
    numbered: Vec<Opcode>,
    first_number: usize,
}

impl Assembler {
    pub fn new(machine: &'static Machine) -> Result<Self> {
        let numbered: Vec<_> = machine.target.opcodes().filter(|it| !it.is_pseudo()).collect();
        let mut this = Self { machine, numbered, first_number: 0 };
        if machine.target == passlens_targets::hexagon::TARGET {
            let printed = this.run(&[], "r0 = add(r1,r2)")?;
            let number = between(&printed, "(<MCInst ", " ").context("no instruction")?;
            let place = this.numbered.iter().position(|it| it.name() == "A2_add");
            this.first_number = number.parse::<usize>()? - place.context("no `A2_add`")?;
        }
        Ok(this)
    }

    fn run(&self, flags: &[&str], input: &str) -> Result<String> {
        let triple = format!("-triple={}", self.machine.triple);
        let own = [&triple, self.machine.features, "--show-inst", "--show-encoding"];
        Ok(oracle::tool("llvm-mc")?.run_uncached(&[flags, &own].concat(), input)?.stdout)
    }

    /// Leaves out what is no instruction.
    pub fn disassemble(&self, codes: &[Vec<u8>]) -> Result<Vec<Instruction>> {
        let lines: String = codes.iter().map(|code| format!("{code:?}\n")).collect();
        Ok(self.read(&self.run(&["--disassemble"], &lines)?))
    }

    /// Leaves out the lines that it refuses.
    pub fn assemble(&self, lines: &[String]) -> Result<Vec<Instruction>> {
        Ok(self.read(&self.run(&[], &lines.join("\n"))?))
    }

    fn read(&self, printed: &str) -> Vec<Instruction> {
        let is_hexagon = self.machine.target == passlens_targets::hexagon::TARGET;
        let instruction = |entry: &str| {
            let (text, rest) = entry.split_once(" encoding: [")?;
            let byte = |text: &str| u8::from_str_radix(text.strip_prefix("0x")?, 16).ok();
            let code: Vec<_> =
                rest.split_once(']')?.0.split(',').map(byte).collect::<Option<_>>()?;
            let mut parts = rest.rsplit_once("<MCInst ")?.1.split("<MCOperand ");
            let mut head = parts.next()?.split([' ', '\n', '>']);
            let opcode = match is_hexagon {
                true => {
                    let number = head.next()?.parse::<usize>().ok()?;
                    *self.numbered.get(number.checked_sub(self.first_number)?)?
                }
                false => self.machine.target.opcode(head.nth(1)?)?,
            };
            let operands = parts.map(|part| match part.split_once('>')?.0.split_once(':')? {
                ("Reg", name) => Some(Operand::Reg(name.to_lowercase())),
                (_, number) => number.parse().ok().map(Operand::Imm),
            });
            let text = text.trim_matches(|c: char| c.is_whitespace() || "@/}".contains(c)).into();
            Some(Instruction { opcode, operands: operands.collect::<Option<_>>()?, text, code })
        };
        let entries = printed.split(if is_hexagon { "\t{\n" } else { "\n\t" });
        entries.filter_map(instruction).filter(|it| it.code.len() <= 4).collect()
    }

    /// The code of a MIR body, as it stands.
    pub fn encode(&self, body: &str) -> Result<Vec<u8>> {
        let folder = tempfile::tempdir()?;
        let file = folder.path().join("code").display().to_string();
        let last_pass = match self.machine.target {
            passlens_targets::arm::TARGET => "-start-after=arm-low-overhead-loops",
            // So that pseudos are compared with what they become.
            aarch64::TARGET => "-start-before=aarch64-expand-pseudo",
            _ => "-start-after=livedebugvalues",
        };
        let mir = format!("---\nname: f\nbody: |\n  {}\n...\n", body.replace('\n', "\n  "));
        let triple = format!("-mtriple={}", self.machine.triple);
        let mut flags =
            vec![&triple, self.machine.features, last_pass, "-x=mir", "-filetype=obj", "-o", &file];
        flags.extend(self.machine.is_aarch64().then_some("-O0"));
        let answer = oracle::tool("llc")?.run_uncached(&flags, &mir)?;
        ensure!(answer.code == Some(0), "{}\n{body}", answer.stderr);
        oracle::tool("llvm-objcopy")?.run_uncached(&["-O", "binary", "-j", ".text", &file], "")?;
        Ok(std::fs::read(file)?)
    }
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(text.split_once(start)?.1.split_once(end)?.0)
}

impl Instruction {
    pub fn mentions(&self, target: Target, name: &str) -> bool {
        let overlaps =
            |own: &str| target.reg(own).zip(target.reg(name)).is_some_and(|(a, b)| a.overlaps(b));
        self.operands.iter().any(|operand| matches!(operand, Operand::Reg(own) if overlaps(own)))
    }

    pub fn has_rotated_immediate(&self) -> bool {
        let name = self.opcode.name();
        self.opcode.target() == Some(arm::TARGET)
            && (name.len() == 5 && name.ends_with("ri") || ["MOVi", "MVNi"].contains(&name))
    }

    /// The assembler lets these pass: two results in one register, and `LDRD` over its own index.
    pub fn is_unpredictable(&self) -> bool {
        let (defs, uses) = self.operands.split_at(self.opcode.def_count().min(self.operands.len()));
        let index = uses.get(1).filter(|_| self.opcode.name().starts_with("LDRD"));
        let all: Vec<_> = defs.iter().chain(index).collect();
        (1..all.len()).any(|next| all[..next].contains(&all[next]))
    }

    fn lane_predicate(&self) -> Option<usize> {
        arm::vpred_operand(self.opcode).filter(|_| self.opcode.target() == Some(arm::TARGET))
    }

    /// The same code, as it stands after a `VPST`.
    pub fn in_vpt_block(&self) -> Option<Self> {
        let (position, mut this) = (self.lane_predicate()?, self.clone());
        let predicate = this.operands.get_mut(position..position + 2)?;
        predicate.clone_from_slice(&[Operand::Imm(1), Operand::Reg("vpr".into())]);
        Some(this)
    }

    pub fn mir(&self) -> String {
        let (opcode, operands) = (self.opcode, self.as_in_mir());
        let spell = |(index, operand): (usize, &Operand)| {
            let is_listed = index + 1 >= opcode.operands().len() && opcode.is_variadic();
            let is_optional = opcode.operands().get(index).is_some_and(|it| it.is_optional_def());
            let is_late_def =
                index >= opcode.def_count() && (is_optional || is_listed && opcode.may_load());
            match operand {
                Operand::Reg(name) if name.is_empty() => "$noreg".into(),
                Operand::Reg(name) if is_late_def => format!("def ${name}"),
                Operand::Reg(name) => format!("${name}"),
                Operand::Imm(number) => number.to_string(),
            }
        };
        let mut defs: Vec<_> = operands.iter().enumerate().map(spell).collect();
        let mut uses = defs.split_off(opcode.def_count().min(defs.len()));
        uses.extend(opcode.implicit_defs().iter().map(|it| format!("implicit-def ${}", it.name())));
        uses.extend(opcode.implicit_uses().iter().map(|it| format!("implicit ${}", it.name())));
        let equals = if defs.is_empty() { "" } else { " = " };
        format!("  {}{equals}{} {}\n", defs.join(", "), opcode.name(), uses.join(", "))
    }

    /// LLVM leaves `vpr` and one of two tied operands blank, and has encoded ARM's immediates.
    fn as_in_mir(&self) -> Vec<Operand> {
        let mut operands = self.operands.clone();
        let predicate = self.lane_predicate().unwrap_or(usize::MAX);
        for (used, info) in self.opcode.operands().iter().enumerate().take(operands.len()) {
            if info.class() == Some(arm::class::VCCR) && used < predicate {
                operands[used] = Operand::Reg("vpr".into());
            }
            // The disassembler names the Q register for a vector immediate of 64 bits.
            if let (Operand::Reg(name), Some(aarch64::class::FPR64)) =
                (&mut operands[used], info.class())
            {
                *name = name.replace('q', "d");
            }
            let Some(def) = info.tied_to() else { continue };
            match matches!(&operands[used], Operand::Reg(name) if !name.is_empty()) {
                true => operands[def] = operands[used].clone(),
                false => operands[used] = operands[def].clone(),
            }
        }
        let name = self.opcode.name();
        let number = operands.iter_mut().find(|it| matches!(it, Operand::Imm(_)));
        match number {
            Some(Operand::Imm(number)) if self.has_rotated_immediate() => {
                *number = (*number as u32 & 255).rotate_right(*number as u32 >> 8 << 1).into();
            }
            // The disassembler drops the bit that says "halves", as the opcode says so too.
            Some(Operand::Imm(number)) if name.ends_with("immi16") => *number |= 0x800,
            _ => {}
        }
        operands
    }
}
