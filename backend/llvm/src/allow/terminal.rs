//! The rules for the user's own tests, which use thousands of flags that no list could hold.
//!
//! Landlock keeps the program from other files and programs, whatever its flags. What is refused
//! here is to load code, and what would then fail where lit lets it succeed.

use passlens_lit::{Call, Exit, Files, Output};

use super::{PASS_FLAGS, is_in, passes};

const REFUSED_FLAGS: &str = "debuginfod exec-on-ir-change load load-pass-plugin plugin Xdemangler";
/// They choose code for the loader, or a server to ask.
const REFUSED_VARIABLES: [&str; 6] = ["LD_", "DYLD_", "GCONV_", "GLIBC_", "DEBUGINFOD_", "PATH"];

/// Gives the variables to set.
pub fn check_for_terminal(call: &Call, files: &Files) -> Result<Vec<(String, String)>, String> {
    let runs_passes = matches!(call.program, "llc" | "opt");
    check_words(call.args.iter().map(String::as_str), runs_passes)?;
    for path in call.args.iter().filter_map(|arg| arg.strip_prefix('@')) {
        let text = String::from_utf8_lossy(files.read(path).unwrap_or_default());
        // Quotes, escapes and other encodings could spell any flag.
        if text.contains(['@', '\0']) {
            return Err(format!("the flags in `{path}` cannot be checked"));
        }
        check_words(text.replace(['"', '\'', '\\'], "").split_whitespace(), runs_passes)?;
    }
    let mut variables: Vec<(String, String)> = Vec::new();
    for (name, value) in call.environment {
        variables.retain(|(earlier, _)| earlier != name);
        let Some(value) = value else { continue };
        if REFUSED_VARIABLES.iter().any(|start| name.starts_with(start)) {
            return Err(format!("`{name}` is not allowed: it chooses code to load, or a server"));
        }
        // Some programs read further flags from a variable.
        check_words(value.replace(['"', '\'', '\\'], "").split_whitespace(), runs_passes)?;
        variables.push((name.clone(), value.clone()));
    }
    Ok(variables)
}

fn check_words<'a>(words: impl Iterator<Item = &'a str>, runs_passes: bool) -> Result<(), String> {
    let opens_viewer = |name: &str| runs_passes && name.starts_with("view-");
    for flag in words.filter(|word| word.starts_with('-')).map(|it| it.trim_start_matches('-')) {
        let (name, value) = flag.split_once('=').unwrap_or((flag, ""));
        let starts_program = opens_viewer(name)
            || name == "print-changed" && (value.contains("diff") || value.contains("dot"))
            || is_in(PASS_FLAGS, name) && passes::elements(value).any(|(it, _)| opens_viewer(it));
        if starts_program || is_in(REFUSED_FLAGS, name) {
            return Err(format!("`-{flag}` is not allowed: it loads code or starts a program"));
        }
    }
    Ok(())
}

/// Whether the program met its confinement. Its result then says nothing about the test.
pub fn says_denied(output: &Output, merges_streams: bool) -> bool {
    let has_failed = output.exit != Exit::SUCCESS;
    let messages = if merges_streams && has_failed { &output.stdout } else { &output.stderr };
    String::from_utf8_lossy(messages).contains("Permission denied")
}
