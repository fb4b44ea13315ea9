"""The package and the program give the same result. `voxcarve` must be on the PATH."""

import json
import subprocess

import nibabel
import numpy as np
import pytest

import voxcarve

AFFINE = np.array([[0, -2.0, 0, 30], [1.5, 0, 0.25, -7], [0, 0, 3, 1], [0, 0, 0, 1]])
SOFT = {"stroke": {"points_mm": [[19, 4, 13], [25, 0, 5]], "radius_mm": 8, "hardness": 0.3}}
EDITS = [
    {"where": {"range": {"min": 90}}, "do": {"paint": 3}, "frames": "all"},
    # Each frame grows what the one before it has painted.
    {
        "where": {"and": [{"grow": {"of": {"label": 3}, "mm": 1.6}}, {"range": {"max": 10}}]},
        "do": {"paint": 3},
        "frames": "all",
    },
    {"where": SOFT, "do": {"smooth": {"sigma_mm": 2}}, "frames": "all"},
    {"where": {"range": {"max": 5}}, "do": {"paint": 300}, "frames": -1},
    {"where": {"label": 3}, "do": {"lower": 20.3}, "strength": 0.5, "frames": -1},
    {"where": {"label": 300}, "do": "restore", "frames": "all"},
]


@pytest.mark.parametrize("frames", [(), (3,), (2, 2)])
@pytest.mark.parametrize(
    ("dtype", "slope", "intercept"), [("u1", 1, 0), ("i2", -1.5, 120), ("i4", 1, 0), ("f8", 1, 0)]
)
def test_voxels_and_labels_are_those_of_the_command(
    dtype, slope, intercept, frames, backend, tmp_path
):
    last = int(np.prod(frames)) - 1
    edits = [edit | {"frames": last} if edit["frames"] == -1 else edit for edit in EDITS]
    recipe = {"version": 1, "edits": edits}
    stored = np.random.default_rng(2).uniform(0, 100, (19, 11, 9, *frames)).astype(dtype)
    scan = nibabel.Nifti1Image(stored, AFFINE)
    scan.header.set_slope_inter(slope, intercept)
    scan.to_filename(tmp_path / "in.nii")
    (tmp_path / "recipe.json").write_text(json.dumps(recipe))
    command = f"voxcarve apply recipe.json in.nii -o out.nii --labels-out l.nii --backend {backend}"
    subprocess.run(command.split(), cwd=tmp_path, check=True)

    edited, labels = voxcarve.apply_with_labels(
        stored, AFFINE, recipe, slope=slope, intercept=intercept, backend=backend
    )
    assert (edited != stored).any() and set(labels.flat) == {0, 3, 300}
    np.testing.assert_array_equal(labels, nibabel.load(tmp_path / "l.nii").dataobj)
    np.testing.assert_array_equal(edited, nibabel.load(tmp_path / "out.nii").dataobj.get_unscaled())
