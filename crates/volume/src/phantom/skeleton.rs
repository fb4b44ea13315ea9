//! The skull, teeth and neck.

use super::sculpt::Sculpture;
use super::shape::{Shape, Vec3, arch, ellipsoid, plate, tilted, tube};

/// Bone, before the cranial cavity is taken out of it.
pub(super) fn bones() -> Sculpture {
    let mut bone = Sculpture::default();
    vault(&mut bone);
    sutures(&mut bone);
    midface(&mut bone);
    jaw(&mut bone);
    neck(&mut bone);
    bone
}

fn vault(bone: &mut Sculpture) {
    bone.add(0.0, ellipsoid([0., -5., 50.], [70., 85., 74.]));
    bone.add(8.0, ellipsoid([0., 28., 58.], [58., 62., 57.]));
    bone.add(8.0, ellipsoid([0., -34., 17.], [51., 49., 40.]));
    bone.add_pair(10.0, ellipsoid([34., 8., 14.], [24., 36., 24.]));
    // Mastoid and styloid processes.
    bone.add_pair(9.0, tube(&[[52., -16., 4., 9.], [51., -11., -20., 4.]]));
    bone.add_pair(3.0, tube(&[[40., -2., -8., 2.5], [34., 8., -36., 1.]]));
}

/// Zigzag grooves between the plates of the vault.
fn sutures(bone: &mut Sculpture) {
    let courses: [&[[f32; 3]]; 4] = [
        &[[0., 26., 120.], [36., 32., 104.], [58., 38., 70.], [58., 40., 40.]],
        &[[0., 26., 120.], [0., -20., 124.], [0., -60., 106.], [0., -86., 72.]],
        &[[0., -86., 72.], [30., -80., 52.], [52., -54., 28.], [58., -32., 16.]],
        &[[58., 40., 40.], [68., 18., 54.], [70., -14., 52.], [58., -32., 16.]],
    ];
    let vault = bone.whole();
    let mut grooves = Vec::new();
    for (course, points) in courses.into_iter().enumerate() {
        let mut knots = Vec::new();
        for ends in points.windows(2) {
            let from = Vec3::from(ends[0]);
            let to = Vec3::from(ends[1]);
            let sideways = (to - from).cross(&(from - 50.0 * Vec3::z())).normalize();
            for step in 0..12u8 {
                let turn = knots.len() as f32;
                let swing = 1.3 * (2.3 * turn).sin() + 0.9 * (0.9 * turn).sin();
                let at = vault.project_to_depth(
                    from.lerp(&to, f32::from(step) / 12.0) + swing * sideways,
                    -0.3,
                );
                knots.push([at.x, at.y, at.z, 0.8]);
            }
        }
        for stretch in (0..knots.len() - 1).step_by(4) {
            let groove = Shape::Tube(knots[stretch..knots.len().min(stretch + 5)].to_vec());
            let is_on_midline = course == 1;
            if !is_on_midline {
                grooves.push(groove.mirrored());
            }
            grooves.push(groove);
        }
    }
    for groove in grooves {
        bone.cut(0.8, groove);
    }
}

fn midface(bone: &mut Sculpture) {
    bone.add(6.0, ellipsoid([0., 58., 16.], [44., 26., 28.]));
    bone.add(8.0, ellipsoid([0., 62., -10.], [29., 25., 24.]));
    bone.add(
        7.0,
        arch(&[
            [0., 87., -30., 5.5],
            [16., 83., -30., 5.5],
            [25., 62., -30., 6.5],
            [26., 44., -28., 6.],
        ]),
    );
    // Brow, outer and lower rims of the orbits, cheekbones and their arches.
    bone.add(
        7.0,
        arch(&[
            [0., 84., 35., 6.],
            [24., 83., 39., 5.5],
            [44., 72., 36., 4.5],
            [51., 63., 24., 3.5],
        ]),
    );
    bone.add_pair(
        4.0,
        tube(&[
            [50., 64., 27., 3.5],
            [52., 63., 10., 4.],
            [44., 73., -2., 4.5],
            [26., 80., -1., 3.],
            [12., 83., 8., 3.],
        ]),
    );
    bone.add_pair(6.0, plate([[52., 58., 4.], [46., 64., -10.], [24., 72., -16.]], 4.5));
    bone.add_pair(
        4.0,
        tube(&[[50., 60., -4., 5.5], [60., 44., -1., 3.5], [63., 24., 2., 2.8], [56., 6., 4., 4.]]),
    );
    bone.add_pair(4.0, plate([[0., 86., 28.], [0., 97., 6.], [11., 85., -4.]], 2.2));
    bone.add_pair(6.0, plate([[49., 62., 28.], [49., 62., 2.], [40., 34., 18.]], 3.5));
    bone.cut_pair(3.5, tilted([31.5, 76., 17.5], [18., 24., 16.], [0., 10., -12.]));
    bone.cut_pair(3.0, tube(&[[30., 66., 17., 14.], [19., 40., 17., 4.]]));
    // The pear-shaped opening of the nose, and its septum.
    bone.cut(2.0, ellipsoid([0., 84., -4.], [7., 40., 13.]));
    bone.cut_pair(3.0, ellipsoid([5.5, 76., -13.], [7., 50., 8.]));
    bone.add(2.0, plate([[0., 82., 8.], [0., 85., -22.], [0., 40., -14.]], 0.9));
    bone.add(3.0, tube(&[[0., 88., -24., 2.], [0., 96., -22., 1.]]));
    // The roof of the mouth, and the hollows behind the cheekbones.
    bone.cut(3.0, ellipsoid([0., 54., -38.], [18., 25., 13.]));
    bone.cut_pair(3.0, ellipsoid([44., 40., -4.], [11., 12., 16.]));
    bone.cut_pair(1.0, tube(&[[25., 84., -10., 1.6], [26., 74., -7., 1.4]]));
}

fn jaw(bone: &mut Sculpture) {
    bone.add(
        0.0,
        arch(&[
            [0., 86., -79., 5.5],
            [14., 83., -79., 5.5],
            [32., 54., -73., 5.],
            [46., 16., -61., 3.5],
        ]),
    );
    bone.add(
        7.0,
        arch(&[
            [0., 84., -61., 4.8],
            [15., 80., -61., 5.],
            [25., 60., -59., 6.],
            [32., 40., -55., 5.5],
        ]),
    );
    bone.add(
        5.0,
        arch(&[
            [0., 83., -70., 4.5],
            [15., 79., -70., 4.5],
            [28., 57., -66., 5.],
            [39., 30., -59., 4.],
        ]),
    );
    bone.add_pair(5.0, tilted([43.5, 24., -44.], [3.4, 16., 23.], [4., 7., 16.]));
    bone.add_pair(6.0, tube(&[[35., 44., -58., 3.], [41., 35., -40., 3.], [45., 38., -16., 1.6]]));
    bone.add_pair(5.0, tube(&[[46., 15., -58., 3.], [47., 15., -34., 3.2], [50., 12., -12., 3.2]]));
    bone.add_pair(2.0, ellipsoid([50., 12., -10.], [8., 4.5, 4.]));
    bone.cut_pair(1.0, tube(&[[28., 75., -68., 1.5], [24., 69., -68., 1.3]]));
    // The hyoid.
    bone.add(0.0, arch(&[[0., 44., -86., 3.], [12., 40., -85., 2.4], [19., 20., -79., 1.6]]));
}

/// The middle of the spinal canal at a height.
fn canal_y(z: f32) -> f32 {
    -13.0 - 0.0022 * (z + 72.0) * (z + 72.0)
}

fn neck(bone: &mut Sculpture) {
    for level in 0..7u8 {
        let down = f32::from(level);
        let z = -35.0 - 17.0 * down;
        let y = canal_y(z);
        bone.add(
            1.0,
            arch(&[
                [0., y - 14., z - 2., 4.6],
                [12., y - 10., z - 1., 4.6],
                [16., y + 2., z, 4.],
                [8., y + 13., z, 3.4],
            ]),
        );
        for rim in [-3.8, 0.0, 3.8] {
            let waist = if rim == 0.0 { 1.5 } else { 0.0 };
            bone.add(
                2.0,
                ellipsoid([0., y + 17., z + rim], [12.5 + 0.4 * down - waist, 9.5 - waist, 3.]),
            );
        }
        bone.add_pair(2.5, tube(&[[19., y + 1., z + 3., 5.], [19., y - 3., z - 3., 5.]]));
        let wing = if level == 0 { 36.0 } else { 27.0 + 0.6 * down };
        bone.add_pair(2.5, tube(&[[12., y + 12., z + 1., 3.2], [wing, y + 10., z - 2., 2.6]]));
        let spine = [3., 17., 12., 13., 16., 21., 25.][usize::from(level)];
        bone.add(
            3.0,
            tube(&[[0., y - 14., z - 2., 4.6], [0., y - 13. - spine, z - 2. - 0.4 * spine, 3.6]]),
        );
    }
}

pub(super) fn teeth() -> Sculpture {
    // x, y, the turn of the arch there, then half the width and half the thickness.
    const UPPER: [[f32; 5]; 7] = [
        [4.3, 90.5, -8., 4.3, 2.8],
        [11.8, 88., -30., 3.5, 2.8],
        [17.5, 83., -52., 3.8, 3.6],
        [21., 76., -68., 3.6, 4.3],
        [23.5, 69., -73., 3.6, 4.5],
        [26., 60., -78., 5.2, 5.3],
        [27.5, 49.5, -84., 5., 5.3],
    ];
    let mut teeth = Sculpture::default();
    for [x, y, turn, width, thickness] in UPPER {
        // An upper tooth, and the slightly smaller one below it.
        for (x, y, crown_z, root_z, width) in
            [(x, y, -41.0, -27.0, width), (0.94 * x, 0.94 * y + 2.0, -50.5, -64.0, 0.94 * width)]
        {
            let biting_z = crown_z + 0.14 * (crown_z - root_z);
            teeth.add_pair(0.0, tilted([x, y, crown_z], [width, thickness, 5.], [0., 0., turn]));
            teeth.add_pair(
                0.5,
                tilted([x, y, biting_z], [width, 0.9 * thickness, 2.8], [0., 0., turn]),
            );
            teeth.add_pair(
                0.5,
                tube(&[[x, y - 0.5, crown_z, 0.75 * thickness], [0.9 * x, y - 4., root_z, 1.4]]),
            );
        }
    }
    teeth
}

/// The space inside the skull.
pub(super) fn cranial_cavity() -> Sculpture {
    let mut cavity = Sculpture::default();
    cavity.add(0.0, ellipsoid([0., -5., 52.], [64.5, 78., 65.]));
    cavity.add(8.0, ellipsoid([0., 28., 58.], [52., 55., 50.]));
    cavity.add(8.0, ellipsoid([0., -34., 18.], [45., 42., 35.]));
    cavity.cut(8.0, ellipsoid([0., 76., 4.], [70., 46., 35.]));
    cavity.add_pair(6.0, ellipsoid([34., 9., 16.], [20., 30., 20.]));
    cavity.cut_pair(6.0, tube(&[[62., -8., 0., 11.], [16., 8., -4., 6.]]));
    cavity
}

pub(super) fn spinal_canal() -> Sculpture {
    let mut canal = Sculpture::default();
    let knot = |z, radius| [0., canal_y(z), z, radius];
    canal.add(
        0.0,
        tube(&[
            [0., -8., 14., 15.],
            knot(-28., 10.),
            knot(-72., 8.),
            knot(-110., 8.),
            knot(-150., 8.),
        ]),
    );
    canal
}
