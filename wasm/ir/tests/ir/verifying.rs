use crate::complaints;

fn check(body: &str, expected: &str) {
    let found = complaints(&format!("define void @f(i1 %c, <2 x i8> %v) {{\nentry:\n{body}\n}}"));
    assert!(found.contains(expected) && found.lines().count() == 1, "{body}\n{found}");
}

#[test]
fn types_are_checked() {
    check("ret i1 %c", "3:1: error: the value must have the function's result type: `ret i1 %c`");
    for (inst, rule) in [
        ("fadd i1 %c, %c", "must be floats"),
        ("zext i1 %c to <2 x i8>", "cannot convert"),
        ("bitcast <2 x i8> %v to i32", "cannot convert"),
        ("select i1 %c, i8 0, i16 0", "the type of the result"),
        ("insertelement <2 x i8> %v, i16 0, i32 0", "must fit the vector"),
        ("shufflevector <2 x i8> %v, <2 x i8> %v, <1 x i32> <i32 4>", "names a lane"),
        ("load i8, i1 %c", "must be a pointer"),
    ] {
        check(&format!("{inst}\nret void"), rule);
    }
}

#[test]
fn definitions_must_dominate_their_uses() {
    check(
        "%a = xor i1 %b, %c\n%b = xor i1 %c, %c\nret void",
        "3:1: error: an operand's definition does not dominate",
    );
    let diamond =
        "br i1 %c, label %side, label %join\nside:\n%x = xor i1 %c, %c\nbr label %join\njoin:\n";
    check(&format!("{diamond}%y = xor i1 %x, %c\nret void"), "does not dominate");
    check(
        &format!("{diamond}%y = phi i1 [%x, %entry], [%x, %side]\nret void"),
        "does not dominate",
    );
    check(&format!("{diamond}%y = phi i1 [%x, %side]\nret void"), "one entry for each edge");
    check("br label %entry", "nothing may branch to the entry block");
}

#[test]
fn unreachable_code_may_use_anything() {
    assert_eq!(
        complaints("define void @f() {\nret void\ndead:\n%x = add i8 %x, 1\nret void\n}"),
        ""
    );
}
