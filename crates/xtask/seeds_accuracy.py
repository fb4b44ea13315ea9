"""Print the Dice of grow from seeds on cases that its constants were not chosen on.

Usage: seeds_accuracy.py VOXCARVE VOLUMES    (needs nibabel and scipy)

VOLUMES is the folder ../shared/volumes. A reference is a model's output, an atlas, or a threshold
that this script takes, and the strokes are derived from it: all are model-labelled.
"""

import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import nibabel
import numpy as np
from nibabel.processing import resample_from_to
from scipy import ndimage

OUTSIDE = 1
INSIDE = 2


@dataclass
class Case:
    group: str
    values: np.ndarray
    affine: np.ndarray
    reference: np.ndarray
    seeds: np.ndarray
    margin_mm: float = 20


def largest_slice(reference: np.ndarray, axis: int) -> tuple[int | slice, ...]:
    index = int(reference.sum(tuple({0, 1, 2} - {axis})).argmax())
    return tuple(index if other == axis else slice(None) for other in range(3))


def strokes_on(reference: np.ndarray, axes: tuple[int, ...] = (0, 1, 2)) -> np.ndarray:
    """On the largest slices: a cross through the deepest point, and a loop 3 to 4 voxels outside."""
    seeds = np.zeros(reference.shape, np.uint8)
    for axis in axes:
        at = largest_slice(reference, axis)
        depth = ndimage.distance_transform_edt(reference[at])
        distance = ndimage.distance_transform_edt(~reference[at])
        row, column = np.unravel_index(depth.argmax(), depth.shape)
        rows, columns = np.indices(depth.shape)
        cross = (rows == row) | (columns == column)
        seeds[at][cross & (depth > min(2, depth.max() / 2))] = INSIDE
        seeds[at][(distance > 3) & (distance <= 4)] = OUTSIDE
    return seeds


def largest_island(mask: np.ndarray) -> np.ndarray:
    islands, _ = ndimage.label(mask)
    return islands == np.bincount(islands.ravel())[1:].argmax() + 1


def with_noise(values: np.ndarray, sigma: float) -> np.ndarray:
    """Templates and masked scans have none of their own."""
    return values + np.random.default_rng(0).normal(0, sigma, values.shape)


def ct_cases(volumes: Path) -> Iterator[Case]:
    scan = nibabel.load(volumes / "scans/ct_abdomen.nii.gz")
    values = scan.get_fdata()
    labels = nibabel.load(volumes / "scans/ct_abdomen_seg.nii.gz").get_fdata()
    groups = {
        "CT: vertebrae": [26, 27, 29, 30, 32],
        "CT: lung, femur, muscles, cartilage": [11, 76, 83, 84, 117],
        "CT: iliac vessels": [66, 67],
    }
    for group, numbers in groups.items():
        for number in numbers:
            reference = labels == number
            yield Case(group, values, scan.affine, reference, strokes_on(reference))
    for number in [4, 6, 63, 76, 81]:
        reference = labels == number
        seeds = strokes_on(reference, axes=(2,))
        yield Case("CT: strokes on one slice", values, scan.affine, reference, seeds, margin_mm=60)


def mr_cases(volumes: Path) -> Iterator[Case]:
    scan = nibabel.load(volumes / "scans/spm152.nii.gz")
    values = scan.get_fdata()
    smooth = ndimage.gaussian_filter(values, 0.7)
    is_deep = ndimage.distance_transform_cdt(ndimage.binary_fill_holes(values > 10)) > 30
    white_matter = largest_island(smooth > 68)
    ventricles = largest_island(ndimage.binary_opening((smooth < 38) & is_deep, iterations=2))
    for reference in [white_matter, ventricles]:
        group = "MR: white matter, ventricles"
        yield Case(group, with_noise(values, 2), scan.affine, reference, strokes_on(reference))

    scan = nibabel.load(volumes / "scans/CIT168_T1w_brain.nii.gz")
    values = with_noise(scan.get_fdata(), 8)
    atlas = resample_from_to(nibabel.load(volumes / "formats/aal.nii.gz"), scan, order=0)
    for number in [38, 72, 74, 78]:
        reference = atlas.get_fdata() == number
        yield Case("MR: deep nuclei", values, scan.affine, reference, strokes_on(reference))


def angiogram_cases(volumes: Path) -> Iterator[Case]:
    scan = nibabel.load(volumes / "scans/CT_AVM.nii.gz")
    values = scan.get_fdata()
    reference = largest_island(values > 120)
    for sigma in [0, 25]:
        noisy = with_noise(values, sigma)
        yield Case("Angiogram: vessel tree", noisy, scan.affine, reference, strokes_on(reference))


def dice(program: Path, case: Case, folder: Path) -> float:
    growth = {"margin_mm": case.margin_mm, "background": OUTSIDE}
    recipe = {"version": 1, "edits": [{"where": "all", "do": {"grow_seeds": growth}}]}
    (folder / "grow.json").write_text(json.dumps(recipe))
    nibabel.Nifti1Image(case.values.astype(np.float32), case.affine).to_filename(
        folder / "scan.nii"
    )
    nibabel.Nifti1Image(case.seeds, case.affine).to_filename(folder / "seeds.nii")
    files = ["grow.json", "scan.nii", "--labels", "seeds.nii", "--labels-out", "grown.nii"]
    subprocess.run([program, "apply", *files], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    found = nibabel.load(folder / "grown.nii").get_fdata() == INSIDE
    return 2 * (found & case.reference).sum() / (found.sum() + case.reference.sum())


def main(program: Path, volumes: Path) -> None:
    of_group: dict[str, list[float]] = defaultdict(list)
    for cases in [ct_cases, mr_cases, angiogram_cases]:
        for case in cases(volumes):
            with tempfile.TemporaryDirectory() as folder:
                of_group[case.group].append(dice(program, case, Path(folder)))
    for group, figures in of_group.items():
        print(f"| {group} | {len(figures)} | {np.mean(figures):.2f} | {min(figures):.2f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))
