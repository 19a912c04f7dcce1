//! The whole graph, or one group, as elements in layers and the wires between them.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::nesting::{Hop, Item, Nesting, Net};
use super::{Point, Rect, Scene};
use crate::graph::Cfg;

/// A finished region, from its own top left.
#[derive(Clone, Default)]
pub struct Drawing {
    pub width: i32,
    pub height: i32,
    pub items: Vec<Rect>,
    /// The path of each hop. Points may repeat.
    pub hops: Vec<Vec<Point>>,
    /// Where nets cross the top and the bottom border.
    pub entries: Vec<(Net, i32)>,
    pub exits: FxHashMap<Net, i32>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Node,
    Group,
    /// A point on the region's top border.
    Entry(Net),
    Exit(Net),
    Lane {
        net: Net,
        upward: bool,
    },
}

/// Whatever takes room in layers.
pub struct Element {
    pub kind: Kind,
    pub width: i32,
    pub height: i32,
    pub layers: RangeInclusive<usize>,
    /// Its left edge.
    pub x: i32,
    /// From the left edge to where its main wire comes in.
    pub anchor: i32,
    /// The wires that leave it.
    pub wires: Vec<usize>,
}

/// A connection from one port to another, for all the hops that run between them.
pub struct Wire {
    pub net: Net,
    pub from: usize,
    pub to: usize,
    pub lane: Option<usize>,
    pub upward: bool,
    pub label_width: i32,
    /// From the left edges of `from` and `to`.
    pub start: i32,
    pub end: i32,
}

pub struct Region {
    /// The items come first.
    pub elements: Vec<Element>,
    pub wires: Vec<Wire>,
    pub wire_of_hop: Vec<usize>,
    pub is_group: bool,
    pub line_height: i32,
    made: FxHashMap<Kind, usize>,
}

impl Element {
    fn new(kind: Kind, width: i32, height: i32) -> Self {
        Self { kind, width, height, layers: 0..=0, x: 0, anchor: 0, wires: vec![] }
    }

    pub fn layer(&self) -> usize {
        *self.layers.start()
    }

    pub fn is_box(&self) -> bool {
        matches!(self.kind, Kind::Node | Kind::Group)
    }
}

impl Wire {
    /// The element that it runs to first.
    pub fn next(&self) -> usize {
        self.lane.unwrap_or(self.to)
    }
}

impl Region {
    /// `drawings` has those of the groups inside.
    pub fn new(scene: &Scene, nesting: &Nesting, index: usize, drawings: &[Drawing]) -> Self {
        let contents = &nesting.regions[index];
        let inner = |item: Option<usize>| match contents.items[item?] {
            Item::Group(group) => Some(&drawings[group + 1]),
            Item::Node(_) => None,
        };
        let element = |item: &Item| match *item {
            Item::Node(node) => {
                Element::new(Kind::Node, scene.nodes[node].width, scene.nodes[node].height)
            }
            Item::Group(group) => {
                let Drawing { width, height, entries, .. } = &drawings[group + 1];
                let anchor = entries.iter().min().map_or(width / 2, |&(_, x)| x);
                Element { anchor, ..Element::new(Kind::Group, *width, *height) }
            }
        };
        let mut region = Self {
            elements: contents.items.iter().map(element).collect(),
            wires: vec![],
            wire_of_hop: vec![],
            is_group: index > 0,
            line_height: scene.line_height,
            made: FxHashMap::default(),
        };
        let mut shared = FxHashMap::default();
        for hop in &contents.hops {
            let net = nesting.nets[hop.edge];
            let from_node = hop.from.is_some() && inner(hop.from).is_none();
            // An edge leaves its node by a port of its own, but a border with all of its net.
            let wire = *shared
                .entry((hop.from, net, from_node.then_some(hop.edge)))
                .or_insert_with(|| {
                    let entries = inner(hop.to).map_or(&[][..], |it| &it.entries);
                    let ports = [
                        inner(hop.from).map_or(0, |it| it.exits[&net]),
                        entries.binary_search_by_key(&net, |it| it.0).map_or(0, |at| entries[at].1),
                    ];
                    region.add_wire(
                        hop,
                        net,
                        ports,
                        if from_node { scene.edges[hop.edge].label_width } else { 0 },
                    )
                });
            region.wire_of_hop.push(wire);
        }
        region
    }

    fn add_wire(&mut self, hop: &Hop, net: Net, [start, end]: [i32; 2], label_width: i32) -> usize {
        let from = hop.from.unwrap_or_else(|| self.element_for(Kind::Entry(net)));
        let to = hop.to.unwrap_or_else(|| self.element_for(Kind::Exit(net)));
        self.elements[from].wires.push(self.wires.len());
        self.wires.push(Wire {
            net,
            from,
            to,
            lane: None,
            upward: hop.upward,
            label_width,
            start,
            end,
        });
        self.wires.len() - 1
    }

    fn element_for(&mut self, kind: Kind) -> usize {
        *self.made.entry(kind).or_insert_with(|| {
            self.elements.push(Element::new(kind, 0, 0));
            self.elements.len() - 1
        })
    }

    pub fn draw(mut self) -> Drawing {
        let graph = self.downward_graph();
        let layer_count = self.assign_layers(&graph);
        self.add_lanes();
        let order = self.order(&graph);
        self.set_ports(&order);
        let width = self.place(&order);
        self.route(width, layer_count)
    }

    /// Element `e` is node `e + 1`. Node 0 leads to all that nothing else does, the entries first.
    fn downward_graph(&self) -> Cfg {
        let wires = self.wires.iter().filter(|wire| !wire.upward);
        let mut is_root = vec![true; self.elements.len()];
        wires.clone().for_each(|wire| is_root[wire.to] = false);
        let mut roots: Vec<_> = (0..self.elements.len()).filter(|&it| is_root[it]).collect();
        roots.sort_by_key(|&root| match self.elements[root].kind {
            Kind::Entry(net) => (false, Some(net)),
            _ => (true, None),
        });
        let edges = wires.map(|wire| (wire.from + 1, wire.to + 1));
        Cfg::new(self.elements.len() + 1, roots.into_iter().map(|root| (0, root + 1)).chain(edges))
    }

    /// Each item goes as high as it can. The borders are the first layer and the last.
    fn assign_layers(&mut self, graph: &Cfg) -> usize {
        let mut layers = vec![0; graph.len()];
        let mut last = 1;
        for node in graph.reverse_post_order().into_iter().skip(1) {
            if self.elements[node.index() - 1].is_box() {
                let above = graph.predecessors(node).iter().map(|it| layers[it.index()]).max();
                layers[node.index()] = above.unwrap_or(0) + 1;
                last = last.max(layers[node.index()] + 1);
            }
        }
        for (element, &layer) in self.elements.iter_mut().zip(&layers[1..]) {
            let layer = if matches!(element.kind, Kind::Exit(_)) { last } else { layer };
            element.layers = layer..=layer;
        }
        last + 1
    }

    fn add_lanes(&mut self) {
        for index in 0..self.wires.len() {
            let Wire { net, from, to, upward, .. } = self.wires[index];
            let (from, to) = (self.elements[from].layer(), self.elements[to].layer());
            let (top, bottom) = if upward { (to, from) } else { (from + 1, to - 1) };
            if top <= bottom {
                let count = self.elements.len();
                let lane = self.element_for(Kind::Lane { net, upward });
                let layers = &mut self.elements[lane].layers;
                *layers = match lane == count {
                    true => top..=bottom,
                    false => top.min(*layers.start())..=bottom.max(*layers.end()),
                };
                self.wires[index].lane = Some(lane);
            }
        }
    }
}
