"""What positions mean to `attach`."""

import warnings

import numpy as np
import pytest
import test_vtk
from test_vtk import BITE_CENTRE, DIRECTION, SPACING, WORLD, Volume, frame
from vtkmodules.vtkCommonTransforms import vtkTransform
from vtkmodules.vtkRenderingCore import vtkAssembly
from vtkmodules.vtkRenderingVolume import vtkMultiVolume

import voxcarve
import voxcarve.vtk

show = test_vtk.show


def moved(transform, points):
    flat = [transform.TransformPoint(point) for point in np.reshape(points, (-1, 3))]
    return np.reshape(flat, np.shape(points))


def slant():
    transform = vtkTransform()
    transform.Translate(100, -40, 7)
    transform.RotateWXYZ(35, 1, 2, 3)
    transform.Scale(-0.8, 1.5, 2)
    return transform


def assert_ball_is_carved(editor, volume, positions):
    """`positions` is where each voxel should lie."""
    centre, before = positions[21, 15, 19] + 0.1, editor.read()
    ball = {"stroke": {"points_mm": [centre], "radius_mm": 8}}
    assert editor.apply({"where": ball, "do": {"set": volume.air}}).changed > 50
    inside = np.linalg.norm(positions - centre, axis=-1) <= 8
    np.testing.assert_array_equal(editor.read(), np.where(inside, volume.air, before))
    np.testing.assert_allclose(editor.affine @ [3, 4, 5, 1], [*positions[3, 4, 5], 1], atol=1e-9)


def test_with_the_actor_positions_are_the_worlds(backend, show):
    volume = Volume("int16")
    volume.actor.SetUserTransform(slant())
    window = show(volume)
    with voxcarve.vtk.attach(volume.mapper, window, volume=volume.actor, backend=backend) as editor:
        assert_ball_is_carved(editor, volume, moved(slant(), WORLD))


def test_an_assembly_moves_its_volume_too(show):
    volume, assembly, window = Volume("int16"), vtkAssembly(), show()
    volume.actor.SetPosition(1, 2, 3)
    assembly.AddPart(volume.actor)
    assembly.SetUserTransform(slant())
    renderer = window.GetRenderers().GetFirstRenderer()
    renderer.AddViewProp(assembly)
    renderer.ResetCamera()
    with voxcarve.vtk.attach(volume.mapper, window, volume=volume.actor) as editor:
        assert_ball_is_carved(editor, volume, moved(slant(), np.add(WORLD, (1, 2, 3))))


def test_an_affine_overrules_the_image_and_the_actor(backend, show):
    volume, affine = Volume("uint8"), np.diag([2.0, 1.0, 3.0, 1.0])
    volume.actor.SetUserTransform(slant())
    with (
        warnings.catch_warnings(action="error"),
        voxcarve.vtk.attach(volume.mapper, show(volume), affine=affine, backend=backend) as editor,
    ):
        assert_ball_is_carved(editor, volume, test_vtk.INDICES * (2, 1, 3))


def test_a_matrix_that_is_ignored_is_warned_of(show):
    volume, still = Volume("uint8"), Volume("uint8")
    volume.actor.SetPosition(0, 0, 5)
    window = show(volume, still)
    with pytest.warns(UserWarning, match="volume=") as caught:
        editor = voxcarve.vtk.attach(volume.mapper, window)
    assert caught[0].filename == __file__
    with editor:
        assert_ball_is_carved(editor, volume, WORLD)
    with warnings.catch_warnings(action="error"):
        voxcarve.vtk.attach(still.mapper, window).close()


@pytest.mark.parametrize("dtype", ["uint16", "float64"])
def test_a_moved_actor_is_followed_with_its_edits_and_labels(dtype, backend, show):
    volume = Volume(dtype)
    window, bitten = show(volume), volume.bitten()
    options = {"volume": volume.actor, "allow_copy": True, "backend": backend}
    with voxcarve.vtk.attach(volume.mapper, window, **options) as editor:
        editor.add_labels(test_vtk.IN_BITE.astype(np.uint8))
        with editor.transaction():
            volume.actor.SetPosition(0, 0, 4)
            # A gesture ends in the positions that it began with.
            editor.update(volume.bite())
        picture = frame(window)
        np.testing.assert_allclose(editor.affine[:3, 3], np.add(WORLD[0, 0, 0], (0, 0, 4)))
        np.testing.assert_allclose(editor.affine[:3, :3], DIRECTION * SPACING)
        assert not editor.can_undo
        np.testing.assert_array_equal(frame(window), picture)
        np.testing.assert_array_equal(editor.read_labels(), test_vtk.IN_BITE)
        np.testing.assert_array_equal(editor.read(), bitten)
        editor.write_back()
        np.testing.assert_array_equal(volume.voxels, bitten)

        ball = {"stroke": {"points_mm": [np.add(BITE_CENTRE, (0, 0, 4))], "radius_mm": 9}}
        editor.apply({"where": ball, "do": {"paint": 2}})
        np.testing.assert_array_equal(editor.read_labels(), test_vtk.IN_BITE * 2)


@pytest.mark.parametrize("dtype", ["uint16", "float64"])
def test_a_flattened_actor_is_refused_until_it_has_a_size_again(dtype, backend, show):
    volume = Volume(dtype)
    options = {"volume": volume.actor, "allow_copy": True, "backend": backend}
    with voxcarve.vtk.attach(volume.mapper, show(volume), **options) as editor:
        editor.apply(volume.bite())
        volume.actor.SetScale(1, 0, 1)
        with pytest.raises(ValueError, match="singular"):
            editor.apply(volume.bite())
        volume.actor.SetScale(1, 1, 1)
        assert editor.undo().changed > 0


def test_wrong_actors_and_affines_are_named(show):
    volume, other = Volume("uint8"), Volume("uint8")
    window = show(volume, other)
    for options, error, cause in [
        ({"volume": volume.actor, "affine": np.eye(4)}, ValueError, "not both"),
        ({"volume": other.actor}, ValueError, "this mapper"),
        ({"volume": volume.image}, TypeError, "vtkVolume"),
        ({"affine": np.eye(3)}, ValueError, "4 x 4"),
        ({"affine": np.diag([1, 0, 1, 1])}, ValueError, "singular"),
    ]:
        with pytest.raises(error, match=cause):
            voxcarve.vtk.attach(volume.mapper, window, **options)


def test_a_multi_volume_is_refused(show):
    volume, both, window = Volume("uint8"), vtkMultiVolume(), show()
    both.SetMapper(volume.mapper)
    both.SetVolume(volume.actor, 0)
    window.GetRenderers().GetFirstRenderer().AddVolume(both)
    with pytest.raises(voxcarve.TextureError, match="vtkMultiVolume"):
        voxcarve.vtk.attach(volume.mapper, window)
