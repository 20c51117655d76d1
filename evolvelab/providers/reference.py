"""Designs and components described from their classes, for `evolvelab providers`."""

from inspect import cleandoc
from typing import Any

from evolvelab.providers.component import Component
from evolvelab.providers.genotype import Genotype


def purpose(component: type[Component]) -> str:
    return " ".join(cleandoc(component.__doc__ or "").partition("\n\n")[0].split())


def overview(genotype: Genotype) -> dict[str, Any]:
    write, read = genotype.calls_per_task()
    return {
        "name": genotype.name,
        "description": genotype.description,
        "source": genotype.source,
        "departures": list(genotype.departures),
        "calls_per_task": {"write": write, "read": read},
        "slots": genotype.slots(),
    }


def explanation(genotype: Genotype) -> dict[str, Any]:
    """The overview, and each bank's components with the genes that have an effect."""
    banks = [[_explain(component) for component in bank.components] for bank in genotype.banks]
    return {**overview(genotype), "banks": banks, "genotype": genotype.to_data()}


def _explain(component: Component) -> dict[str, Any]:
    values, chosen, prompts = component.normalised(), component.to_data(), component.prompts()
    genes = [
        {"name": name, "value": values[name], "default": name not in chosen, "prompt": name in prompts}
        for name in type(component).model_fields
        if name in values
    ]
    return {"slot": component.slot, "use": component.use(), "purpose": purpose(type(component)), "genes": genes}
