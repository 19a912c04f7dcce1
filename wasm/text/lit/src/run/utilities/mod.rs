//! The small programs that tests pipe through. An option that one of them lacks is refused by name.

mod compare;
mod filesystem;
mod filters;
mod grep;
mod print;
mod sed;

use super::{Call, Exit, Output, SIZE_LIMIT, Unsupported};
use crate::Files;
use crate::regex::OutOfFuel;

pub const NO_SUCH_FILE: &str = "No such file or directory";

enum Stop {
    /// The real program would fail too.
    Error(String),
    /// What this one lacks.
    Lacks(String),
    /// It would read this file of the machine's.
    Outside(String),
}

impl From<OutOfFuel> for Stop {
    fn from(OutOfFuel: OutOfFuel) -> Self {
        Self::Lacks("a pattern that takes so many steps".into())
    }
}

type Done<T = Output> = Result<T, Stop>;

struct Job<'a> {
    program: &'a str,
    args: &'a [String],
    stdin: &'a [u8],
    files: &'a mut Files,
}

/// `None` if the program is none of these.
pub fn run(call: &Call<'_>, files: &mut Files) -> Option<Result<Output, Unsupported>> {
    let Call { program, args, stdin, .. } = *call;
    let utility: fn(Job) -> Done = match program {
        ":" | "true" | "export" | "popd" => |_| Ok(Output::default()),
        "cd" | "pushd" => filesystem::cd,
        "mkdir" => filesystem::mkdir,
        "false" => |_| Ok(Output::failure(1, [])),
        "cat" => filters::cat,
        "cmp" => compare::cmp,
        "count" => compare::count,
        "cp" | "mv" => filesystem::copy,
        "diff" => compare::diff,
        "echo" => print::echo,
        "grep" | "egrep" | "fgrep" => grep::grep,
        "head" | "tail" => filters::head_or_tail,
        "printf" => print::printf,
        "rm" => filesystem::rm,
        "sed" => sed::sed,
        "sort" => filters::sort,
        "split-file" => filesystem::split_file,
        "touch" => filesystem::touch,
        "tr" => filters::tr,
        "uniq" => filters::uniq,
        "wc" => filters::wc,
        _ => return None,
    };
    Some(match utility(Job { program, args, stdin, files }) {
        Ok(output) => Ok(output),
        Err(Stop::Error(message)) => Ok(Output::failure(2, format!("{program}: {message}\n"))),
        Err(Stop::Outside(path)) => Err(outside(&path)),
        Err(Stop::Lacks(what)) => {
            Err(Unsupported(format!("the built-in `{program}` lacks {what}")))
        }
    })
}

pub fn outside(path: &str) -> Unsupported {
    Unsupported(format!("it reads `{path}`, which lies outside the test's own files"))
}

/// One-letter options with their values, and the other arguments.
#[derive(Default)]
struct Arguments<'a> {
    options: Vec<(char, &'a str)>,
    operands: Vec<&'a str>,
}

impl<'a> Arguments<'a> {
    fn has(&self, letter: char) -> bool {
        self.values(letter).next().is_some()
    }

    fn values(&self, letter: char) -> impl Iterator<Item = &'a str> {
        self.options.iter().filter(move |(given, _)| *given == letter).map(|(_, value)| *value)
    }

    /// The values of `-e`, or else the first operand.
    fn take_scripts(&mut self) -> Done<Vec<&'a str>> {
        match self.values('e').collect::<Vec<_>>() {
            scripts if !scripts.is_empty() => Ok(scripts),
            _ if self.operands.is_empty() => Err(Stop::Error("missing operand".into())),
            _ => Ok(vec![self.operands.remove(0)]),
        }
    }
}

/// Long options that mean the same as a short one.
const LONG_OPTIONS: [(&str, &str); 4] =
    [("--count", "-c"), ("--invert-match", "-v"), ("--quiet", "-q"), ("--strip-trailing-cr", "-Z")];

impl<'a> Job<'a> {
    /// `switches` and `valued` are the letters of the options without and with a value.
    fn arguments(&self, switches: &str, valued: &str) -> Done<Arguments<'a>> {
        let mut parsed = Arguments::default();
        let mut args = self.args.iter().map(String::as_str);
        while let Some(arg) = args.next() {
            let short =
                LONG_OPTIONS.iter().find(|(long, _)| *long == arg).map_or(arg, |(_, short)| short);
            let letters = match short.strip_prefix('-') {
                Some("-") => {
                    parsed.operands.extend(args);
                    break;
                }
                Some("") | None => {
                    parsed.operands.push(arg);
                    continue;
                }
                Some(letters) => letters,
            };
            for (at, letter) in letters.char_indices() {
                if switches.contains(letter) {
                    parsed.options.push((letter, ""));
                } else if letter.is_ascii_digit() && valued.contains('n') {
                    parsed.options.push(('n', letters));
                    break;
                } else if valued.contains(letter) {
                    let value = Some(&letters[at + 1..]).filter(|rest| !rest.is_empty());
                    let value = value.or_else(|| args.next());
                    let missing = || Stop::Error(format!("option -{letter} needs a value"));
                    parsed.options.push((letter, value.ok_or_else(missing)?));
                    break;
                } else {
                    return Err(Stop::Lacks(format!("the option `{arg}`")));
                }
            }
        }
        Ok(parsed)
    }

    fn read(&self, path: &str) -> Done<&[u8]> {
        let bytes = if path == "-" { Some(self.stdin) } else { self.files.read(path) };
        bytes.ok_or_else(|| match () {
            () if self.files.is_outside(path) => Stop::Outside(path.to_owned()),
            () if self.files.is_folder(path) => Stop::Lacks("a form for folders".into()),
            () => Stop::Error(format!("{path}: {NO_SUCH_FILE}")),
        })
    }

    /// The files one after the other, or standard input.
    fn input(&self, paths: &[&str]) -> Done<Vec<u8>> {
        let mut all = Vec::new();
        for path in if paths.is_empty() { &["-"] } else { paths } {
            emit(&mut all, self.read(path)?)?;
        }
        Ok(all)
    }
}

fn check_size(size: usize) -> Done<()> {
    if size > SIZE_LIMIT { Err(Stop::Lacks("room for more than 256 MB".into())) } else { Ok(()) }
}

fn emit(output: &mut Vec<u8>, bytes: &[u8]) -> Done<()> {
    check_size(output.len() + bytes.len())?;
    output.extend_from_slice(bytes);
    Ok(())
}

/// The lines without their line feeds.
fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split_inclusive(|&byte| byte == b'\n').map(|line| line.strip_suffix(b"\n").unwrap_or(line))
}

fn from_lines(lines: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Output {
    let mut text = Vec::new();
    for line in lines {
        text.extend_from_slice(line.as_ref());
        text.push(b'\n');
    }
    Output::success(text)
}

fn with_code(code: i32, output: Output) -> Output {
    Output { exit: Exit::Code(code), ..output }
}
