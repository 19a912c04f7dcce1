//! Routes wires through the channels between layers, and so finds each layer's y.
//!
//! In one channel, the wires of a net to one element make a *bus*: one horizontal line, on a track
//! that no bus near it has.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::nesting::Net;
use super::region::{Drawing, Kind, Region, Wire};
use super::skyline::Skyline;
use super::{Point, Rect};

const TRACK_GAP: i32 = 8;
/// Lines closer than this read as one.
const NEAR: i32 = 4;
const ABOVE_TRACKS: i32 = 10;
/// Room for an arrow's head.
const BELOW_TRACKS: i32 = 14;

#[derive(Default)]
struct Bus {
    channel: usize,
    /// Where lines leave it upwards, and downwards.
    tops: Vec<i32>,
    bottoms: Vec<i32>,
    track: i32,
}

#[derive(Default)]
struct Buses {
    all: Vec<Bus>,
    by_target: FxHashMap<(usize, usize, Net), usize>,
    /// By channel and x.
    by_top: BTreeMap<(usize, i32), usize>,
}

impl Bus {
    fn span(&self) -> (i32, i32) {
        let all = || self.tops.iter().chain(&self.bottoms).copied();
        (all().min().unwrap_or(0), all().max().unwrap_or(0))
    }

    /// Of two buses that go the same way, the one that starts further along is above.
    fn precedence(&self) -> (u8, i32) {
        let (left, right) = self.span();
        match (&self.tops[..], &self.bottoms[..]) {
            (_, []) => (0, right - left),
            ([], _) => (3, left - right),
            (_, [bottom, ..]) if bottom - left > right - bottom => (1, -left),
            _ => (2, right),
        }
    }
}

impl Buses {
    fn of(&mut self, channel: usize, target: usize, net: Net) -> usize {
        *self.by_target.entry((channel, target, net)).or_insert_with(|| {
            self.all.push(Bus { channel, ..Bus::default() });
            self.all.len() - 1
        })
    }

    /// Returns the number of tracks in each channel.
    fn assign_tracks(&mut self, channels: usize) -> Vec<i32> {
        let mut skylines: Vec<_> = (0..channels).map(|_| Skyline::default()).collect();
        let mut counts = vec![0; channels];
        for (index, bus) in self.all.iter().enumerate() {
            self.by_top.extend(bus.tops.iter().map(|&x| ((bus.channel, x), index)));
        }
        for index in self.top_down() {
            let bus = &mut self.all[index];
            let (left, right) = bus.span();
            if left < right {
                let span = (left - NEAR, right + NEAR);
                bus.track = skylines[bus.channel].highest(span).map_or(0, |track| track + 1);
                skylines[bus.channel].set(span, bus.track);
                counts[bus.channel] = counts[bus.channel].max(bus.track + 1);
            }
        }
        counts
    }

    /// Where a line comes down to one bus at the x where another leaves downwards, the first must
    /// be above, or the two would read as one line.
    fn top_down(&self) -> Vec<usize> {
        let mut stack: Vec<_> = (0..self.all.len()).map(|index| (index, false)).collect();
        stack.sort_by_cached_key(|&(index, _)| Reverse((self.all[index].precedence(), index)));
        let (mut order, mut is_seen) = (vec![], vec![false; self.all.len()]);
        while let Some((index, is_ready)) = stack.pop() {
            let Bus { channel, ref bottoms, .. } = self.all[index];
            if is_ready {
                order.push(index);
            } else if !std::mem::replace(&mut is_seen[index], true) {
                stack.push((index, true));
                let above = bottoms.iter().flat_map(|&x| self.tops_near(channel, x));
                stack.extend(above.map(|(_, bus)| (bus, false)));
            }
        }
        order
    }

    /// With their buses.
    fn tops_near(&self, channel: usize, x: i32) -> impl Iterator<Item = (i32, usize)> {
        let near = self.by_top.range((channel, x - NEAR + 1)..(channel, x + NEAR));
        near.map(|(&(_, x), &bus)| (x, bus))
    }

    /// Two lines that trade places cannot both be above. The x for the upper one to pass by at.
    fn detour(&self, bus: usize, x: i32) -> Option<i32> {
        let Bus { channel, track, .. } = self.all[bus];
        let mut in_the_way =
            self.tops_near(channel, x).filter(|&(_, it)| self.all[it].track > track);
        in_the_way.next().map(|(x, _)| x + NEAR)
    }
}

impl Region {
    pub fn route(&self, width: i32, layer_count: usize) -> Drawing {
        let mut buses = Buses::default();
        let buses_of_wire: Vec<_> =
            self.wires.iter().map(|wire| self.join_buses(wire, &mut buses)).collect();
        let (layer_tops, first_tracks) = self.stack_layers(&buses.assign_tracks(layer_count - 1));
        let track =
            |bus: usize| first_tracks[buses.all[bus].channel] + buses.all[bus].track * TRACK_GAP;
        let descent = |bus: usize, x: i32| match buses.detour(bus, x) {
            Some(aside) => {
                let past = layer_tops[buses.all[bus].channel + 1] - BELOW_TRACKS + NEAR;
                [[aside, track(bus)], [aside, past], [x, past]]
            }
            None => [[x, track(bus)]; 3],
        };
        let path = |&index: &usize| -> Vec<Point> {
            let wire = &self.wires[index];
            let (from, to) = (&self.elements[wire.from], &self.elements[wire.to]);
            let [start, middle, end] = self.columns(wire);
            let [first, second] = buses_of_wire[index];
            let mut points =
                vec![[start, layer_tops[from.layer()] + from.height], [start, track(first)]];
            if wire.upward {
                points.push([middle, track(first)]);
                points.extend(descent(second, middle).into_iter().rev());
            } else if wire.lane.is_some() {
                points.extend(descent(first, middle));
                points.push([middle, track(second)]);
            }
            points.extend(descent(second, end));
            points.push([end, layer_tops[to.layer()]]);
            points
        };
        let mut drawing = Drawing {
            width,
            height: layer_tops[layer_count - 1],
            hops: self.wire_of_hop.iter().map(path).collect(),
            ..Drawing::default()
        };
        for it in &self.elements {
            match it.kind {
                Kind::Node | Kind::Group => {
                    drawing.items.push(Rect {
                        x: it.x,
                        y: layer_tops[it.layer()],
                        width: it.width,
                        height: it.height,
                    });
                }
                Kind::Entry(net) => drawing.entries.push((net, it.x)),
                Kind::Exit(net) => drawing.exits.extend([(net, it.x)]),
                Kind::Lane { .. } => {}
            }
        }
        drawing.entries.sort_unstable();
        drawing
    }

    /// The x of a wire's start, of its lane if it has one, and of its end.
    fn columns(&self, wire: &Wire) -> [i32; 3] {
        let end = self.elements[wire.to].x + wire.end;
        [
            self.elements[wire.from].x + wire.start,
            wire.lane.map_or(end, |lane| self.elements[lane].x),
            end,
        ]
    }

    /// Returns the bus below the wire's start and the one above its end, which may be the same.
    fn join_buses(&self, wire: &Wire, buses: &mut Buses) -> [usize; 2] {
        let [start, middle, end] = self.columns(wire);
        let first = buses.of(self.elements[wire.from].layer(), wire.next(), wire.net);
        let second = buses.of(self.elements[wire.to].layer() - 1, wire.to, wire.net);
        buses.all[first].tops.push(start);
        buses.all[second].bottoms.push(end);
        if wire.upward {
            buses.all[first].tops.push(middle);
            buses.all[second].bottoms.push(middle);
        } else if wire.lane.is_some() {
            buses.all[first].bottoms.push(middle);
            buses.all[second].tops.push(middle);
        }
        [first, second]
    }

    /// Returns the y of each layer, and of each channel's first track.
    fn stack_layers(&self, track_counts: &[i32]) -> (Vec<i32>, Vec<i32>) {
        let mut depths = vec![ABOVE_TRACKS; track_counts.len() + 1];
        if self.is_group {
            depths[0] += self.line_height;
        }
        for element in &self.elements {
            let has_label = element.wires.iter().any(|&wire| self.wires[wire].label_width > 0);
            let below = if has_label { self.line_height + ABOVE_TRACKS / 2 } else { ABOVE_TRACKS };
            depths[element.layer()] = depths[element.layer()].max(element.height + below);
        }
        let (mut layer_tops, mut first_tracks) = (vec![0], vec![]);
        for (channel, &count) in track_counts.iter().enumerate() {
            first_tracks.push(layer_tops[channel] + depths[channel]);
            layer_tops.push(first_tracks[channel] + (count - 1).max(0) * TRACK_GAP + BELOW_TRACKS);
        }
        (layer_tops, first_tracks)
    }
}
