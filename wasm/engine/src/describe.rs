//! What can be said of a test without running it.

use passlens_base::source::{Dialect, Format};
use passlens_lit::Script;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Invocation;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Description {
    /// From a `TITLE:` comment.
    pub title: Option<String>,
    /// From `ABOUT:` comments: what to look for.
    pub about: Option<String>,
    /// From a `TOUR:` comment: the test's place in the home page's tour.
    pub tour: Option<u32>,
    /// From a `SHOW:` comment: the view that the tour opens it in, as an address spells it.
    pub show: Option<String>,
    /// The architecture of the first RUN line, as LLVM's folders spell it: `ARM`, `X86`.
    pub target: Option<String>,
    /// The passes that the RUN lines name, each once.
    pub passes: Vec<String>,
    /// For source code, whether it is taken for C or for C++.
    #[serde(default)]
    pub dialect: Option<Dialect>,
}

pub fn describe(name: &str, text: &str) -> Description {
    let script = Script::parse(name, text);
    let calls: Vec<_> =
        script.runs.iter().flat_map(|run| run.commands()).filter_map(Invocation::of).collect();
    let mut passes: Vec<String> = Vec::new();
    for pass in
        calls.iter().flat_map(|it| it.named_passes().into_iter().chain(it.passes_as_flags()))
    {
        if !passes.iter().any(|known| known == pass) {
            passes.push(pass.to_owned());
        }
    }
    let of_module = module_triple(text);
    let triple = calls.iter().find_map(|call| call.triple(of_module));
    let about: Vec<_> = fields(text, "ABOUT:").collect();
    Description {
        title: fields(text, "TITLE:").next().map(str::to_owned),
        about: (!about.is_empty()).then(|| about.join(" ")),
        tour: fields(text, "TOUR:").next().and_then(|place| place.parse().ok()),
        show: fields(text, "SHOW:").next().map(str::to_owned),
        target: triple.as_deref().or(of_module).map(architecture),
        passes,
        dialect: Dialect::of_name(name)
            .or_else(|| (Format::of(text) == Format::C).then(|| Dialect::of(name, text))),
    }
}

/// The text of each comment line above the first line of code.
pub fn opening_comment(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    lines
        .map_while(|line| ["#", ";", "//"].iter().find_map(|mark| line.strip_prefix(mark)))
        .map(str::trim)
}

fn fields<'a>(text: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    opening_comment(text).filter_map(move |line| line.strip_prefix(key)).map(str::trim)
}

/// The `target triple` of an IR file, or of the module in a MIR file.
pub fn module_triple(text: &str) -> Option<&str> {
    let line = text.lines().find_map(|line| line.trim_start().strip_prefix("target triple"))?;
    line.split('"').nth(1).filter(|triple| !triple.is_empty())
}

fn architecture(triple: &str) -> String {
    const FAMILIES: &[(&str, &[&str])] = &[
        ("AArch64", &["aarch64", "arm64"]),
        ("ARM", &["arm", "thumb"]),
        ("X86", &["x86", "i386", "i486", "i586", "i686"]),
        ("PowerPC", &["powerpc", "ppc"]),
        ("AMDGPU", &["amdgcn", "r600"]),
        ("Hexagon", &["hexagon"]),
        ("Lanai", &["lanai"]),
        ("LoongArch", &["loongarch"]),
        ("Mips", &["mips"]),
        ("NVPTX", &["nvptx"]),
        ("RISCV", &["riscv"]),
        ("Sparc", &["sparc"]),
        ("SystemZ", &["s390", "systemz"]),
        ("WebAssembly", &["wasm"]),
    ];
    let arch = triple.split('-').next().unwrap_or(triple);
    let family = FAMILIES.iter().find(|(_, starts)| starts.iter().any(|s| arch.starts_with(s)));
    family.map_or(arch, |(name, _)| name).to_owned()
}

/// The text of an IR file, or that of the module in a MIR file.
pub fn module_of(text: &str) -> Option<String> {
    match Format::of(text) {
        Format::Ir => Some(text.to_owned()),
        Format::Mir => passlens_mir::embedded_module(text).map(str::to_owned),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fixture_describes_itself() {
        let text = "# TITLE: A fold\n# ABOUT: The compare\n# ABOUT: goes.\n# TOUR: 2\n\
                    # RUN: llc -mtriple=thumbv7 -run-pass=a,b %s\n# RUN: llc -run-pass a %s\n---\n";
        let expected = Description {
            show: None,
            title: Some("A fold".into()),
            about: Some("The compare goes.".into()),
            tour: Some(2),
            target: Some("ARM".into()),
            passes: vec!["a".into(), "b".into()],
            dialect: None,
        };
        assert_eq!(describe("fold.mir", text), expected);
    }
}
