//! The skin and what lies just under it.

use super::sculpt::Sculpture;
use super::shape::{arch, ball, ellipsoid, plate, tilted, tube};

const EYE: [f32; 3] = [31.5, 73.5, 17.0];

pub(super) fn skin() -> Sculpture {
    let mut skin = Sculpture::default();
    skin.add(0.0, ellipsoid([0., -5., 48.], [76., 91., 82.]));
    skin.add(8.0, ellipsoid([0., 28., 57.], [64., 68., 64.]));
    skin.add(8.0, ellipsoid([0., -34., 16.], [57., 55., 46.]));
    // Neck and the slope of the shoulders.
    skin.add(16.0, tube(&[[0., -12., -20., 54.], [0., -8., -90., 50.], [0., -22., -170., 54.]]));
    skin.add_pair(
        10.0,
        tube(&[[46., -16., -22., 12.], [36., 10., -90., 12.], [14., 30., -150., 9.]]),
    );
    skin.add_pair(24.0, tube(&[[20., -34., -128., 22.], [88., -30., -166., 26.]]));
    skin.add(12.0, ellipsoid([0., 33., -110.], [8., 12., 14.]));
    // The mass of the face, then jaw, chin, cheekbones and muzzle.
    skin.add(10.0, ellipsoid([0., 36., -10.], [61., 54., 66.]));
    skin.add_pair(
        12.0,
        tube(&[
            [54., 12., -10., 10.],
            [47., 12., -60., 10.],
            [33., 52., -72., 11.],
            [11., 78., -78., 11.],
        ]),
    );
    skin.add(12.0, ellipsoid([0., 46., -68.], [30., 38., 21.]));
    skin.add(8.0, ellipsoid([0., 85., -76.], [17., 12., 13.]));
    skin.add_pair(12.0, tube(&[[39., 70., -3., 12.], [54., 54., 0., 11.], [60., 16., 3., 8.]]));
    skin.add_pair(10.0, ellipsoid([31., 69., -20.], [18., 17., 22.]));
    skin.add(10.0, ellipsoid([0., 75., -44.], [29., 25., 26.]));
    // Cheeks and temples.
    skin.add_pair(12.0, tilted([36., 44., -38.], [18., 36., 32.], [0., 10., 22.]));
    skin.add_pair(10.0, tilted([49., 46., 18.], [14., 30., 26.], [0., 0., 16.]));
    eyes_and_brow(&mut skin);
    nose(&mut skin);
    lips(&mut skin);
    ears(&mut skin);
    skin
}

fn eyes_and_brow(skin: &mut Sculpture) {
    skin.add(
        10.0,
        arch(&[[0., 87., 36., 7.], [26., 85., 41., 7.], [45., 73., 37., 7.], [52., 62., 22., 7.]]),
    );
    skin.cut_pair(10.0, tilted([32., 93., 19.], [19., 11., 9.], [0., 0., -16.]));
    skin.add_pair(4.0, tilted(EYE, [17.5, 14.5, 13.5], [0., 0., -12.]));
    // Closed lids.
    let lashes = [
        [17.5, 83.5, 15.5, 0.5],
        [25., 88.6, 12.5, 0.9],
        [37., 88., 12., 0.9],
        [47., 78.5, 15.5, 0.5],
    ];
    skin.cut_pair(1.6, tube(&lashes));
}

fn nose(skin: &mut Sculpture) {
    skin.add(7.0, tube(&[[0., 88., 27., 5.5], [0., 97., 10., 5.5], [0., 108., -8., 6.5]]));
    skin.add_pair(6.0, plate([[0., 90., 16.], [0., 105., -10.], [10., 89., -12.]], 3.5));
    skin.add(3.0, ellipsoid([0., 109., -12.], [8.5, 8.5, 7.5]));
    skin.add_pair(4.0, tilted([10.5, 98.5, -16.], [6.5, 9., 6.5], [0., 0., 22.]));
    skin.add(3.0, tube(&[[0., 110., -16., 3.], [0., 99., -22., 3.]]));
    skin.cut_pair(2.0, tilted([7.5, 103., -21.], [3., 5.5, 5.], [0., 0., 28.]));
}

fn lips(skin: &mut Sculpture) {
    skin.add(
        3.5,
        arch(&[
            [0., 99., -42., 3.6],
            [6., 99., -40.8, 4.],
            [16., 94., -43., 3.],
            [24., 88., -45., 1.5],
        ]),
    );
    skin.add(
        3.0,
        arch(&[
            [0., 97., -50.5, 4.8],
            [9., 96., -50.3, 4.6],
            [17., 92.5, -48., 3.2],
            [23., 87.5, -46., 1.5],
        ]),
    );
    skin.cut(
        1.5,
        arch(&[
            [0., 103., -46., 0.8],
            [8., 101.5, -45.3, 0.8],
            [18., 96., -46., 0.7],
            [26., 88.5, -44.5, 0.8],
        ]),
    );
    skin.cut(3.0, tube(&[[0., 102.5, -28., 1.], [0., 104.5, -35., 1.6]]));
}

fn ears(skin: &mut Sculpture) {
    skin.add_pair(4.0, ellipsoid([69., -7., 2.], [8., 11., 16.]));
    skin.add_pair(2.0, tilted([77., -11., 7.], [3.2, 15., 26.], [14., 4., 24.]));
    let helix = [
        [75., -4., 7., 1.6],
        [74., 3., 16., 2.4],
        [79., -4., 33., 2.6],
        [86., -22., 32., 2.6],
        [86., -28., 10., 2.5],
        [80., -18., -10., 2.3],
        [74., -7., -20., 3.],
    ];
    skin.add_pair(2.0, tube(&helix));
    skin.add_pair(
        2.0,
        tube(&[
            [79., -8., 22., 1.6],
            [83.5, -19., 15., 2.2],
            [81., -16., -3., 2.2],
            [76., -6., -9., 2.],
        ]),
    );
    skin.add_pair(3.0, tilted([73., -5., -19.], [3.5, 7., 8.], [0., 0., 20.]));
    skin.cut_pair(2.0, ellipsoid([78., -6., 0.], [7., 6., 7.]));
    skin.add_pair(2.0, ellipsoid([71., 3., -2.], [3.5, 3., 5.]));
}

pub(super) fn eyeballs() -> Sculpture {
    let mut eyes = Sculpture::default();
    eyes.add_pair(0.0, ball(EYE, 12.0));
    eyes
}

pub(super) fn lenses_and_optic_nerves() -> Sculpture {
    let mut parts = Sculpture::default();
    parts.add_pair(0.0, ellipsoid([EYE[0], EYE[1] + 8.0, EYE[2]], [4.8, 2.3, 4.8]));
    parts.add_pair(0.0, tube(&[[29., 61., 17., 2.2], [22., 46., 16., 2.], [10., 30., 18., 2.]]));
    parts
}

/// The fat in the orbits and cheeks, and between the muscles of the neck.
pub(super) fn deep_fat() -> Sculpture {
    let mut fat = Sculpture::default();
    fat.add_pair(0.0, tube(&[[31., 67., 17., 15.], [20., 42., 17., 5.]]));
    fat.add_pair(0.0, tube(&[[44., 44., 6., 4.], [38., 46., -14., 5.], [39., 56., -38., 5.]]));
    fat.add_pair(
        0.0,
        tube(&[
            [24., 18., -20., 4.],
            [26., 14., -56., 6.],
            [32., 2., -100., 5.],
            [36., -6., -150., 8.],
        ]),
    );
    fat.add_pair(0.0, plate([[0., -54., -36.], [0., -52., -150.], [36., -26., -80.]], 1.2));
    fat
}

/// The nose, sinuses, throat and ear canals.
pub(super) fn airways() -> Sculpture {
    let mut air = Sculpture::default();
    air.add_pair(
        0.0,
        tube(&[
            [7.5, 103., -20., 2.5],
            [5., 97., -13., 2.5],
            [6., 60., -10., 4.],
            [5., 32., -14., 4.],
        ]),
    );
    air.add_pair(2.0, ellipsoid([5., 66., -2.], [2.5, 22., 15.]));
    air.add(
        5.0,
        tube(&[
            [0., 30., -16., 8.],
            [0., 20., -40., 7.],
            [0., 22., -85., 7.],
            [0., 22., -115., 7.],
            [0., 12., -150., 9.],
        ]),
    );
    air.add_pair(0.0, tube(&[[20., 60., -16., 6.], [23., 62., -4., 8.]]));
    air.add_pair(5.0, ellipsoid([25., 54., -1.], [8., 9., 5.]));
    air.add(
        4.0,
        tube(&[
            [0., 76., -36., 1.5],
            [0., 56., -30., 2.5],
            [0., 34., -38., 2.],
            [0., 24., -54., 2.],
        ]),
    );
    air.add_pair(2.0, ellipsoid([6., 84., 38.], [8., 3., 6.]));
    for [x, y, z] in [[52., -12., -6.], [55., -17., 0.], [50., -10., 2.], [51., -13., -12.]] {
        air.add_pair(0.0, ball([x, y, z], 2.2));
    }
    air.add(0.0, ellipsoid([1., 39., 7.], [11., 8., 7.]));
    for [x, y, size] in [
        [6., 52., 4.6],
        [-5., 51., 4.],
        [5., 62., 3.8],
        [-6., 61., 4.4],
        [5., 72., 4.],
        [-4., 70., 3.],
        [-4., 78., 3.],
        [3., 80., 2.4],
    ] {
        air.add(0.0, tilted([x, y, 19.], [size, 1.1 * size, 9.], [9. * x, 0., 0.]));
    }
    air.add_pair(0.0, tube(&[[76., -4., 0., 3.5], [62., -1., -1., 3.], [48., 1., -1., 2.5]]));
    air
}

/// A ring through the left earlobe.
pub(super) fn earring() -> Sculpture {
    let mut ring = Sculpture::default();
    let knots: Vec<_> = (0..=12u8)
        .map(|step| {
            let (sin, cos) = (f32::from(step) * std::f32::consts::TAU / 12.0).sin_cos();
            [-75.0 - 8.0 * sin, -4.0 + 4.0 * sin, -30.0 + 9.0 * cos, 1.3]
        })
        .collect();
    ring.add(0.0, tube(&knots));
    ring
}
