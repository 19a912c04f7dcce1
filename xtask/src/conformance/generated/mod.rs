//! Seeded random functions, for what LLVM's own tests seldom reach.
//!
//! A [`Language`] is a grammar of text templates. The generator draws a control-flow graph, fills
//! its blocks from the templates, and keeps the result in SSA form by offering only the values
//! that dominate each use.

mod ir;
mod template;

use anyhow::Result;
use fastrand::Rng;
use passlens_base::graph::{Cfg, Dominators, Node};

pub use ir::IR;
use template::{Expander, Scope};

use super::{Case, Setting, TestFile, judge_each};

const FUNCTIONS_IN_A_FILE: usize = 50;
const FULL_FACTOR: usize = 10;

pub type Grammar = &'static [(&'static str, &'static [&'static str])];

pub struct Language {
    pub name: &'static str,
    /// What a file starts with.
    pub prelude: &'static str,
    /// Has the rules `function`, `block`, `instruction`, `return`, `jump`, `branch` and `end`.
    /// They may use `{number}` for the function's or the block's, and `{first}` and `{second}` for
    /// the successors'. [`template`] has the rest of the syntax.
    pub grammar: Grammar,
    /// The start of a PHI, and the template of its input from the block `{number}`.
    pub phis: &'static [(&'static str, &'static str)],
}

/// Judges files with `functions` functions in all, or ten times as many under `--full`. A file
/// that gives no case is a miss, and `--only` shows the input of a miss.
pub fn judge(
    setting: &Setting,
    language: &Language,
    functions: usize,
    judge: impl Fn(&TestFile) -> Result<Vec<Case>> + Sync,
) -> Result<Vec<Case>> {
    judge_each(&files(setting, language, functions), |file| {
        let mut cases = judge(file)?;
        if cases.is_empty() {
            cases.push(Case::new(&file.name, Err("llc fails on it".into())));
        }
        if let Some(miss) = cases.iter_mut().rev().find_map(|case| case.miss.as_mut()) {
            *miss += &format!("\n--- input\n{}", file.text);
        }
        Ok(cases)
    })
}

fn files(setting: &Setting, language: &Language, functions: usize) -> Vec<TestFile> {
    let Language { name, prelude, .. } = language;
    files_of(setting, [name, prelude], functions, |number, rng| function(language, number, rng))
}

/// Files of functions that the grammar's rule `function` writes whole, control flow and all.
pub fn from_grammar(
    setting: &Setting,
    name: &str,
    grammar: Grammar,
    functions: usize,
) -> Vec<TestFile> {
    files_of(setting, [name, ""], functions, |number, rng| {
        Expander::new(grammar, rng.fork()).expand(
            "{function}",
            &mut Scope::new(),
            &[("number", number)],
        )
    })
}

fn files_of(
    setting: &Setting,
    [language, prelude]: [&str; 2],
    functions: usize,
    function: impl Fn(usize, &mut Rng) -> String,
) -> Vec<TestFile> {
    let count =
        functions.div_ceil(FUNCTIONS_IN_A_FILE) * if setting.full { FULL_FACTOR } else { 1 };
    let names = (0..count).map(|seed| (seed, format!("generated/{language}/{seed:03}")));
    let file = |(seed, name): (usize, String)| {
        let mut rng = Rng::with_seed(seed as u64);
        let functions = (0..FUNCTIONS_IN_A_FILE).map(|number| function(number, &mut rng));
        let text = prelude.to_owned() + &functions.collect::<String>();
        TestFile::made(name, text)
    };
    names.filter(|(_, name)| setting.wants(name)).map(file).collect()
}

/// Each block leads to the next one, so that all are reachable, and may lead anywhere else too.
fn successors(rng: &mut Rng) -> Vec<Vec<usize>> {
    let count = rng.usize(1..10);
    let of = |block: usize| {
        if block + 1 == count {
            return vec![];
        }
        let other =
            if rng.u8(..4) == 0 { rng.usize(1..count) } else { rng.usize(block + 1..count) };
        let mut targets = vec![block + 1, other];
        targets.dedup();
        rng.shuffle(&mut targets);
        targets
    };
    (0..count).map(of).collect()
}

fn function(language: &Language, number: usize, rng: &mut Rng) -> String {
    let successors = successors(rng);
    let edges =
        successors.iter().enumerate().flat_map(|(from, to)| to.iter().map(move |&to| (from, to)));
    let cfg = Cfg::new(successors.len(), edges);
    let dominators = Dominators::new(&cfg);
    let mut expander = Expander::new(language.grammar, rng.fork());

    // A PHI's inputs wait until its predecessors are written.
    let mut scopes: Vec<Scope> = vec![];
    let mut blocks = vec![];
    for (block, targets) in successors.iter().enumerate() {
        let parent = dominators.immediate(Node::new(block));
        let mut scope = parent.map_or(Scope::new(), |parent| scopes[parent.index()].clone());
        let mut expand = |template, numbers: &[(&'static str, usize)]| {
            expander.expand(template, &mut scope, numbers)
        };
        let head = match block {
            0 => expand("{function}", &[("number", number)]),
            _ => expand("{block}", &[("number", block)]),
        };
        let phi_count = if block == 0 { 0 } else { rng.usize(..4) };
        let phis: Vec<_> = (0..phi_count)
            .filter_map(|_| rng.choice(language.phis))
            .map(|&(start, input)| (expand(start, &[]), input))
            .collect();
        let mut body: String = (0..rng.usize(..9)).map(|_| expand("{instruction}", &[])).collect();
        let exits: Vec<_> = ["first", "second"].into_iter().zip(targets.iter().copied()).collect();
        body += &expand(["{return}", "{jump}", "{branch}"][targets.len()], &exits);
        blocks.push((head, phis, body));
        scopes.push(scope);
    }

    let mut text = String::new();
    for (block, (head, phis, body)) in blocks.into_iter().enumerate() {
        text += &head;
        for (start, input) in phis {
            let from = |from: &Node| {
                expander.expand(input, &mut scopes[from.index()], &[("number", from.index())])
            };
            let inputs: Vec<String> = cfg.predecessors(Node::new(block)).iter().map(from).collect();
            text += &format!(
                "{} {}\n",
                start.trim_end(),
                inputs.iter().map(|input| input.trim()).collect::<Vec<_>>().join(", ")
            );
        }
        text += &body;
    }
    text + &expander.expand("{end}", &mut Scope::new(), &[])
}
