//! How IR, MIR and machine dumps are spelled, and shallow readings that any text at all survives.
//!
//! [`lexer`] and [`words`] serve every reader: those of the typed models, [`listing`], [`names`]
//! and, through a generated file, the editor.

#[cfg(test)]
mod editor;
pub mod lexer;
pub mod listing;
pub mod names;
pub mod words;
