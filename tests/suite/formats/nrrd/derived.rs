//! The headers of crops, resampled copies and masks.

use voxcarve_io::{Error, Scan};
use voxcarve_volume::nalgebra::{Matrix4, Vector3};
use voxcarve_volume::{Grid, Volume, VoxelBox};

use super::{counting, file, header_text, open, save};
use crate::support::Scratch;

const DIFFUSION: &str = "# comment;type: uchar;dimension: 4;space: RAS;sizes: 2 3 2 2;\
    thicknesses: nan nan nan 3;space directions: none (1.0,0,0) (0,2,0) (0,0,3);\
    kinds: list space space space;max: 23;encoding: raw;space origin: (5,6,7);\
    space units: \"cm\" \"cm\" \"cm\";measurement frame: (-1,0,0) (0,1,0) (0,0,1);\
    DWMRI_gradient_0000:=1 0 0";

const OTHERS: [&str; 6] = [
    "dimension: 3;sizes: 3 2 4;spacings: 1 -2 3;axis mins: 1 2 3;labels: \"a b\" \"\\\"\" \"\"",
    "dimension: 2;sizes: 6 4;space dimension: 2;space directions: (0,1) (2,0);space origin: (1,1)",
    "dimension: 3;sizes: 2 3 4;kinds: list domain domain;spacings: 7 1 2",
    "dimension: 3;sizes: 3 4 2;kinds: RGB-color domain domain",
    "dimension: 1;sizes: 24;axis mins: 0;axis maxs: 48",
    "dimension: 4;sizes: 3 2 2 2;space: LPST;space origin: (1,2,3,4);\
     space directions: (1,0,0,0) (0,1,0,0) (0,0,1,0) (0,0,0,2)",
];

fn cropped(scan: &Scan) -> Scan {
    scan.cropped(&VoxelBox { min: [1, 0, 0], end: scan.grid().dims() }, &[]).unwrap()
}

fn regridded(scan: &Scan) -> Scan {
    let turned = Matrix4::new_rotation(Vector3::new(0.1, 0.2, 0.3)).append_scaling(0.5);
    let grid = Grid::new([2, 3, 2], turned * scan.grid().world_from_voxel()).unwrap();
    let fill = |frame: usize, _: &[u8], new: &mut [u8]| {
        new.fill(frame as u8);
        Ok::<_, Error>(())
    };
    scan.regridded(&grid, &[], fill).unwrap()
}

fn mask(scan: &Scan) -> Scan {
    let layer = Volume::from_labels(*scan.grid(), vec![300; scan.grid().voxel_count()]).unwrap();
    Scan::from_labels(scan.header(), &layer).unwrap()
}

#[test]
fn a_copy_changes_only_the_fields_that_it_must() {
    let scratch = Scratch::new();
    let out = scratch.path("out.nrrd");
    let path = scratch.write("a.nrrd", file(DIFFUSION, counting(24)));
    let scan = open(&path);
    save(&cropped(&scan), &out, &[]);
    let expected = header_text(&path).replace("2 3 2 2", "2 2 2 2").replace("(5,6,7)", "(6,6,7)");
    assert_eq!(header_text(&out), expected.replace("max: 23\n", ""));

    save(&regridded(&scan), &out, &[]);
    let text = header_text(&out);
    assert!(
        text.contains("space: RAS\n") && text.contains("measurement frame: (-1,0,0)"),
        "{text}"
    );
    assert!(text.contains("DWMRI_gradient") && !text.contains("thicknesses"), "{text}");

    save(&mask(&scan), &out, &[]);
    let expected = "NRRD0005\ntype: unsigned short\ndimension: 3\nspace: RAS\nsizes: 3 2 2\n\
                    space directions: (1.0,0,0) (0,2,0) (0,0,3)\nkinds: space space space\n\
                    space origin: (5,6,7)\nspace units: \"cm\" \"cm\" \"cm\"\nendian: little\n\
                    encoding: gzip\n";
    assert_eq!(header_text(&out), expected);
}

#[test]
fn copies_of_every_kind_of_header_lie_where_they_should() {
    let scratch = Scratch::new();
    let out = scratch.path("out.nrrd");
    let text = Vec::from_iter((0..24).map(|number| number.to_string())).join(" ");
    for fields in OTHERS {
        let lines = format!("# comment;type: uchar;encoding: ascii;{fields}");
        let scan = open(&scratch.write("a.nrrd", file(&lines, &text)));
        for (copy, has_text) in
            [(cropped(&scan), true), (regridded(&scan), true), (mask(&scan), false)]
        {
            let again = save(&copy, &out, &[]);
            let moved = again.grid().world_from_voxel() - copy.grid().world_from_voxel();
            assert!(moved.amax() < 1e-9 && again.grid().dims() == copy.grid().dims(), "{fields}");
            assert_eq!(again.stored_voxels(), copy.stored_voxels(), "{fields}");
            assert_eq!(header_text(&out).contains("# comment"), has_text, "{fields}");
        }
    }
}
