use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Cell, Constant, Properties};

/// Few enough values that cells overlap, on both sides of zero.
fn constant() -> impl Strategy<Value = Constant> {
    (-3..6_i64, prop_oneof![9 => Just(32), 1 => Just(64)]).prop_map(|(v, w)| Constant::new(v, w))
}

fn cell() -> impl Strategy<Value = Cell> {
    prop_oneof![
        6 => prop::collection::vec(constant(), 0..7).prop_map(Cell::from_iter),
        2 => any::<u8>().prop_map(|bits| Properties::from_bits_truncate(bits).into()),
        1 => Just(Cell::Unknown),
    ]
}

fn is_below(low: &Cell, high: &Cell) -> bool {
    low.meet(high) == *low
}

fn admits(cell: &Cell, constant: Constant) -> bool {
    match cell {
        Cell::Constants(constants) => constants.contains(&constant),
        _ => Properties::of(constant).contains(cell.properties()),
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn meet_is_commutative(a in cell(), b in cell()) {
        prop_assert_eq!(a.meet(&b), b.meet(&a));
    }

    #[test]
    fn meet_is_idempotent(a in cell()) {
        prop_assert_eq!(a.meet(&a), a);
    }

    #[test]
    fn meet_is_associative(a in cell(), b in cell(), c in cell()) {
        prop_assert_eq!(a.meet(&b).meet(&c), a.meet(&b.meet(&c)));
    }

    #[test]
    fn meet_is_monotone(high in cell(), lowering in cell(), other in cell()) {
        let low = high.meet(&lowering);
        prop_assert!(is_below(&low, &high));
        prop_assert!(is_below(&low.meet(&other), &high.meet(&other)));
    }

    #[test]
    fn every_cell_lies_between_top_and_unknown(a in cell()) {
        prop_assert!(is_below(&a, &Cell::TOP) && is_below(&Cell::Unknown, &a));
    }

    #[test]
    fn meet_loses_no_value(a in cell(), b in cell(), value in constant()) {
        prop_assert!(!admits(&a, value) || admits(&a.meet(&b), value));
    }
}

#[test]
fn a_fifth_constant_leaves_only_properties() {
    let text =
        |values: &[i64]| Cell::from_iter(values.iter().map(|&v| Constant::new(v, 32))).to_string();
    assert_eq!(text(&[4, 1, 3, 2, 1]), "{1, 2, 3, 4}");
    assert_eq!(text(&[1, 2, 3, 4, 5]), "positive");
    assert_eq!(text(&[0, 1, 2, 3, 4]), "not negative");
    assert_eq!(text(&[-1, 1, 2, 3, 4]), "non-zero");
    assert_eq!(text(&[-1, 0, 1, 2, 3]), "unknown");
}

#[test]
fn a_word_with_its_top_bit_set_is_negative() {
    let constant = Constant::new(0x9000_0000, 32);
    assert_eq!((constant.signed(), constant.unsigned()), (-0x7000_0000, 0x9000_0000));
    assert!(Properties::of(constant).contains(Properties::NOT_POSITIVE));
}
