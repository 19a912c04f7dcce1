//! The registers that we find live on entry to each block of RISC-V code, against LLVM's lists.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use passlens_analysis::{Budget, Liveness};
use passlens_isa::{PhysReg, RegUnit};
use passlens_mir::{Function, ReadOptions};

use super::{Case, Figure, Setting, Suite};
use crate::oracle;

pub const SUITES: &[Suite] = &[Suite { name: "riscv-live-ins", run }];

/// Floats of two widths, and vectors in groups, make registers overlap. Calls clobber them.
const SOURCE: &str = "
double g(double);
float narrow(float *p, int n, double scale) {
  float sum = 0;
  for (int i = 0; i < n; i++) sum += p[i] > 0 ? (float)g(scale) : p[i];
  return sum;
}
void widen(long long *restrict out, short *restrict in, int n, int k) {
  for (int i = 0; i < n; i++) out[i] = (long long)in[i] * k + i;
}
int count(signed char *p, int n, int limit) {
  int found = 0;
  for (int i = 0; i < n; i++) found += p[i] > limit;
  return found;
}
double pick(int which, float a, double b, _Float16 c) {
  switch (which) {
  case 0: return a;
  case 1: return g(b) + a;
  case 2: return c * c;
  case 7: return g(a) * g(b);
  default: return b;
  }
}
";
const MACHINES: [(&str, &str); 4] = [
    ("riscv64", "rv64gcv_zfh"),
    ("riscv64", "rv64imac"),
    ("riscv32", "rv32gcv"),
    ("riscv32", "rv32imac_zdinx"),
];

fn run(_: &Setting) -> Result<Vec<Figure>> {
    let mut cases = vec![];
    for ((triple, architecture), level) in MACHINES.into_iter().flat_map(|it| [(it, 1), (it, 3)]) {
        let line = format!(
            "--target={triple} -march={architecture} -O{level} -S -mllvm -stop-after=virtregrewriter,1 -xc - -o -"
        );
        let args: Vec<_> = line.split(' ').collect();
        let mir = oracle::tool("clang")?.run(&args, SOURCE)?.ok().context("clang failed")?;
        let (file, diagnostics) = passlens_mir::read(&mir, &ReadOptions::default());
        anyhow::ensure!(diagnostics.is_empty(), "{architecture}: {diagnostics:?}");
        for function in &file.functions {
            cases.extend(judge(&format!("{architecture} -O{level} @{}", function.name), function)?);
        }
    }
    Ok(vec![Figure::new("blocks whose live registers are LLVM's", cases).of_at_least(100)])
}

/// One case for each block. LLVM does not list reserved registers.
fn judge(name: &str, function: &Function) -> Result<Vec<Case>> {
    let budget = Budget::new(usize::MAX);
    let liveness = Liveness::new(function, &budget).ok().context("over budget")?;
    let of_block = |&block| {
        let ours = liveness.on_entry(block).into_iter().filter_map(|reg| reg.phys());
        let ours: Vec<_> = ours.filter(|reg| !reg.is_always_reserved()).collect();
        let listed: Vec<_> = function[block].live_ins.iter().map(|live_in| live_in.reg).collect();
        let fault = format!("LLVM lists {listed:?}, we find {ours:?}");
        let name = format!("{name} {}", function[block].label());
        Case::new(name, (units(&ours) == units(&listed)).then_some(()).ok_or(fault))
    };
    Ok(function.blocks().iter().map(of_block).collect())
}

fn units(regs: &[PhysReg]) -> BTreeSet<RegUnit> {
    regs.iter().flat_map(|reg| reg.units()).copied().collect()
}
