import inspect
import json
import operator
import pickle
import re
import typing
from functools import reduce

import numpy as np
import pytest

import voxcarve
from voxcarve import Edit, do, where
from voxcarve._edits import Slices

SHAPE = (24, 22, 20)
AFFINE = np.diag([1.0, 1.5, 2.0, 1.0])
MASK = np.random.default_rng(2).random(SHAPE) < 0.5
BRIGHT = where.range(min=85)
BRIGHT_JSON = {"range": {"min": 85}}
CAMERA = np.diag([0.05, 0.05, 0.05, 1])
TRIANGLE = [[0, 0], [1, 0.1], [0.2, 1]]
LINE = [[2, 3, 4], [15, 20, 9], None, [20, 5, 30]]


def scan():
    return np.random.default_rng(1).integers(0, 100, SHAPE).astype("i2")


def drawing():
    """Label 1 on two axial slices, 2 as a hollow block, and 3 as three islands."""
    labels = np.zeros(SHAPE, "u2")
    labels[2:10, 2:10, [3, 9]] = 1
    labels[14:21, 12:19, 10:17] = 2
    labels[16:19, 14:17, 12:15] = 0
    labels[2:6, 14:18, 12:16] = 3
    labels[8:11, 14:17, 12:15] = 3
    labels[2, 20, 18] = 3
    return labels


def applied(*edits, backend="cpu", array=None, affine=AFFINE):
    """The voxels and the labels, stacked."""
    array = scan() if array is None else array
    labels = drawing() if array.shape == SHAPE else None
    recipe = {"version": 1, "edits": list(edits)}
    volumes = {"other": (scan()[::-1], AFFINE)}
    result = voxcarve.apply_with_labels(
        array, affine, recipe, labels, backend=backend, volumes=volumes
    )
    return np.stack(result)


def assert_same_edit(built, written, backend, before=()):
    assert json.loads(json.dumps(dict(built))) == written
    result = applied(*before, built, backend=backend)
    np.testing.assert_array_equal(result, applied(*before, written, backend=backend))
    assert (result != applied(*before, backend=backend)).any()


REGIONS = [
    (where.all(), "all"),
    (where.range(min=0, max=40), {"range": {"min": 0, "max": 40}}),
    (where.range(max=np.float32(0.5)), {"range": {"max": 0.5}}),
    (where.ball((9, 9, 9), 5), {"stroke": {"points_mm": [[9, 9, 9]], "radius_mm": 5}}),
    (
        where.ball(np.full(3, 9), 5, hardness=0),
        {"stroke": {"points_mm": [[9, 9, 9]], "radius_mm": 5, "hardness": 0}},
    ),
    (
        where.stroke(LINE, 4, hardness=0.5),
        {"stroke": {"points_mm": LINE, "radius_mm": 4, "hardness": 0.5}},
    ),
    (
        where.box(min_mm=(1, 2, 3), max_mm=(9, 8, 7)),
        {"box": {"min_mm": [1, 2, 3], "max_mm": [9, 8, 7]}},
    ),
    (
        where.half_space(point_mm=(9, 9, 9), normal=(0, 1, -1)),
        {"half_space": {"point_mm": [9, 9, 9], "normal": [0, 1, -1]}},
    ),
    (
        where.lasso(clip_from_world=CAMERA, outline=TRIANGLE),
        {"lasso": {"clip_from_world": CAMERA.tolist(), "outline": TRIANGLE}},
    ),
    (where.label(np.uint8(2)), {"label": 2}),
    (where.labels(range(2, 4)), {"labels": [2, 3]}),
    (where.volume("other", min=5, max=9), {"volume": {"name": "other", "min": 5, "max": 9}}),
    (~BRIGHT, {"not": BRIGHT_JSON}),
    (BRIGHT & where.label(2), {"and": [BRIGHT_JSON, {"label": 2}]}),
    (BRIGHT | where.label(2), {"or": [BRIGHT_JSON, {"label": 2}]}),
    (where.grow(BRIGHT, mm=1), {"grow": {"of": BRIGHT_JSON, "mm": 1}}),
    (where.smoothed(where.label(2), sigma_mm=1), {"smoothed": {"of": {"label": 2}, "sigma_mm": 1}}),
    (where.largest(BRIGHT), {"largest": {"of": BRIGHT_JSON}}),
    (where.largest(BRIGHT, connectivity=26), {"largest": {"of": BRIGHT_JSON, "connectivity": 26}}),
    (
        where.connected(where.label(1), at_mm=(4, 6, 6), connectivity=26),
        {"connected": {"of": {"label": 1}, "at_mm": [4, 6, 6], "connectivity": 26}},
    ),
    (
        where.islands(BRIGHT, min_ml=0.02, connectivity=26),
        {"islands": {"of": BRIGHT_JSON, "min_ml": 0.02, "connectivity": 26}},
    ),
    (where.fill_holes(where.label(2)), {"fill_holes": {"of": {"label": 2}}}),
    (
        where.fill_holes(BRIGHT, per_slice="coronal"),
        {"fill_holes": {"of": BRIGHT_JSON, "per_slice": "coronal"}},
    ),
]

ACTIONS = [
    (do.set(np.int16(-7)), {"set": -7}),
    (do.lower(30), {"lower": 30}),
    (do.raise_(30), {"raise": 30}),
    (do.smooth(sigma_mm=1.5), {"smooth": {"sigma_mm": 1.5}}),
    (do.median(), "median"),
    (do.restore(), "restore"),
    (do.paint(0), {"paint": 0}),
    (do.smooth_labels(sigma_mm=2), {"smooth_labels": {"sigma_mm": 2}}),
    (
        do.smooth_labels(sigma_mm=2, labels=np.array([2])),
        {"smooth_labels": {"sigma_mm": 2, "labels": [2]}},
    ),
    (do.split_islands(3), {"split_islands": {"label": 3}}),
    (
        do.split_islands(3, first_label=9, connectivity=26, min_ml=0.01),
        {"split_islands": {"label": 3, "first_label": 9, "connectivity": 26, "min_ml": 0.01}},
    ),
    (do.fill_between(), {"fill_between": {}}),
    (do.fill_between(1, slices="axial"), {"fill_between": {"label": 1, "slices": "axial"}}),
    (do.grow_seeds(), {"grow_seeds": {}}),
    (
        do.grow_seeds(
            labels=[2],
            background=3,
            margin_mm=4,
            seeds=[(0, where.label(1)), (2, BRIGHT)],
            from_voxels=False,
        ),
        {
            "grow_seeds": {
                "labels": [2],
                "background": 3,
                "margin_mm": 4,
                "seeds": [{"label": 0, "where": {"label": 1}}, {"label": 2, "where": BRIGHT_JSON}],
                "from_voxels": False,
            }
        },
    ),
]


@pytest.mark.parametrize(("region", "written"), REGIONS)
def test_a_region_selects_what_its_dict_does(region, written, backend):
    assert_same_edit(Edit(region, do.set(-500)), {"where": written, "do": {"set": -500}}, backend)


@pytest.mark.parametrize(("action", "written"), ACTIONS)
def test_an_action_does_what_its_dict_does(action, written, backend):
    to_restore = [{"where": {"label": 3}, "do": {"set": 50}}]
    built = Edit(where.all(), action)
    assert_same_edit(built, {"where": "all", "do": written}, backend, to_restore)


def test_the_table_is_selected_as_by_its_dict(backend):
    ct = np.full((64, 64, 24), -1000, "i2")
    ct[17:47, 25:55] = 40
    ct[8:56, 10] = 300
    run = {"array": ct, "affine": np.diag([3, 3, 3, 1]), "backend": backend}
    result = applied(Edit(where.ct_table(), do.paint(1)), **run)
    np.testing.assert_array_equal(result, applied({"where": "ct_table", "do": {"paint": 1}}, **run))
    assert result[1][ct == 300].all()


def test_an_edit_takes_a_name_a_strength_and_a_frame(backend):
    edit = Edit(where.all(), do.set(100), name="Lift", strength=0.25, frames=0)
    options = {"name": "Lift", "strength": 0.25, "frames": 0}
    assert edit == {"where": "all", "do": {"set": 100}, **options}
    frames = np.zeros((2, 2, 2, 2), "i2")
    edited = voxcarve.apply(frames, AFFINE, {"version": 1, "edits": [edit]}, backend=backend)
    np.testing.assert_array_equal(edited, frames + np.array([25, 0]))


def known_keys(edit):
    """The keys that the engine offers in place of the "?" in this edit."""
    with pytest.raises(voxcarve.RecipeError) as refusal:
        applied({"where": "all", "do": "median", **edit})
    offer = re.search(r"unknown \w+ `\?`, expected (.*)", str(refusal.value))
    return set(re.findall(r"`(\w+)`", offer[1])) if offer else set()


def builders(module):
    return {name.rstrip("_"): getattr(module, name) for name in module.__all__}


def keywords(builder):
    parameters = inspect.signature(builder).parameters.values()
    return {each.name for each in parameters if each.kind != each.POSITIONAL_ONLY}


def test_every_region_and_action_of_the_engine_has_a_builder():
    operators = {"and", "or", "not"}
    shorthands = {"ball", "mask"}
    assert known_keys({"where": "?"}) == (builders(where).keys() - shorthands) | operators
    assert known_keys({"do": "?"}) == builders(do).keys()


@pytest.mark.parametrize(("side", "module"), [("where", where), ("do", do)])
def test_every_key_of_a_region_or_action_is_an_argument(side, module):
    for key in known_keys({side: "?"}) & builders(module).keys():
        assert known_keys({side: {key: {"?": 0}}}) == keywords(builders(module)[key]), key


def test_the_keys_of_edits_seeds_and_slices_are_the_engines():
    assert known_keys({"?": 0}) == keywords(Edit)
    seed = do.grow_seeds(labels=[1], seeds=[(1, BRIGHT)]).json["grow_seeds"]["seeds"][0]
    assert known_keys({"do": {"grow_seeds": {"seeds": [{"?": 0}]}}}) == seed.keys()
    assert known_keys({"do": {"fill_between": {"slices": "?"}}}) == set(typing.get_args(Slices))


def test_a_chain_is_one_list_and_so_stays_within_the_nesting_limit():
    evens = reduce(operator.or_, [where.range(min=n, max=n) for n in range(0, 100, 2)])
    np.testing.assert_array_equal(applied(Edit(evens, do.set(-1)))[0] == -1, scan() % 2 == 0)
    a, b, c, d = map(where.label, range(4))
    assert ((a & b) & (c & d)).json == {"and": [a.json, b.json, c.json, d.json]}
    assert (a & b | c).json == {"or": [{"and": [a.json, b.json]}, c.json]}


class ForeignArray:
    def __dlpack__(self, **options):
        return MASK.__dlpack__(**options)

    def __dlpack_device__(self):
        return MASK.__dlpack_device__()


@pytest.mark.parametrize("array", [MASK, ForeignArray()])
def test_an_array_stands_for_a_region_and_is_not_copied(array):
    assert where.mask(array).json is array
    assert Edit(array, do.paint(1))["where"] is array
    assert (~where.mask(array)).json["not"] is array
    assert where.grow(array, mm=1).json["grow"]["of"] is array
    seeds = do.grow_seeds(labels=[1], seeds=[(1, array)]).json["grow_seeds"]["seeds"]
    assert seeds[0]["where"] is array
    for key, join in [("and", operator.and_), ("or", operator.or_)]:
        assert join(array, BRIGHT).json[key][0] is array
        assert join(BRIGHT, array).json[key][1] is array


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: BRIGHT and BRIGHT, "use &"),
        (lambda: not BRIGHT, "use &"),
        (lambda: BRIGHT & do.median(), "unsupported operand"),
        (lambda: {"label": 1} | BRIGHT, "unsupported operand"),
        (lambda: scan() & BRIGHT, "must be boolean to be a region, not int16"),
        (lambda: where.grow("all", mm=1), "a region must come from voxcarve.where"),
        (lambda: Edit(do.median(), BRIGHT), r"a region must .* not Action\('median'\)"),
        (lambda: Edit(BRIGHT, BRIGHT), "an action must come from voxcarve.do"),
        (lambda: Edit(BRIGHT, do.median), "`median` itself; call it"),
        (lambda: do.grow_seeds(labels=[1], seeds={1: BRIGHT}), "pair of a label and a region"),
    ],
)
def test_a_mistake_is_refused_where_it_is_made(mistake, message):
    with pytest.raises(TypeError, match=message):
        mistake()


def test_nothing_changes_an_edit_once_it_is_made():
    centre = [1, 2, 3]
    ball = where.ball(centre, 4)
    edit = Edit(ball, do.median())
    centre[0] = 9
    ball.json["stroke"]["points_mm"].clear()
    edit["where"]["stroke"].clear()
    with pytest.raises(AttributeError):
        ball.json = "all"
    with pytest.raises(TypeError):
        edit["do"] = "restore"
    assert edit == {"where": {"stroke": {"points_mm": [[1, 2, 3]], "radius_mm": 4}}, "do": "median"}
    assert pickle.loads(pickle.dumps(edit)) == edit


def test_the_repr_is_the_recipe_with_its_bulk_left_out():
    assert repr(BRIGHT & MASK) == (
        "Region({'and': [{'range': {'min': 85}}, <array of shape (24, 22, 20)>]})"
    )
    assert repr(Edit(where.all(), do.set(0), name="Clear")) == (
        "Edit(where='all', do={'set': 0}, name='Clear')"
    )
    assert len(repr(where.stroke(np.zeros((1000, 3)), 1))) < 200
