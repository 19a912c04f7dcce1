//! Gives each element its x: one sweep pushes elements clear of those on their left, and one back
//! pulls parents over the children that were pushed.

use super::order::{Order, Wish};
use super::region::{Element, Kind, Region};
use super::skyline::Skyline;

const BOX_MARGIN: i32 = 14;
const LANE_MARGIN: i32 = 6;
/// Between a region's border and the margins of what is in it.
const PADDING: i32 = 6;
/// Where a lane that goes up waits until its loop has been placed.
const FAR_LEFT: i32 = i32::MIN / 2;

impl Element {
    fn margin(&self) -> i32 {
        if self.is_box() { BOX_MARGIN } else { LANE_MARGIN }
    }

    fn span(&self) -> (i32, i32) {
        (*self.layers.start() as i32, *self.layers.end() as i32)
    }

    fn anchor_x(&self) -> i32 {
        self.x + self.anchor
    }

    /// What the code after it lines up with.
    fn axis(&self) -> i32 {
        self.x + if self.kind == Kind::Group { self.width / 2 } else { self.anchor }
    }
}

impl Region {
    /// Returns the region's width.
    pub fn place(&mut self, order: &Order) -> i32 {
        self.push_right(order);
        self.pull_right(order);
        let left = self.elements.iter().map(|it| it.x - it.margin()).min().unwrap_or(0) - PADDING;
        self.elements.iter_mut().for_each(|element| element.x -= left);
        self.elements.iter().map(|it| it.x + it.width + it.margin()).max().unwrap_or(0) + PADDING
    }

    fn push_right(&mut self, order: &Order) {
        let mut skyline = Skyline::default();
        let mut fan_places = vec![0; self.elements.len()];
        for &index in &order.elements {
            let element = &self.elements[index];
            let wanted = match order.wishes[index] {
                Wish::Anywhere if matches!(element.kind, Kind::Lane { .. }) => FAR_LEFT,
                Wish::Anywhere => 0,
                Wish::BelowPort(wire) => self.way_down(wire, index) - element.anchor,
                Wish::BelowElement(above) => self.elements[above].anchor_x() - element.anchor,
                Wish::InFan => fan_places[index],
            };
            let clear =
                skyline.highest(element.span()).map_or(wanted, |edge| edge + element.margin());
            let element = &mut self.elements[index];
            element.x = wanted.max(clear);
            skyline.set(element.span(), element.x + element.width + element.margin());

            let room = |&child: &usize| self.elements[child].width + 2 * BOX_MARGIN;
            let mut left =
                self.elements[index].axis() - order.fans[index].iter().map(room).sum::<i32>() / 2;
            for child in &order.fans[index] {
                fan_places[*child] = left + BOX_MARGIN;
                left += room(child);
            }
        }
    }

    /// The x at which a wire comes down to one of its elements.
    fn way_down(&self, wire: usize, element: usize) -> i32 {
        let wire = &self.wires[wire];
        let lane = wire.lane.filter(|&lane| lane != element);
        lane.map_or(self.elements[wire.from].x + wire.start, |lane| self.elements[lane].x)
    }

    /// The skyline holds left edges, negated, so that the highest is the nearest.
    fn pull_right(&mut self, order: &Order) {
        let mut skyline = Skyline::default();
        for &index in order.elements.iter().rev() {
            let element = &self.elements[index];
            let limit = skyline
                .highest(element.span())
                .map(|edge| -edge - element.margin() - element.width);
            let wanted = match element.kind {
                Kind::Lane { upward: true, .. } => limit,
                _ => self.shift_over_children(index, order).map(|shift| element.x + shift),
            };
            let element = &mut self.elements[index];
            if let Some(wanted) = wanted {
                element.x = element.x.max(wanted.min(limit.unwrap_or(wanted)));
            }
            skyline.set(element.span(), element.margin() - element.x);
        }
    }

    fn shift_over_children(&self, index: usize, order: &Order) -> Option<i32> {
        let element = &self.elements[index];
        if let [first, .., last] = order.fans[index][..] {
            let (first, last) = (&self.elements[first], &self.elements[last]);
            return Some((first.x + last.x + last.width) / 2 - element.axis());
        }
        let main = order.main_wires[index]?;
        let next = self.wires[main].next();
        let hangs_from_it = matches!(order.wishes[next], Wish::BelowPort(wire) if wire == main);
        hangs_from_it.then(|| self.elements[next].anchor_x() - self.way_down(main, next))
    }
}
