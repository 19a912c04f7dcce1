use super::*;

/// Links like this one are in people's bug reports: it must decode for ever.
const VERSION_1: &str =
    "v=1&src=eJw7vFIvN7OIKy8xN9VKIY0rKT-l0kqhhktBISlJz8CKCwCxHQmM&fn=a+b%26c&tab=graph";

#[test]
fn a_version_1_link_keeps_decoding() {
    let link = decode(VERSION_1).unwrap();
    assert_eq!(link.name, "é.mir");
    assert_eq!(link.text, "name: f\nbody: |\n  bb.0:\n");
    assert_eq!(link.view, [("fn".into(), "a b&c".into()), ("tab".into(), "graph".into())]);
}

#[test]
fn any_text_comes_back() {
    let mut random = fastrand::Rng::with_seed(1);
    for length in 0..200 {
        let text: String = (0..length).map(|_| random.char(..)).collect();
        let link = decode(&encode("two\nlines", &text).unwrap()).unwrap();
        assert_eq!((link.name.as_str(), link.text), ("two lines", text));
    }
}

#[test]
fn a_second_file_comes_back_and_is_no_part_of_the_view() {
    let fragment = encode("a.ll", "one").unwrap() + &encode_second("b.ll", "two").unwrap();
    let link = decode(&format!("fn=f&{fragment}")).unwrap();
    assert_eq!(link.second, Some(("b.ll".into(), "two".into())));
    assert_eq!(link.view, [("fn".into(), "f".into())]);
    assert_eq!(decode(&fragment[..fragment.len() - 1]), Err(LinkError::Damaged));
}

#[test]
fn a_link_cut_short_anywhere_is_damaged() {
    let fragment = encode("a.ll", "define void @f() {\n  ret void\n}\n").unwrap();
    for end in "v=1&src=".len()..fragment.len() {
        assert_eq!(decode(&fragment[..end]), Err(LinkError::Damaged), "cut at {end}");
    }
}

#[test]
fn other_versions_and_other_fragments_are_named() {
    assert_eq!(decode("v=2&data=AAAA"), Err(LinkError::UnknownVersion(2)));
    assert_eq!(decode("section-3"), Err(LinkError::NotALink));
    assert_eq!(decode("v=1&fn=f"), Err(LinkError::NotALink));
}

#[test]
fn text_past_the_limit_is_refused_both_ways() {
    let text = "\n".repeat(MAX_TEXT_BYTES + 1);
    assert_eq!(encode("", &text), Err(LinkError::TooLarge));
    let bomb = BASE64.encode(compress_to_vec_zlib(text.as_bytes(), 1));
    assert_eq!(decode(&format!("v=1&src={bomb}")), Err(LinkError::TooLarge));
}
