//! Pixels, spacing and the order of pages.

use voxcarve_volume::nalgebra::Point3;

use super::*;
use crate::support::Scratch;

fn open_pages(pages: &[Page]) -> Scan {
    open(Scratch::new().write("a.tif", encode(pages)))
}

fn values(scan: &Scan) -> Vec<f64> {
    let mut values = Vec::new();
    let add = |stored| values.push(scan.scaling().value(stored));
    scan.header().format().for_each_number(scan.stored_voxels(), add);
    values
}

#[test]
fn samples_keep_their_values_however_they_are_packed_or_shown() {
    let row = |bits, strip: &[u8]| Page {
        strip: strip.to_vec(),
        ..Page::counting_from(0).number(HEIGHT, 1).number(BITS, bits)
    };
    let offset = "ImageJ=1.54f\ncf=0\nc0=-32768.0\nc1=1.0\nvunit=Gray Value\n";
    for (page, wanted) in [
        (row(1, &[0b1010_0000]), [1.0, 0.0, 1.0]),
        (row(4, &[0x1f, 0x80]).number(SAMPLE_FORMAT, 2), [1.0, -1.0, -8.0]),
        (row(12, &[0xab, 0xc0, 0x01, 0xff, 0xf0]), [2748.0, 1.0, 4095.0]),
        (
            row(16, &[0, 0x3c, 0, 0xc1, 0, 0x02]).number(SAMPLE_FORMAT, 3),
            [1.0, -2.5, 0.5_f64.powi(15)],
        ),
        (row(16, &[0, 0x7c, 0, 0x80, 1, 0x80]).text(DESCRIPTION, offset), [-1024.0, 0.0, 1.0]),
        (row(8, &[0xfe, 7]).number(COMPRESSION, 32773).number(PHOTOMETRIC, 0), [7.0; 3]),
        (row(8, &[0xfe, 7]).number(COMPRESSION, 32773).number(PHOTOMETRIC, 3), [7.0; 3]),
    ] {
        assert_eq!(values(&open_pages(&[page])), wanted);
    }
}

#[test]
fn a_hyperstack_has_its_times_and_then_its_channels_as_frames() {
    let scan = open_pages(&hyperstack());
    assert_eq!(scan.header().shape(), [3, 2, 3, 2, 2]);
    assert_eq!(page_numbers(&scan), [0, 2, 4, 6, 8, 10, 1, 3, 5, 7, 9, 11]);
    assert_eq!(scan.grid().world_mm([1.0; 3]), Point3::new(-0.00025, -0.00025, 0.0025));
    assert_eq!(notes(&scan), "");
}

#[test]
fn channels_are_taken_for_slices_only_where_tifffile_has_misnamed_them() {
    for (version, shape) in [("1.11a", &[3, 2, 3][..]), ("1.54f", &[3, 2, 1, 3])] {
        let description = format!("ImageJ={version}\nimages=3\nchannels=3\nspacing=2");
        let scan = open_pages(&stack(3, |page| page.text(DESCRIPTION, &description)));
        assert_eq!(scan.header().shape(), shape);
        assert_eq!(notes(&scan).contains("taken to be slices"), shape.len() == 3);
    }
}

#[test]
fn slices_may_follow_the_only_page() {
    let mut file = encode(&stack(1, |page| page.text(DESCRIPTION, "ImageJ=1.54f\nimages=3\n")));
    let scratch = Scratch::new();
    file.extend(6..17);
    assert!(refusal(scratch.write("a.tif", &file)).contains("truncated"));
    file.push(17);
    assert_eq!(open(scratch.write("a.tif", &file)).stored_voxels(), Vec::from_iter(0..18));
}

#[test]
fn thumbnails_are_passed_over_and_other_odd_pages_are_named() {
    let mut pages = stack(3, |page| page);
    pages[1] = pages[1].clone().number(WIDTH, 2);
    let message = refusal(Scratch::new().write("a.tif", encode(&pages)));
    assert!(message.contains("page 2 has 2 x 2 pixels of uint8"), "{message}");
    pages[1] = pages[1].clone().number(254, 1);
    assert_eq!(page_numbers(&open_pages(&pages)), [0, 2]);
}

#[test]
fn a_spacing_that_is_missing_is_asked_for() {
    let imagej =
        |page: Page, lines| page.text(DESCRIPTION, &format!("ImageJ=1.54f\nimages=2\n{lines}"));
    let page = || Page::counting_from(0);
    let scratch = Scratch::new();
    for (first, wanted) in [
        (page(), [1.0; 3]),
        (page().resolution(72, 2), [1.0; 3]),
        (imagej(page().resolution(96, 2), "unit=inch"), [1.0; 3]),
        (page().resolution(50, 3), [0.2; 3]),
        (imagej(page().resolution(2, 1), "unit=mm"), [0.5, 0.5, 1.0]),
        (imagej(page().resolution(2, 1), "unit=pixel\nspacing=3"), [0.5, 0.5, 3.0]),
    ] {
        let path = scratch.write("a.tif", encode(&stack(2, |_| first)));
        let scan = open(&path);
        assert_eq!(scan.grid().spacing_mm(), wanted);
        assert!(scan.header().lacks_spacing() && notes(&scan).contains("--voxel-size"));
        let sized = open_sized(&path, [1.0, 2.0, 4.0]);
        assert_eq!(sized.grid().spacing_mm(), [1.0, 2.0, 4.0]);
        assert_eq!(sized.on_disk().unwrap().options().voxel_size_mm, Some([1.0, 2.0, 4.0]));
        assert!(!sized.header().lacks_spacing() && notes(&sized).is_empty());
    }
    let stated = open_sized(&scratch.write("a.tif", encode(&hyperstack())), [1.0; 3]);
    assert!(
        stated.on_disk().unwrap().options().is_default() && notes(&stated).contains("not used")
    );
}

#[test]
fn an_ome_set_is_read_from_any_of_its_files() {
    let blocks = r#"<TiffData FirstZ="1" PlaneCount="2"><UUID FileName="a.ome.tif">urn:uuid:1</UUID>
        </TiffData><TiffData PlaneCount="2"><UUID FileName="b.ome.tif">urn:uuid:2</UUID></TiffData>"#;
    let pages = stack(4, |page| page.text(DESCRIPTION, &ome(blocks)));
    let scratch = Scratch::new();
    let path = scratch.write("a.ome.tif", encode(&pages[..2]));
    assert!(refusal(&path).contains("b.ome.tif is not in its folder"));
    scratch.write("b.ome.tif", encode(&pages[2..]));
    for scan in [open(&path), open(scratch.folder())] {
        assert_eq!(page_numbers(&scan), [2, 0, 3, 1]);
        assert_eq!(scan.grid().spacing_mm(), [0.002, 0.003, 0.5]);
    }
    let outside = ome(&blocks.replace("b.ome", "../b.ome"));
    let path =
        scratch.write("a.ome.tif", encode(&stack(2, |page| page.text(DESCRIPTION, &outside))));
    assert!(refusal(path).contains("not in its folder"));
}
