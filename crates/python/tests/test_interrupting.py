"""Ctrl+C, and progress."""

import multiprocessing
import signal

import numpy as np
import pytest

import voxcarve
from voxcarve import Document, Edit, do, where

NOISE = np.random.default_rng(1).integers(0, 1000, (64, 64, 64)).astype("i2")
CUT = Edit(where.range(min=900), do.set(0))
# Minutes of work, so a test ends only if it is stopped.
ENDLESS = [CUT] + [Edit(where.all(), do.smooth(sigma_mm=30), strength=1e-6)] * 50_000


@pytest.fixture(autouse=True)
def ctrl_c_interrupts():
    """A process that was started in the background ignores it."""
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, earlier)


def press_ctrl_c(fraction):
    if fraction > 0:
        signal.raise_signal(signal.SIGINT)


def press_ctrl_c_at_once(_fraction):
    signal.raise_signal(signal.SIGINT)


def test_ctrl_c_stops_a_document_and_takes_back_its_edits(backend):
    scan = Document.from_array(NOISE, np.eye(4), backend=backend)
    scan.apply(Edit(where.range(max=10), do.set(0)))
    before = scan.voxels
    with pytest.raises(KeyboardInterrupt):
        scan.apply(ENDLESS, progress=press_ctrl_c)
    np.testing.assert_array_equal(scan.voxels, before)
    assert not scan.can_redo
    assert scan.apply(CUT).changed == (NOISE >= 900).sum()
    scan.undo()
    scan.undo()
    np.testing.assert_array_equal(scan.voxels, NOISE)


@pytest.fixture
def ctrl_c_during(monkeypatch):
    """Sends a signal soon after a native function is called."""

    def arrange(name):
        native = getattr(voxcarve._native, name)

        def after_setting_the_alarm(*arguments):
            signal.setitimer(signal.ITIMER_REAL, 0.001)
            return native(*arguments)

        monkeypatch.setattr(voxcarve._native, name, after_setting_the_alarm)

    earlier = signal.signal(signal.SIGALRM, signal.default_int_handler)
    yield arrange
    signal.signal(signal.SIGALRM, earlier)


def test_a_signal_stops_work_that_shows_no_progress(backend, ctrl_c_during):
    ctrl_c_during("apply")
    with pytest.raises(KeyboardInterrupt):
        voxcarve.apply(NOISE, np.eye(4), {"version": 1, "edits": ENDLESS}, backend=backend)


def test_a_commit_that_is_stopped_changes_no_frame(ctrl_c_during):
    series = np.stack([NOISE] * 40, -1)
    scan = Document.from_array(series, np.eye(4), backend="cpu")
    ctrl_c_during("commit")
    with pytest.raises(KeyboardInterrupt), scan.transaction():
        scan.update(Edit(where.all(), do.median(), frames="all"))
    np.testing.assert_array_equal(scan.voxels, series)
    assert not scan.can_undo


def test_a_picture_is_stopped():
    with pytest.raises(KeyboardInterrupt):
        Document.from_array(NOISE, np.eye(4)).render((8000, 8000), progress=press_ctrl_c_at_once)


def test_ctrl_c_as_an_edit_ends_still_changes_nothing():
    scan = Document.from_array(NOISE, np.eye(4))
    with pytest.raises(KeyboardInterrupt):
        scan.apply(CUT, progress=lambda fraction: fraction == 1 and press_ctrl_c(fraction))
    np.testing.assert_array_equal(scan.voxels, NOISE)


def test_progress_rises_to_one_and_can_be_printed(capsys):
    fractions = []
    scan = Document.from_array(NOISE, np.eye(4))
    scan.apply(ENDLESS[:30], progress=fractions.append)
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1
    scan.mesh(level=890, progress=True)
    assert capsys.readouterr().err.endswith("\rMeshing: 100%\n")


def test_a_callback_that_uses_its_document_gets_an_error_and_no_deadlock():
    scan = Document.from_array(NOISE, np.eye(4))
    with pytest.raises(voxcarve.Error, match="busy"):
        scan.apply(CUT, progress=lambda _: scan.voxels)


def count_cut():
    return Document.from_array(NOISE, np.eye(4), backend="cpu").apply(CUT).changed


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_worker_does_not_wait_for_its_parents_threads():
    changed = count_cut()
    with multiprocessing.get_context("fork").Pool(1) as workers:
        assert workers.apply_async(count_cut).get(timeout=120) == changed


def draw():
    Document.from_array(NOISE, np.eye(4)).render((8, 8), "axial")


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_worker_forked_after_drawing_is_told_how_to_draw():
    draw()
    workers = multiprocessing.get_context("fork").Pool(1)
    with workers, pytest.raises(voxcarve.Error, match="spawn"):
        workers.apply_async(draw).get(timeout=120)
