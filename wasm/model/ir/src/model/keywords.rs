//! The enumerations that IR spells as keywords.

pub use passlens_syntax::words::ir::{
    AtomicOp, BinaryOp, CastOp, DebugKind, FloatKind, FloatPredicate, IntPredicate, Ordering, Tail,
};

#[cfg(test)]
mod tests {
    #[test]
    fn the_model_has_a_bit_for_each_flag_of_the_word_list() {
        assert_eq!(crate::Flags::KEYWORDS.map(|row| row.0), passlens_syntax::words::ir::FLAGS);
    }
}
