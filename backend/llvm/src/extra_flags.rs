//! Flags that are added to every command of a test or of a build, for the program that has them.

use passlens_engine::Tool;
use passlens_lit::split_words;

use crate::job::Job;
use crate::{Compilation, Origin, allow};

const FOR_LLVM: &str = "-mllvm";
/// `llc` has flags of these names, and so has clang itself.
const ALSO_CLANGS: [&str; 8] = ["O", "I", "x", "o", "march", "mcpu", "meabi", "mtune"];

fn name_of(flag: &str) -> &str {
    let name = flag.trim_start_matches('-').split('=').next().unwrap_or_default();
    if name.len() == 2 && name.starts_with('O') { "O" } else { name }
}

impl Job<'_> {
    fn has_flag(&self, tool: Tool, flag: &str) -> bool {
        let name = name_of(flag);
        name == "O" || self.llvm.program(tool.name()).is_ok_and(|program| program.has_flag(name))
    }

    /// It does without a flag that only the other tool has. A value that is a word of its own goes
    /// with its flag.
    pub fn extra_flags_for<'f>(
        &self,
        tool: Tool,
        words: &'f [String],
    ) -> impl Iterator<Item = &'f String> {
        let other = if tool == Tool::Llc { Tool::Opt } else { Tool::Llc };
        let mut is_wanted = true;
        words.iter().filter(|word| *word != FOR_LLVM).filter(move |word| {
            if word.starts_with('-') {
                is_wanted = self.has_flag(tool, word) || !self.has_flag(other, word);
            }
            is_wanted
        })
    }

    /// A flag that neither tool has would make every test fail, and is a slip.
    pub fn check_extra_flags(&self, words: &[String]) -> Result<(), String> {
        let llc = &self.llvm.llc;
        let words: Vec<_> = self.extra_flags_for(Tool::Llc, words).cloned().collect();
        let read = allow::read(llc, &words)?;
        if let Some(word) = read.inputs.first() {
            return Err(format!("`{word}` is no flag"));
        }
        // A few flags are in no help, and only the program can tell.
        let is_listed = |(name, _): &&(String, _)| self.has_flag(Tool::Llc, name);
        read.flags.iter().filter(|flag| !is_listed(flag)).try_for_each(|(name, _)| {
            let answer = llc.ask_once(&[&format!("-{name}=?"), "--version"], "");
            match answer.unwrap_or_else(|said| said).contains("Unknown command line argument") {
                true => Err(format!("neither `llc` nor `opt` has a flag `-{name}`")),
                false => Ok(()),
            }
        })
    }

    /// The usual compilation of a text, with more flags. Those of LLVM's get their `-mllvm`.
    pub fn compilation_with(
        &self,
        name: &str,
        text: &str,
        words: &[String],
    ) -> Result<Compilation, String> {
        let mut unit = self.compilation(name, text, None)?;
        let mut flags: Vec<String> = vec![];
        for word in words {
            let is_llvms = word.starts_with('-')
                && !ALSO_CLANGS.contains(&name_of(word))
                && [Tool::Llc, Tool::Opt].iter().any(|&tool| self.has_flag(tool, word));
            if is_llvms && flags.last().is_none_or(|last| last != FOR_LLVM) {
                flags.push(FOR_LLVM.into());
            }
            flags.push(word.clone());
        }
        if flags.is_empty() || matches!(self.origin, Origin::Terminal { .. }) {
            unit.flags.extend(flags);
            return Ok(unit);
        }
        self.compilation(name, text, Some(&[split_words(&unit.command())?, flags].concat()))
    }
}
