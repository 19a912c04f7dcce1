//! On our own tests, and on LLVM's if they are named, the search finds exactly the lines that ripgrep finds.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use fastrand::Rng;

use crate::search::all_hits;
use crate::support::{Site, encode, needs, on_path, passlens};

#[derive(Debug, Default)]
struct Pattern {
    text: String,
    is_regex: bool,
    ignores_case: bool,
}

fn lines_of(output: &[u8], prefix: &str) -> BTreeSet<(String, u64)> {
    let hit = |line: &str| {
        let mut fields = line.trim_start_matches("./").split(':');
        (format!("{prefix}/{}", fields.next().unwrap()), fields.next().unwrap().parse().unwrap())
    };
    String::from_utf8_lossy(output).lines().map(hit).collect()
}

fn ripgrep(program: &Path, corpus: &Path, args: &[&str]) -> Vec<u8> {
    let mut command = Command::new(program);
    command.current_dir(corpus).args(["--no-config", "--no-ignore", "--crlf", "--sort=path"]);
    let output = command.args(args).arg(".").output().unwrap();
    assert!(output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// A piece of a line with a digit and a long name in it, so that not every file has it.
fn piece(random: &mut Rng, files: &[PathBuf]) -> String {
    loop {
        let text = fs::read_to_string(&files[random.usize(..files.len())]).unwrap_or_default();
        let lines: Vec<_> = text.lines().map(str::trim).filter(|line| line.len() > 30).collect();
        let Some(line) = random.choice(lines).filter(|line| line.is_ascii()) else { continue };
        let start = random.usize(..line.len() - 20);
        let piece = &line[start..line.len().min(start + random.usize(12..40))];
        if piece.contains(['_', '.']) && piece.contains(|c: char| c.is_ascii_digit()) {
            return piece.to_owned();
        }
    }
}

fn generate(random: &mut Rng, files: &[PathBuf], number: usize) -> Pattern {
    let (a, b) = (piece(random, files), piece(random, files));
    let escape = |text: &str| -> String {
        let special = |c: char| r"\.+*?()|[]{}^$".contains(c);
        text.chars().flat_map(|c| special(c).then_some('\\').into_iter().chain([c])).collect()
    };
    let regex = |text| Pattern { text, is_regex: true, ignores_case: false };
    match number % 10 {
        0..=3 => Pattern { text: a, ..Pattern::default() },
        4 => Pattern { text: a.to_uppercase(), ignores_case: true, is_regex: false },
        5 => regex(format!("{}|{}", escape(&a), escape(&b))),
        6 => regex(escape(&a).replacen(|c: char| c.is_ascii_digit(), r"\d+", 1)),
        7 => regex(format!(r"^\s*.*{}(?:{})?", escape(&a), escape(&b))),
        8 => regex(format!(r"({})+[^`]*$", escape(&a))),
        _ => regex(format!("(?i){}.{{0,3}}{}", escape(&a[..7]), escape(&a[8..]))),
    }
}

#[test]
fn a_name_and_fifty_generated_patterns() {
    let Some(program) = needs("ripgrep", on_path("rg")) else { return };
    compare(&program, &Path::new(env!("CARGO_MANIFEST_DIR")).join("../testdata"), "vld3.v16i8");
    if let Some(corpus) = env::var_os("PASSLENS_LLVM_TESTS") {
        compare(&program, corpus.as_ref(), "incdec.ptr");
    }
}

fn compare(program: &Path, corpus: &Path, word: &str) {
    let corpus = corpus.canonicalize().unwrap();
    let name = corpus.file_name().unwrap().to_str().unwrap();
    let site = Site::new(&[]);
    let flags = ["--corpus", corpus.to_str().unwrap(), "--search-time-ms", "600000"];
    let server = site.serve(&flags);

    let files = String::from_utf8(ripgrep(program, &corpus, &["--files"])).unwrap();
    let files: Vec<_> = files.lines().map(|path| corpus.join(path)).collect();
    let mut random = Rng::with_seed(6);
    let generated = (0..50).map(|number| generate(&mut random, &files, number));
    let plain = Pattern { text: word.into(), ..Pattern::default() };

    for (number, pattern) in [plain].into_iter().chain(generated).enumerate() {
        let Pattern { text, is_regex, ignores_case } = &pattern;
        let syntax = if *is_regex { "--no-fixed-strings" } else { "--fixed-strings" };
        let case = if *ignores_case { "--ignore-case" } else { "--case-sensitive" };
        let expected =
            lines_of(&ripgrep(program, &corpus, &["-n", syntax, case, "-e", text]), name);
        assert!(!expected.is_empty(), "{pattern:?} tests nothing");

        let switches = format!("regex={is_regex}&ignoreCase={ignores_case}");
        let hits = all_hits(&server, &format!("q={}&{switches}&files=1000", encode(text)));
        let hits = hits.into_iter().filter(|(path, _)| !path.starts_with("fixtures/"));
        let hits: BTreeSet<_> = hits.collect();
        assert!(hits == expected, "{pattern:?}: {:?}", hits.symmetric_difference(&expected).next());

        if number == 0 {
            let mut command = passlens();
            command.current_dir(&corpus).args(["search", text, "--corpus", "."]);
            assert!(lines_of(&command.output().unwrap().stdout, name) == expected);
        }
    }
}
