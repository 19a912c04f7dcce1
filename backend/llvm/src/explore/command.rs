//! The command for an input that has no RUN line to follow.

use passlens_base::source::{Format, Tidy};
use passlens_engine::{Invocation, Tool, module_triple};
use passlens_lit::split_words;

use crate::allow::{self, ClangFlags, Refusal};
use crate::install::Installation;

/// A header, and a target that has it.
const TARGETS_OF_HEADERS: [(&str, &str); 3] = [
    ("<arm_mve.h>", "--target=thumbv8.1m.main-none-eabihf -mcpu=cortex-m55 -ffreestanding"),
    ("<arm_neon.h>", "--target=armv7a-none-eabihf -mfpu=neon -ffreestanding"),
    ("<arm_sve.h>", "--target=aarch64-none-elf -march=armv9-a -ffreestanding"),
];

pub enum Command {
    Llvm(Invocation),
    Clang(ClangFlags),
}

impl Command {
    pub fn check(llvm: &Installation, words: &[String]) -> Result<Self, String> {
        let (name, args) = words.split_first().ok_or("the command is empty")?;
        if name == "clang" {
            return ClangFlags::check(llvm, args).map(Self::Clang);
        }
        let tool =
            Tool::named(name).ok_or(format!("give `llc`, `opt` or `clang`, not `{name}`"))?;
        let program = llvm.program(name)?;
        let allowed = allow::check(llvm, program, args).map_err(Refusal::into_message)?;
        Ok(Self::Llvm(Invocation { tool, inputs: vec![], flags: allowed.flags }))
    }
}

/// The usual command for such a text.
pub fn usual_for(Tidy { text, format, .. }: &Tidy) -> Result<Vec<String>, String> {
    split_words(&match format {
        Format::Mir => "llc -run-pass=none".into(),
        Format::Ir if module_triple(text).is_some() => "llc -O2".into(),
        Format::Ir => "opt -O2".into(),
        Format::C => {
            let target = TARGETS_OF_HEADERS.iter().find(|(header, _)| text.contains(header));
            format!("clang {} -O2", target.map_or("", |(_, flags)| flags))
        }
        Format::Other => {
            return Err("this is not IR, MIR or C; a command would say what it is".into());
        }
    })
}
