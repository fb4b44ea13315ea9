//! The shared editing jobs, through the program, against NumPy and SciPy.

use serde_json::Value;
use voxcarve_stats::Statistics;

use super::{json_of, last_voxels, open, read_json};
use crate::support::{Scratch, shared};

fn give_their_expected_results(backend: String) {
    let Value::Object(jobs) = read_json(shared("jobs/expected.json")) else { panic!() };
    assert!(jobs.len() >= 8);
    for (name, expected) in jobs {
        let scratch = Scratch::new();
        let volume = |key: &str| expected[key].as_str().map(|file| shared("volumes").join(file));
        let mut command = scratch.voxcarve();
        command.arg("apply").arg(shared(format!("jobs/{name}.json"))).args(volume("scan"));
        command.args(["-o", "scan.nii", "--labels-out", "labels.nii", "--backend", &backend]);
        if let Some(labels) = volume("labels") {
            command.arg("--labels").arg(labels);
        }
        let report = json_of(&mut command);
        assert_eq!(report["backend"], backend);

        let hash = |file| Statistics::of(&open(scratch.path(file))).sha256;
        if let Some(reference) = expected["within_one_step_of"].as_str() {
            let [found, wanted] = [scratch.path("scan.nii"), shared("jobs").join(reference)]
                .map(|path| open(path).frame(0));
            let apart = |at| (found.value_at(at) - wanted.value_at(at)).abs();
            assert!((0..wanted.texels().len()).all(|at| apart(at) <= 1.0), "{name}");
            assert_eq!(last_voxels::<u8>(scratch.path("labels.nii"), 100), [0; 100]);
            continue;
        }
        let changed =
            report["edits"].as_array().unwrap().iter().map(|edit| edit["changed"].clone());
        assert_eq!(Value::from_iter(changed), expected["changed"], "{name}");
        match expected["labels_sha256"].as_str() {
            Some(labels) => assert_eq!(hash("labels.nii"), labels, "{name}"),
            None => assert_eq!(hash("scan.nii"), expected["sha256"], "{name}"),
        }
    }
}

on_each_backend!(
    #[cfg_attr(not(has_shared), ignore = "needs ../shared")]
    give_their_expected_results
);
