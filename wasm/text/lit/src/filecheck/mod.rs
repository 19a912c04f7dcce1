//! FileCheck: reads the directives, matches them, and tells what it found.

mod directive;
mod event;
mod matcher;
mod nearest;
mod numeric;
mod options;
mod output;
mod pattern;
mod report;
mod source;
mod variables;

use passlens_base::source::Diagnostic;

use directive::Directive;
use options::{Dump, Options};
use output::{Findings, Level, Printer};
pub use report::{
    CheckReport, DirectiveKind, DirectiveReport, DirectiveStatus, InputRange, Position, Variable,
};
use source::{Fault, Source};
use variables::{Declarations, Values};

const FAILED: i32 = 1;
const MISUSED: i32 = 2;

#[derive(Clone, Debug, Default)]
pub struct FileCheckRun {
    /// 0: the input passes; 1: it does not, or an option is unknown; 2: bad check file or input.
    pub exit_code: i32,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub report: CheckReport,
}

type Read<'a> = &'a mut dyn FnMut(&str) -> Result<Vec<u8>, String>;

/// Runs FileCheck on its arguments (without the program's name). `options_variable` is the value
/// of `FILECHECK_OPTS`. `read` gets a file by its path, and standard input as `-`.
pub fn filecheck(args: &[String], options_variable: Option<&str>, read: Read<'_>) -> FileCheckRun {
    let mut run = Run {
        args,
        read,
        stdout: vec![],
        stderr: Printer::default(),
        report: CheckReport::default(),
    };
    let exit_code = run.start(options_variable.unwrap_or_default()).err().unwrap_or(0);
    let report = CheckReport { passed: exit_code == 0, ..run.report };
    FileCheckRun { exit_code, stdout: run.stdout, stderr: run.stderr.bytes, report }
}

struct Run<'r> {
    args: &'r [String],
    read: Read<'r>,
    stdout: Vec<u8>,
    stderr: Printer,
    report: CheckReport,
}

/// The error is an exit code.
type Ended<T = ()> = Result<T, i32>;

impl Run<'_> {
    fn start(&mut self, options_variable: &str) -> Ended {
        let preset = crate::split_words(options_variable);
        let options = preset
            .and_then(|preset| Options::parse(preset.iter().chain(self.args).map(String::as_str)))
            .map_err(|message| self.refuse(FAILED, &format!("FileCheck: {message}")))?;
        self.stderr.colored = options.color;
        self.stdout = match options.dump() {
            _ if options.help => options::HELP,
            _ if options.version => "passlens FileCheck, after LLVM 22\n",
            Dump::Help => output::DUMP_HELP,
            _ => return self.check(&options),
        }
        .into();
        Ok(())
    }

    fn check(&mut self, options: &Options) -> Ended {
        let path = options.check_file.as_deref();
        let path = path.ok_or_else(|| self.refuse(MISUSED, "<check-file> not specified"))?;
        path.clone_into(&mut self.report.check_file);
        options.validate().map_err(|message| self.refuse(MISUSED, &message))?;
        let text = String::from_utf8_lossy(&self.open("check", path)?).into_owned();
        let check_file = Source::new(display_name(path), text.into(), options.strict_whitespace);
        let list = variables::list_definitions(&options.definitions);
        let definitions = Source::new("Global defines", list.into(), true);
        let implicit = options.implicit_nots.iter().map(|text| Directive::implicit_source(text));
        let implicit: Vec<Source> = implicit.collect();

        let (mut declarations, mut values) = (Declarations::default(), Values::default());
        let faults = variables::define_all(
            &options.definitions,
            definitions.as_str(),
            &mut declarations,
            &mut values,
        );
        if !faults.is_empty() {
            faults.into_iter().for_each(|fault| self.complain(&definitions, fault, false));
            return Err(MISUSED);
        }
        let directives = self.directives(options, &implicit, &check_file, &mut declarations)?;
        let input = self.input(options)?;
        let events = matcher::run(&directives, values, &input.text, options);
        let passed = !events.iter().any(event::Event::is_failure);
        let findings = Findings {
            options,
            check_file: &check_file,
            input: &input,
            directives: &directives,
            events: &events,
        };
        findings.print_messages(&mut self.stderr);
        if options.dump() == Dump::Always || options.dump() == Dump::Fail && !passed {
            findings.print_dump(&mut self.stderr);
        }
        self.report.directives = findings.summary();
        self.report.input = input.original_text(0..input.text.len());
        if passed { Ok(()) } else { Err(FAILED) }
    }

    fn directives<'a>(
        &mut self,
        options: &Options,
        implicit: &'a [Source],
        check_file: &'a Source,
        declarations: &mut Declarations<'a>,
    ) -> Ended<Vec<Directive<'a>>> {
        let mut directives = Vec::new();
        for source in implicit {
            // LLVM reports a bad implicit pattern, and goes on.
            match Directive::implicit(source, options, declarations) {
                Ok(directive) => directives.push(directive),
                Err(fault) => self.complain(source, fault, false),
            }
        }
        if let Err(fault) = directive::read_all(check_file, options, declarations, &mut directives)
        {
            let code = if fault.message == pattern::STRAY_BRACKET { FAILED } else { MISUSED };
            self.complain(check_file, fault, true);
            return Err(code);
        }
        directive::check_prefixes_are_used(options, &directives)
            .map_err(|message| self.refuse(MISUSED, &message))?;
        Ok(directives)
    }

    fn input(&mut self, options: &Options) -> Ended<Source> {
        let path = options.input_file.as_deref().unwrap_or("-");
        let (name, bytes) = (display_name(path), self.open("input", path)?);
        if bytes.is_empty() && !options.allow_empty {
            self.refuse(MISUSED, &format!("FileCheck error: '{name}' is empty."));
            self.stderr
                .write(format!("FileCheck command line:  FileCheck {}\n", self.args.join(" ")));
            return Err(MISUSED);
        }
        Ok(Source::new(name, bytes, options.strict_whitespace))
    }

    fn open(&mut self, role: &str, path: &str) -> Ended<Vec<u8>> {
        (self.read)(path).map_err(|cause| {
            self.refuse(MISUSED, &format!("Could not open {role} file '{path}': {cause}"))
        })
    }

    fn refuse(&mut self, exit_code: i32, message: &str) -> i32 {
        self.stderr.write(format!("{message}\n"));
        self.report.diagnostics.push(Diagnostic::error(message.trim_start_matches("error: ")));
        exit_code
    }

    fn complain(&mut self, source: &Source, Fault { at, message }: Fault, in_check_file: bool) {
        let start = source.range_of(at).start;
        self.stderr.message(source, start..start, Level::Error, &message);
        let location = in_check_file.then(|| output::location(source, at));
        self.report.diagnostics.push(Diagnostic::error(message).at(location));
    }
}

fn display_name(path: &str) -> &str {
    if path == "-" { "<stdin>" } else { path }
}

/// The prefixes that a FileCheck command looks for. None if its arguments are wrong.
pub fn check_prefixes(args: &[String]) -> Vec<String> {
    let options = Options::parse(args.iter().map(String::as_str));
    options.iter().flat_map(Options::check_prefixes).map(Into::into).collect()
}
