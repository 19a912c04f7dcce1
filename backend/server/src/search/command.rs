//! `passlens search`. It reads the files as they are, with no index and no server.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use passlens_syntax::names::lines;

use super::{Query, Search};
use crate::corpus::{Library, describe_file};

#[derive(Clone, Debug, clap::Args)]
pub struct SearchArgs {
    /// The text to find. def:NAME, use:NAME, path:PART, target:ARM and pass:ID may stand before
    /// or after it.
    #[arg(allow_hyphen_values = true)]
    pattern: String,

    /// A folder of tests. May be repeated. Without one, the built-in tests are searched.
    #[arg(long, env = "PASSLENS_CORPUS", value_name = "DIR", value_delimiter = ':')]
    corpus: Vec<PathBuf>,

    /// List only the paths of the files that match.
    #[arg(short = 'l', long)]
    files_with_matches: bool,

    /// The pattern is a regular expression, in ripgrep's syntax.
    #[arg(long)]
    regex: bool,

    /// Match upper and lower case alike.
    #[arg(short, long)]
    ignore_case: bool,

    /// Only files whose path has this in it; * stands for anything. May be repeated.
    #[arg(long, value_name = "PART")]
    path: Vec<String>,

    /// Only tests for this architecture, such as ARM.
    #[arg(long)]
    target: Vec<String>,

    /// Only tests whose RUN lines name this pass. May be repeated.
    #[arg(long, value_name = "ID")]
    pass: Vec<String>,
}

/// Prints `path:line:text` for each match. As with grep, finding nothing is exit code 1.
pub fn search(args: SearchArgs) -> anyhow::Result<ExitCode> {
    let search = Search::new(&Query {
        q: args.pattern,
        regex: args.regex,
        ignore_case: args.ignore_case,
        path: args.path,
        target: args.target,
        pass: args.pass,
    })?;
    let library = Library::new(&args.corpus, args.corpus.is_empty())?;
    library.list();

    let (mut out, mut found) = (BufWriter::new(io::stdout().lock()), false);
    for corpus in library.corpora() {
        for test in corpus.tests().iter().filter(|test| search.may_match(test)) {
            let describe = |text: &str| anyhow::Ok(describe_file(&test.path, text));
            let Some(text) = search.read(corpus, test, describe)? else { continue };
            let mut hits = lines(&text).filter(|line| search.matches(line)).peekable();
            if hits.peek().is_none() {
                continue;
            }
            found = true;
            let path = corpus.path_as_given(&test.path);
            if args.files_with_matches || search.lists_files() {
                writeln!(out, "{}", path.display())?;
            } else {
                hits.try_for_each(|hit| {
                    writeln!(out, "{}:{}:{}", path.display(), hit.number, hit.text)
                })?;
            }
        }
    }
    out.flush()?;
    Ok(if found { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
