import doctest
import itertools
import multiprocessing
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import voxcarve

AFFINE = np.array([[0, -2.0, 0, 30], [1.5, 0, 0.25, -7], [0, 0, 3, 1], [0, 0, 0, 1]])
CENTRE, RADIUS = np.array([19.1, 4.2, 13.3]), 8.4
BALL = {"stroke": {"points_mm": [CENTRE], "radius_mm": np.float32(RADIUS)}}
DTYPES = ["u1", "i1", "u2", "i2", ">i2", "u4", "i4", "u8", "i8", "f4", ">f4", "f8"]


def recipe(*edits):
    return {"version": 1, "edits": list(edits)}


CARVE = recipe({"where": {"and": [BALL, {"range": {"min": 40}}]}, "do": {"set": 7}})


def noise(dtype="i2", shape=(13, 11, 9)):
    return np.random.default_rng(1).integers(0, 100, shape).astype(dtype)


def in_ball(shape):
    world = np.moveaxis(np.indices(shape[:3]), 0, -1) @ AFFINE[:3, :3].T + AFFINE[:3, 3]
    return np.linalg.norm(world - CENTRE, axis=-1) <= RADIUS


def carved(array):
    expected = array.copy()
    expected[in_ball(array.shape) & (array >= 40)] = 7
    assert (expected != array).any()
    return expected


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_type_is_edited_as_numpy_would_and_the_input_is_kept(dtype, backend):
    array = noise(dtype)
    array.flags.writeable = False
    edited = voxcarve.apply(array, AFFINE, CARVE, backend=backend)
    assert edited.dtype == array.dtype
    np.testing.assert_array_equal(edited, carved(array))
    np.testing.assert_array_equal(array, noise(dtype))


@pytest.mark.parametrize("axes", list(itertools.permutations(range(3))))
def test_memory_order_changes_nothing_and_is_kept(axes):
    array = np.ascontiguousarray(noise("f4").transpose(axes)).transpose(np.argsort(axes))
    smooth = recipe({"where": BALL, "do": {"smooth": {"sigma_mm": 2}}})
    edited = voxcarve.apply(array, AFFINE, smooth)
    assert edited.strides == array.strides
    assert (edited != array).any()
    np.testing.assert_array_equal(edited, voxcarve.apply(noise("f4"), AFFINE, smooth))


def test_strided_and_reversed_views_are_edited():
    view = noise(shape=(26, 11, 20))[::2, ::-1, 3:12]
    np.testing.assert_array_equal(voxcarve.apply(view, AFFINE, CARVE), carved(view))


def test_untouched_doubles_keep_every_bit():
    array = noise("f8") + 0.123456789012
    array[0, 0, 0] = np.nan
    assert voxcarve.apply(array, AFFINE, CARVE).tobytes() == carved(array).tobytes()


@pytest.mark.parametrize("number", [0.7, 1e-60, 16777217.0, 1e300])
def test_doubles_are_bounded_and_set_as_numpy_would(number, backend):
    values = [0.7, 0.7 + 1e-12, 0.7 - 1e-12, 0, 1e-60, 16777216, 16777217, 1e300, 2e300, np.nan]
    array = np.random.default_rng(2).choice(values, (13, 11, 9, 2)).astype(">f8")
    for where, action, expected in [
        ({"range": {"min": number}}, {"set": 0.1}, np.where(array >= number, 0.1, array)),
        ({"range": {"max": number}}, {"set": number}, np.maximum(array, number)),
        ("all", {"lower": number}, np.minimum(array, number)),
    ]:
        edits = recipe({"where": where, "do": action, "frames": "all"})
        edited = voxcarve.apply(array, AFFINE, edits, backend=backend)
        np.testing.assert_array_equal(edited, expected)


def test_an_integer_that_would_be_rounded_is_refused():
    with pytest.raises(voxcarve.RecipeError, match="16777217 is not exact"):
        voxcarve.apply(noise("i4"), AFFINE, recipe({"where": "all", "do": {"set": 16777217}}))


SHORT_OF_MEMORY = """
import resource, numpy, voxcarve
array = numpy.ones((320, 320, 200), "i2", order="F")
edits = [{"where": {"range": {"min": 1}}, "do": {"paint": 2}}]
with open("/proc/self/statm") as sizes:
    used = int(sizes.read().split()[0]) * resource.getpagesize()
for spare in range(16 << 20, 2 << 30, 16 << 20):
    resource.setrlimit(resource.RLIMIT_AS, (used + spare, resource.RLIM_INFINITY))
    try:
        recipe = {"version": 1, "edits": edits}
        print(voxcarve.apply_with_labels(array, numpy.eye(4), recipe, backend="cpu")[1].min())
        break
    except MemoryError as error:
        print(str(error))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the limit on addresses is Linux's")
def test_running_out_of_memory_raises_and_names_the_amount(monkeypatch):
    monkeypatch.setenv("MALLOC_ARENA_MAX", "1")
    output = subprocess.check_output([sys.executable, "-c", SHORT_OF_MEMORY], text=True)
    assert "MiB of memory are needed" in output
    assert output.endswith("\n2\n")


def test_frames_must_be_chosen(backend):
    series = noise(shape=(13, 11, 9, 3))
    with pytest.raises(voxcarve.RecipeError, match="frames"):
        voxcarve.apply(series, AFFINE, CARVE)
    for frames, edited_frames in [("all", [0, 1, 2]), (1, [1])]:
        expected = series.copy()
        for frame in edited_frames:
            expected[..., frame] = carved(series[..., frame])
        chosen = recipe(CARVE["edits"][0] | {"frames": frames})
        np.testing.assert_array_equal(
            voxcarve.apply(series, AFFINE, chosen, backend=backend), expected
        )


def test_restore_goes_back_to_the_input(backend):
    edits = recipe({"where": "all", "do": {"set": 1}}, {"where": BALL, "do": "restore"})
    array = noise()
    expected = np.where(in_ball(array.shape), array, 1)
    np.testing.assert_array_equal(voxcarve.apply(array, AFFINE, edits, backend=backend), expected)


def test_labels_are_read_and_painted(backend):
    array, ball = noise(), in_ball((13, 11, 9))
    edits = recipe(
        {"where": {"label": 1}, "do": {"set": -5}},
        {"where": {"range": {"min": 90}}, "do": {"paint": 300}},
    )
    edited, labels = voxcarve.apply_with_labels(array, AFFINE, edits, ball, backend=backend)
    np.testing.assert_array_equal(edited, np.where(ball, -5, array))
    np.testing.assert_array_equal(labels, np.where(edited >= 90, 300, ball))
    with pytest.raises(voxcarve.RecipeError, match="apply_with_labels"):
        voxcarve.apply(array, AFFINE, recipe(edits["edits"][0]))
    with pytest.warns(UserWarning, match="apply_with_labels") as warned:
        voxcarve.apply(array, AFFINE, recipe(edits["edits"][1]))
    assert warned[0].filename == __file__
    for bad in (ball * 0.5, ball * -1, ball * 70_000, ball[1:]):
        with pytest.raises(ValueError, match="labels must"):
            voxcarve.apply_with_labels(array, AFFINE, edits, bad)


@pytest.mark.parametrize(
    ("wrong", "error", "cause"),
    [
        ({"array": noise("f2")}, TypeError, "float16"),
        ({"array": noise("?")}, TypeError, "bool"),
        ({"array": noise("O")}, TypeError, "object"),
        ({"array": noise("c8")}, ValueError, "complex"),
        ({"array": noise("i4") + 2**24}, ValueError, "exact"),
        ({"array": noise(shape=5)}, ValueError, "axes"),
        ({"array": noise(shape=(4, 0, 4))}, ValueError, "axes"),
        ({"affine": np.eye(3)}, ValueError, "4 x 4"),
        ({"affine": np.zeros((4, 4))}, ValueError, "affine"),
        ({"affine": AFFINE * np.nan}, ValueError, "not finite"),
        ({"affine": AFFINE + 1j}, TypeError, "real"),
        ({"slope": 0}, ValueError, "slope"),
        ({"array": np.ma.masked_less(noise(), 50)}, TypeError, "mask"),
        ({"array": noise(shape=(40_000, 1))}, ValueError, "limits"),
        ({"recipe": {"version": 2, "edits": [{}]}}, voxcarve.RecipeError, "version 1, not 2"),
        ({"recipe": recipe(*CARVE["edits"], {"do": "median"})}, ValueError, "^edit 2: .*`where`$"),
        ({"recipe": "carve.json"}, TypeError, "dict"),
        ({"recipe": recipe({"wear": "all", "do": "median"})}, voxcarve.RecipeError, "wear"),
        (
            {"recipe": recipe({"where": "all", "do": {"set": np.nan}})},
            voxcarve.RecipeError,
            "finite",
        ),
        ({"backend": "metal"}, ValueError, "metal"),
    ],
)
def test_bad_input_names_its_cause(wrong, error, cause):
    with pytest.raises(error, match=cause):
        voxcarve.apply(**{"array": noise(), "affine": AFFINE, "recipe": CARVE} | wrong)


def test_other_threads_run_meanwhile(monkeypatch):
    native = voxcarve._native.apply
    events = []
    is_entering = threading.Event()

    def watched(*arguments):
        is_entering.set()
        native(*arguments)
        events.append("returned")

    monkeypatch.setattr(voxcarve._native, "apply", watched)
    slow = recipe(*[{"where": "all", "do": "median"}] * 4)
    worker = threading.Thread(target=voxcarve.apply, args=(noise(shape=(96,) * 3), AFFINE, slow))
    # With no forced switches, this thread runs again only when the worker lets go of the GIL.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        worker.start()
        is_entering.wait()
        events.append("ran")
        worker.join()
    finally:
        sys.setswitchinterval(interval)
    assert events == ["ran", "returned"]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_worker_can_edit_after_its_parent_has(backend):
    array = noise(shape=(40, 40, 40))
    edited = voxcarve.apply(array, AFFINE, CARVE, backend=backend)
    with multiprocessing.get_context("fork").Pool(1) as workers:
        in_worker = workers.apply_async(voxcarve.apply, (array, AFFINE, CARVE)).get(timeout=120)
    np.testing.assert_array_equal(in_worker, edited)


def test_an_editor_needs_a_context():
    with ThreadPoolExecutor() as no_context, pytest.raises(voxcarve.ContextError, match="current"):
        no_context.submit(voxcarve.Editor, 1, np.eye(4)).result()


def test_the_docstring_example_holds():
    assert doctest.testmod(voxcarve._array) == (0, 3)


def labels_from(values):
    values = np.asarray(values).reshape(-1, 1, 1)
    nothing = {"version": 1, "edits": []}
    scan = np.zeros(values.shape, np.int16)
    return voxcarve.apply_with_labels(scan, np.eye(4), nothing, values, backend="cpu")[1].ravel()


@pytest.mark.parametrize("dtype", ["f2", "f4", ">f8", np.longdouble])
def test_labels_that_were_rescaled_to_fill_a_byte_are_rounded(dtype):
    step = 100 / 255
    rescaled = np.round(np.arange(101) / step) * step
    assert labels_from(np.append(rescaled, np.nan).astype(dtype)).tolist() == [*range(101), 0]


@pytest.mark.parametrize(
    ("values", "cause"),
    [([0, 1.5], "holds 1.5"), ([0, 0.25, 1], "both 0 and 0.25"), ([2**31 + 1], "2147483649")],
)
def test_labels_that_round_ambiguously_are_refused(values, cause):
    with pytest.raises(ValueError, match=cause):
        labels_from(values)


@pytest.mark.parametrize("dtype", ["?", "u1", ">i2", "f8"])
def test_a_named_volume_masks_from_its_own_grid(dtype, backend):
    array = noise()
    inside = in_ball(array.shape)
    # The same voxels, with two axes swapped.
    brain = (inside.transpose(2, 1, 0).astype(dtype), AFFINE[:, [2, 1, 0, 3]])
    clear = recipe({"where": {"volume": {"name": "brain", "min": 1}}, "do": {"set": -1}})
    edited = voxcarve.apply(array, AFFINE, clear, volumes={"brain": brain}, backend=backend)
    np.testing.assert_array_equal(edited, np.where(inside, -1, array))


def test_a_volume_that_is_missing_or_unusable_is_named():
    clear = recipe({"where": {"volume": {"name": "brain"}}, "do": {"set": -1}})
    far = np.eye(4)
    far[0, 3] = 900
    for volumes, error, cause in [
        ({}, voxcarve.RecipeError, '"brain".*volumes'),
        ({"brain": (noise(), far)}, ValueError, "outside the scan"),
        ({"brain": (noise(shape=(3, 3, 3, 2)), AFFINE)}, ValueError, "one frame"),
        ({"brain": noise()}, TypeError, "an array and its affine"),
    ]:
        with pytest.raises(error, match=cause):
            voxcarve.apply(noise(), AFFINE, clear, volumes=volumes)
