"""The types that hold other values: lists, tuples, dicts and records."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from types import GenericAlias
from typing import Any

from harness.errors import InputError
from harness.values.blanks import is_blank
from harness.values.lists import split_list
from harness.values.misfits import Misfit, as_misfit, quoted
from harness.values.names import bare_name, unknown_name
from harness.values.options import ParseOptions
from harness.values.scalars import Choice
from harness.values.tree import ANYTHING, ValueType


class Container(ValueType):
    has_parts = True
    can_be_empty = True


@dataclass(frozen=True)
class ListOf(Container):
    """Any number of values of one type. With `is_set`, their order and repeats do not count."""

    member: ValueType
    is_set: bool = False

    @property
    def python_type(self) -> Any:
        return GenericAlias(set if self.is_set else list, self.member.annotation)

    @property
    def description(self) -> str:
        if isinstance(self.member, Choice):
            return f"any of {self.member.summary}"
        return "several texts" if self.member.is_text else "a list of items"

    @property
    def children(self) -> tuple[ValueType, ...]:
        return (self.member,)

    def item(self, place: int = 0) -> ValueType:
        return self.member

    def parse(self, value: Any, options: ParseOptions) -> list[Any]:
        items = self._items(value, options)
        if isinstance(self.member, Choice):
            # An item that is no label may be several, as in ["a, b"].
            items = [part for item in items for part in self._parts(item)]
        return [self.member.coerce(item, options) for item in items]

    def _parts(self, item: Any) -> list[Any]:
        is_label = self.member.labels_like
        parts = split_list(item, is_label=is_label) if isinstance(item, str) else []
        return parts if parts and all(map(is_label, parts)) else [item]

    def _items(self, value: Any, options: ParseOptions) -> list[Any]:
        member = self.member
        if isinstance(value, str):
            text = value.strip()
            # Among free texts, NA is more often a place than a blank.
            is_item = member.labels_like(text) or (member.is_text and text.lower() == "na")
            if is_blank(value) and not is_item:
                return []
            comma = "|".join(filter(None, (one.inner_comma for one in member.members)))
            unsure = "|".join(filter(None, (one.ambiguous_comma for one in member.members)))
            return split_list(text, inner=comma, ambiguous=unsure, is_label=member.labels_like)
        may_wrap = isinstance(value, dict) or (options.wrapped and isinstance(value, list))
        if may_wrap and len(value) == 1:
            [(name, inner)] = value.items() if isinstance(value, dict) else [("", value[0])]
            if isinstance(inner, list) and not any(_can_hold(m, name) for m in member.members):
                return inner
        return value if isinstance(value, list) else [value]


def named_list(value: Any) -> list[Any] | None:
    """The list in an object that only names it, as labelling tools write {"choices": [...]}."""
    inner = list(value.values()) if isinstance(value, dict) else []
    return inner[0] if len(inner) == 1 and isinstance(inner[0], list) else None


def _can_hold(kind: ValueType, name: str) -> bool:
    """Whether an item of this type could itself be a list, or have one under this name."""
    if isinstance(kind, Record):
        return kind.field_for(name) is not None
    return kind.has_parts or not kind.known


@dataclass(frozen=True)
class TupleOf(Container):
    """A fixed number of values, each with the type of its place."""

    places: tuple[ValueType, ...]

    description = "a fixed list of values"
    is_tuple = True

    @property
    def children(self) -> tuple[ValueType, ...]:
        return self.places

    def item(self, place: int = 0) -> ValueType:
        return self.places[place] if place < len(self.places) else ANYTHING

    def parse(self, value: Any, options: ParseOptions) -> list[Any]:
        items = ListOf(ANYTHING).parse(value, options)
        if len(items) != len(self.places):
            return items
        return [kind.coerce(item, options) for kind, item in zip(self.places, items, strict=True)]


@dataclass(frozen=True)
class DictOf(Container):
    """Values of one type, under any names."""

    keys: ValueType
    values: ValueType

    description = "named values"

    @property
    def python_type(self) -> Any:
        return GenericAlias(dict, (self.keys.annotation, self.values.annotation))

    @property
    def children(self) -> tuple[ValueType, ...]:
        return self.keys, self.values

    def entry(self, name: str) -> ValueType:
        return self.values

    def parse(self, value: Any, options: ParseOptions) -> dict[Any, Any]:
        if is_blank(value):
            return {}
        entries = {
            self.keys.coerce(name, options): self.values.coerce(item, options)
            for name, item in _object(value).items()
        }
        if len(entries) < len(value):
            raise Misfit("two of its names are spellings of one")
        return entries


class RecordValue(dict[str, Any]):
    """A record's fields by their own names, among them any that it does not declare."""

    undeclared: tuple[str, ...] = ()


@dataclass(frozen=True)
class Record(Container):
    """Named fields, each of its own type: a pydantic model, a dataclass or a TypedDict."""

    name: str
    fields: Mapping[str, ValueType] = field(hash=False)
    # By alias, the field that it stands for.
    aliases: Mapping[str, str] = field(default_factory=dict, compare=False)
    allows_extra: bool = False
    # The class that it was made from.
    origin: Any = field(default=None, compare=False, repr=False)

    description = "an object"
    can_be_empty = False

    @cached_property
    def python_type(self) -> Any:
        """Its class. One that was built by hand gets a pydantic model."""
        from pydantic import create_model

        if self.origin:
            return self.origin
        fields: dict[str, Any] = {name: (k.annotation, ...) for name, k in self.fields.items()}
        return create_model(self.name, **fields)

    @property
    def children(self) -> tuple[ValueType, ...]:
        return tuple(self.fields.values())

    def entry(self, name: str) -> ValueType:
        return self.fields.get(name, ANYTHING)

    @cached_property
    def names(self) -> frozenset[str] | None:
        return frozenset(self.fields) if self.fields and not self.allows_extra else None

    def field_for(self, given: str) -> str | None:
        """The field that a name stands for: its own or an alias, in any case and spacing."""
        if given in self.fields:
            return given
        if given in self.aliases:
            return self.aliases[given]
        known = [*self.aliases.items(), *((name, name) for name in self.fields)]
        found = {name for spelling, name in known if bare_name(spelling) == bare_name(given)}
        return found.pop() if len(found) == 1 else None

    def parse(self, value: Any, options: ParseOptions) -> RecordValue:
        if options.wrapped and isinstance(value, list) and len(value) == 1:
            [value] = value
        record = RecordValue()
        for given, item in _object(value).items():
            name = self.field_for(given)
            if name is None and (options.open_objects or self.allows_extra):
                record[given] = item
                record.undeclared += (given,)
            elif name is None:
                raise Misfit(unknown_name(given, list(self.fields), "field"))
            elif name in record:
                raise Misfit(f"{name} is given twice")
            else:
                try:
                    record[name] = self.fields[name].coerce(item, options)
                except InputError as error:
                    raise Misfit(f"{name}: {error.cause}", as_misfit(error).code) from None
        return record


def _object(value: Any) -> dict[Any, Any]:
    if not isinstance(value, dict):
        raise Misfit(f'{quoted(value)} is not a JSON object, such as {{"name": "value"}}')
    return value
