#![allow(non_upper_case_globals, reason = "constants keep LLVM's spelling")]

pub mod arm;
pub mod generic;
pub mod hexagon;
pub mod lanai;
pub mod opcodes;
pub mod registers;
pub mod targets;
