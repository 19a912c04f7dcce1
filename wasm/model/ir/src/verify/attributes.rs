//! Where each attribute may stand, which types it takes, and which exclude each other.

use super::{Checked, holds_floats, is_int, is_listed, is_pointer, is_sized, require};
use crate::model::{AttributeForm, attribute_form};
use crate::{Attribute, Attributes, AttrsId, Global, Module, Type, TypeId};

const OF_PARAMETERS: &str = "allocalign allocptr byref byval captures dead_on_return \
    dead_on_unwind elementtype immarg inalloca initializes nest readnone readonly returned sret \
    swiftasync swifterror swiftself writable writeonly";
const OF_PARAMETERS_AND_RESULTS: &str = "align dereferenceable dereferenceable_or_null inreg \
    noalias noext nofpclass nonnull noundef range signext zeroext";
const OF_PARAMETERS_AND_FUNCTIONS: &str = "nofree preallocated";
const OF_POINTERS: &str = "allocptr byref byval captures dead_on_return dead_on_unwind \
    dereferenceable dereferenceable_or_null elementtype inalloca initializes nest noalias nonnull \
    preallocated readnone readonly sret swifterror writable";

/// No two of a line go together.
const EXCLUSIVE: [&str; 11] = [
    "byval inalloca preallocated nest byref sret",
    "byval inalloca preallocated nest byref inreg",
    "inalloca readonly",
    "sret returned",
    "zeroext signext",
    "readnone readonly writeonly",
    "writable readnone readonly",
    "noinline alwaysinline",
    "optnone optsize optdebug",
    "optnone minsize optdebug",
    "sanitize_realtime sanitize_realtime_blocking",
];
const OF_ONE_PARAMETER: [&str; 6] =
    ["nest", "returned", "sret", "swiftself", "swiftasync", "swifterror"];

/// String attributes, and the values that each may have.
const CHOICES: [(&str, &str); 5] = [
    ("frame-pointer", "all non-leaf non-leaf-no-reserve none reserved"),
    ("sign-return-address", "none all non-leaf"),
    ("sign-return-address-key", "a_key b_key"),
    ("branch-target-enforcement branch-protection-pauth-lr guarded-control-stack", " true false"),
    (
        "less-precise-fpmad no-infs-fp-math no-nans-fp-math no-signed-zeros-fp-math \
         no-jump-tables no-inline-line-tables profile-sample-accurate use-sample-profile",
        " true false",
    ),
];
const NUMBERS: &str = "patchable-function-prefix patchable-function-entry warn-stack-size";
const DENORMAL_MODES: &str = " ieee preserve-sign positive-zero dynamic";

/// The attributes of a function or of a call.
pub struct List<'a> {
    pub function: AttrsId,
    pub result: (AttrsId, TypeId),
    pub params: &'a [(AttrsId, TypeId)],
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Function,
    Result,
    Parameter,
}

pub fn check(module: &Module, list: &List) -> Checked {
    let sets = &module.attributes;
    value(module, list.result, Place::Result)?;
    list.params.iter().try_for_each(|&param| value(module, param, Place::Parameter))?;
    let having = |word| (0..list.params.len()).filter(move |&at| sets[list.params[at].0].has(word));
    if let Some(word) = OF_ONE_PARAMETER.into_iter().find(|word| having(word).count() > 1) {
        return Err(format!("only one parameter can be `{word}`"));
    }
    require(having("sret").all(|at| at < 2), "`sret` must be on the first or second parameter")?;
    let is_last = |at| at + 1 == list.params.len();
    require(having("inalloca").all(is_last), "`inalloca` must be on the last parameter")?;
    let is_like_result = |at: usize| {
        let [own, result] = [list.params[at].1, list.result.1];
        let bits = |ty| module.types.shape(ty).and(module.bits_of(ty));
        own == result || bits(own).is_some() && bits(own) == bits(result)
    };
    require(having("returned").all(is_like_result), "`returned` needs the type of the result")?;
    let own = &sets[list.function];
    require(
        having("writable").next().is_none() || own.details("memory").is_none_or(writes_arguments),
        "`writable` needs a function that may write through its arguments",
    )?;
    function(module, own, list.params)
}

fn writes_arguments(memory: &str) -> bool {
    let listed = memory.split(", ").find_map(|part| part.strip_prefix("argmem: "));
    let other = memory.split(", ").find(|part| !part.contains(':'));
    listed.or(other).is_some_and(|access| access.contains("write"))
}

fn placed(set: &Attributes, place: Place) -> Checked {
    for attribute in &set.0 {
        let Some(word) = attribute.keyword() else { continue };
        let fits = match place {
            _ if word == "alignstack" => true,
            _ if is_listed(OF_PARAMETERS, word) => place == Place::Parameter,
            _ if is_listed(OF_PARAMETERS_AND_RESULTS, word) => place != Place::Function,
            _ if is_listed(OF_PARAMETERS_AND_FUNCTIONS, word) => place != Place::Result,
            _ => place == Place::Function && attribute != &Attribute::Flag("nocapture"),
        };
        let name = match place {
            Place::Function => "a function",
            Place::Result => "a result",
            Place::Parameter => "a parameter",
        };
        if !fits {
            return Err(format!("`{word}` is no attribute of {name}"));
        }
        let is_bare = matches!(attribute, Attribute::Flag(_)) && word != "uwtable";
        if is_bare && attribute_form(word).is_some_and(|(.., form)| form != AttributeForm::Flag) {
            return Err(format!("`{word}` needs an argument"));
        }
        if let Attribute::Int("align" | "alignstack", align) = *attribute {
            let fits = align.is_power_of_two() && align <= 1 << 32;
            require(fits, "an alignment is a power of two, up to 2^32")?;
        }
    }
    Ok(())
}

/// Whether LLVM's parser takes a header's attributes. Those of an intrinsic it then replaces.
pub fn are_placed(module: &Module, global: &Global) -> bool {
    let fits = |set: AttrsId, place| placed(&module.attributes[set], place).is_ok();
    global.signature().is_some_and(|signature| {
        let returns_value = module.types[global.ty].parts().next() != Some(TypeId::VOID);
        let has_sret =
            signature.param_attributes.iter().any(|&set| module.attributes[set].has("sret"));
        fits(global.attributes, Place::Function)
            && !(module.attributes[global.attributes].has("builtin") || returns_value && has_sret)
            && fits(signature.result_attributes, Place::Result)
            && signature.param_attributes.iter().all(|&set| fits(set, Place::Parameter))
    })
}

fn compatible(set: &Attributes) -> Checked {
    for group in EXCLUSIVE.iter().filter(|_| set.0.len() > 1) {
        let mut present = group.split(' ').filter(|word| set.has(word));
        if let (Some(first), Some(second)) = (present.next(), present.next()) {
            return Err(format!("`{first}` and `{second}` exclude each other"));
        }
    }
    Ok(())
}

fn value(module: &Module, (set, ty): (AttrsId, TypeId), place: Place) -> Checked {
    let (types, set) = (&module.types, &module.attributes[set]);
    placed(set, place).and(compatible(set))?;
    for attribute in &set.0 {
        let Some(word) = attribute.keyword() else { continue };
        let fits = match word {
            "allocalign" | "signext" | "zeroext" => is_int(types, ty),
            "align" => types.address_space(ty).is_some(),
            "nofpclass" => holds_floats(types, ty),
            "noundef" => ty != TypeId::VOID,
            "range" => match (&types[types.scalar(ty)], set.details(word)) {
                (Type::Int(bits), Some(range)) => range.starts_with(&format!("i{bits} ")),
                _ => false,
            },
            _ => !is_listed(OF_POINTERS, word) || is_pointer(types, ty),
        };
        if !fits {
            return Err(format!("`{word}` does not fit the type of its value"));
        }
        require(!set.has("immarg") || matches!(word, "immarg" | "range"), "`immarg` stands alone")?;
        match attribute {
            Attribute::Type("byval" | "byref" | "inalloca" | "preallocated", pointee) => {
                require(is_sized(module, *pointee), "the type in an attribute must have a size")?;
            }
            Attribute::Int("dereferenceable" | "dereferenceable_or_null", 0) => {
                return Err(format!("`{word}` needs at least one byte"));
            }
            Attribute::Detailed("range", text) => {
                let bounds = numbers(text);
                let is_full = matches!(bounds[..], [low, high] if low == high && low != 0);
                require(!is_full, "only the empty `range`, from 0 to 0, has equal bounds")?;
            }
            Attribute::Detailed("initializes", text) => {
                let bounds = numbers(text);
                let rises = !bounds.is_empty() && bounds.is_sorted_by(|a, b| a < b);
                require(rises, "the ranges of `initializes` must rise, with gaps between them")?;
            }
            _ => {}
        }
    }
    Ok(())
}

/// The numbers among an attribute's details.
pub fn numbers(details: &str) -> Vec<i128> {
    details.split(['(', ')', ',', ' ']).filter_map(|word| word.parse().ok()).collect()
}

fn function(module: &Module, set: &Attributes, params: &[(AttrsId, TypeId)]) -> Checked {
    placed(set, Place::Function).and(compatible(set))?;
    require(!set.has("optnone") || set.has("noinline"), "`optnone` needs `noinline`")?;
    set.0.iter().try_for_each(|attribute| match attribute {
        Attribute::Detailed("allocsize", text) => {
            let indices = numbers(text);
            let names_int =
                |&at: &i128| params.get(at as usize).is_some_and(|it| is_int(&module.types, it.1));
            let fits = indices.iter().all(names_int) && indices.first() != indices.get(1);
            require(fits, "`allocsize` must name different parameters that are integers")
        }
        Attribute::Detailed("allockind", text) => {
            let count = |list| text.split([',', '"']).filter(|it| is_listed(list, it)).count();
            let details = count("uninitialized zeroed aligned");
            let fits = count("alloc realloc free") == 1
                && count("uninitialized zeroed") < 2
                && (count("free") == 0 || details == 0);
            require(fits, "the kinds in `allockind` contradict each other, or name no action")
        }
        Attribute::Detailed("vscale_range", text) => {
            let is_power = |it: i128| it.count_ones() == 1;
            let fits = matches!(numbers(text)[..], [low, high]
                if high == 0 && (low == 0 || is_power(low)) || is_power(low) && is_power(high) && low <= high);
            require(fits, "`vscale_range` needs rising powers of two")
        }
        Attribute::Text { key, value } if !is_valid_text(key, value) => {
            Err(format!("`\"{key}\"` cannot have this value"))
        }
        _ => Ok(()),
    })
}

fn is_valid_text(key: &str, value: &str) -> bool {
    match CHOICES.iter().find(|(keys, _)| is_listed(keys, key)) {
        Some((_, values)) => is_listed(values, value),
        None if key == "target-features" => {
            value.is_empty() || value.split(',').all(|feature| feature.starts_with(['+', '-']))
        }
        None if is_listed(NUMBERS, key) => value.parse::<u32>().is_ok(),
        None if is_listed("denormal-fp-math denormal-fp-math-f32", key) => {
            value.splitn(2, ',').all(|mode| is_listed(DENORMAL_MODES, mode))
        }
        None => true,
    }
}
