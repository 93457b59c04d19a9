from dataclasses import dataclass
from typing import Literal

import pytest

from zoo_core import ZooError, setting
from zoo_core.settings import build, reject_unknown


@dataclass(frozen=True)
class Group:
    size: int = setting(1, "", minimum=1, maximum=9)
    rate: float | None = setting(0.5, "")
    on: bool = setting(False, "")
    kind: Literal["wide", "narrow"] = setting("wide", "")
    steps: tuple[int, ...] = setting((), "")


def test_strings_and_values_give_the_same_settings():
    typed = build(Group, {"size": 3, "rate": None, "on": True, "steps": [1, 2]})
    assert typed == build(Group, {"size": "3", "rate": "none", "on": "True", "steps": "1, 2"})
    assert typed == Group(3, None, True, "wide", (1, 2))


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"size": "big"}, "size must be a whole number, not 'big'"),
        ({"size": 1.5}, "whole number"),
        ({"size": True}, "whole number"),
        ({"size": 0}, "at least 1"),
        ({"size": 10}, "at most 9"),
        ({"rate": "nan"}, "finite"),
        ({"on": "maybe"}, "true or false"),
        ({"kind": "narow"}, "Did you mean 'narrow'"),
    ],
)
def test_a_bad_value_is_explained(values, message):
    with pytest.raises(ZooError, match=message):
        build(Group, values)


def test_an_unknown_key_gets_the_nearest():
    with pytest.raises(ZooError, match="Did you mean 'steps'"):
        reject_unknown("setting", {"step": 1}, Group)
