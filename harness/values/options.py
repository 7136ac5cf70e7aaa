"""What a parser must know about where a value was written."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class ParseOptions:
    """1,234 and 03/04/2026 have two readings each. `table_options` finds which a table means."""

    # The decimal mark that the table's numbers prove, if they prove one.
    decimal_mark: str = ""
    # Failing that, the usual one for this kind of file. Empty where the numbers disagree.
    usual_mark: str = "."
    day_first: bool | None = None
    # In a cell, text may stand for a list or a missing value. In JSON it is meant as text.
    in_cell: bool = False
    # Whether an object may have fields that its type does not declare.
    open_objects: bool = False
    # Whether a single value may stand in markdown, or in a list or an object of its own.
    wrapped: bool = False


# An arm has no table to settle 1,234, and JSON's decimal mark is the point.
FROM_AN_ARM = ParseOptions(decimal_mark=".", open_objects=True, wrapped=True)
