//! The registers that values compete for, as *cells*: one for each that does not overlap another.

use std::collections::HashMap;

use passlens_isa::{PhysReg, RegClass, SubRegIndex, Target};
use passlens_targets::{RegisterFile, toolkit};

/// A bit for each cell.
pub type Cells = u128;

/// Some parts of a value: the number of each, and whether all of it is meant.
pub type Touched = Vec<(usize, bool)>;

pub fn each(cells: Cells) -> impl Iterator<Item = usize> {
    let rests = std::iter::successors(Some(cells), |&rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}

pub struct Files {
    pub cells: Vec<(PhysReg, &'static RegisterFile)>,
    /// By register.
    taken: Vec<Cells>,
    shapes: HashMap<RegClass, Shape>,
}

/// What a value of some class takes.
pub struct Shape {
    pub class: RegClass,
    /// The members that the allocator may use.
    members: Vec<PhysReg>,
    /// All that they take.
    pub cells: Cells,
    /// Of each of its cells: 2, or 1 where two values can share a cell, as ARM's S registers do.
    pub halves: u32,
    /// The number of its cells. A tuple has several.
    pub parts: usize,
}

impl Files {
    pub fn new(target: Target, is_usable: impl Fn(PhysReg) -> bool) -> Self {
        let (mut cells, mut by_unit) = (vec![], vec![0; target.unit_count()]);
        for file in toolkit(target).register_files() {
            let mut members = file.class.members().to_vec();
            members.sort_by_key(|reg| reg.encoding());
            for reg in members.into_iter().filter(|&reg| is_usable(reg)) {
                let is_new = reg.units().iter().all(|unit| by_unit[unit.index()] == 0);
                if is_new && cells.len() < Cells::BITS as usize {
                    reg.units().iter().for_each(|unit| by_unit[unit.index()] = 1 << cells.len());
                    cells.push((reg, file));
                }
            }
        }
        let taken = |reg: PhysReg| reg.units().iter().fold(0, |all, it| all | by_unit[it.index()]);
        let taken = target.regs().map(taken).collect();
        let mut files = Self { cells, taken, shapes: HashMap::new() };
        let shapes = target.classes().filter_map(|it| Some((it, files.measure(it, &is_usable)?)));
        files.shapes = shapes.collect();
        files
    }

    fn measure(&self, class: RegClass, is_usable: impl Fn(PhysReg) -> bool) -> Option<Shape> {
        let members = class.members().iter().copied();
        let members: Vec<_> =
            members.filter(|&it| self.taken_by(it) != 0 && is_usable(it)).collect();
        let first = *members.first()?;
        let taken = self.taken_by(first);
        let is_shared = members.iter().any(|&it| self.taken_by(it) == taken && !it.overlaps(first));
        let is_half = is_shared && class.bits() * 2 == self.file_of(taken).class.bits();
        Some(Shape {
            class,
            cells: members.iter().fold(0, |all, &member| all | self.taken_by(member)),
            halves: if is_half { 1 } else { 2 },
            parts: taken.count_ones() as usize,
            members,
        })
    }

    /// None for a reserved register.
    pub fn taken_by(&self, reg: PhysReg) -> Cells {
        reg.target().map_or(0, |_| self.taken[reg.index()])
    }

    pub fn shape(&self, class: RegClass) -> Option<&Shape> {
        self.shapes.get(&class)
    }

    /// That of the first of some cells.
    pub fn file_of(&self, cells: Cells) -> &'static RegisterFile {
        self.cells[cells.trailing_zeros() as usize].1
    }

    /// All cells of that file.
    pub fn whole(&self, cells: Cells) -> Cells {
        let class = self.file_of(cells).class;
        let all = self.cells.iter().enumerate().filter(|(_, cell)| cell.1.class == class);
        all.fold(0, |all, (cell, _)| all | 1 << cell)
    }

    /// The cells of a register in the order of its parts. A tuple may wrap around its file's end.
    pub fn parts_of(&self, reg: PhysReg) -> Vec<usize> {
        let mut cells: Vec<_> = each(self.taken_by(reg)).collect();
        let first = |part: &PhysReg| self.taken_by(*part).count_ones() == 1;
        let start = reg.sub_regs().iter().copied().find(first).map(|part| self.taken_by(part));
        let position = cells.iter().position(|&cell| start == Some(1 << cell));
        cells.rotate_left(position.unwrap_or(0));
        cells
    }

    pub fn touched(&self, shape: &Shape, index: Option<SubRegIndex>) -> Touched {
        let whole = shape.members[0];
        let named = index.and_then(|index| whole.sub_reg(index)).unwrap_or(whole);
        let covers = |cell: usize| {
            let mut units =
                whole.units().iter().filter(|it| self.cells[cell].0.units().contains(it));
            units.all(|unit| named.units().contains(unit))
        };
        let parts = self.parts_of(whole).into_iter().enumerate();
        let parts = parts.filter(|(_, cell)| self.taken_by(named) >> cell & 1 != 0);
        parts.map(|(part, cell)| (part, covers(cell))).collect()
    }

    /// The cells in which a value of this shape outlasts something that clobbers registers.
    pub fn spared(&self, shape: &Shape, clobbers: impl Fn(PhysReg) -> bool) -> Cells {
        let members = shape.members.iter().filter(|&&member| !clobbers(member));
        members.fold(0, |all, &member| all | self.taken_by(member))
    }
}
