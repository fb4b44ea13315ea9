//! `voxcarve compare`.

use nalgebra::Point3;
use voxcarve_stats::compare_labels;
use voxcarve_volume::Grid;

use super::*;

fn compare(scratch: &Scratch, words: &str) -> Command {
    let mut command = scratch.voxcarve();
    command.args(["compare", "a.nii", "b.nii"]).args(words.split_whitespace());
    command
}

/// A row of voxels along x, 10 mm apart.
fn row(labels: &[u8], first_mm: f64) -> Nii {
    Nii::new(&[labels.len() as i16], UINT8, labels)
        .with_sform(&placed([10.0; 3], [first_mm, 0.0, 0.0]))
}

/// The definition, by a search of all pairs. Returns the greatest distance and the 95th percentile.
fn plain_distances(grid: &Grid, sets: [&[u16]; 2], label: u16) -> [f64; 2] {
    let whole = grid.bounds();
    let [first, second] = sets.map(|labels| {
        let has = |voxel| whole.contains(voxel) && labels[whole.offset_of(voxel)] == label;
        let is_enclosed = |voxel: [usize; 3]| {
            (0..6).all(|face| {
                let mut neighbour = voxel;
                neighbour[face / 2] = voxel[face / 2].wrapping_add_signed([-1, 1][face % 2]);
                has(neighbour)
            })
        };
        let surface = whole.voxels().filter(|&voxel| has(voxel) && !is_enclosed(voxel));
        Vec::from_iter(surface.map(|voxel| grid.world_mm(voxel.map(|index| index as f64))))
    });
    let nearest = |from: &Point3<f64>, to: &[Point3<f64>]| {
        to.iter().map(|other| (from - other).norm()).fold(f64::INFINITY, f64::min)
    };
    let mut distances = Vec::from_iter(first.iter().map(|from| nearest(from, &second)));
    distances.extend(second.iter().map(|from| nearest(from, &first)));
    distances.sort_by(f64::total_cmp);
    let rank = 0.95 * (distances.len() - 1) as f64;
    let [below, above] = [rank.floor(), rank.ceil()].map(|rank| distances[rank as usize]);
    [distances[distances.len() - 1], below + (above - below) * rank.fract()]
}

#[test]
fn distances_are_those_of_a_search_of_all_pairs_on_any_grid() {
    let mut random = fastrand::Rng::with_seed(14);
    let mut sheared = placed([0.7, -1.1, 3.0], [5.0, -80.0, 200.0]);
    sheared[(1, 2)] = 2.4;
    sheared[(0, 1)] = -0.5;
    for affine in [Matrix4::identity(), placed([-0.5, 2.0, -5.0], [9.0; 3]), sheared] {
        let grid = Grid::new([23, 19, 14], affine).unwrap();
        let mut balls = || {
            let mut labels = vec![0; grid.voxel_count()];
            for label in [1, 2, u16::MAX].repeat(3) {
                let centre = grid.dims().map(|length| random.usize(..length));
                let squared_radius = random.usize(4..50);
                for (own, voxel) in labels.iter_mut().zip(grid.bounds().voxels()) {
                    let squares = (0..3).map(|axis| voxel[axis].abs_diff(centre[axis]).pow(2));
                    if squares.sum::<usize>() <= squared_radius {
                        *own = label;
                    }
                }
            }
            labels
        };
        let sets = [balls(), balls()];
        let rows = compare_labels(&grid, &sets[0], &sets[1], &Progress::default()).unwrap();
        assert_eq!(rows.len(), 3);
        for row in rows {
            let [greatest, percentile] = plain_distances(&grid, [&sets[0], &sets[1]], row.label);
            assert!((row.hausdorff_mm.unwrap() - greatest).abs() < 1e-9, "{row:?}");
            assert!((row.hausdorff_95_mm.unwrap() - percentile).abs() < 1e-9, "{row:?}");
        }
    }
}

#[test]
fn each_form_has_every_label_of_either_file() {
    let scratch = Scratch::new();
    scratch.write("a.nii", row(&[1, 0, 2, 0], 0.0));
    scratch.write("b.nii", row(&[1, 1, 0, 3], 0.0));
    scratch.write("a.names.txt", "1 255 0 0 1 1 1 \"=SUM(1,2)\"\n");
    scratch.write("b.names.txt", "1 255 0 0 1 1 1 \"loses\"\n3 0 0 0 1 1 1 \"spleen\"\n");
    let mut rows = json_of(&mut compare(&scratch, ""));
    let percentile = rows[0]["hausdorff_95_mm"].take().as_f64().unwrap();
    assert!((percentile - 9.0).abs() < 1e-12);
    let expected = |label, dice, mm: Option<f64>, ml, reference_ml| {
        json!({"label": label, "dice": dice, "hausdorff_mm": mm, "hausdorff_95_mm": null,
               "ml": ml, "reference_ml": reference_ml})
    };
    let both = expected(1, 2.0 / 3.0, Some(10.0), 1.0, 2.0);
    let only_one = [expected(2, 0.0, None, 1.0, 0.0), expected(3, 0.0, None, 0.0, 1.0)];
    assert_eq!(rows, json!([both, only_one[0], only_one[1]]));

    let csv = compare(&scratch, "--csv").succeeds();
    let heading = "label,name,dice,hausdorff_mm,hausdorff_95_mm,ml,reference_ml\n";
    assert!(csv.starts_with(&format!("{heading}1,\"'=SUM(1,2)\",0.666")), "{csv}");
    assert!(csv.ends_with("\n2,,0.0,,,1.0,0.0\n3,spleen,0.0,,,0.0,1.0\n"), "{csv}");
    let table = compare(&scratch, "").succeeds();
    let expected = [
        "label    Dice  Hausdorff mm  95% mm     mL  reference mL",
        "    1  0.6667        10.000   9.000  1.000         2.000  =SUM(1,2)",
        "    2  0.0000             -       -  1.000         0.000",
        "    3  0.0000             -       -  0.000         1.000  spleen",
    ];
    assert_eq!(table.lines().collect::<Vec<_>>(), expected);
}

#[test]
fn axis_order_and_cropping_lose_no_voxel_of_either_file() {
    let scratch = Scratch::new();
    let label = |[x, y, z]: [f64; 3]| u8::from(x + y + z < 13.0) + 2 * u8::from(z > 10.0);
    let file = |dims: [i16; 3], affine| {
        let labels = Vec::from_iter(positions(dims, affine).map(label));
        Nii::new(&dims, UINT8, &labels).with_sform(&affine)
    };
    // The second file sticks out of the first along x, and falls short of it along y and z.
    let steps = [1.0, 2.0, 3.0];
    let second = placed(steps, [-2.0, 2.0, 3.0]);
    let in_box = |min: [f64; 3], max: [f64; 3]| {
        let affine = placed(steps, [-2.0, 0.0, 0.0]);
        let is_inside = |at: [f64; 3]| (0..3).all(|i| (min[i]..=max[i]).contains(&at[i]));
        let labels = positions([6, 5, 6], affine).map(|at| label(at) * u8::from(is_inside(at)));
        Nii::new(&[6, 5, 6], UINT8, &Vec::from_iter(labels)).with_sform(&affine)
    };
    scratch.write("a.nii", in_box([0.0; 3], [3.0, 8.0, 15.0]));
    scratch.write("b.nii", in_box([-2.0, 2.0, 3.0], [1.0, 6.0, 12.0]));
    let expected = compare(&scratch, "").succeeds();
    assert_eq!(expected.lines().count(), 4, "{expected}");
    scratch.write("b.nii", file([4, 3, 4], second));
    for (dims, affine) in axis_orders() {
        scratch.write("a.nii", file(dims, affine));
        assert_eq!(compare(&scratch, "").succeeds(), expected, "{affine}");
    }

    scratch.write("a.nii", row(&[1, 0], 0.0));
    scratch.write("b.nii", row(&[0, 1], 50.0));
    assert_eq!(json_of(&mut compare(&scratch, ""))[0]["hausdorff_mm"], 60.0);
}

#[test]
fn another_grid_is_refused_until_a_flag_says_what_to_do() {
    let scratch = Scratch::new();
    scratch.write("a.nii", row(&[1, 0, 1], 13.0));
    scratch.write("b.nii", row(&[1, 0, 1], 0.0));
    let advice = ["a.nii", "b.nii", "another grid", "--resample-labels", "--labels-by-index"];
    assert_says(&compare(&scratch, "").fails(), &advice);
    assert_eq!(json_of(&mut compare(&scratch, "--labels-by-index"))[0]["dice"], 1.0);
    let resampled = &json_of(&mut compare(&scratch, "--resample-labels"))[0];
    assert_eq!([&resampled["dice"], &resampled["ml"]], [0.0, 2.0]);
    assert_eq!(resampled["hausdorff_mm"], 10.0);

    scratch.write("b.nii", row(&[1, 0], 0.0));
    assert_says(&compare(&scratch, "--labels-by-index").fails(), &["shape"]);
    scratch.write("b.nii", Nii::new(&[2], FLOAT32, &[0.25_f32, -3.0]));
    assert_says(&compare(&scratch, "").fails(), &["b.nii"]);
}

#[test]
fn files_with_no_label_give_an_empty_table() {
    let scratch = Scratch::new();
    scratch.write("a.nii", row(&[0, 0], 10.0));
    scratch.write("b.nii", row(&[0, 0, 0], 0.0));
    assert_eq!(json_of(&mut compare(&scratch, "")), json!([]));
}
