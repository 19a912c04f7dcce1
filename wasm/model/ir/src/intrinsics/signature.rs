//! Matches a function type against an intrinsic's signature.
//!
//! A signature has the result, then the parameters, each as words in prefix order:
//!
//! | word | stands for |
//! |---|---|
//! | `void`, `i32`, `float`, `p0`, `...` | itself; `p0` is a pointer of that address space |
//! | `v4 T`, `nxv4 T`, `struct2 T U` | a vector, a scalable one, a literal struct |
//! | `any0`, `int0`, `real0`, `vector0`, `pointer0` | any type of that sort, called 0 from then on |
//! | `same0`, `element0` | type 0, or its element |
//! | `wider0`, `narrower0`, `bits0` | its lanes doubled in width, halved, or as integers |
//! | `lanes0 T`, `pointers0` | as many lanes as it has, of `T` or of any pointer |
//! | `part0/2` | a half of its lanes |

use std::str::Split;

use rustc_hash::FxHashMap;

use crate::{Type, TypeId, Types};

struct Matcher<'a> {
    types: &'a Types,
    words: Split<'static, char>,
    overloads: FxHashMap<u32, TypeId>,
}

pub fn fits(types: &Types, signature: &'static str, ty: TypeId) -> bool {
    let Some((.., variadic)) = types.as_function(ty) else { return false };
    let mut matcher = Matcher { types, words: "".split(' '), overloads: FxHashMap::default() };
    // A word may refer to a type that comes later, so the first round only collects them.
    (0..2).all(|_| {
        matcher.words = signature.split(' ');
        types[ty].parts().all(|part| matcher.take(part) == Some(true))
            && matcher.words.clone().eq(variadic.then_some("..."))
    })
}

impl Matcher<'_> {
    fn take(&mut self, ty: TypeId) -> Option<bool> {
        let (types, word) = (self.types, self.words.next()?);
        let (word, divisor) = word.split_once('/').unwrap_or((word, "1"));
        let stem = word.trim_end_matches(|last: char| last.is_ascii_digit());
        let number: u32 = word[stem.len()..].parse().unwrap_or(0);
        let lane = types.scalar(ty);
        Some(match (stem, &types[ty]) {
            ("void", Type::Void) | ("token", Type::Token) | ("metadata", Type::Metadata) => true,
            ("other", _) => true,
            (_, Type::Float(kind)) if kind.keyword() == word => true,
            ("i", Type::Int(bits)) | ("p", Type::Ptr { space: bits }) => *bits == number,
            ("v" | "nxv", _) => {
                types.shape(ty) == Some((number, stem == "nxv")) && self.take(lane)?
            }
            ("struct", Type::Struct(body)) => {
                let has_shape = !body.packed && body.fields.len() == number as usize;
                has_shape && body.fields.iter().all(|&field| self.take(field) == Some(true))
            }
            ("any" | "int" | "real" | "vector" | "pointer", whole) => {
                self.overloads.insert(number, ty);
                match stem {
                    "int" => matches!(types[lane], Type::Int(_)),
                    "real" => matches!(types[lane], Type::Float(_)),
                    "vector" => matches!(whole, Type::Vector { .. }),
                    "pointer" => matches!(whole, Type::Ptr { .. }),
                    _ => true,
                }
            }
            ("lanes", _) => {
                let model = self.overloads.get(&number).copied().unwrap_or(ty);
                types.shape(ty) == types.shape(model) && self.take(lane)?
            }
            ("same" | "element" | "wider" | "narrower" | "bits" | "pointers" | "part", _) => {
                let divisor = divisor.parse().ok()?;
                self.overloads
                    .get(&number)
                    .is_none_or(|&model| self.follows(stem, ty, model, divisor))
            }
            _ => false,
        })
    }

    fn follows(&self, relation: &str, ty: TypeId, model: TypeId, divisor: u32) -> bool {
        let types = self.types;
        let (lane, model_lane) = (types.scalar(ty), types.scalar(model));
        let has_same_lanes = types.shape(ty) == types.shape(model);
        let is_int = |ty| matches!(types[ty], Type::Int(_));
        let is_double_of = |a, b| {
            is_int(a) == is_int(b) && types.scalar_bits(a) == types.scalar_bits(b).map(|it| 2 * it)
        };
        match relation {
            "same" => ty == model,
            "element" => ty == model_lane && model != model_lane,
            "wider" => has_same_lanes && is_double_of(lane, model_lane),
            "narrower" => has_same_lanes && is_double_of(model_lane, lane),
            "bits" => {
                has_same_lanes && is_int(lane) && types.scalar_bits(ty) == types.scalar_bits(model)
            }
            "pointers" => has_same_lanes && ty != lane && types.address_space(ty).is_some(),
            _ => {
                let whole = types.shape(ty).map(|(len, scalable)| (len * divisor, scalable));
                lane == model_lane && whole.is_some() && whole == types.shape(model)
            }
        }
    }
}
