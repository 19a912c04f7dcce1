//! Runs one RUN line: its pipes, redirections and `not`s.

use super::utilities::{self, NO_SUCH_FILE};
use super::{Call, Exit, Output, RunResult, SIZE_LIMIT, Status, Tools, Unsupported};
use crate::glob::{self, MOST_MATCHES};
use crate::inputs::Fetcher;
use crate::{Command, Files, Negation, Pipeline, Redirect, RunLine, Stream, When, filecheck};

const SHOWN_LIMIT: usize = 64 << 10;

pub struct Machine<'a> {
    /// Of the test's file.
    pub path: String,
    pub fetcher: Fetcher<'a>,
    pub files: Files,
    pub tools: &'a mut dyn Tools,
}

/// Where a command's stream goes.
#[derive(Clone, Copy, PartialEq)]
enum Sink<'a> {
    Pipe,
    Terminal,
    File(&'a str),
}

/// Why a command or a pipeline failed, if it did.
type Failure = Option<String>;

impl Machine<'_> {
    pub fn run_line(&mut self, index: usize, line: &RunLine) -> RunResult {
        let mut result = RunResult::new(index, line, Status::Pass);
        let pipelines = line.pipelines.as_ref().map_err(|cause| Unsupported(cause.clone()));
        result.status = match pipelines.and_then(|all| self.run_pipelines(all, &mut result)) {
            Ok(None) => Status::Pass,
            Ok(Some(cause)) => Status::Fail { cause },
            Err(Unsupported(cause)) => Status::Unsupported { cause },
        };
        let doubt = line.commands().find_map(|command| command.doubt.as_ref());
        if let Some(cause) = doubt.filter(|_| result.status != Status::Pass) {
            result.status = Status::Unsupported { cause: cause.clone() };
        }
        result
    }

    fn run_pipelines(
        &mut self,
        all: &[Pipeline],
        result: &mut RunResult,
    ) -> Result<Failure, Unsupported> {
        let mut failure = None;
        for Pipeline { when, commands } in all {
            if *when != When::Always && failure.is_some() != (*when == When::AfterFailure) {
                continue;
            }
            failure = None;
            let mut piped = Vec::new();
            for (place, command) in commands.iter().enumerate() {
                let is_last = place + 1 == commands.len();
                // As under lit's `pipefail`, any command fails the pipeline.
                failure = failure.or(self.run_command(command, is_last, &mut piped, result)?);
            }
            show(&mut result.stdout, &piped);
        }
        Ok(failure)
    }

    /// Replaces `piped`, the input, with what the command sends down the pipe.
    fn run_command(
        &mut self,
        command: &Command,
        is_last: bool,
        piped: &mut Vec<u8>,
        result: &mut RunResult,
    ) -> Result<Failure, Unsupported> {
        self.files.enter("");
        self.fetcher.fetch_for(command, &mut self.files).map_err(Unsupported)?;
        self.files.enter(&command.directory);
        let args = self.with_globs_expanded(command)?;
        let mut stdin = std::mem::take(piped);
        if let Some(path) = command.input_path() {
            match self.files.read(path) {
                Some(bytes) => stdin = bytes.to_vec(),
                None if self.files.is_outside(path) => return Err(utilities::outside(path)),
                None => return Ok(Some(format!("{path}: {NO_SUCH_FILE}"))),
            }
        }
        let [out, errors] = self.open_sinks(command);
        let call = Call {
            run: result.index,
            program: &command.program,
            args: &args,
            environment: &command.environment,
            stdin: &stdin,
            stdin_path: command.input_path(),
            merges_streams: out == errors,
        };
        let (output, complaint) = if command.program == "FileCheck" {
            self.run_filecheck(&call, result)?
        } else {
            let is_complaint_read = !is_last && !command.negations.is_empty();
            (self.run_program(&call, is_complaint_read)?, None)
        };
        for (sink, bytes) in [(errors, &output.stderr), (out, &output.stdout)] {
            match sink {
                Sink::Pipe => piped.extend_from_slice(bytes),
                Sink::Terminal => show(&mut result.stderr, bytes),
                Sink::File(path) => self.files.append(path, bytes),
            }
        }
        if self.files.total_size() > SIZE_LIMIT {
            self.files = Files::default();
            return Err(Unsupported("the test writes more than 256 MB".into()));
        }
        Ok(judge(command, &output, complaint))
    }

    fn run_program(&mut self, call: &Call, is_complaint_read: bool) -> Result<Output, Unsupported> {
        // They fail in the same cases as the real ones.
        let has_own_words = matches!(call.program, "cmp" | "diff" | "split-file");
        let built_in = match utilities::run(call, &mut self.files) {
            None => return self.tools.run(call, &mut self.files),
            Some(Ok(ours)) if ours.exit == Exit::SUCCESS || !has_own_words => return Ok(ours),
            Some(Ok(_)) if is_complaint_read => Err(Unsupported(format!(
                "the built-in `{}` words its findings otherwise",
                call.program
            ))),
            Some(outcome) => outcome,
        };
        self.tools.run(call, &mut self.files).or(built_in)
    }

    /// A pattern that matches nothing stays as it is.
    fn with_globs_expanded(&self, command: &Command) -> Result<Vec<String>, Unsupported> {
        let too_many = || Unsupported(format!("its patterns match over {MOST_MATCHES} files"));
        let (mut args, mut globs) = (Vec::new(), command.globs.iter().peekable());
        for (place, arg) in command.args.iter().enumerate() {
            let mut paths = match globs.next_if_eq(&&place) {
                Some(_) => {
                    glob::expand(arg, |folder| self.files.list(folder)).ok_or_else(too_many)?
                }
                None => vec![],
            };
            paths.retain(|path| self.files.read(path).is_some() || self.files.is_folder(path));
            // lit starts a test in another folder than its own.
            paths.retain(|path| path.contains('/') || self.files.resolve(path) != self.path);
            args.extend(if paths.is_empty() { vec![arg.clone()] } else { paths });
            if args.len() > command.args.len() + MOST_MATCHES {
                return Err(too_many());
            }
        }
        Ok(args)
    }

    /// The sinks of standard output and standard error. Their files are made, or emptied.
    fn open_sinks<'c>(&mut self, command: &'c Command) -> [Sink<'c>; 2] {
        let mut sinks = [Sink::Pipe, Sink::Terminal];
        let slot = |stream: &Stream| usize::from(*stream == Stream::Stderr);
        for redirect in &command.redirects {
            match redirect {
                Redirect::Input { .. } => {}
                Redirect::Duplicate { stream, onto } => sinks[slot(stream)] = sinks[slot(onto)],
                Redirect::Output { stream, path, append } => {
                    if *append {
                        self.files.append(path, &[])
                    } else {
                        self.files.write(path, [])
                    }
                    sinks[slot(stream)] = Sink::File(path);
                }
            }
        }
        sinks
    }

    fn run_filecheck(
        &self,
        call: &Call,
        result: &mut RunResult,
    ) -> Result<(Output, Failure), Unsupported> {
        let setting = call.environment.iter().rfind(|(name, _)| name == "FILECHECK_OPTS");
        let mut outside = None;
        let mut read = |path: &str| {
            let bytes = if path == "-" { Some(call.stdin) } else { self.files.read(path) };
            if bytes.is_none() && self.files.is_outside(path) {
                outside = Some(utilities::outside(path));
            }
            bytes.map(Vec::from).ok_or_else(|| NO_SUCH_FILE.to_owned())
        };
        let run = filecheck(call.args, setting.and_then(|(_, value)| value.as_deref()), &mut read);
        outside.map_or(Ok(()), Err)?;
        let complaint = run.report.first_failure();
        result.checks.push(run.report);
        let exit = Exit::Code(run.exit_code);
        Ok((Output { exit, stdout: run.stdout, stderr: run.stderr }, complaint))
    }
}

fn judge(command: &Command, output: &Output, complaint: Failure) -> Failure {
    let exit = command.negations.iter().rev().fold(output.exit, |exit, negation| {
        let is_as_wanted = match negation {
            Negation::Not => !matches!(exit, Exit::SUCCESS | Exit::Crash),
            Negation::Crash => exit == Exit::Crash,
        };
        Exit::Code((!is_as_wanted).into())
    });
    if exit == Exit::SUCCESS {
        return None;
    }
    let program = &command.program;
    let ending = match output.exit {
        Exit::SUCCESS => {
            return Some(format!("`{program}` succeeds, though `not` expects it to fail"));
        }
        Exit::Code(_) if command.negations.contains(&Negation::Crash) => {
            "fails without crashing".into()
        }
        Exit::Code(_) if complaint.is_some() => return complaint,
        Exit::Code(code) => format!("exits with code {code}"),
        Exit::Crash => "crashes".into(),
    };
    Some(match error_line(program, output) {
        Some(line) => format!("`{program}` {ending}: {line}"),
        None => format!("`{program}` {ending}"),
    })
}

/// The line that best says why a program failed.
fn error_line(program: &str, output: &Output) -> Option<String> {
    let (stderr, stdout) =
        (String::from_utf8_lossy(&output.stderr), String::from_utf8_lossy(&output.stdout));
    let mut lines = stderr.lines().chain(stdout.lines());
    let line = lines.find(|line| line.contains("error:") || line.contains("ERROR:"));
    let line = line.or(stderr.lines().find(|line| !line.trim().is_empty()))?.trim();
    // LLVM's programs start with their own path.
    let named =
        line.split_once(&format!("/{program}: ")).filter(|(folder, _)| !folder.contains(": "));
    let line = named.map_or(line, |(_, message)| message);
    Some(line[..line.floor_char_boundary(300)].to_owned())
}

fn show(shown: &mut String, bytes: &[u8]) {
    let room = SHOWN_LIMIT.saturating_sub(shown.len());
    shown.push_str(&String::from_utf8_lossy(&bytes[..bytes.len().min(room)]));
}
