//! Hexagon's branches, as far as their text tells.

use passlens_syntax::listing::{AssemblyLine, Condition, TargetSyntax};

use super::Hexagon;

impl TargetSyntax for Hexagon {
    fn condition(&self, opcode: &str, _code: Option<usize>) -> Option<Condition> {
        let table: &[(&[&str], _, _)] = &[
            (&["J2_jumpt"], "true", "false"),
            (&["J2_jumpf"], "false", "true"),
            (&["ENDLOOP"], "repeat", "done"),
        ];
        Condition::by_opcode(table, opcode)
    }

    fn only_names_a_block(&self, opcode: &str) -> bool {
        opcode.starts_with("J2_") && opcode.contains("loop")
    }

    fn is_barrier(&self, line: &AssemblyLine) -> Option<bool> {
        let jumps =
            matches!(line.mnemonic, "jumpr" | "dealloc_return") || line.words.contains(&"jump");
        jumps.then(|| !line.words.contains(&"if"))
    }

    fn jumps_indirectly(&self, line: &AssemblyLine) -> bool {
        line.mnemonic == "jumpr" && !line.mentions(&["r31", "lr"])
    }

    /// `loop0`, `sp1loop0` and the like.
    fn hardware_loop(&self, line: &AssemblyLine) -> Option<char> {
        let is_set_up = line.mnemonic.ends_with("loop0") || line.mnemonic.ends_with("loop1");
        line.mnemonic.chars().next_back().filter(|_| is_set_up)
    }
}
