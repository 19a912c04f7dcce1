use super::*;

fn groups_of(regex: &Regex, text: &str) -> Option<String> {
    let found = regex.find(text.as_bytes(), 0, &mut Fuel::for_text(text.len())).unwrap()?;
    let group = |number| found.group(number).map_or("-", |span| &text[span]);
    Some((0..=regex.groups()).map(group).collect::<Vec<_>>().join("|"))
}

fn groups(pattern: &str, text: &str) -> Option<String> {
    groups_of(&Regex::gnu(pattern, Syntax::Extended, false).unwrap(), text)
}

#[test]
fn the_longest_match_wins_whatever_the_order_of_branches() {
    assert_eq!(groups("r1|r12", "add r12").unwrap(), "r12");
    assert_eq!(groups("(r1|r12)(.*)", "add r12, r3").unwrap(), "r12, r3|r12|, r3");
    assert_eq!(groups("(a|ab)(c|bcd)", "abcd").unwrap(), "abcd|a|bcd");
}

#[test]
fn a_repeated_group_keeps_its_last_round() {
    assert_eq!(groups("(aa|a)*", "aaa").unwrap(), "aaa|a");
    assert_eq!(groups("((a)|(b))+c", "xbbc").unwrap(), "bbc|b|-|b");
}

#[test]
fn back_references_make_earlier_parts_give_way() {
    assert_eq!(groups(r"(r[0-9]+).*, \1$", "r12, r1").unwrap(), "r12, r1|r1");
    assert_eq!(groups(r"(a|b)+\1", "abb").unwrap(), "abb|b");
}

#[test]
fn only_classes_cross_lines() {
    assert_eq!(groups("a.b|a[^x]b", "a\nb"), None);
    assert_eq!(groups("a$[[:space:]]^bcd", "x\na\nbcd").unwrap(), "a\nbcd");
}

#[test]
fn llvm_has_no_shorthands() {
    let find =
        |pattern: &str, text| groups_of(&Regex::new(pattern.as_bytes(), false).unwrap(), text);
    assert_eq!(find(r"\d+", "12 dd").unwrap(), "dd");
    assert_eq!(find(r"[[a]+", "x[a[").unwrap(), "[a[");
    assert_eq!(find(r"[]\-]+{", r"x]\-{").unwrap(), r"]\-{");
}

#[test]
fn basic_syntax_swaps_the_escapes() {
    let find = |pattern, text| groups_of(&Regex::gnu(pattern, Syntax::Basic, false).unwrap(), text);
    assert_eq!(find(r"f(\(a\|b\)\+)", "f(ab)").unwrap(), "f(ab)|b");
    assert_eq!(find(r"^*a^$b\W*\bc$", "*a^$b, c").unwrap(), "*a^$b, c");
}

#[test]
fn faults_are_named() {
    let fault = |pattern: &str| Regex::new(pattern.as_bytes(), false).unwrap_err();
    assert_eq!(fault("a**"), "repetition-operator operand invalid");
    assert_eq!(fault("(a"), "parentheses not balanced");
    assert_eq!(fault("a|"), "empty (sub)expression");
    assert_eq!(fault("a{2,1}"), "invalid repetition count(s)");
    assert_eq!(fault(&"(".repeat(100_000)), "parentheses nest more than 64 deep");
}

#[test]
fn wildcards_take_linear_time_and_worse_patterns_run_out_of_fuel() {
    let text = "a".repeat(20_000);
    let find = |pattern: &str| {
        let regex = Regex::new(pattern.as_bytes(), false).unwrap();
        regex.find(text.as_bytes(), 0, &mut Fuel(text.len() * 40)).map(|found| found.is_some())
    };
    assert_eq!(find(".*a.+a.*[bc]"), Ok(false));
    assert_eq!(find(r"(a*)(a*)(a*)[bc]\1"), Err(OutOfFuel));
}
