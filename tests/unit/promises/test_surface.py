"""A program that was written against a release must keep working."""

import json
from functools import cache
from pathlib import Path

import pytest

from support import surface

RELEASES = sorted(Path(__file__).parent.glob("surface-v*.json"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)


@cache
def listed_now(part):
    return set(surface.LISTS[part]())


def breaks(was, now):
    """The parameters that make a call which fitted `was` fail, or mean something else."""
    by_place = [parameter for parameter in was if parameter[1].startswith("POSITIONAL")]
    moved = [old for place, old in enumerate(by_place) if old[:2] != [*now, [""]][place][:2]]
    defaults = {name: default for name, _, default in now}
    changed = [
        [name]
        for name, _, default in was
        if name not in defaults or default not in ("required", defaults[name])
    ]
    known = {name for name, _, _ in was}
    added = [new for new in now if new[0] not in known and new[2] == "required"]
    return sorted({parameter[0] for parameter in (*moved, *changed, *added)})


@pytest.mark.parametrize(
    ("now", "broken"),
    [
        (lambda a, b=1, *, c=2, d=3: None, []),
        (lambda a=0, b=1, c=2: None, []),
        (lambda a, z=0, b=1, *, c=2: None, ["b"]),
        (lambda a, b=5, *, c=2: None, ["b"]),
        (lambda a, b=1: None, ["c"]),
        (lambda a, b=1, *, c=2, d: None, ["d"]),
    ],
)
def test_what_counts_as_a_break(now, broken):
    was = surface.parameters(lambda a, b=1, *, c=2: None)
    assert breaks(was, surface.parameters(now)) == broken


@each_release
def test_names_members_and_arguments_stand(release):
    released, now = json.loads(release.read_text()), surface.names()
    for name in released.keys() - surface.LISTS.keys():
        assert released[name].keys() <= now[name].keys(), name
        for member, was in released[name].items():
            assert not was or breaks(was, now[name][member]) == [], (name, member)


@each_release
@pytest.mark.parametrize("part", surface.LISTS)
def test_kits_commands_routes_options_markers_and_fixtures_stand(release, part):
    assert set(json.loads(release.read_text())[part]) <= listed_now(part)
