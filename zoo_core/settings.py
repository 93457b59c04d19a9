"""Typed, documented settings, declared once as dataclass fields.

A task's options, its preprocessing, a network's sizes and the trainer's schedule all use this, so
flags, keywords, `--set` and `config.json` are parsed and checked alike.
"""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from zoo_core.errors import ZooError, unknown

T = TypeVar("T")

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_ACCEPTED = {bool: bool, int: Integral, float: Real, str: str}
_IN_WORDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


def setting(
    default: T,
    help: str,
    *,
    minimum: float = -math.inf,
    maximum: float = math.inf,
    commas: bool = True,
    is_path: bool = False,
) -> T:
    """A dataclass field of type bool, int, float, str or Literal; a tuple of one; or optional.

    `commas` lets one string give several of a tuple's values. `is_path` marks text that names a
    file, which a server must not take from a request.
    """
    limits = {"minimum": minimum, "maximum": maximum, "commas": commas, "is_path": is_path}
    return field(default=default, metadata={"help": help, **limits})


@dataclass(frozen=True)
class NoSettings:
    """For whatever has nothing to set."""


@dataclass(frozen=True)
class Setting:
    """One field's declaration, in the form that flags and forms are built from."""

    name: str
    default: Any
    kind: type
    many: bool
    optional: bool
    choices: tuple[str, ...]
    help: str = ""
    minimum: float = -math.inf
    maximum: float = math.inf
    commas: bool = True
    is_path: bool = False

    def check(self, value: Any) -> Any:
        """`value` as the declared type. Strings are parsed, with commas between several values."""
        if self.optional and (value is None or (self.kind is not str and value == "none")):
            return None
        if not self.many:
            return self._check_one(value)
        values = value if isinstance(value, list | tuple) else [value]
        if self.commas:
            values = [part for each in values for part in _comma_separated(each)]
        return tuple(map(self._check_one, values))

    def _check_one(self, given: Any) -> Any:
        given = os.fspath(given) if self.is_path and isinstance(given, os.PathLike) else given
        value = self._parse(given) if isinstance(given, str) else given
        is_accepted = isinstance(value, _ACCEPTED[self.kind])
        if not is_accepted or isinstance(value, bool) != (self.kind is bool):
            raise ZooError(f"{self.name} must be {_IN_WORDS[self.kind]}, not {given!r}.")
        if self.choices and value not in self.choices:
            raise unknown(self.name, str(value), self.choices)
        value = self.kind(value) if self.kind is not float or abs(value) < 1e308 else math.inf
        if self.kind in (int, float):
            if not -math.inf < value < math.inf:
                raise ZooError(f"{self.name} must be a finite number, not {given}.")
            if value < self.minimum:
                raise ZooError(f"{self.name} must be at least {self.minimum}, not {given}.")
            if value > self.maximum:
                raise ZooError(f"{self.name} must be at most {self.maximum}, not {given}.")
        return value

    def _parse(self, text: str) -> Any:
        try:
            return _TRUTH[text.lower()] if self.kind is bool else self.kind(text)
        except (KeyError, ValueError):
            return text


def declared(group: type) -> dict[str, Setting]:
    """The settings of a dataclass, by name."""
    return _declared(group)


@cache
def _declared(group: type) -> dict[str, Setting]:
    hints = get_type_hints(group)
    settings = {}
    for each in fields(group):
        kind = hints[each.name]
        if optional := get_origin(kind) in (Union, UnionType):
            (kind,) = set(get_args(kind)) - {NoneType}
        if many := get_origin(kind) is tuple:
            kind = get_args(kind)[0]
        choices = get_args(kind) if get_origin(kind) is Literal else ()
        settings[each.name] = Setting(
            each.name, each.default, str if choices else kind, many, optional, choices,
            **each.metadata,
        )  # fmt: skip
    return settings


def build(group: type[T], values: Mapping[str, Any]) -> T:
    """An instance of `group` from those of `values` that it declares."""
    settings = declared(group)
    return group(
        **{name: settings[name].check(values[name]) for name in values if name in settings}
    )


def reject_unknown(kind: str, values: Mapping[str, Any], *groups: type) -> None:
    known = [name for group in groups for name in declared(group)]
    for name in values:
        if name not in known:
            raise unknown(kind, name, known)


def _comma_separated(value: Any) -> list[Any]:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    return [value]
