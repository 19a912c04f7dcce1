//! Draws a graph whose loops are nested groups.
//!
//! A group is laid out on its own, and then stands in its parent as one box, entered at the top and
//! left at the bottom. So a loop's outline holds only its own nodes, and its exits lie below it.
//! Each such *region* goes through the same stages: layer, order, set ports, place, route.
//!
//! An edge that skips layers takes a *lane*: one vertical line, which it shares with the other edges
//! to its target. No stage does work for each layer that an edge passes, so all are near-linear.

mod channels;
mod nesting;
mod order;
mod place;
mod ports;
mod region;
mod skyline;

use nesting::{Item, Nesting};
use region::{Drawing, Region};

pub type Point = [i32; 2];

/// What to draw. Lengths are pixels, and the first node is the entry.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    pub nodes: Vec<SceneNode>,
    /// Where a cycle could be broken at several edges, earlier ones are kept pointing down.
    pub edges: Vec<SceneEdge>,
    /// The parent of each group, which comes before it. Every group has a node in it.
    pub groups: Vec<Option<usize>>,
    /// The height of an edge's label, and of the room at the top of a group.
    pub line_height: i32,
}

#[derive(Clone, Copy, Debug)]
pub struct SceneNode {
    /// A node is made wider if its edges and their labels need it.
    pub width: i32,
    pub height: i32,
    pub group: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
pub struct SceneEdge {
    pub from: usize,
    pub to: usize,
    pub label_width: i32,
    /// Only edges of one style share a line.
    pub style: u8,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rect {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Route {
    /// The corners of a path from the bottom of one node to the top of another.
    pub points: Vec<Point>,
    /// Whether it runs upwards on the way.
    pub back: bool,
    /// Where the label starts, at the middle of its height.
    pub label_at: Point,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    pub width: i32,
    pub height: i32,
    pub nodes: Vec<Rect>,
    pub groups: Vec<Rect>,
    pub routes: Vec<Route>,
}

impl Scene {
    /// What a layout's time and memory grow with: the nodes, the edges, and each crossing of a
    /// group's border.
    pub fn parts(&self) -> usize {
        let crossings = |edge: &SceneEdge| {
            let (mut from, mut to) = (self.nodes[edge.from].group, self.nodes[edge.to].group);
            let mut count = 0;
            // A parent comes before its group, so the later of two is not around the other.
            while from != to {
                (from, to) = (from.max(to).and_then(|later| self.groups[later]), from.min(to));
                count += 1;
            }
            count
        };
        self.nodes.len() + self.edges.len() + self.edges.iter().map(crossings).sum::<usize>()
    }

    pub fn lay_out(&self) -> Layout {
        let nesting = Nesting::new(self);
        let mut drawings = vec![Drawing::default(); nesting.regions.len()];
        for region in (0..drawings.len()).rev() {
            drawings[region] = Region::new(self, &nesting, region, &drawings).draw();
        }
        let mut layout = Layout {
            width: drawings[0].width,
            height: drawings[0].height,
            nodes: vec![Rect::default(); self.nodes.len()],
            groups: vec![Rect::default(); self.groups.len()],
            routes: vec![],
        };
        for (region, drawing) in drawings.iter().enumerate() {
            let [left, top] = layout.origin(region);
            for (item, rect) in nesting.regions[region].items.iter().zip(&drawing.items) {
                let rect = Rect { x: left + rect.x, y: top + rect.y, ..*rect };
                match *item {
                    Item::Node(node) => layout.nodes[node] = rect,
                    Item::Group(group) => layout.groups[group] = rect,
                }
            }
        }
        let route = |edge: usize| {
            let pieces = nesting.paths[edge].iter().flat_map(|&(region, hop)| {
                let [left, top] = layout.origin(region);
                drawings[region].hops[hop].iter().map(move |[x, y]| [left + x, top + y])
            });
            let points = corners(pieces);
            let label_at =
                [points[0][0] + ports::LABEL_GAP, points[0][1] + self.line_height / 2 + 1];
            Route { points, back: nesting.nets[edge].back, label_at }
        };
        layout.routes = (0..self.edges.len()).map(route).collect();
        layout
    }
}

impl Layout {
    fn origin(&self, region: usize) -> Point {
        region.checked_sub(1).map_or([0, 0], |group| [self.groups[group].x, self.groups[group].y])
    }
}

fn corners(points: impl Iterator<Item = Point>) -> Vec<Point> {
    let mut corners: Vec<Point> = vec![];
    for point in points {
        if let [.., a, b] = corners[..]
            && (0..2).any(|axis| a[axis] == b[axis] && b[axis] == point[axis])
        {
            corners.pop();
        }
        if corners.last() != Some(&point) {
            corners.push(point);
        }
    }
    corners
}

#[cfg(test)]
mod tests;
