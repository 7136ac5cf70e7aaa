"""The tree that describes an answer type. `scalars` and `containers` have the other nodes."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, time
from functools import cached_property, reduce
from typing import Any

from harness.errors import InputError
from harness.values.blanks import is_blank, is_missing
from harness.values.literals import looks_like_literal, parse_literal
from harness.values.misfits import Misfit, quoted
from harness.values.options import ParseOptions
from harness.values.text import undecorated, unwrapped


@dataclass(frozen=True)
class ValueType:
    """One place in an answer. A node overrides what is true of it; this one takes any value."""

    # The annotation that it was made from, with any bounds and validators.
    declared: Any = field(default=None, kw_only=True, compare=False, repr=False)

    # Naming the type

    @property
    def python_type(self) -> Any:
        return Any

    @property
    def annotation(self) -> Any:
        """The type as pydantic takes it."""
        return self.python_type if self.declared is None else self.declared

    @property
    def description(self) -> str:
        return "any value"

    # Moving about the tree

    @property
    def members(self) -> tuple[ValueType, ...]:
        """The types that are allowed here, null aside."""
        return (self,)

    @property
    def children(self) -> tuple[ValueType, ...]:
        return ()

    def walk(self) -> Iterator[ValueType]:
        """This node and all below it, each once."""
        pending, seen = [self], set()
        while pending:
            if id(node := pending.pop()) not in seen:
                seen.add(id(node))
                yield node
                pending += reversed(node.children)

    def entry(self, name: str) -> ValueType:
        """The type of an object's field, or of a dict's entry."""
        return ANYTHING

    def item(self, place: int = 0) -> ValueType:
        """The type of a list's member. Only in a tuple does its place matter."""
        return ANYTHING

    # What its values are like

    is_text = False
    is_number = False
    is_decimal = False
    is_date = False
    is_set = False
    is_tuple = False
    has_parts = False
    nullable = False
    # Whether a value can be null, or hold nothing.
    can_be_empty = False
    # For `split_list`: the patterns of a comma that is part of a value, and of one that may be.
    inner_comma = ""
    ambiguous_comma = ""

    @property
    def known(self) -> bool:
        return type(self) is not ValueType

    @property
    def choices(self) -> tuple[Any, ...]:
        """Every value that it allows, where they are listed."""
        return ()

    @property
    def names(self) -> frozenset[str] | None:
        """The fields of an object. None where any name may be an entry."""
        return None

    @property
    def clock(self) -> type[datetime] | type[time] | None:
        """The class by which two values with a time of day are compared."""
        return None

    def labels_like(self, value: Any) -> list[Any]:
        """The listed labels that a value may be a spelling of."""
        return []

    def is_null(self, value: Any) -> bool:
        """Where text may be null, a sheet can only spell that as an empty cell or as "null"."""
        if self.nullable and self.is_text and isinstance(value, str):
            return value.strip().lower() in ("", "null")
        return value is None

    # Reading a value

    def parse(self, value: Any, options: ParseOptions) -> Any:
        """A node's own part of `coerce`. The value is not null, and any JSON text is decoded.

        It must also read the JSON that pydantic writes for the type: trained floors give that.
        """
        return value

    def coerce(self, value: Any, options: ParseOptions) -> Any:
        """A value as anyone wrote it, spelled so that pydantic can check it.

        Raises InputError where it has no such spelling, or where that would be a guess.
        """
        if value is None or hasattr(value, "model_dump"):
            return value
        if isinstance(value, bool) and any(choice is value for choice in self.choices):
            return value
        if not isinstance(value, str):
            return self._parse_or_unwrap(value, options)
        if value in self.choices:
            return value
        text = value.strip()
        if options.in_cell and self.nullable and (is_missing(text) or text.lower() == "null"):
            return None
        if options.in_cell and text.startswith(("[", "{")):
            if not all(member.is_text for member in self.members):
                return self.coerce(parse_literal(text), replace(options, in_cell=False))
        elif self.has_parts and not self.is_text and looks_like_literal(text):
            with suppress(InputError):
                return self.coerce(parse_literal(text), replace(options, in_cell=False))
        if self.is_text:
            return value
        if self.nullable and is_blank(text) and not self.labels_like(value):
            return None
        return self._parse_or_unwrap(value, options)

    def fits(self, value: Any, options: ParseOptions) -> bool:
        """Whether `coerce` can read the value."""
        try:
            self.coerce(value, options)
        except InputError:
            return False
        return True

    def _parse_or_unwrap(self, value: Any, options: ParseOptions) -> Any:
        try:
            return self.parse(value, options)
        except InputError:
            # Taking marks off must not turn "- 5" into 5, nor leave a null.
            if options.wrapped and not str(value).lstrip().startswith(("-", "•")):
                inner = undecorated(value) if isinstance(value, str) else unwrapped(value)
                if inner not in (value, ""):
                    with suppress(InputError):
                        return self.coerce(inner, options)
            raise


ANYTHING = ValueType()


def _true_of_any_member(trait: str) -> Any:
    return cached_property(lambda union: any(getattr(one, trait) for one in union.members))


@dataclass(frozen=True)
class Either(ValueType):
    """A value of any of several types, or null if it is `nullable`."""

    alternatives: tuple[ValueType, ...]
    nullable: bool = False

    is_text = _true_of_any_member("is_text")
    is_number = _true_of_any_member("is_number")
    is_decimal = _true_of_any_member("is_decimal")
    is_date = _true_of_any_member("is_date")
    is_set = _true_of_any_member("is_set")
    is_tuple = _true_of_any_member("is_tuple")
    has_parts = _true_of_any_member("has_parts")
    known = _true_of_any_member("known")

    @cached_property
    def can_be_empty(self) -> bool:  # type: ignore[override]
        return self.nullable or any(member.can_be_empty for member in self.members)

    @property
    def python_type(self) -> Any:
        allowed = [member.annotation for member in self.members]
        return reduce(operator.or_, [*allowed, type(None)] if self.nullable else allowed)

    @property
    def description(self) -> str:
        allowed = [member.description for member in self.members]
        return ", or ".join([*allowed, "none"] if self.nullable else allowed)

    @property
    def members(self) -> tuple[ValueType, ...]:
        return self.alternatives

    @property
    def children(self) -> tuple[ValueType, ...]:
        return self.alternatives

    def entry(self, name: str) -> ValueType:
        return either(member.entry(name) for member in self.members)

    def item(self, place: int = 0) -> ValueType:
        return either(member.item(place) for member in self.members)

    @cached_property
    def choices(self) -> tuple[Any, ...]:
        return tuple(choice for member in self.members for choice in member.choices)

    @cached_property
    def names(self) -> frozenset[str] | None:
        each = [member.names for member in self.members]
        if not each or None in each:
            return None
        return frozenset(name for names in each for name in names or ())

    @cached_property
    def clock(self) -> type[datetime] | type[time] | None:
        return next((member.clock for member in self.members if member.clock), None)

    def labels_like(self, value: Any) -> list[Any]:
        return [label for member in self.members for label in member.labels_like(value)]

    def parse(self, value: Any, options: ParseOptions) -> Any:
        attempts = [options]
        if options.open_objects and sum(member.names is not None for member in self.members) > 1:
            # A record that declares every name comes before one that merely allows them.
            attempts.insert(0, replace(options, open_objects=False))
        faults = []
        for attempt in attempts:
            for member in self.members:
                try:
                    return member.parse(value, attempt)
                except InputError as error:
                    faults.append(error)
        raise faults[0] if faults else Misfit(f"{quoted(value)} is not null")


def optional(kind: ValueType) -> ValueType:
    """The same type, or null."""
    return Either(kind.members, nullable=True)


def either(kinds: Iterable[ValueType]) -> ValueType:
    """What is known of a place that has any of these types."""
    known = [kind for kind in kinds if kind.known]
    if len(known) <= 1:
        return known[0] if known else ANYTHING
    members = tuple(member for kind in known for member in kind.members)
    return Either(members, nullable=any(kind.nullable for kind in known))
