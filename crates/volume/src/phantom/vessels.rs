//! Arteries and veins filled with contrast.
//!
//! The trunks are drawn. The branches over the brain are grown by space colonisation (Runions, Lane
//! and Prusinkiewicz, 2007), held to the brain's surface, and made thicker the more they feed.

use super::brain::spread_direction;
use super::sculpt::{LocalSculpture, Sculpture};
use super::shape::{Knot, Shape, Vec3, arch, ball, tube};

const TARGETS: usize = 1500;
const STEP_MM: f32 = 3.2;
const SERVED_MM: f32 = 4.6;
const DEPTH_MM: f32 = 4.2;

pub(super) fn vessels(cavity: &Sculpture) -> Sculpture {
    let cavity = cavity.whole();
    let on_brain = |[x, y, z, radius]: Knot| -> Knot {
        let at = cavity.project_to_depth(Vec3::new(x, y, z), radius + 2.0);
        [at.x, at.y, at.z, radius]
    };
    let middle = on_brain([56., 26., 30., 1.9]);
    let front = on_brain([5., 72., 70., 1.5]);
    let back = on_brain([34., -64., 30., 1.5]);

    let mut vessels = Sculpture::default();
    let trunks: [&[Knot]; 9] = [
        // Common and internal carotid, external carotid, facial, vertebral.
        &[
            [22., 12., -150., 3.8],
            [27., 14., -90., 3.8],
            [30., 8., -60., 3.],
            [27., 6., -14., 2.6],
            [12., 14., 2., 2.5],
            [13., 28., 12., 2.4],
            [13., 18., 24., 2.2],
        ],
        &[
            [27., 13., -84., 2.6],
            [36., 16., -68., 2.3],
            [42., 2., -44., 2.],
            [54., 2., -20., 1.6],
            [62., 6., -2., 1.3],
        ],
        &[
            [34., 15., -72., 1.6],
            [36., 34., -78., 1.5],
            [43., 44., -66., 1.4],
            [36., 66., -48., 1.2],
            [22., 82., -22., 1.],
        ],
        &[
            [22., -12., -150., 2.],
            [23., 2., -90., 2.],
            [23., -1., -52., 2.],
            [31., -10., -32., 2.],
            [10., -12., -22., 2.],
            [0., 4., -4., 2.1],
            [0., 8., 22., 2.1],
        ],
        // Middle, anterior and posterior cerebral, and the circle of Willis.
        &[[13., 18., 24., 2.1], [30., 26., 24., 2.], [44., 22., 30., 2.], middle],
        &[[13., 18., 24., 1.7], [2., 28., 30., 1.6], [3., 52., 46., 1.6], front],
        &[[0., 8., 22., 1.7], [18., 4., 24., 1.6], [22., -28., 26., 1.5], back],
        &[[13., 18., 24., 1.1], [11., 6., 23., 1.1]],
        // Jugular vein.
        &[
            [32., 8., -150., 5.5],
            [38., 4., -90., 5.],
            [37., -4., -40., 4.2],
            [32., -12., -12., 3.8],
            on_brain([50., -26., 4., 3.4]),
        ],
    ];
    for trunk in trunks {
        vessels.add_pair(1.0, tube(trunk));
    }
    vessels.add(1.5, ball([-31., 29., 21.], 4.2));
    let transverse =
        [[0., -84., 22., 3.6], [28., -74., 18., 3.4], [48., -52., 14., 3.4], [50., -26., 4., 3.4]];
    vessels.add(1.0, arch(&transverse.map(on_brain)));
    let sagittal = (0..12u8).map(f32::from).map(|step| {
        let (sin, cos) = (0.35 + 0.28 * step).sin_cos();
        on_brain([0., 80.0 * cos, 52.0 + 66.0 * sin, 1.6 + 0.2 * step])
    });
    vessels.add(1.0, tube(&sagittal.collect::<Vec<_>>()));

    let roots = [middle, front, back].map(|[x, y, z, _]| [Vec3::new(x, y, z), Vec3::new(-x, y, z)]);
    for branch in branches(&grow(roots.as_flattened(), &cavity)) {
        vessels.add(0.0, branch);
    }
    vessels
}

/// A point of a tree. A root is its own parent, and parents come before their children.
struct Node {
    at: Vec3,
    parent: usize,
}

/// A point on the brain that draws the tree towards it, until a node comes within `SERVED_MM`.
struct Target {
    at: Vec3,
    /// The nearest node on the same side of the head.
    nearest: usize,
    distance: f32,
}

fn grow(roots: &[Vec3], cavity: &LocalSculpture) -> Vec<Node> {
    let mut nodes: Vec<_> =
        roots.iter().enumerate().map(|(parent, &at)| Node { at, parent }).collect();
    let mut targets: Vec<_> = (0..TARGETS)
        .map(|index| {
            spread_direction(index, TARGETS) + 0.07 * spread_direction(index * 37 % 101, 101)
        })
        .map(|direction| {
            cavity.project_to_depth(Vec3::new(0., -2., 48.) + 66.0 * direction, DEPTH_MM)
        })
        .filter(|at| at.z > 8.0 && at.x.abs() > 4.0)
        .map(|at| Target { at, nearest: 0, distance: f32::MAX })
        .collect();
    let mut seen = 0;
    while seen < nodes.len() {
        for Target { at, nearest, distance } in &mut targets {
            for (index, node) in nodes.iter().enumerate().skip(seen) {
                let apart = (node.at - *at).norm();
                if apart < *distance && node.at.x * at.x > 0.0 {
                    *nearest = index;
                    *distance = apart;
                }
            }
        }
        seen = nodes.len();
        targets.retain(|target| target.distance > SERVED_MM);
        let mut pulls = vec![Vec3::zeros(); seen];
        for &Target { at, nearest, distance } in
            targets.iter().filter(|target| target.distance < 13.0)
        {
            pulls[nearest] += (at - nodes[nearest].at) / (distance * distance);
        }
        for (parent, pull) in pulls.iter().enumerate() {
            let Some(pull) = pull.try_normalize(1e-4) else { continue };
            let from = nodes[parent].at;
            let heading = (from - nodes[nodes[parent].parent].at) / STEP_MM;
            let at = cavity
                .project_to_depth(from + STEP_MM * (pull + 0.3 * heading).normalize(), DEPTH_MM);
            if nodes.iter().all(|node| (node.at - at).norm_squared() > 0.2 * STEP_MM * STEP_MM) {
                nodes.push(Node { at, parent });
            }
        }
    }
    nodes
}

fn branches(nodes: &[Node]) -> Vec<Shape> {
    let mut subtree_sizes = vec![1.0f32; nodes.len()];
    for (index, node) in
        nodes.iter().enumerate().rev().filter(|(index, node)| node.parent != *index)
    {
        subtree_sizes[node.parent] += subtree_sizes[index];
    }
    let knot = |index: usize| -> Knot {
        // Halfway to the parent, which takes the zigzag out of the growth.
        let at = nodes[index].at.lerp(&nodes[nodes[index].parent].at, 0.5);
        [at.x, at.y, at.z, 0.62 * subtree_sizes[index].sqrt().sqrt().clamp(1.3, 2.8)]
    };
    let segment = |(index, node): (usize, &Node)| {
        let mut start = knot(node.parent);
        let end = knot(index);
        start[3] = start[3].min(1.2 * end[3]);
        Shape::Tube(vec![start, end])
    };
    nodes.iter().enumerate().map(segment).collect()
}
