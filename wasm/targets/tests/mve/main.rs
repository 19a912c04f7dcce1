//! Runs the machine passes on their fixtures. Their CHECK lines are the business of `passlens test`.

mod malformed;
mod reasons;

use std::fs;
use std::path::{Path, PathBuf};

use passlens_base::trace::Reason;
use passlens_isa::Subtarget;
use passlens_mir::{Function, ReadOptions};
use passlens_pass::{Context, Options, Refusal, Run};
use passlens_targets::Toolkit;
use passlens_targets::arm::Arm;

const TRIPLE: &str = "thumbv8.1m.main";

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

struct Fixture {
    name: String,
    text: String,
}

impl Fixture {
    fn all() -> Vec<Self> {
        let entries = fs::read_dir(in_repository("fixtures/mve")).unwrap();
        let mut names: Vec<_> = entries.map(|it| it.unwrap().file_name()).collect();
        names.retain(|name| name.as_encoded_bytes().ends_with(b".mir"));
        names.sort();
        names.iter().map(|name| Self::named(name.to_str().unwrap())).collect()
    }

    fn named(name: &str) -> Self {
        let text = fs::read_to_string(in_repository("fixtures/mve").join(name)).unwrap();
        Self { name: name.to_owned(), text }
    }

    fn edited(&self, old: &str, new: &str) -> Self {
        assert!(self.text.contains(old), "{} has no `{old}`", self.name);
        Self { name: self.name.clone(), text: self.text.replace(old, new) }
    }

    fn functions(&self) -> Vec<Function> {
        passlens_targets::install();
        let options = ReadOptions { triple: Some(TRIPLE.into()), ..ReadOptions::default() };
        let (file, diagnostics) = passlens_mir::read(&self.text, &options);
        assert!(!diagnostics.iter().any(|it| it.is_error()), "{}: {diagnostics:?}", self.name);
        file.functions
    }

    /// Runs the pass of the RUN line, with its flags.
    fn run(&self, function: &mut Function) -> Result<Vec<Reason>, Refusal> {
        let line = self.text.lines().find(|line| line.starts_with("# RUN:")).unwrap();
        let flags = line.split(' ').filter_map(|word| word.strip_prefix('-'));
        let split = |flag: &str| match flag.split_once('=') {
            Some((name, value)) => (name.to_owned(), Some(value.to_owned())),
            None => (flag.to_owned(), None),
        };
        let flags: Vec<_> = flags.map(split).collect();
        let options = Options(&flags);
        let subtarget = Subtarget::new(TRIPLE, "", options.value("mattr").unwrap()).unwrap();
        let mut passes = Arm.passes().iter().copied().flatten();
        let pass = passes.find(|pass| Some(pass.id) == options.value("run-pass")).unwrap();
        let Run::Machine(run) = pass.run else { panic!("{} is no machine pass", pass.id) };
        let mut context = Context::new(&subtarget, options);
        run(function, &mut context)?;
        Ok(context.report.unwrap().reasons)
    }
}
