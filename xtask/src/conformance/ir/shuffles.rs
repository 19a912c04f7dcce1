//! Generates loads and stores that are interleaved, or nearly.

use std::fmt::Write;

use fastrand::Rng;

use crate::conformance::{Setting, TestFile};

const FUNCTIONS: u32 = 60;

pub fn tests(setting: &Setting) -> Vec<TestFile> {
    let file = |seed| {
        let mut random = Rng::with_seed(seed);
        let text = (0..FUNCTIONS).map(|number| function(&mut random, number)).collect();
        TestFile {
            name: format!("generated/shuffles-{seed}.ll"),
            path: "".into(),
            release: None,
            text,
        }
    };
    (0..if setting.full { 20 } else { 3 })
        .map(file)
        .filter(|test| setting.wants(&test.name))
        .collect()
}

pub fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

pub fn mask(lanes: impl Iterator<Item = Option<u32>>) -> String {
    let lane = |lane: Option<u32>| lane.map_or("i32 poison".into(), |lane| format!("i32 {lane}"));
    let lanes: Vec<_> = lanes.map(lane).collect();
    format!("<{} x i32> <{}>", lanes.len(), lanes.join(", "))
}

fn function(random: &mut Rng, number: u32) -> String {
    let element = pick(random, &["i8", "i16", "i32", "i32", "float", "half", "i64", "ptr"]);
    let (factor, lanes) = (random.u32(2..=5), pick(random, &[2, 4, 4, 8, 8, 12, 16]));
    let access = pick(random, &["", "", "", "", "", "", "volatile "]);
    let align = pick(random, &[1, 2, 4, 4, 16]);
    let wide = format!("<{} x {element}>", lanes * factor);
    let mut text = format!("define void @f{number}(ptr %p, ptr %q, {wide} %a, {wide} %b) {{\n");
    if random.bool() {
        _ = writeln!(text, "  %v = load {access}{wide}, ptr %p, align {align}");
        text += &readers(random, element, factor, lanes);
    } else {
        let starts: Vec<_> = (0..factor).map(|_| random.u32(..=lanes * (2 * factor - 1))).collect();
        // LLVM reads beyond the mask when a later instruction starts on a poison lane.
        let lane = |at| {
            Some(starts[(at % factor) as usize] + at / factor)
                .filter(|_| at / factor % 2 == 0 || random.u8(..8) > 0)
        };
        _ = writeln!(
            text,
            "  %v = shufflevector {wide} %a, {wide} %b, {}",
            mask((0..lanes * factor).map(lane))
        );
        _ = writeln!(text, "  store {access}{wide} %v, ptr %p, align {align}");
    }
    text + "  ret void\n}\n"
}

fn readers(random: &mut Rng, element: &str, factor: u32, lanes: u32) -> String {
    let (wide, mut text) = (format!("<{} x {element}>", lanes * factor), String::new());
    for number in 0..random.u32(1..=factor) {
        let mut source = "%v".to_owned();
        if element.starts_with('i') && random.u8(..4) == 0 {
            source = format!("%sum{number}");
            _ = writeln!(text, "  {source} = add nsw {wide} %v, {}", pick(random, &["%a", "%v"]));
        }
        let field = random.u32(..factor);
        let lane = |at| Some(field + at * factor).filter(|_| random.u8(..8) > 0);
        _ = writeln!(
            text,
            "  %f{number} = shufflevector {wide} {source}, {wide} poison, {}",
            mask((0..lanes).map(lane))
        );
        _ = writeln!(text, "  store volatile <{lanes} x {element}> %f{number}, ptr %q");
    }
    if random.u8(..4) == 0 {
        _ = writeln!(text, "  %e = extractelement {wide} %v, i32 {}", random.u32(..lanes * factor));
        _ = writeln!(text, "  store volatile {element} %e, ptr %q");
    }
    text
}
