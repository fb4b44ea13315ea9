"""Files, through `voxcarve.open`. `voxcarve` must be on the PATH."""

import dataclasses
import json
import subprocess
import warnings

import nibabel
import numpy as np
import pytest

import voxcarve

AFFINE = np.array([[0, -2.0, 0, 30], [1.5, 0, 0, -7], [0, 0, 3, 1], [0, 0, 0, 1]])
STORED = np.arange(5 * 6 * 7, dtype=">i2").reshape(5, 6, 7)
CUT = {"where": {"range": {"min": 100}}, "do": {"set": -3}}


def write(path, voxels, slope=1, intercept=0):
    image = nibabel.Nifti1Image(voxels, AFFINE, nibabel.Nifti1Header(endianness=">"))
    image.set_data_dtype(voxels.dtype)
    image.header.set_slope_inter(slope, intercept)
    image.to_filename(path)
    return path


@pytest.mark.parametrize("ending", ["nii.gz", "nrrd", "nhdr", "mha", "mhd", "mgz"])
def test_every_format_opens_and_is_saved_as_the_command_saves_it(ending, backend, tmp_path):
    path = tmp_path / f"scan.{ending}"
    voxcarve.open(write(tmp_path / "in.nii", STORED)).save(path)
    scan = voxcarve.open(path, backend=backend)
    np.testing.assert_array_equal(scan.voxels, STORED)
    np.testing.assert_allclose(scan.affine, AFFINE, atol=1e-5)

    assert scan.apply(CUT).changed == 110
    np.testing.assert_array_equal(scan.voxels, np.where(STORED >= 100, -3, STORED))
    (tmp_path / "cut.json").write_text(json.dumps({"version": 1, "edits": [CUT]}))
    for folder in ["python", "command"]:
        (tmp_path / folder).mkdir()
    scan.save(tmp_path / "python" / path.name)
    command = ["voxcarve", "apply", "cut.json", path, "--out-dir", "command"]
    subprocess.run(command, cwd=tmp_path, check=True)
    python, command = (
        {file.name: file.read_bytes() for file in (tmp_path / folder).iterdir()}
        for folder in ["python", "command"]
    )
    assert python == command


def test_values_are_scaled_and_edits_are_undone(backend, tmp_path):
    scan = voxcarve.open(write(tmp_path / "in.nii", STORED, 0.5, -10), backend=backend)
    assert scan.labels is None
    scan.apply([{"where": "all", "do": {"set": 2.5}}])
    assert (scan.voxels == 2.5).all()
    scan.undo()
    np.testing.assert_array_equal(scan.voxels, STORED * 0.5 - 10)
    scan.redo()
    with pytest.raises(ValueError, match="read-only"):
        scan.voxels[0, 0, 0] = 1
    with pytest.warns(UserWarning, match="no slope and intercept"):
        scan.save(tmp_path / "out.nrrd")
    assert (voxcarve.open(tmp_path / "out.nrrd").voxels == 2.5).all()


def test_labels_over_65535_are_edited_and_saved_as_themselves(backend, tmp_path):
    labels = np.where(STORED < 50, 614454277, 7).astype("u4")
    scan_path = write(tmp_path / "in.nii", STORED)
    scan = voxcarve.open(scan_path, write(tmp_path / "atlas.nii", labels), backend=backend)
    np.testing.assert_array_equal(scan.labels, labels)
    scan.apply({"version": 1, "edits": [{"where": {"label": 7}, "do": {"paint": 2**32 - 1}}]})
    labels[labels == 7] = 2**32 - 1
    for name in ["out.nii", "out.seg.nrrd"]:
        scan.save_labels(tmp_path / name)
        np.testing.assert_array_equal(voxcarve.open(scan_path, tmp_path / name).labels, labels)
    with pytest.raises(ValueError, match="holds the scan"):
        scan.save_labels(scan_path)


def test_a_stack_with_no_spacing_warns_until_it_is_given(tmp_path):
    tifffile = pytest.importorskip("tifffile")
    tifffile.imwrite(tmp_path / "stack.tif", STORED.T.astype("i2"))
    with pytest.warns(UserWarning, match="no voxel size.*; voxel_size gives"):
        np.testing.assert_array_equal(voxcarve.open(tmp_path / "stack.tif").voxels, STORED)
    scan = voxcarve.open(tmp_path / "stack.tif", voxel_size=(0.5, 0.5, 2))
    np.testing.assert_allclose(np.abs(np.diag(scan.affine)), [0.5, 0.5, 2, 1])


def test_bad_arguments_and_files_are_named(tmp_path):
    with pytest.raises(voxcarve.Error, match=r"absent\.nii"):
        voxcarve.open(tmp_path / "absent.nii")
    with pytest.raises(ValueError, match="voxel_size"):
        voxcarve.open(tmp_path, voxel_size=(1, 0, 1))
    with pytest.raises(ValueError, match="from 1"):
        voxcarve.open(tmp_path, series=0)


def printed_by(folder, *words):
    done = subprocess.run(["voxcarve", *words], cwd=folder, check=True, capture_output=True)
    return done.stdout


def test_a_save_changes_no_untouched_voxel_of_a_scaled_file(tmp_path):
    path = write(tmp_path / "in.nii", STORED, 0.3, -3070)
    scan = voxcarve.open(path)
    scan.apply({"where": STORED == 17, "do": {"set": -3070}})
    scan.save(tmp_path / "out.nii")
    expected = bytearray(path.read_bytes())
    offset = 352 + 2 * np.flatnonzero(STORED.ravel("F") == 17)[0]
    expected[offset : offset + 2] = b"\0\0"
    assert (tmp_path / "out.nii").read_bytes() == expected


def test_an_array_is_saved_where_nibabel_finds_it(tmp_path):
    voxcarve.Document.from_array(STORED, AFFINE, slope=2, intercept=1).save(tmp_path / "out.nii")
    image = nibabel.load(tmp_path / "out.nii")
    np.testing.assert_array_equal(image.get_fdata(), STORED * 2 + 1)
    np.testing.assert_allclose(image.affine, AFFINE, atol=1e-5)


def test_recipes_statistics_meshes_and_pictures_are_those_of_the_commands(backend, tmp_path):
    printed_by(tmp_path, "demo", "--size", "40", "-o", "head.nii")
    recipe = voxcarve.recipes.remove_table()
    recipe["edits"] += voxcarve.recipes.extract_bone()["edits"]
    recipe["edits"] += [{"where": {"range": {"min": 400}}, "do": {"paint": 5}}]
    (tmp_path / "bone.json").write_text(json.dumps(recipe))
    scan = voxcarve.open(tmp_path / "head.nii", backend=backend)
    report = scan.apply(recipe)
    words = "apply bone.json head.nii -o bone.nii --labels-out labels.nii --json"
    printed = json.loads(printed_by(tmp_path, *words.split()))
    assert [dataclasses.asdict(edit) for edit in report.edits] == printed["edits"]
    assert scan.stats() == json.loads(
        printed_by(tmp_path, "stats", "bone.nii", "--labels", "labels.nii", "--json")
    )

    scan.save_labels(tmp_path / "python.nii")
    assert (tmp_path / "python.nii").read_bytes() == (tmp_path / "labels.nii").read_bytes()
    drawn = "render head.nii --recipe bone.json --size 96x64 --draft"
    for made, name, words in [
        (scan.mesh(level=300, smooth=3), "a.ply", "mesh bone.nii --level 300 --smooth 3"),
        (scan.mesh(label=5), "b.ply", "mesh labels.nii --label 5"),
        (scan.render((96, 64), "left", draft=True), "a.png", f"{drawn} --view left"),
        (scan.render((96, 64), "coronal", draft=True), "b.png", f"{drawn} --slice coronal"),
    ]:
        made.save(tmp_path / f"python-{name}")
        printed_by(tmp_path, *words.split(), "-o", name)
        assert (tmp_path / f"python-{name}").read_bytes() == (tmp_path / name).read_bytes(), words


def test_each_layer_of_a_segmentation_is_edited_measured_and_saved(tmp_path):
    nrrd = pytest.importorskip("nrrd")
    scan_path = write(tmp_path / "in.nii", STORED)
    layers = np.stack([STORED < 100, STORED > 50]).astype("u1")
    header = {
        "space": "right-anterior-superior",
        "space directions": [[np.nan] * 3, *AFFINE[:3, :3].T],
        "space origin": AFFINE[:3, 3],
        "kinds": ["list", "domain", "domain", "domain"],
    }
    for layer, name in enumerate(["low", "high"]):
        segment = {"ID": name, "Name": name, "Layer": str(layer), "LabelValue": "1"}
        header |= {f"Segment{layer}_{key}": value for key, value in segment.items()}
    nrrd.write(str(tmp_path / "in.seg.nrrd"), layers, header)
    with pytest.warns(UserWarning, match="2 layers"):
        scan = voxcarve.open(scan_path, tmp_path / "in.seg.nrrd")
    scan.layer = 1
    assert scan.label_names == {1: "high"}
    scan.apply({"where": STORED > 200, "do": {"paint": 0}})
    scan.save_labels(tmp_path / "out.seg.nrrd")
    layers[1, STORED > 200] = 0
    np.testing.assert_array_equal(nrrd.read(str(tmp_path / "out.seg.nrrd"))[0], layers)
    printed = printed_by(tmp_path, "stats", "in.nii", "--labels", "out.seg.nrrd", "--json")
    assert scan.stats() == json.loads(printed)


def test_labels_on_another_grid_say_which_argument_takes_them(tmp_path):
    scan_path = write(tmp_path / "in.nii", STORED)
    moved = AFFINE + np.outer([0.3, 0, 0, 0], [0, 0, 0, 1])
    nibabel.Nifti1Image((STORED % 3).astype("u1"), moved).to_filename(tmp_path / "moved.nii")
    with pytest.raises(voxcarve.Error, match='label_fit="resample"'):
        voxcarve.open(scan_path, tmp_path / "moved.nii")
    with warnings.catch_warnings(action="ignore"):
        scan = voxcarve.open(scan_path, tmp_path / "moved.nii", label_fit="resample")
    np.testing.assert_array_equal(scan.labels, STORED % 3)
