//! The command line of `llc` or `opt`, in LLVM's own syntax.

use passlens_lit::{Command, quote};
use passlens_pass::Options;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::pipeline;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Tool {
    Llc,
    Opt,
}

impl Tool {
    pub fn named(program: &str) -> Option<Self> {
        [Self::Llc, Self::Opt].into_iter().find(|tool| tool.name() == program)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Llc => "llc",
            Self::Opt => "opt",
        }
    }
}

/// Flags whose value may be the next argument.
const TAKE_A_VALUE: &[&str] = &[
    "o",
    "x",
    "p",
    "passes",
    "run-pass",
    "mtriple",
    "march",
    "mcpu",
    "mattr",
    "filetype",
    "float-abi",
    "frame-pointer",
    "relocation-model",
    "code-model",
    "target-abi",
    "meabi",
    "start-before",
    "start-after",
    "stop-before",
    "stop-after",
    "debug-only",
    "tail-predication",
    "regalloc",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invocation {
    pub tool: Tool,
    pub inputs: Vec<String>,
    /// Names without their dashes, in the order given.
    pub flags: Vec<(String, Option<String>)>,
}

impl Invocation {
    pub fn new(tool: Tool, args: &[impl AsRef<str>]) -> Self {
        let mut invocation = Self { tool, inputs: vec![], flags: vec![] };
        let mut args = args.iter().map(AsRef::as_ref);
        while let Some(arg) = args.next() {
            let flag = arg.trim_start_matches('-');
            if flag.is_empty() || flag == arg {
                invocation.inputs.push(arg.to_owned());
                continue;
            }
            let (name, value) = match flag.split_once('=') {
                Some((name, value)) => (name, Some(value)),
                None if TAKE_A_VALUE.contains(&flag) => (flag, args.next()),
                None if flag.len() == 2 && flag.starts_with('O') => ("O", Some(&flag[1..])),
                None => (flag, None),
            };
            invocation.flags.push((name.to_owned(), value.map(str::to_owned)));
        }
        invocation
    }

    pub fn of(command: &Command) -> Option<Self> {
        Some(Self::new(Tool::named(&command.program)?, &command.args))
    }

    pub fn options(&self) -> Options<'_> {
        Options(&self.flags)
    }

    pub fn has(&self, name: &str) -> bool {
        self.options().has(name)
    }

    /// Whether a boolean flag is given, and not as `=false`.
    pub fn is_on(&self, name: &str) -> bool {
        self.options().switch(name, false)
    }

    /// The last value given to a flag.
    pub fn value(&self, name: &str) -> Option<&str> {
        self.options().value(name)
    }

    /// The items of a comma-separated flag that may be repeated.
    pub fn list(&self, name: &str) -> impl Iterator<Item = &str> {
        let values = self.flags.iter().filter(move |(flag, _)| flag == name);
        values.filter_map(|(_, value)| value.as_deref()).flat_map(|value| value.split(','))
    }

    /// The input's path. `None` is standard input.
    pub fn input(&self) -> Option<&str> {
        self.inputs.first().map(String::as_str).filter(|path| *path != "-")
    }

    /// The output's path. `None` is standard output. As `llc` does, it names one after the input.
    pub fn output(&self) -> Option<String> {
        if let Some(path) = self.value("o") {
            return (path != "-").then(|| path.to_owned());
        }
        let input = self.input().filter(|_| self.tool == Tool::Llc)?;
        let stem = [".ll", ".mir"].iter().find_map(|end| input.strip_suffix(end)).unwrap_or(input);
        (self.value("filetype") != Some("null")).then(|| format!("{stem}.s"))
    }

    /// The command for a user to read or edit: no input, no output.
    pub fn without_files(&self) -> String {
        let flags = self.flags.iter().filter(|(name, _)| name != "o");
        let flags = flags.map(|(name, value)| Self::spell_flag(name, value.as_deref()));
        std::iter::once(self.tool.name().to_owned()).chain(flags).collect::<Vec<_>>().join(" ")
    }

    pub(crate) fn spell_flag(name: &str, value: Option<&str>) -> String {
        match value {
            Some(level) if name == "O" => quote(&format!("-O{level}")),
            Some(value) => quote(&format!("-{name}={value}")),
            None => quote(&format!("-{name}")),
        }
    }

    /// Whether the passes are given, for either pass manager, in place of the whole pipeline.
    pub fn names_passes(&self) -> bool {
        self.has("run-pass") || self.has("passes")
    }

    /// The passes that `-run-pass` and `-passes` name. `function(…)` and the like only group them.
    pub fn named_passes(&self) -> Vec<&str> {
        let listed = self.list("run-pass").map(str::trim).filter(|name| *name != "none");
        let names = listed.chain(self.pipeline().into_iter().flat_map(pipeline::passes));
        names.filter(|name| !name.is_empty()).collect()
    }

    /// The built-in passes that `opt` is given in the old way, as in `-dce`.
    pub(crate) fn passes_as_flags(&self) -> impl Iterator<Item = &str> {
        let ids = if self.tool == Tool::Opt { crate::passes::ids(Tool::Opt) } else { vec![] };
        self.flags.iter().map(|flag| &*flag.0).filter(move |flag| ids.contains(flag))
    }

    /// Unlike `-run-pass`, a second `-passes` replaces the first.
    fn pipeline(&self) -> Option<&str> {
        self.flags.iter().rfind(|(name, _)| name == "passes" || name == "p")?.1.as_deref()
    }

    pub(crate) fn check_pipeline(&self) -> Result<(), String> {
        self.pipeline().map_or(Ok(()), pipeline::check)
    }

    /// The triple that the flags make of the module's own.
    pub fn triple(&self, of_module: Option<&str>) -> Option<String> {
        let triple = self.value("mtriple").or(of_module);
        let Some(arch) = self.value("march") else { return triple.map(str::to_owned) };
        Some(match triple.and_then(|triple| triple.split_once('-')) {
            // `-march=thumb` changes the mode of `armv7-…`, and keeps its version.
            Some((old, rest)) => {
                let version = ["arm", "thumb"].iter().find_map(|mode| old.strip_prefix(mode));
                let version = version.filter(|_| matches!(arch, "arm" | "thumb"));
                format!("{arch}{}-{rest}", version.unwrap_or(""))
            }
            None => triple.filter(|old| old.starts_with(arch)).unwrap_or(arch).to_owned(),
        })
    }

    pub(crate) fn read_options(&self) -> passlens_mir::ReadOptions {
        let [triple, march] = ["mtriple", "march"].map(|flag| self.value(flag).map(str::to_owned));
        passlens_mir::ReadOptions { triple, march }
    }

    /// Only the flags that say which machine the code is for, as arguments.
    pub fn machine_flags(&self) -> Vec<String> {
        const MACHINE: &[&str] =
            &["mtriple", "march", "mcpu", "mattr", "float-abi", "target-abi", "relocation-model"];
        let flags = self.flags.iter().filter(|(name, _)| MACHINE.contains(&name.as_str()));
        flags.filter_map(|(name, value)| Some(format!("-{name}={}", value.as_ref()?))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn llc(line: &str) -> Invocation {
        Invocation::new(Tool::Llc, &line.split(' ').collect::<Vec<_>>())
    }

    #[test]
    fn values_follow_an_equals_sign_or_a_space() {
        let call = llc("--run-pass a,b -run-pass=c x.mir -o - -O2 -verify-machineinstrs=0");
        assert_eq!(call.named_passes(), ["a", "b", "c"]);
        assert_eq!(
            (call.input(), call.value("o"), call.value("O")),
            (Some("x.mir"), Some("-"), Some("2"))
        );
        assert!(!call.is_on("verify-machineinstrs"));
    }

    #[test]
    fn adaptors_are_not_passes() {
        assert_eq!(llc("-passes=module(function(dce,verify))").named_passes(), ["dce", "verify"]);
    }

    #[test]
    fn march_replaces_the_architecture() {
        let triple = |line, module| llc(line).triple(module).unwrap();
        assert_eq!(triple("-march=thumb", Some("armv7-apple-ios")), "thumbv7-apple-ios");
        assert_eq!(triple("-march=lanai", Some("armv7-none-eabi")), "lanai-none-eabi");
        assert_eq!(triple("-march=hexagon", None), "hexagon");
        assert_eq!(triple("-mtriple=lanai", Some("armv7")), "lanai");
    }
}
