//! Seeded random functions, for the types and shuffles that tests and kernels seldom have.

use std::fmt::Write;

use fastrand::Rng;

use crate::conformance::TestFile;

const FUNCTIONS: usize = 40;
const LANES: [u32; 12] = [1, 2, 2, 3, 4, 4, 4, 6, 8, 8, 16, 32];
const BITS: [u32; 4] = [8, 16, 32, 64];

#[derive(Clone, Copy, PartialEq)]
struct Shape {
    lanes: u32,
    bits: u32,
}

impl std::fmt::Display for Shape {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "<{} x i{}>", self.lanes, self.bits)
    }
}

struct Body {
    rng: Rng,
    text: String,
    shapes: Vec<Shape>,
}

pub fn module(seed: u64) -> TestFile {
    let mut text = "; RUN: llc -mtriple=armv7a-none-eabi -mattr=+neon\n".to_owned();
    for index in 0..FUNCTIONS {
        let mut body = Body {
            rng: Rng::with_seed(seed << 16 | index as u64),
            text: String::new(),
            shapes: vec![],
        };
        body.fill();
        let _ = writeln!(
            text,
            "define void @f{index}(ptr %in, ptr %out, i32 %n) {{\n{}  ret void\n}}",
            body.text
        );
    }
    let name = format!("generated/{seed}.ll");
    TestFile { path: name.clone().into(), name, release: None, text }
}

impl Body {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn temporary(&mut self, operation: String) -> String {
        let name = format!("%t{}", self.text.len());
        let _ = writeln!(self.text, "  {name} = {operation}");
        name
    }

    fn define(&mut self, shape: Shape, operation: String) -> String {
        let name = format!("%v{}", self.shapes.len());
        let _ = writeln!(self.text, "  {name} = {operation}");
        self.shapes.push(shape);
        name
    }

    /// An earlier value, a constant, or one from memory.
    fn operand(&mut self, shape: Shape) -> String {
        let earlier: Vec<_> =
            (0..self.shapes.len()).filter(|&index| self.shapes[index] == shape).collect();
        match self.rng.u32(..6) {
            0 => format!("splat (i{} {})", shape.bits, self.pick(&[0, 1, -1, 5, 64, -128, 127])),
            1 | 2 if !earlier.is_empty() => format!("%v{}", self.pick(&earlier)),
            _ => {
                let offset = self.rng.u32(..64) * 4;
                let address = self.temporary(format!("getelementptr i8, ptr %in, i32 {offset}"));
                self.define(shape, format!("load {shape}, ptr {address}, align 4"))
            }
        }
    }

    fn fill(&mut self) {
        let shape = Shape { lanes: self.pick(&LANES), bits: self.pick(&BITS) };
        self.define(shape, format!("load {shape}, ptr %in, align 1"));
        for _ in 0..self.rng.u32(1..7) {
            self.step();
        }
        // Storing them all at the end keeps them all alive.
        for (index, shape) in self.shapes.clone().into_iter().enumerate().rev().take(12) {
            let address =
                self.temporary(format!("getelementptr i8, ptr %out, i32 {}", index % 12 * 256));
            let _ = writeln!(self.text, "  store {shape} %v{index}, ptr {address}, align 4");
        }
    }

    fn step(&mut self) {
        let (a, shape) =
            (format!("%v{}", self.shapes.len() - 1), self.shapes[self.shapes.len() - 1]);
        let (b, Shape { lanes, bits }) = (self.operand(shape), shape);
        let (result, operation) = match self.rng.u32(..9) {
            0 | 1 => (
                shape,
                format!(
                    "{} {shape} {a}, {b}",
                    self.pick(&["add", "sub", "mul", "and", "or", "xor"])
                ),
            ),
            2 => {
                let amount =
                    self.temporary(format!("and {shape} {b}, splat (i{bits} {})", bits - 1));
                (shape, format!("{} {shape} {a}, {amount}", self.pick(&["shl", "lshr", "ashr"])))
            }
            3 => {
                let to = Shape { bits: self.pick(&BITS), lanes };
                let extension = self.pick(&["sext", "zext"]);
                let cast = if to.bits > bits {
                    extension
                } else if to.bits < bits {
                    "trunc"
                } else {
                    "bitcast"
                };
                (to, format!("{cast} {shape} {a} to {to}"))
            }
            4 => {
                let predicate = self.pick(&["eq", "ne", "slt", "sge", "ugt", "ule"]);
                let mask = self.temporary(format!("icmp {predicate} {shape} {a}, {b}"));
                let to = Shape { bits: self.pick(&BITS), lanes };
                let (yes, no) = (self.operand(to), self.operand(to));
                (to, format!("select <{lanes} x i1> {mask}, {to} {yes}, {to} {no}"))
            }
            5 => {
                let (from, any) = (
                    self.rng.u32(..lanes),
                    self.temporary(format!("and i32 %n, {}", (1 << lanes.ilog2()) - 1)),
                );
                let lane = self.temporary(format!("extractelement {shape} {b}, i32 {from}"));
                let to = if self.rng.bool() { any } else { self.rng.u32(..lanes).to_string() };
                (shape, format!("insertelement {shape} {a}, i{bits} {lane}, i32 {to}"))
            }
            _ => {
                let to =
                    Shape { lanes: if self.rng.bool() { lanes } else { self.pick(&LANES) }, bits };
                (
                    to,
                    format!(
                        "shufflevector {shape} {a}, {shape} {b}, <{} x i32> <{}>",
                        to.lanes,
                        self.mask(lanes, to.lanes)
                    ),
                )
            }
        };
        self.define(result, operation);
    }

    /// Mostly those that one instruction does.
    fn mask(&mut self, from: u32, lanes: u32) -> String {
        let (kind, start, flip) =
            (self.rng.u32(..7), self.rng.u32(..2 * from), self.pick(&[1, 3, 7, 15]));
        let sources = self.pick(&[from, 2 * from, 2 * from]);
        let mut source = |lane: u32| match kind {
            0 => start,
            1 => start + lane,
            2 => lane ^ flip,
            3 => 2 * lane + start % 2,
            4 => lane / 2 + start % 2 * from / 2 + lane % 2 * from,
            5 => (lane & !1) + start % 2 + lane % 2 * from,
            _ => self.rng.u32(..sources),
        };
        (0..lanes)
            .map(|lane| format!("i32 {}", source(lane) % sources))
            .collect::<Vec<_>>()
            .join(", ")
    }
}
