//! `report.md`, for LLVM's tracker.

use passlens_engine::Tool;
use passlens_exec::DifferenceKind;

use super::Best;
use super::case::without_comments;
use super::fault::{Crash, Fault, Look, Miscompile};
use crate::text::counterexample;

/// Of what a crash prints. The rest is frames without names.
const MOST_CRASH_LINES: usize = 30;

pub struct Report<'a> {
    pub best: &'a Best,
    /// `LLVM 22.1.2`.
    pub llvm: &'a str,
    /// What the command prints, unless it fails.
    pub output: Option<String>,
    pub others: Vec<(String, Look)>,
}

impl Report<'_> {
    pub fn title(&self) -> String {
        let pass = self.best.fault.pass().map(|pass| format!("[{pass}] ")).unwrap_or_default();
        let what = match &self.best.fault {
            Fault::Crash(Crash { message: Some(message), .. }) => format!("Crash: {message}"),
            Fault::Crash(_) => format!("`{}` crashes", self.best.case.call.tool.name()),
            Fault::Wrong(wrong) => format!("Miscompile: {}", effect(wrong.found.difference.kind)),
        };
        pass + &what
    }

    pub fn markdown(&self) -> String {
        let Best { case, fault } = self.best;
        let language = if case.is_mir { "yaml" } else { "llvm" };
        let mut parts = vec![
            format!("# {}", self.title()),
            format!("**Version:** {}", self.llvm),
            format!("## Command\n\n{}", fenced("sh", &case.command())),
            format!(
                "## Reduced input\n\n`{}`:\n\n{}",
                case.file_name(),
                fenced(language, &case.file())
            ),
        ];
        let is_assembly = case.call.tool == Tool::Llc
            && !["run-pass", "stop-before", "stop-after"].iter().any(|flag| case.call.has(flag));
        parts.extend(self.output.as_ref().map(|output| match is_assembly {
            true => format!("## Output\n\n{}", fenced("asm", &without_directives(output))),
            false => {
                format!("## Output\n\n{}", fenced(language, &without_comments(output, case.is_mir)))
            }
        }));
        match fault {
            Fault::Wrong(wrong) => parts.extend(miscompile(wrong, is_assembly)),
            Fault::Crash(crash) => {
                parts.push(format!("## Crash\n\n{}", fenced("", &last_words(crash))))
            }
        }
        parts.push(format!("## Other versions\n\n{}", self.other_versions()));
        parts.join("\n\n") + "\n"
    }

    fn other_versions(&self) -> String {
        let row = |(title, look): &(String, Look)| {
            let answer = match look {
                Look::Shows(fault) => match fault.pass() {
                    Some(pass) => format!("has the fault, in `{pass}`"),
                    None => "has the fault".into(),
                },
                Look::Absent => "does not have the fault on this input".into(),
                Look::Unknown(cause) => format!("unknown: {cause}"),
            };
            format!("- {title}: {answer}")
        };
        match &self.others[..] {
            [] => "No other LLVM was installed.".into(),
            others => others.iter().map(row).collect::<Vec<_>>().join("\n"),
        }
    }
}

fn effect(kind: DifferenceKind) -> &'static str {
    match kind {
        DifferenceKind::Value => "the result changes",
        DifferenceKind::Poison => "a value becomes poison",
        DifferenceKind::Undef => "a value becomes undef",
        DifferenceKind::Undefined => "undefined behaviour is introduced",
        DifferenceKind::Ending => "the function ends in another way",
        DifferenceKind::Event => "a call or an access changes",
        DifferenceKind::Memory => "memory is left different",
    }
}

/// `is_far` says that further passes lie between the guilty one and the output.
fn miscompile(wrong: &Miscompile, is_far: bool) -> Vec<String> {
    let (pass, function) = (&wrong.step().pass.id, &wrong.function().name);
    let mut parts = vec![format!(
        "## Counterexample\n\n`@{function}` is well defined on these arguments before `{pass}`. \
         After it, there is a difference in {}:\n\n{}\n\n\
         Both results are those of passlens's interpreter.",
        wrong.found.difference.subject,
        fenced("", &counterexample(&wrong.found).join("\n")),
    )];
    let result = fenced("", &wrong.trace.snapshots[wrong.step().after].text);
    parts.extend(is_far.then(|| {
        format!(
            "<details><summary>The function just after the pass</summary>\n\n{result}\n\n</details>"
        )
    }));
    parts
}

/// Without the frames, which have only addresses and the paths of this installation.
fn last_words(crash: &Crash) -> String {
    let is_telling =
        |line: &&str| !line.starts_with("PLEASE submit") && !line.contains("\tProgram arguments:");
    let lines =
        crash.said.lines().take_while(|line| !line.starts_with("Stack dump without symbol"));
    lines.filter(is_telling).take(MOST_CRASH_LINES).collect::<Vec<_>>().join("\n")
}

fn without_directives(assembly: &str) -> String {
    const NOISE: [&str; 5] = [".eabi_attribute", ".cfi_", ".file", ".section\t\".note", ".syntax"];
    let lines =
        assembly.lines().filter(|line| !NOISE.iter().any(|it| line.trim_start().starts_with(it)));
    lines.collect::<Vec<_>>().join("\n")
}

/// The fence is longer than any run of backticks in the text.
fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_string_cannot_close_its_fence() {
        assert_eq!(super::fenced("llvm", "c\"```\"\n"), "````llvm\nc\"```\"\n````");
    }
}
