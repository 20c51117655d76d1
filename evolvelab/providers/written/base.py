"""The genes that every written component has, and the one way in which its code is run."""

import ast
from collections.abc import Mapping, Set
from typing import Any, Self, TypeVar

from pydantic import Field, TypeAdapter, ValidationError, model_validator

from evolvelab.core.errors import ComponentFailed
from evolvelab.providers.component import Component
from evolvelab.providers.context import Context
from evolvelab.providers.sandbox import CodeFailed, parse, run_code
from evolvelab.providers.written.host import Host

T = TypeVar("T")


class Written(Component):
    name: str = Field(pattern=r"^[A-Za-z][A-Za-z0-9 _-]{0,39}$")
    """What tables call it."""
    description: str = Field("", max_length=1000)
    """What it does, and why that should help."""
    code: str = Field(max_length=12_000)
    """Python that defines a function named after the slot."""
    model_calls: int = Field(0, ge=0, le=8)
    """The most times that one call of that function may call `llm`."""

    @model_validator(mode="after")
    def _defines_its_function(self) -> Self:
        try:
            functions = [node for node in parse(self.code).body if isinstance(node, ast.FunctionDef)]
        except CodeFailed as failure:
            raise ValueError(f"code: {failure}") from failure
        if not any(function.name == self.slot and function.args.args for function in functions):
            raise ValueError(f"code: it must define the function `{self.slot}`, which takes one argument")
        return self

    def needs(self) -> Set[str]:
        return {"records"}

    def idle(self) -> Set[str]:
        return super().idle() | {"name", "description"}

    def label(self) -> str:
        return self.name

    def normalised(self) -> dict[str, Any]:
        """Comments and layout make no new design."""
        return super().normalised() | {"code": ast.dump(parse(self.code))}

    def run(self, argument: Mapping[str, Any], context: Context, shape: TypeAdapter[T]) -> T:
        """Call the slot's function, and check what it gives back."""
        code = f"{self.code}\n\ndef _start(argument):\n    return {self.slot}(argument)"
        host, caps = Host(context).functions(), {"llm": self.model_calls}
        try:
            result = run_code(code, "_start", {"argument": argument}, host=host, caps=caps)
        except CodeFailed as failure:
            raise self.failure(str(failure)) from failure
        try:
            return shape.validate_python(result)
        except ValidationError as error:
            found = error.errors()[:3]
            problems = "; ".join(f"{'.'.join(map(str, ('result', *each['loc'])))}: {each['msg']}" for each in found)
            raise self.failure(f"It returned {result!r:.300}, which does not fit. {problems}.") from error

    def failure(self, reason: str) -> ComponentFailed:
        return ComponentFailed(f"The written {self.slot} component {self.name!r} failed. {reason}")
