"""Runs one recipe through the Python package and the C library, for front_ends.rs.

Prints, for each, the stored voxels that it gives, or the message that it refuses with.
"""

import ctypes
import json
import sys
import warnings

import nibabel
import numpy as np

import voxcarve

UINT8 = 0
CPU = 1
SCAN = 0
LABELS = 1


def through_python(scan, labels, recipe):
    try:
        with warnings.catch_warnings(action="ignore"):
            if labels is None:
                edited = voxcarve.apply(scan, np.eye(4), recipe)
            else:
                edited, _ = voxcarve.apply_with_labels(scan, np.eye(4), recipe, labels)
    except voxcarve.RecipeError as refusal:
        return {"refused": str(refusal)}
    return {"voxels": edited.ravel(order="F").tolist()}


def through_c(scan, labels, recipe):
    library = ctypes.CDLL("libvoxcarve_c.so.1")
    library.voxcarve_last_error.restype = ctypes.c_char_p
    dims = (ctypes.c_size_t * 3)(*scan.shape)
    whole = (ctypes.c_size_t * 6)(0, 0, 0, *scan.shape)
    placement = (ctypes.c_double * 18)(*np.eye(4).flat, 1, 0)
    editor = ctypes.c_void_p()
    voxels = ctypes.create_string_buffer(scan.tobytes(order="F"), scan.size)
    size = ctypes.c_size_t(scan.size)
    made = library.voxcarve_from_array(
        voxels, size, dims, UINT8, placement, CPU, ctypes.byref(editor)
    )
    assert made == 0, library.voxcarve_last_error()

    # A C host owns its layers, so it adds the one that a recipe paints.
    if labels is not None or '"paint"' in json.dumps(recipe):
        assert library.voxcarve_add_labels(editor) == 0
    if labels is not None:
        layer = labels.astype(np.uint16).tobytes(order="F")
        length = ctypes.c_size_t(len(layer))
        assert library.voxcarve_write_box(editor, LABELS, whole, layer, length, None) == 0

    failed = library.voxcarve_apply_recipe(editor, json.dumps(recipe).encode(), None)
    message = library.voxcarve_last_error()
    assert library.voxcarve_read_box(editor, SCAN, whole, voxels, size) == 0
    library.voxcarve_destroy(editor)
    if failed:
        assert voxels.raw == scan.tobytes(order="F"), "a refused recipe changed voxels"
        return {"refused": message.decode()}
    return {"voxels": list(voxels.raw)}


def main(recipe_path, scan_path, labels_path=None):
    with open(recipe_path) as file:
        recipe = json.load(file)
    scan = np.asarray(nibabel.load(scan_path).dataobj)
    labels = labels_path and np.asarray(nibabel.load(labels_path).dataobj)
    results = {"Python": through_python(scan, labels, recipe)}
    # The C library has no frames.
    if scan.ndim == 3:
        results["C"] = through_c(scan, labels, recipe)
    print(json.dumps(results))


main(*sys.argv[1:])
