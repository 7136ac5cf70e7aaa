"""The Python source of a blueprint's kit, which `harness compare --out` writes."""

import json
from collections.abc import Iterable

from harness.starter.blueprint import Blueprint
from harness.values.containers import DictOf, ListOf
from harness.values.scalars import Amount, Choice, Date, DateTime, Time
from harness.values.tree import Either, ValueType

_KIT = '''"""The job of {name}, and the arms that compete for it."""

{head}


class Answer(BaseModel):
{fields}

floors = auto_floors({encoder})
{paid}
kit = Kit(
    name="{name}",
    about={about},
    answer=Answer,
    arms={arms},
    measures=[{measure}],
)
'''
_PAID = """paid = [
{}]
"""
_CHAINS = """stage = {{arm.name: arm for arm in [*floors{}]}}
# Each stage passes on what it should not keep. They need no more replies.
chains = [
{}]
"""
# Not `from datetime import date`, since a field is often named `date` itself.
_IMPORTS = (
    (Date | DateTime | Time, "import datetime"),
    (Amount, "from decimal import Decimal"),
    (Choice, "from typing import Literal"),
)


def kit_source(blueprint: Blueprint) -> str:
    labels = blueprint.labels
    head = [_definition(label.choice) for label in labels if label.choice]
    constants = _prompt_constants(blueprint)
    for prompt, constant in constants.items():
        text = blueprint.prompt_text(prompt).replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
        head.append(f'{constant} = """\\\n{text}\n"""')
    paid = "".join(f"    {arm},\n" for arm in _paid_arms(blueprint, constants))
    chains = blueprint.chains()
    groups = [name for name, arms in (("paid", paid), ("chains", chains)) if arms]
    used = {
        "Cascade": any(len(stages) == 2 for stages in chains),
        "Chain": any(len(stages) > 2 for stages in chains),
        "Kit": True,
        "Recorded": blueprint.recorded,
        "Review": blueprint.review_cost is not None,
        "auto_floors": True,
        "whole_arm": blueprint.models,
    }
    ours = f"from harness import {', '.join(name for name in used if used[name])}"
    nodes = [node for label in labels for node in label.type.walk()]
    imports = [line for kind, line in _IMPORTS if any(isinstance(node, kind) for node in nodes)]
    standard = "\n".join(imports)
    return _KIT.format(
        name=blueprint.name,
        head="\n\n".join(filter(None, [standard, "from pydantic import BaseModel", ours, *head])),
        fields="".join(f"    {label.field}: {type_source(label.type)}\n" for label in labels),
        encoder=f"encoder={_literal(blueprint.encoder)}" if blueprint.encoder else "",
        paid=(_PAID.format(paid) if paid else "") + _chains(blueprint),
        about=_literal(blueprint.about),
        arms=f"[*floors, *{', *'.join(groups)}]" if groups else "floors",
        measure=_literal(blueprint.measure),
    )


def type_source(kind: ValueType) -> str:
    match kind:
        case Either(members, nullable):
            allowed = " | ".join(map(type_source, members))
            return f"{allowed} | None" if nullable else allowed
        case ListOf(member, is_set):
            return f"{'set' if is_set else 'list'}[{type_source(member)}]"
        case DictOf(keys, values):
            return f"dict[{type_source(keys)}, {type_source(values)}]"
        case Choice(labels, alias):
            return alias or f"Literal[{', '.join(map(_literal, labels))}]"
    name: str = kind.python_type.__name__
    return f"datetime.{name}" if kind.python_type.__module__ == "datetime" else name


def _definition(choice: Choice) -> str:
    line = f"{choice.alias} = {type_source(Choice(choice.labels))}"
    if len(line) <= 100:
        return line
    labels = "".join(f"    {_literal(label)},\n" for label in choice.labels)
    return f"{choice.alias} = Literal[\n{labels}]"


def _prompt_constants(blueprint: Blueprint) -> dict[str, str]:
    prompts = list(blueprint.prompts) if blueprint.models else []
    if len(prompts) == 1:
        return {prompts[0]: "PROMPT"}
    return {prompt: f"PROMPT_{prompt.upper().replace('-', '_')}" for prompt in prompts}


def _paid_arms(blueprint: Blueprint, constants: dict[str, str]) -> Iterable[str]:
    words = f", map={json.dumps(blueprint.map, ensure_ascii=False)}" if blueprint.map else ""
    for name, source in blueprint.recorded.items():
        price = f", usd_per_pack={blueprint.prices[name]!r}" if name in blueprint.prices else ""
        yield f"Recorded({_literal(name)}, {_literal(source)}{price}{words})"
    for name, model, prompt, file in blueprint.model_plans():
        options = f"name={_literal(name)}, model={_literal(model)}"
        options += f", max_tokens={blueprint.max_tokens}" + (", file=True" if file else "")
        yield f"whole_arm(Answer, {constants[prompt]}, {options})"


def _chains(blueprint: Blueprint) -> str:
    lines = ""
    for stages in blueprint.chains():
        kind = "Cascade" if len(stages) == 2 else "Chain"
        arms = ", ".join(f"stage[{_literal(name)}]" for name in stages)
        lines += f"    {kind}({_literal('-then-'.join(stages))}, {arms}, optional=True),\n"
    more = ", *paid" if blueprint.paid_names else ""
    if blueprint.review_cost is not None:
        more += f", Review({blueprint.review_cost!r})"
    return _CHAINS.format(more, lines) if lines else ""


def _literal(value: object) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)
