//! The final machine code, with the loops that LLVM itself marks in its comments.

use rustc_hash::FxHashMap;

use super::locations::number_after;
use super::outline::name_at;

#[derive(Clone, Copy)]
pub struct Instruction<'t> {
    pub mnemonic: &'t str,
    pub operands: &'t str,
    comment: &'t str,
}

pub struct Block<'t> {
    /// The N of `.LBB0_N`.
    pub number: u32,
    /// The block of IR that it was made from.
    pub origin: Option<&'t str>,
    /// The number of the header of its innermost loop.
    pub header: Option<u32>,
    /// For a header, that of the loop around its own.
    pub parent: Option<u32>,
    pub depth: u32,
    pub instructions: Vec<Instruction<'t>>,
}

impl<'t> Instruction<'t> {
    pub fn new(text: &'t str, comment: &'t str) -> Self {
        let (mnemonic, operands) = text.split_once(['\t', ' ']).unwrap_or((text, ""));
        Self { mnemonic, operands: operands.trim_ascii(), comment }
    }

    /// Registers, numbers and symbols, with a lane or an arrangement still attached.
    pub fn words(&self) -> impl Iterator<Item = &'t str> + use<'t> {
        self.operands.split([',', ' ', '\t', '{', '}', '(', ')']).filter(|word| !word.is_empty())
    }

    /// Whether it stores or loads a value for which there was no register.
    pub fn is_spill(&self) -> bool {
        self.comment.contains(" Spill") || self.comment.contains(" Reload")
    }

    pub fn goes_to(&self) -> Option<u32> {
        block_number(self.operands)
    }

    pub fn text(&self) -> String {
        format!("{} {}", self.mnemonic, self.operands.replace('\t', " ")).trim_end().to_owned()
    }
}

fn block_number(text: &str) -> Option<u32> {
    let label = text.split_once("BB")?.1;
    label.starts_with(|c: char| c.is_ascii_digit()).then(|| number_after(label, "_"))?
}

/// The blocks of each function, in the order of the text.
pub fn functions(assembly: &str) -> FxHashMap<&str, Vec<Block<'_>>> {
    let mut functions = FxHashMap::default();
    for text in assembly.split("-- Begin function ").skip(1) {
        let text = text.split("-- End function").next().unwrap_or_default();
        functions.insert(text.lines().next().unwrap_or_default(), blocks(text));
    }
    functions
}

pub fn blocks(function: &str) -> Vec<Block<'_>> {
    // Each target has its own mark for comments. It stands before the entry block's number.
    let entry = function.lines().find_map(|line| line.split_once(" %bb."));
    let mark = format!("{} ", entry.map_or("#", |(mark, _)| mark.trim()));
    let mut blocks: Vec<Block> = vec![];
    for line in function.lines().skip(1) {
        let (code, mut comment) = line.split_once(&mark).unwrap_or((line, ""));
        let number = match comment.strip_prefix("%bb.") {
            Some(rest) if code.is_empty() => {
                comment = rest.split_once(&mark).map_or("", |(_, rest)| rest);
                number_after(rest, "")
            }
            _ if code.starts_with(['.', 'L']) => block_number(code),
            _ => None,
        };
        if let Some(number) = number {
            let instructions = vec![];
            blocks.push(Block {
                number,
                origin: None,
                header: None,
                parent: None,
                depth: 0,
                instructions,
            });
        }
        let Some(block) = blocks.last_mut() else { continue };
        let code = code.trim_ascii();
        if number.is_some() || code.is_empty() {
            block.annotate(comment);
        } else if code.starts_with(|c: char| c.is_ascii_alphabetic() || c == '{')
            && !code.ends_with(':')
        {
            block.instructions.push(Instruction::new(code, comment));
        }
    }
    blocks
}

impl<'t> Block<'t> {
    fn annotate(&mut self, comment: &'t str) {
        if let Some(name) = comment.strip_prefix('%') {
            self.origin.get_or_insert(name_at(name));
        } else if comment.contains("Parent Loop ") {
            self.parent = block_number(comment);
        } else if comment.contains("in Loop: Header=") || comment.contains("Loop Header: ") {
            self.header = block_number(comment).or(Some(self.number));
            self.depth = number_after(comment, "Depth=").unwrap_or(1);
        }
    }
}
