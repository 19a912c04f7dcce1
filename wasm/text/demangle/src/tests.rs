use super::*;

const ADD: &str = "_ZN11Accumulator3addEi";
const GUARDED: &str = "?guarded@app@@YAHH@Z";
const LAST: &str = "_ZN10names_rust13Ring$LT$T$GT$4last17h0123456789abcdefE";
const LAST_V0: &str = "_RNvMCs1234_10names_rustINtB2_4RingmE4lastB2_";
const GROW: &str = "_ZNSt6vectorIS_IiSaIiEESaIS1_EE17_M_realloc_insertIJRKS1_EEEvN9__gnu_cxx17__normal_iteratorIPS1_S3_EEDpOT_";

#[test]
fn each_scheme_is_read() {
    for (symbol, name) in [
        (ADD, "Accumulator::add(int)"),
        ("__ZN11Accumulator3addEi", "Accumulator::add(int)"),
        ("_Z6clampvIfET_S0_S0_S0_", "clampv<float>(float, float, float)"),
        ("_Z3sumPKii.cold.1", "sum(int const*, int).cold.1"),
        ("_Z1fIiEvT_Q5SmallIS0_E", "f<int>(int)"),
        (GUARDED, "app::guarded(int)"),
        ("??1Lock@@QEAA@XZ", "Lock::~Lock()"),
        (LAST, "names_rust::Ring<T>::last"),
        (LAST_V0, "<names_rust::Ring<u32>>::last"),
        (
            "_ZN4core3ptr25drop_in_place$LT$a..B$GT$17h0123456789abcdefE.exit",
            "core::ptr::drop_in_place<a::B>.exit",
        ),
    ] {
        assert_eq!(readable(symbol).as_deref(), Some(name), "{symbol}");
    }
}

#[test]
fn other_words_stay() {
    for text in
        ["main", "i", "_Zero", "tBX_RET", "_RING", "my_Z3foov", "why?not", "?", "é_", "-f=_Z1fv"]
    {
        assert_eq!(in_text(text), text);
    }
}

#[test]
fn symbols_are_found_in_sentences_and_code() {
    assert_eq!(
        in_text("'_ZN11Accumulator3addEi' inlined into '_Z3sumPKii'."),
        "'Accumulator::add(int)' inlined into 'sum(int const*, int)'."
    );
    assert_eq!(in_text("callq _Z1fv@PLT"), "callq f()@PLT");
    assert_eq!(in_text(&format!("function {GUARDED}: IsSSA")), "function app::guarded(int): IsSSA");
}

#[test]
fn a_long_name_is_shortened_in_its_brackets() {
    assert_eq!(in_text(GROW), "std::vector<…>::_M_realloc_insert<…>(…)");
    let long = format!("Table<{}>::operator<<(int) const", "Key, ".repeat(20));
    assert_eq!(brief(&long), "Table<…>::operator<<(int) const");
}

#[test]
fn a_name_may_be_given_in_part() {
    for (symbol, names) in [
        (ADD, &[ADD, "Accumulator::add(int)", "Accumulator::add", "add", "add( int )"][..]),
        (GUARDED, &["app::guarded(int)", "guarded"]),
        ("_ZNK11Accumulator3getEv", &["get", "Accumulator::get() const"]),
        ("_Z6clampvIfET_S0_S0_S0_", &["clampv", "clampv<float>"]),
        (LAST, &["Ring::last", "names_rust::Ring<T>::last"]),
        (LAST_V0, &["Ring::last", "last"]),
    ] {
        assert!(names.iter().all(|name| is_named(symbol, name)), "{symbol}");
        assert!(
            !["", "dd", "int", "add(float)", "clampv<int>"].iter().any(|it| is_named(symbol, it))
        );
    }
}

#[test]
fn a_symbol_that_stands_for_an_endless_name_is_left_alone() {
    let doublings =
        "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ".chars().map(|it| format!("S_IS{it}_S{it}_E"));
    let symbol = |count| format!("_Z1f1AIiE{}", doublings.clone().take(count).collect::<String>());
    assert!(readable(&symbol(3)).is_some());
    assert_eq!(readable(&symbol(36)), None);
}
