//! The command for an input that has no RUN line to follow.

use passlens_base::source::Format;
use passlens_engine::{Invocation, Tool, module_triple, opening_comment};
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

/// The command in the text's opening comment, or else the usual one for such a text.
pub fn suggested_by(text: &str, format: Format) -> Result<Vec<String>, String> {
    if let Some(words) = opening_comment(text).find_map(command_in) {
        return Ok(words);
    }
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

fn command_in(comment: &str) -> Option<Vec<String>> {
    let line = comment.trim_start_matches(['$', ' ']);
    let sentence = line.split_once(". ").map_or(line, |(sentence, _)| sentence);
    let mut words = split_words(sentence.split(['|', '<', '>', '[']).next()?).ok()?;
    let name = words.first()?.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-').to_owned();
    let is_command =
        matches!(&*name, "llc" | "opt" | "clang") && words.iter().any(|it| it.starts_with('-'));
    words[0] = name;
    is_command.then_some(words)
}
