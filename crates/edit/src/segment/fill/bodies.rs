//! Which islands of two drawn slices are sections of one body.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::Range;

use super::outline::{Pixel, Plane, centroid};

/// A label on one slice.
pub(super) struct Drawn {
    pub slice: usize,
    islands: Vec<Vec<Pixel>>,
    island_at: OnceCell<HashMap<Pixel, usize>>,
}

impl Drawn {
    pub fn new(slice: usize, islands: Vec<Vec<Pixel>>) -> Self {
        Self { slice, islands, island_at: OnceCell::new() }
    }

    /// The pixels of the islands that overlap a shape.
    pub fn touching(&self, shape: &[Pixel]) -> Vec<Pixel> {
        let islands = self.overlapping(shape).into_iter();
        islands.flat_map(|island| &self.islands[island]).copied().collect()
    }

    fn overlapping(&self, shape: &[Pixel]) -> BTreeSet<usize> {
        let island_at = self.island_at.get_or_init(|| {
            let mut island_at = HashMap::new();
            for (island, pixels) in self.islands.iter().enumerate() {
                island_at.extend(pixels.iter().map(|&pixel| (pixel, island)));
            }
            island_at
        });
        shape.iter().filter_map(|pixel| island_at.get(pixel).copied()).collect()
    }
}

/// Islands that belong together, as their pixels on the lower and the upper slice.
pub(super) fn bodies(plane: &Plane, [lower, upper]: [&Drawn; 2]) -> Vec<[Vec<Pixel>; 2]> {
    let islands: Vec<_> = lower.islands.iter().chain(&upper.islands).collect();
    let below = 0..lower.islands.len();
    let above = lower.islands.len()..islands.len();
    let overlaps =
        |to: usize| lower.overlapping(islands[to]).into_iter().map(move |from| [from, to]);
    let mut links: Vec<_> = above.clone().flat_map(overlaps).collect();

    // Islands that overlap nothing pair off, nearest first.
    let mut linked: HashSet<_> = links.iter().flatten().copied().collect();
    let free = |side: Range<usize>| side.filter(|island| !linked.contains(island)).collect();
    for pair in near_pairs(plane, &islands, [free(below), free(above.clone())]) {
        if pair.iter().all(|island| !linked.contains(island)) {
            linked.extend(pair);
            links.push(pair);
        }
    }

    let mut parents: Vec<_> = (0..islands.len()).collect();
    for link in links {
        let [kept, merged] = link.map(|island| root(&mut parents, island));
        parents[merged] = kept;
    }
    let mut bodies = BTreeMap::<_, [Vec<Pixel>; 2]>::new();
    for (island, pixels) in islands.into_iter().enumerate() {
        let body = bodies.entry(root(&mut parents, island)).or_default();
        body[usize::from(above.contains(&island))].extend(pixels);
    }
    bodies.into_values().collect()
}

struct Pair {
    apart_mm: f32,
    islands: [usize; 2],
}

/// The pairs, of one island from each slice, that are close for their size, nearest first. If there
/// are only two islands, they are a pair at any distance.
fn near_pairs(
    plane: &Plane,
    islands: &[&Vec<Pixel>],
    [below, mut above]: [Vec<usize>; 2],
) -> Vec<[usize; 2]> {
    let centres: Vec<_> = islands.iter().map(|island| centroid(island)).collect();
    let [dx, dy] = plane.spacing_mm;
    let reach_mm = |pixels: usize| match islands.len() {
        2 => f32::INFINITY,
        _ => 3.0 * (pixels as f32 * dx * dy * plane.sine()).sqrt(),
    };
    above.sort_by(|&a, &b| centres[a][1].total_cmp(&centres[b][1]));
    let largest = above.iter().map(|&to| islands[to].len()).max().unwrap_or(0);
    let mut pairs = Vec::new();
    for from in below {
        let band_mm = reach_mm(islands[from].len() + largest) / plane.sine();
        let down_mm = |to: usize| (centres[to][1] - centres[from][1]) * dy;
        let first = above.partition_point(|&to| down_mm(to) < -band_mm);
        for &to in above[first..].iter().take_while(|&&to| down_mm(to) <= band_mm) {
            let across = (centres[to][0] - centres[from][0]) * dx;
            let apart_mm = plane.squared_length(across, down_mm(to)).sqrt();
            if apart_mm < reach_mm(islands[from].len() + islands[to].len()) {
                pairs.push(Pair { apart_mm, islands: [from, to] });
            }
        }
    }
    pairs.sort_by(|a, b| a.apart_mm.total_cmp(&b.apart_mm).then(a.islands.cmp(&b.islands)));
    pairs.into_iter().map(|pair| pair.islands).collect()
}

fn root(parents: &mut [usize], mut island: usize) -> usize {
    while parents[island] != island {
        parents[island] = parents[parents[island]];
        island = parents[island];
    }
    island
}
