//! Spreads the ends of wires along the top and the bottom of each node.

use super::order::Order;
use super::region::{Kind, Region};

/// Between a wire and its label.
pub const LABEL_GAP: i32 = 4;
const PORT_GAP: i32 = 16;
/// Between the outermost port and the node's corner.
const CORNER: i32 = 10;

impl Region {
    pub fn set_ports(&mut self, order: &Order) {
        let mut ranks = vec![0; self.elements.len()];
        for (rank, &element) in order.elements.iter().enumerate() {
            ranks[element] = rank;
        }
        let mut incoming = vec![vec![]; self.elements.len()];
        for (index, wire) in self.wires.iter().enumerate() {
            incoming[wire.to].push(index);
        }
        for (node, incoming) in incoming.iter().enumerate() {
            if self.elements[node].kind != Kind::Node {
                continue;
            }
            let reach = self
                .spread_starts(node, order.main_wires[node], &ranks)
                .max(self.spread_ends(incoming, &ranks));
            let element = &mut self.elements[node];
            element.width = element.width.max(2 * (reach + CORNER));
            element.anchor = element.width / 2;
            element.wires.iter().for_each(|&wire| self.wires[wire].start += element.anchor);
            incoming.iter().for_each(|&wire| self.wires[wire].end += element.anchor);
        }
    }

    /// Sets offsets from the node's middle, with room for labels. Returns how far they reach.
    fn spread_starts(&mut self, node: usize, main: Option<usize>, ranks: &[usize]) -> i32 {
        let mut wires = self.elements[node].wires.clone();
        wires.sort_by_key(|&wire| ranks[self.wires[wire].next()]);
        let (mut next, mut last) = (0, 0);
        for &wire in &wires {
            last = next;
            self.wires[wire].start = next;
            next += self.wires[wire].label_width + PORT_GAP;
        }
        let middle = main.map_or(last / 2, |wire| self.wires[wire].start);
        wires.iter().for_each(|&wire| self.wires[wire].start -= middle);
        middle.max(next - PORT_GAP - middle)
    }

    /// One port for each net: those that come up first, as their lanes are on the left.
    fn spread_ends(&mut self, incoming: &[usize], ranks: &[usize]) -> i32 {
        let mut nets = vec![];
        for wire in incoming.iter().map(|&wire| &self.wires[wire]) {
            if !nets.iter().any(|&(_, net)| net == wire.net) {
                nets.push((ranks[wire.lane.unwrap_or(wire.from)], wire.net));
            }
        }
        nets.sort_unstable_by_key(|&(rank, net)| (!net.back, rank, net));
        let main = nets.iter().position(|(_, net)| !net.back).unwrap_or(0) as i32;
        let mut reach = 0;
        for &wire in incoming {
            let wire = &mut self.wires[wire];
            let position = nets.iter().take_while(|&&(_, net)| net != wire.net).count() as i32;
            wire.end = (position - main) * PORT_GAP;
            reach = reach.max(wire.end.abs());
        }
        reach
    }
}
