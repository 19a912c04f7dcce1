//! Floating-point arithmetic and comparisons.

use super::{Formula, predicate, yields};
use passlens_exec::Bits;
use passlens_exec::lanes::Lane;

pub fn formula(stem: &str) -> Option<Formula> {
    let lane = match stem.get(..2)? {
        "sf" => Lane::float(32),
        "df" => Lane::float(64),
        _ => return None,
    };
    let is_nan = move |bits: u128| lane.as_float(bits).is_some_and(f64::is_nan);
    let name = match &stem[2..] {
        "cmpuo" => {
            return yields(move |[a, b, ..]| {
                predicate(Bits::derive([a, b], |[a, b]| (is_nan(a) || is_nan(b)).into()))
            });
        }
        "mpy" => "mul".into(),
        name @ ("add" | "sub" | "cmpeq" | "cmpge" | "cmpgt") => name.replace("cmp", "c"),
        _ => return None,
    };
    let (operation, is_test) = (lane.operation(&name)?, name.starts_with('c'));
    yields(move |[a, b, ..]| match lane.apply(operation, &[(a, lane), (b, lane)]) {
        result if is_test => predicate(result),
        // Hexagon has one NaN, in which every bit is set.
        result if is_nan(result.value) => Bits { value: u128::MAX, ..result },
        result => result,
    })
}
