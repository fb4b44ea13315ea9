//! Truncated and lying files.

use super::saving::saved_as;
use super::*;
use crate::support::Scratch;

fn samples() -> Vec<Vec<u8>> {
    let packed = |page: Page| Page { strip: vec![0xfb, 7], ..page.number(COMPRESSION, 32773) };
    let colour = |page: Page| page.number(WIDTH, 1).number(277, 3).number(PHOTOMETRIC, 2);
    let blocks =
        r#"<Channel ID="Channel:0:0"/><TiffData IFD="0" PlaneCount="4"/><Plane TheZ="0"/>"#;
    let stacks = [
        hyperstack(),
        stack(4, |page| page.text(DESCRIPTION, &ome(blocks))),
        stack(4, |page| page.text(DESCRIPTION, r#"{"shape": [2, 2, 2, 3]}"#)),
        stack(2, |page| packed(page.number(317, 1).number(278, 2))),
        stack(1, |page| colour(page.number(284, 1).number(SAMPLE_FORMAT, 1))),
    ];
    stacks.iter().map(|pages| encode(pages)).collect()
}

#[test]
fn a_truncated_file_is_refused() {
    let scratch = Scratch::new();
    for file in samples() {
        for length in (4..file.len()).rev().step_by(7) {
            let message = refusal(scratch.write("a.tif", &file[..length]));
            assert!(message.contains("truncated"), "{length}: {message}");
        }
    }
}

#[test]
fn a_lying_file_names_the_cause() {
    let scratch = Scratch::new();
    for (pages, cause) in [
        (stack(1, |page| page.number(WIDTH, 30_000).number(HEIGHT, 30_000)), "cannot hold"),
        (stack(1, |page| page.number(WIDTH, 0)), "width is 0"),
        (stack(1, |page| page.number(COMPRESSION, 8)), "corrupt"),
        (stack(1, |page| page.number(COMPRESSION, 7)), "JPEG"),
        (stack(2, |page| page.text(DESCRIPTION, "ImageJ=1\nimages=5")), "5 images, and has 2"),
        (stack(2, |page| page.text(DESCRIPTION, &ome(""))), "4 planes, and there are 2"),
    ] {
        let message = refusal(scratch.write("a.tif", encode(&pages)));
        assert!(message.contains(cause), "{message}");
    }
    let mut looped = encode(&stack(1, |page| page));
    let next = looped.len() - 10;
    looped[next] = 8;
    assert!(refusal(scratch.write("a.tif", looped)).contains("loop"));
}

#[test]
fn a_damaged_file_is_refused_or_can_be_saved() {
    let seeds = std::env::var("SEEDS").map_or(200, |seeds| seeds.parse().unwrap());
    let scratch = Scratch::new();
    let samples = samples();
    let mut opened = 0;
    for seed in 0..seeds {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut file = random.choice(&samples).unwrap().clone();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..file.len().min(700));
            let likely = [0, 1, 2, 3, 4, 16, 64, 0x80, 0xff, b'0', b'9', random.u8(..)];
            file[at] = random.choice(likely).unwrap();
        }
        if let Ok(scan) = Scan::open(scratch.write("a.tif", file), &Progress::default()) {
            saved_as(&scan, &scratch.path("b.tif"));
            saved_as(&scan.without_header_text(), &scratch.path("b.tif"));
            opened += 1;
        }
    }
    assert!(opened > seeds / 20, "only {opened} files opened");
}
