"""CuPy's and PyTorch's arrays on the GPU. A machine that has one must have both."""

import importlib
import itertools

import numpy as np
import pytest

import voxcarve
from voxcarve import Document, Edit, do, where

pytestmark = pytest.mark.gpu

AFFINE = np.array([[0, -2.0, 0, 30], [1.5, 0, 0.25, -7], [0, 0, 3, 1], [0, 0, 0, 1]])
SHAPE = (69, 19, 67)
SMOOTH = Edit(where.ball([10, 40, 50], 30), do.smooth(sigma_mm=3))
RECIPE = {"version": 1, "edits": [SMOOTH, Edit(where.range(min=70), do.set(-3))]}


class CuPy:
    def __init__(self):
        self.module = importlib.import_module("cupy")
        self.array_type = self.module.ndarray

    def upload(self, array):
        return self.module.asarray(array)

    def download(self, array):
        return array.get(order="A")

    def new_stream(self):
        return self.module.cuda.Stream(non_blocking=True)

    def permuted(self, array, axes):
        return array.transpose(axes)


class Torch:
    def __init__(self):
        self.module = importlib.import_module("torch")
        self.array_type = self.module.Tensor

    def upload(self, array):
        return self.module.from_numpy(array).cuda()

    def download(self, array):
        assert array.is_cuda
        return array.cpu().numpy()

    def new_stream(self):
        return self.module.cuda.stream(self.module.cuda.Stream())

    def permuted(self, array, axes):
        return array.permute(axes)


@pytest.fixture(params=[CuPy, Torch])
def library(request):
    return request.param()


@pytest.fixture
def no_host(monkeypatch):
    """Fails a test whose arrays go through the host."""

    def refuse(*_):
        raise AssertionError("an array went through the host")

    for name in ("_CuPy", "_Torch"):
        monkeypatch.setattr(f"voxcarve._gpu.{name}.to_host", refuse)
        monkeypatch.setattr(f"voxcarve._gpu.{name}.from_host", refuse)


def noise(dtype="i2", shape=SHAPE):
    least = 0 if np.dtype(dtype).kind == "u" else -100
    return np.random.default_rng(1).integers(least, 100, shape).astype(dtype)


def on_cpu(array, recipe=RECIPE):
    return voxcarve.apply(array, AFFINE, recipe, backend="cpu")


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i2", "i4", "i8", "f4"])
def test_an_array_is_edited_where_it_is_and_keeps_its_type_and_order(
    dtype, order, library, no_host
):
    array = np.array(noise(dtype), order=order)
    given = library.upload(array)
    edited = voxcarve.apply(given, AFFINE, RECIPE)
    assert isinstance(edited, library.array_type)
    result = library.download(edited)
    assert (result.dtype, result.strides) == (array.dtype, array.strides)
    np.testing.assert_array_equal(result, on_cpu(array))
    np.testing.assert_array_equal(library.download(given), array)


def test_views_with_any_strides_are_edited(library, no_host):
    array = noise(shape=(70, 40, 37))
    for axes in itertools.permutations(range(3)):
        view = library.permuted(library.upload(array), axes)[1::2, 3:, :-1]
        expected = on_cpu(array.transpose(axes)[1::2, 3:, :-1])
        np.testing.assert_array_equal(
            library.download(voxcarve.apply(view, AFFINE, RECIPE)), expected
        )


def test_a_reversed_view_is_edited(no_host):
    view = CuPy().upload(noise())[::-1, :, ::-1]
    expected = on_cpu(noise()[::-1, :, ::-1])
    np.testing.assert_array_equal(voxcarve.apply(view, AFFINE, RECIPE).get(), expected)


def test_masks_and_labels_stay_on_the_gpu(library, no_host):
    array = noise()
    given = library.upload(array)
    labels = library.upload(np.where(array < -50, 65535, 0))
    edits = [
        Edit((given > 50) & ~where.label(65535), do.paint(40_000)),
        Edit(given == 3, do.set(4)),
    ]
    expected = np.select([array < -50, array > 50], [65535, 40_000])
    edited, painted = voxcarve.apply_with_labels(
        given, AFFINE, {"version": 1, "edits": edits}, labels
    )
    np.testing.assert_array_equal(library.download(painted), expected)
    np.testing.assert_array_equal(library.download(edited), np.where(array == 3, 4, array))

    scan = Document.from_array(given, AFFINE, labels)
    scan.apply(edits)
    np.testing.assert_array_equal(library.download(scan.labels), expected)
    assert [row["voxels"] for row in scan.stats()] == [(array > 50).sum(), (array < -50).sum()]
    scan.undo()
    np.testing.assert_array_equal(library.download(scan.voxels), array)
    # The next editor takes over this one's memory, and must not show what it held.
    del scan
    _, empty = voxcarve.apply_with_labels(given, AFFINE, {"version": 1, "edits": []})
    assert not library.download(empty).any()


def test_a_mask_on_the_gpu_edits_a_scan_from_the_host(library, backend):
    scan = Document.from_array(noise(), AFFINE, backend=backend)
    scan.apply(Edit(library.upload(noise()) > 0, do.paint(1)))
    np.testing.assert_array_equal(scan.labels, noise() > 0)


def test_work_queued_on_the_callers_stream_comes_first(library, no_host):
    array = library.upload(np.zeros((512, 512, 256), "f4"))
    keep = {"version": 1, "edits": [Edit(where.range(max=-1), do.set(0))]}
    voxcarve.apply(array, AFFINE, keep)
    with library.new_stream():
        # Far more than the host takes to queue it.
        for _ in range(300):
            array += 1
        edited = voxcarve.apply(array, AFFINE, keep)
        array -= 300
        edited += 1
        assert (float(edited.min()), float(edited.max())) == (301, 301)


@pytest.mark.parametrize(
    "array", [noise("f8") + 0.1, noise(shape=(9, 8)), noise("i4") << 20], ids=["f8", "2D", "wide"]
)
def test_what_needs_the_host_comes_back_on_the_gpu(array, library):
    recipe = {"version": 1, "edits": RECIPE["edits"][1:]}
    edited = voxcarve.apply(library.upload(array), AFFINE, recipe)
    np.testing.assert_array_equal(library.download(edited), on_cpu(array, recipe))


def test_a_document_on_the_gpu_is_scaled_saved_and_drawn_like_any_other(library, tmp_path):
    labels = np.where(noise() > 50, 70_000, 0)
    files = []
    for array in (noise(), library.upload(noise())):
        scan = Document.from_array(array, AFFINE, library.upload(labels), slope=0.5, intercept=3)
        scan.apply(SMOOTH)
        scan.name_label(70_000, "bright")
        scan.save(tmp_path / "scan.nii")
        scan.save_labels(tmp_path / "labels.nii")
        scan.mesh(label=70_000).save(tmp_path / "label.stl")
        scan.render((64, 64), "axial", window=(-50, 50)).save(tmp_path / "slice.png")
        files.append({path.name: path.read_bytes() for path in tmp_path.iterdir()})
    assert files[0] == files[1]
    saved = voxcarve.open(tmp_path / "scan.nii")
    np.testing.assert_array_equal(library.download(scan.voxels), saved.voxels)
    np.testing.assert_array_equal(library.download(scan.labels), labels)


def test_spare_memory_is_freed_on_request():
    cupy = CuPy().module
    voxcarve.apply(cupy.zeros((512, 512, 256), "f4"), AFFINE, RECIPE)
    free_before, _ = cupy.cuda.Device().mem_info
    voxcarve.free_gpu_memory()
    assert cupy.cuda.Device().mem_info[0] - free_before >= 256 << 20


def test_bad_arrays_are_named(library):
    with pytest.raises(TypeError, match="float16"):
        voxcarve.apply(library.upload(noise("f2")), AFFINE, RECIPE)
    scan = Document.from_array(library.upload(noise()), AFFINE)
    with pytest.raises(voxcarve.RecipeError, match="shape"):
        scan.apply(Edit(library.upload(noise()[1:]) > 0, do.set(0)))
    with pytest.raises(ValueError, match="labels must"):
        Document.from_array(library.upload(noise()), AFFINE, library.upload(noise()))
    wide = library.upload(np.full(SHAPE, 70_000))
    with pytest.raises(ValueError, match="65535"):
        voxcarve.apply_with_labels(library.upload(noise()), AFFINE, RECIPE, wide)
