use fastrand::Rng;

use super::{Layout, Point, Rect, Scene, SceneEdge, SceneNode};
use crate::graph::{Cfg, Dominators, Loops};

/// With each natural loop as a group.
fn scene(nodes: usize, edges: &[(usize, usize)], random: &mut Rng) -> Scene {
    let cfg = Cfg::new(nodes, edges.iter().copied());
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    let index = |id: Option<crate::graph::LoopId>| id.map(|id| id.as_u32() as usize);
    let node = |node| SceneNode {
        width: random.i32(40..300),
        height: random.i32(20..120),
        group: index(loops.innermost(node)),
    };
    let nodes = cfg.nodes().map(node).collect();
    let edge = |&(from, to)| SceneEdge {
        from,
        to,
        label_width: random.i32(0..3) * 20,
        style: random.u8(..4) / 3,
    };
    let groups = loops.iter().map(|id| index(loops.parent(id))).collect();
    Scene { nodes, edges: edges.iter().map(edge).collect(), groups, line_height: 16 }
}

fn random_scenes() -> impl Iterator<Item = (u64, Scene, Layout)> {
    (0..400).map(|seed| {
        let mut random = Rng::with_seed(seed);
        let nodes = random.usize(1..25);
        let mut edges: Vec<_> =
            (1..nodes).filter(|_| random.u8(..8) > 0).map(|to| (to - 1, to)).collect();
        edges.extend(
            (0..random.usize(..=nodes)).map(|_| (random.usize(..nodes), random.usize(..nodes))),
        );
        let scene = scene(nodes, &edges, &mut random);
        let layout = scene.lay_out();
        (seed, scene, layout)
    })
}

fn overlap(a: Rect, b: Rect) -> bool {
    a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height
}

fn holds(outer: Rect, inner: Rect) -> bool {
    outer.x <= inner.x
        && outer.y <= inner.y
        && inner.x + inner.width <= outer.x + outer.width
        && inner.y + inner.height <= outer.y + outer.height
}

fn segments(points: &[Point]) -> impl Iterator<Item = Rect> {
    points.array_windows().map(|&[[x1, y1], [x2, y2]]| Rect {
        x: x1.min(x2),
        y: y1.min(y2),
        width: (x1 - x2).abs(),
        height: (y1 - y2).abs(),
    })
}

fn is_in(scene: &Scene, node: usize, group: usize) -> bool {
    std::iter::successors(scene.nodes[node].group, |&it| scene.groups[it]).any(|it| it == group)
}

#[test]
fn nodes_are_apart_and_groups_hold_only_their_own() {
    for (seed, scene, layout) in random_scenes() {
        let page = Rect { x: 0, y: 0, width: layout.width, height: layout.height };
        for (node, &rect) in layout.nodes.iter().enumerate() {
            assert!(holds(page, rect), "seed {seed}");
            assert!(!layout.nodes[..node].iter().any(|&other| overlap(rect, other)), "seed {seed}");
            for (group, &outline) in layout.groups.iter().enumerate() {
                let is_member = is_in(&scene, node, group);
                assert_eq!(
                    [holds(outline, rect), overlap(outline, rect)],
                    [is_member; 2],
                    "seed {seed}"
                );
            }
        }
    }
}

#[test]
fn edges_join_their_nodes_and_touch_no_other() {
    for (seed, scene, layout) in random_scenes() {
        for (edge, route) in scene.edges.iter().zip(&layout.routes) {
            let (from, to) = (layout.nodes[edge.from], layout.nodes[edge.to]);
            let ([x1, y1], [x2, y2]) = (route.points[0], route.points[route.points.len() - 1]);
            assert!(
                y1 == from.y + from.height && (from.x..from.x + from.width).contains(&x1),
                "seed {seed}"
            );
            assert!(y2 == to.y && (to.x..to.x + to.width).contains(&x2), "seed {seed}");
            assert_eq!(route.back, to.y <= from.y, "seed {seed}");
            let [x, y] = route.label_at;
            let label = Rect { x, y: y - 8, width: edge.label_width, height: 16 };
            assert!(
                segments(&route.points).all(|it| it.width == 0 || it.height == 0),
                "seed {seed}"
            );
            for part in segments(&route.points).chain([label].into_iter().filter(|it| it.width > 0))
            {
                assert!(!layout.nodes.iter().any(|&node| overlap(node, part)), "seed {seed}");
            }
        }
    }
}

#[test]
fn edges_to_different_nodes_never_share_a_line() {
    for (seed, scene, layout) in random_scenes() {
        let routes = scene.edges.iter().zip(&layout.routes);
        let parts: Vec<_> = routes
            .flat_map(|(edge, it)| segments(&it.points).map(|part| (edge.to, part)))
            .collect();
        for (index, &(to, a)) in parts.iter().enumerate() {
            let runs_along = |b: Rect| {
                a.width + b.width == 0 && a.x == b.x && a.y < b.y + b.height && b.y < a.y + a.height
                    || a.height + b.height == 0
                        && a.y == b.y
                        && a.x < b.x + b.width
                        && b.x < a.x + a.width
            };
            assert!(
                !parts[..index].iter().any(|&(other, b)| other != to && runs_along(b)),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn a_loop_starts_at_its_header_and_its_exits_are_below_it() {
    let layout =
        scene(6, &[(0, 1), (1, 5), (1, 2), (2, 3), (3, 2), (3, 4), (4, 1)], &mut Rng::with_seed(0))
            .lay_out();
    assert!(layout.nodes.is_sorted_by_key(|node| node.y));
    assert!(layout.nodes[5].y > layout.groups[0].y + layout.groups[0].height);
    let back: Vec<_> = layout.routes.iter().map(|route| route.back).collect();
    assert_eq!(back, [false, false, false, false, true, false, true]);
}

#[test]
fn many_early_exits_stay_narrow() {
    let steps = (0..3000).step_by(2);
    let edges: Vec<_> = steps.flat_map(|it| [(it, it + 1), (it, it + 2), (it + 1, 3000)]).collect();
    assert!(scene(3001, &edges, &mut Rng::with_seed(0)).lay_out().width < 1000);
}
