//! From a text, its origin and perhaps a typed command to a [`Compilation`].

use std::env;
use std::path::{Path, PathBuf};

use passlens_base::source::{Dialect, Format, tidy};
use passlens_engine::{Notice, command_in_comment};

use super::bundle::Unpacked;
use super::command::{Compiler, expand, split};
use super::origin::named_by;
use super::sift::{refuse_harm, sift};
use super::*;
use crate::allow;
use crate::job::Job;

const COMPILERS: [&str; 2] = ["clang", "clang++"];

/// A header, and a target that has it.
const TARGETS_OF_HEADERS: [(&str, &str); 4] = [
    ("<arm_mve.h>", "--target=arm-none-eabi -mcpu=cortex-m55 -mfloat-abi=hard"),
    ("<arm_neon.h>", "--target=arm-none-eabi -mcpu=cortex-a9 -mfloat-abi=hard -mfpu=neon"),
    ("<arm_sve.h>", "--target=aarch64-none-elf -march=armv9-a"),
    ("<riscv_vector.h>", "--target=riscv64-unknown-elf -march=rv64gcv"),
];

/// A command once it is clang's.
struct Checked {
    flags: Vec<Flag>,
    is_cxx_driver: bool,
    notices: Vec<Notice>,
    /// The words that name inputs.
    inputs: Vec<String>,
}

/// Says why a flag from a browser, or from a file's comment, is refused.
type Guard<'a> = &'a dyn Fn(&Flag) -> Result<(), String>;

impl Job<'_> {
    /// Whether an input is for clang, and not for `llc` or `opt`.
    pub fn compiles(&self, name: &str, format: Format, words: Option<&[String]>) -> bool {
        let is_code = format == Format::C || format == Format::Other && is_source_or_header(name);
        let is_file = self.origin.file().is_some_and(is_source_or_header);
        words.map_or(self.origin.command().is_some() || is_code || is_file, is_compiler)
    }

    /// Whether a command comes with the text, so that its comments and RUN lines have no say.
    pub(crate) fn has_command(&self, text: &str) -> bool {
        self.origin.command().is_some() || Unpacked::is_in(text)
    }

    /// `words` start with a compiler, and are anyone's. Without them the command is the origin's,
    /// that of the opening comment, or the usual one.
    pub fn compilation(
        &self,
        name: &str,
        text: &str,
        words: Option<&[String]>,
    ) -> Result<Compilation, String> {
        // Headers and the build's commands can change.
        if self.origin.root().is_some() {
            self.mark_unrepeatable();
        }
        let toolchain = self.llvm.toolchain_headers()?;
        let is_project = matches!(self.origin, Origin::Project { .. });
        let unpacked = if is_project { None } else { Unpacked::of(text)? };
        let file = self.origin.file().filter(|_| unpacked.is_none());
        let own_command = self.origin.command();
        let directory = match own_command {
            Some(command) => command.directory.clone(),
            None => env::current_dir().unwrap_or_default(),
        };
        let main_text = unpacked.as_ref().map_or(text, |it| it.text);
        let is_cxx_text = match own_command.filter(|it| is_source(&it.file) && !is_source(name)) {
            // A header is in the language of the file whose flags it gets.
            Some(neighbour) if has_ending(name, &HEADER_ENDINGS) => {
                has_ending(&neighbour.file, &CXX_ENDINGS)
            }
            _ => Dialect::of(name, main_text) == Dialect::Cpp,
        };
        let own = own_command.map(|it| self.check(&it.words, &directory, is_cxx_text, None));
        let own = own.transpose()?;

        let typed = match (words, &unpacked) {
            (Some(words), _) => Some(words.to_vec()),
            (None, _) if own.is_some() => None,
            (None, Some(unpacked)) => Some(split(unpacked.command)?),
            (None, None) => Some(usual_command(text, is_cxx_text)?),
        };
        let guard = |flag: &Flag| match &own {
            Some(own) if own.flags.contains(flag) => Ok(()),
            _ => self.guard(flag, file.map(|_| &*directory), &toolchain),
        };
        let typed = typed.map(|words| self.check(&words, &directory, is_cxx_text, Some(&guard)));
        let typed = typed.transpose()?;
        let checked = typed.as_ref().or(own.as_ref()).ok_or("the command is empty")?;

        let mut compilation = Compilation {
            file: String::new(),
            directory: None,
            flags: checked.flags.iter().flat_map(Flag::words).collect(),
            notices: own.iter().chain(&typed).flat_map(|it| it.notices.clone()).collect(),
            is_cxx_driver: checked.is_cxx_driver,
            text: main_text.into(),
            is_saved: false,
            carried: [].into(),
            readable: self.origin.open_to_all().into(),
            toolchain: toolchain.as_slice().into(),
        };
        match (file, unpacked) {
            (Some(file), _) => self.place(&mut compilation, file, &directory, own.as_ref()),
            (None, Some(Unpacked { file, headers, .. })) => {
                (compilation.file, compilation.carried) = (file.into(), headers.into());
            }
            (None, None) => {
                let names_language = checked.flags.iter().any(|flag| flag.name == "-x");
                let is_cxx = compilation.is_cxx() || is_cxx_text && !names_language;
                compilation.file = pasted_name(name, is_cxx);
                if matches!(self.origin, Origin::Terminal { .. }) {
                    let flags = checked.flags.iter().map(|flag| rooted(flag, &directory));
                    compilation.flags = flags.flat_map(|flag| flag.words()).collect();
                }
            }
        }
        name_language(&mut compilation, is_cxx_text);
        if let (Some(own), Some(file), true) = (&own, file, is_project) {
            self.open_named(&mut compilation, own, &checked.flags, file, &directory);
        }
        let triple = self.triple_of(&compilation);
        compilation.notices.extend(soft_float::notice(self, &triple, &checked.flags));
        Ok(compilation)
    }

    /// Without a guard, the command is the user's or the operator's.
    fn check(
        &self,
        words: &[String],
        directory: &Path,
        is_cxx_text: bool,
        guard: Option<Guard>,
    ) -> Result<Checked, String> {
        let (mut compiler, args) = Compiler::of(words)?;
        if guard.is_none() && compiler.is_gcc {
            compiler.look_behind_links();
        }
        let args = if guard.is_none() { expand(args, directory)? } else { args.to_vec() };
        let (given, inputs) = Flag::split(&args)?;
        given.iter().filter(|_| guard.is_some()).try_for_each(refuse_harm)?;
        let (mut notices, mut left_out) = (Vec::new(), Vec::new());
        let mut flags = gcc::implied_by(&compiler);
        flags.extend(sift(given, &mut notices));
        if let Some(guard) = guard {
            // Most of GCC's own flags are on no list of ours, and clang would not take them either.
            let is_gccs =
                |it: &mut Flag| it.is_among("-f* --specs= --param=") && guard(it).is_err();
            left_out.extend(flags.extract_if(.., |it| compiler.is_gcc && is_gccs(it)));
            flags.iter().try_for_each(guard)?;
        }
        if compiler.is_gcc {
            let is_cxx = compiler.is_cxx || is_cxx_text;
            left_out.extend(gcc::remove_foreign(self, &mut flags, is_cxx));
            if guard.is_none() && !flags.iter().any(|it| it.is_among(run::CHOOSE_HEADERS)) {
                flags.extend(gcc::own_headers(&compiler, is_cxx));
            }
            notices.insert(0, gcc::notice(&compiler, &left_out));
        }
        let inputs = inputs.into_iter().map(String::from).collect();
        Ok(Checked { flags, is_cxx_driver: compiler.is_cxx, notices, inputs })
    }

    /// Landlock would refuse the reading too, but clang would not say why.
    pub(super) fn guard(
        &self,
        flag: &Flag,
        directory: Option<&Path>,
        toolchain: &[PathBuf],
    ) -> Result<(), String> {
        allow::check_clang(self.llvm, flag)?;
        let Some(path) = flag.path() else { return Ok(()) };
        let is_in_scratch = directory.is_none() && allow::check_path(path).is_ok();
        let real = directory.unwrap_or(Path::new("/")).join(path).canonicalize();
        let is_open = |real: PathBuf| {
            is_beneath(&real, toolchain)
                || self.origin.root().is_some_and(|it| real.starts_with(it))
        };
        if is_in_scratch
            || matches!(self.origin, Origin::Terminal { .. })
            || real.is_ok_and(is_open)
        {
            return Ok(());
        }
        Err(format!(
            "`{flag}` is not allowed: a browser's command reads only the toolchain's headers and \
             the served project"
        ))
    }

    /// A file is compiled where it lies, under the name that its command gives it.
    fn place(&self, unit: &mut Compilation, file: &Path, directory: &Path, own: Option<&Checked>) {
        let real = |path: &Path| path.canonicalize().ok();
        let command = self.origin.command();
        let spellings =
            own.into_iter().flat_map(|own| &own.inputs).chain(command.map(|it| &it.file));
        let spelled = spellings.into_iter().find(|it| real(&directory.join(it)) == real(file));
        unit.file = match (spelled, command) {
            (Some(spelled), _) => spelled.clone(),
            (None, None) => file.display().to_string(),
            (None, Some(command)) => {
                let message = format!(
                    "The build has no command for this file, so it got the flags of `{}`.",
                    command.path().file_name().unwrap_or_default().display()
                );
                unit.notices.push(Notice::new("borrowed-flags", message));
                std::path::absolute(file).unwrap_or_default().display().to_string()
            }
        };
        if unit.file.starts_with(['-', '@']) {
            unit.file.insert_str(0, "./");
        }
        unit.directory = Some(directory.to_owned());
        // The file itself keeps the bytes that are not UTF-8, and whatever tidying took out.
        let is_same = |saved: &String| **saved == *unit.text || tidy(saved).text == *unit.text;
        if let Some(saved) = read_text(file).filter(is_same) {
            (unit.text, unit.is_saved) = (saved.into(), true);
        }
    }

    /// Lets a file of the served project read what the project's own command names.
    fn open_named(
        &self,
        unit: &mut Compilation,
        own: &Checked,
        flags: &[Flag],
        file: &Path,
        directory: &Path,
    ) {
        let mut beyond = named_by(&own.flags, file, directory);
        beyond
            .retain(|path| !is_beneath(path, &unit.readable) && !is_beneath(path, &unit.toolchain));
        let with = |more: &[PathBuf]| [&unit.readable, more].concat().into();
        let is_projects = unit.is_saved && flags == own.flags;
        if !is_projects && !beyond.is_empty() {
            let mut as_built = Compilation {
                flags: own.flags.iter().flat_map(Flag::words).collect(),
                is_cxx_driver: own.is_cxx_driver,
                is_saved: true,
                readable: with(&beyond),
                ..unit.clone()
            };
            name_language(&mut as_built, unit.is_cxx());
            let read = self.files_read_by(&as_built).headers.into_iter();
            let read = read.filter_map(|path| path.canonicalize().ok());
            // `__has_include` lists files that were never opened.
            beyond = read.filter(|path| path.is_file() && is_beneath(path, &beyond)).collect();
        }
        unit.readable = with(&beyond);
    }
}

fn usual_command(text: &str, is_cxx: bool) -> Result<Vec<String>, String> {
    let target = TARGETS_OF_HEADERS.iter().find(|(header, _)| text.contains(header));
    let program = COMPILERS[usize::from(is_cxx)];
    let usual = || split(&format!("{program} {} -O2", target.map_or("", |(_, flags)| flags)));
    command_in_comment(text, &COMPILERS).map_or_else(usual, Ok)
}

fn pasted_name(name: &str, is_cxx: bool) -> String {
    let name = name.rsplit('/').next().unwrap_or(name);
    let is_plain = |c: char| c.is_alphanumeric() || "-_.+".contains(c);
    let is_usable = name.chars().all(is_plain) && name.len() < 200 && !name.starts_with('-');
    match is_usable && is_source_or_header(name) {
        // `clang++` warns of a file that ends in `.c`.
        true if !(is_cxx && has_ending(name, &C_ENDINGS)) => name.into(),
        _ if is_cxx => "input.cpp".into(),
        _ => "input.c".into(),
    }
}

/// Clang would precompile a header, and take any other file for the linker's.
fn name_language(unit: &mut Compilation, is_cxx: bool) {
    if !is_source(&unit.file) && !unit.flags.iter().any(|flag| flag.starts_with("-x")) {
        let is_cxx = is_cxx || unit.is_cxx() || has_ending(&unit.file, &CXX_HEADER_ENDINGS);
        unit.flags.push(if is_cxx { "-xc++" } else { "-xc" }.into());
    }
}

fn rooted(flag: &Flag, directory: &Path) -> Flag {
    let whole = |path| Flag::valued(&flag.name, directory.join(path).to_string_lossy());
    flag.path().map_or_else(|| flag.clone(), whole)
}
