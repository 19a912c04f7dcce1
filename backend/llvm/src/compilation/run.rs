//! Runs clang on a [`Compilation`], and LLVM's other programs on what it gives.

use std::path::{Path, PathBuf};
use std::{fs, io, mem};

use passlens_lit::{Exit, Files, Output};

use super::{Compilation, Flag, spell};
use crate::confine::Launch;
use crate::job::{Job, Ran, Task};

/// In an [`Extra`] flag, the one folder that clang may write to.
pub const SCRATCH: &str = "$SCRATCH";

/// With one of these, a command gets no headers of ours.
pub const CHOOSE_HEADERS: &str = "--sysroot= -isysroot -nostdinc -nostdlibinc --gcc-* --config=";

pub const HEADER_LIST: &str = "passlens-headers.d";

const NOT_FOUND: &[u8] = b"' file not found";

/// What one run adds to a compilation.
#[derive(Clone, Copy, Default)]
pub struct Extra<'a> {
    /// The action, such as `-S -o -`, and flags that observe. They are not checked.
    pub flags: &'a [String],
    /// Files, as clang spells them, with the texts that stand in for them.
    pub replaced: &'a [(&'a str, &'a str)],
    /// Whether to fill in [`Finished::headers`].
    pub lists_headers: bool,
}

#[derive(Default)]
pub struct Finished {
    pub output: Output,
    /// Why it did not end by itself.
    pub stopped: Option<String>,
    /// What it wrote into [`SCRATCH`].
    pub files: Files,
    /// The files that it read, the main one included, as [`Compilation::path_of`] gives them.
    pub headers: Vec<PathBuf>,
    /// The line that ran.
    pub command: String,
}

impl Finished {
    pub fn succeeded(&self) -> bool {
        self.output.exit == Exit::SUCCESS && self.stopped.is_none()
    }

    fn never_ran(cause: String) -> Self {
        Self { stopped: Some(cause), ..Self::default() }
    }
}

impl Job<'_> {
    /// Nothing is written outside a temporary folder.
    pub fn clang(&self, unit: &Compilation, extra: &Extra) -> Finished {
        let program = match self.llvm.program("clang") {
            Ok(program) => program,
            Err(cause) => return Finished::never_ran(cause),
        };
        let flags = [unit.flags.clone(), self.header_flags(unit)].concat();
        let mut files = Files::default();
        let Ran { output, stopped } = self.in_a_folder("clang", |folder, launch| {
            let [pasted, written] = ["in", "out"].map(|name| folder.join(name));
            fs::create_dir(&written)?;
            let mut args = flags.clone();
            args.extend(lay_out(unit, extra, folder, &pasted)?);
            let ours = own_flags(unit, extra);
            args.extend(ours.iter().map(|it| it.replace(SCRATCH, &written.to_string_lossy())));
            args.extend(["--".into(), unit.file.clone()]);
            let outcome = launch(&Launch {
                sources: &[&*unit.readable, &*unit.toolchain].concat(),
                directory: unit.directory.as_deref().unwrap_or(&pasted),
                ..Launch::of(program, &args, folder)
            })?;
            self.collect(&written, &mut files)?;
            Ok(outcome)
        });
        // The toolchain's headers may still be on their way.
        if output.exit != Exit::SUCCESS
            && output.stderr.windows(NOT_FOUND.len()).any(|it| it == NOT_FOUND)
        {
            self.mark_unrepeatable();
        }
        let listed = String::from_utf8_lossy(files.read(HEADER_LIST).unwrap_or_default());
        let headers = prerequisites(&listed).iter().map(|path| unit.path_of(path)).collect();
        let shown = extra.flags.iter().map(|flag| flag.replace(&format!("{SCRATCH}/"), ""));
        let name = if unit.is_cxx_driver { "clang++" } else { "clang" };
        let words = [name.into()].into_iter().chain(flags).chain(shown).chain([unit.file.clone()]);
        Finished { output, stopped, files, headers, command: spell(words) }
    }

    /// Runs `llc`, `opt` or `llvm-mca`. The arguments are not checked.
    pub fn tool(&self, name: &str, args: &[String], stdin: &[u8]) -> Finished {
        self.llvm.program(name).map_or_else(Finished::never_ran, |program| {
            let mut files = Files::default();
            let task = Task { program, args, stdin, merges_streams: false };
            let Ran { output, stopped } = self.run(&task, &mut files);
            let command = format!("{name} {}", spell(args));
            Finished { output, stopped, files, headers: vec![], command }
        })
    }

    /// Only preprocesses.
    pub(super) fn files_read_by(&self, unit: &Compilation) -> Finished {
        let flags = ["-E", "-o", "/dev/null"].map(String::from);
        self.clang(unit, &Extra { flags: &flags, lists_headers: true, ..Extra::default() })
    }

    /// What clang prints for an empty file.
    pub(super) fn ask_clang<'f>(
        &self,
        flags: impl Iterator<Item = &'f Flag>,
        action: &[&str],
    ) -> String {
        let action = action.iter().chain(&["-"]).map(|word| word.to_string());
        self.llvm.ask_clang(flags.flat_map(Flag::words).chain(action).collect())
    }

    pub(super) fn triple_of(&self, unit: &Compilation) -> String {
        let named = unit.flags.iter().rev().find_map(|flag| flag.strip_prefix("--target="));
        named.unwrap_or(&self.llvm.default_triple).to_owned()
    }

    /// They come last, so that they serve only for headers that clang would not find.
    fn header_flags(&self, unit: &Compilation) -> Vec<String> {
        let (flags, _) = Flag::split(&unit.flags).unwrap_or_default();
        if flags.iter().any(|flag| flag.is_among(CHOOSE_HEADERS)) {
            return vec![];
        }
        let wants_cxx = unit.is_cxx() && !flags.iter().any(|flag| flag.name == "-nostdinc++");
        self.llvm.header_flags(&self.triple_of(unit), wants_cxx)
    }
}

fn own_flags(unit: &Compilation, extra: &Extra) -> Vec<String> {
    let mut flags = vec!["-fno-crash-diagnostics".to_owned()];
    flags.extend(unit.is_cxx_driver.then(|| "--driver-mode=g++".into()));
    // The temporary folder has another name each time.
    flags.extend(unit.directory.is_none().then(|| "-fdebug-compilation-dir=.".into()));
    if extra.lists_headers {
        flags.extend(["-MD".into(), "-MTx".into(), format!("-MF{SCRATCH}/{HEADER_LIST}")]);
    }
    [&flags, extra.flags].concat()
}

/// Writes the texts that are on no disk. Gives the flags that put them in their files' places.
fn lay_out(
    unit: &Compilation,
    extra: &Extra,
    folder: &Path,
    pasted: &Path,
) -> io::Result<Vec<String>> {
    let mut replaced = extra.replaced.to_vec();
    if unit.directory.is_none() {
        let headers = unit.carried.iter().map(|(path, text)| (path.as_str(), text.as_str()));
        for (path, text) in headers.chain([(unit.file.as_str(), unit.text())]) {
            let path = pasted.join(path);
            fs::create_dir_all(path.parent().unwrap_or(pasted))?;
            fs::write(path, text)?;
        }
    } else if !unit.is_saved && !replaced.iter().any(|(file, _)| unit.is_main(file)) {
        replaced.push((&unit.file, unit.text()));
    }
    let mut flags = Vec::new();
    for (number, (file, text)) in replaced.into_iter().enumerate() {
        let stand_in = folder.join(number.to_string());
        fs::write(&stand_in, text)?;
        // Clang's front end would read flags from a word that starts with `@`.
        let file = if file.starts_with('@') { &format!("./{file}") } else { file };
        let pair = format!("{file};{}", stand_in.display());
        flags.extend(["-Xclang".into(), "-remap-file".into(), "-Xclang".into(), pair]);
    }
    Ok(flags)
}

/// The files of a rule for `make`: `x: a.c b\ c.h \`.
pub(super) fn prerequisites(rule: &str) -> Vec<String> {
    let rule = rule.strip_prefix("x:").unwrap_or_default().replace("\\\n", " ").replace("$$", "$");
    let (mut files, mut file, mut characters) =
        (Vec::new(), String::new(), rule.chars().peekable());
    while let Some(character) = characters.next() {
        match character {
            '\\' => file.push(characters.next_if(|next| " #".contains(*next)).unwrap_or('\\')),
            ' ' | '\n' => files.push(mem::take(&mut file)),
            _ => file.push(character),
        }
    }
    files.retain(|file| !file.is_empty());
    files
}
