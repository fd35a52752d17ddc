"""A registered handler, whose annotations say what it takes."""

import inspect
from collections.abc import Callable
from typing import Any, get_type_hints

from .._shape import json_schema, parse
from ._context import Context
from ._forms import Diagnostic, Invocation

_INPUTS = {"transform": ["params"], "resource": ["params"], "renderer": ["value", "params"], "validator": []}
_RESULTS: dict[str, Any] = {"transform": str, "renderer": str, "validator": list[Diagnostic]}


class Capability:
    def __init__(self, kind: str, name: str, handler: Callable[..., object]) -> None:
        self._kind, self._handler, self._label = kind, handler, f'the {kind} "{name}"'
        inputs, parameters = _INPUTS[kind], list(inspect.signature(handler).parameters)
        if inspect.iscoroutinefunction(handler):
            raise TypeError(f"{self._label} must not be async: each call has a thread of its own")
        if len(parameters) <= len(inputs):
            raise TypeError(f"{self._label} must take ({', '.join([*inputs, 'context'])})")
        hints = get_type_hints(handler)
        self._inputs = {part: hints.get(parameter, Any) for part, parameter in zip(inputs, parameters)}
        self._result = _RESULTS.get(kind) or hints.get("return", Any)
        self.schemas = {part: json_schema(shape) for part, shape in self._inputs.items()}
        self.schemas["params"] = self.schemas.get("params") or {"type": "object"}
        self.schemas["result"] = {"type": "array"} if kind == "validator" else json_schema(self._result)

    def invoke(self, invocation: Invocation, context: Context) -> dict[str, object]:
        given = {"params": ("options", invocation.options), "value": ("value", invocation.value)}
        arguments = [
            parse(shape, given[part][1], f"{self._label}: {given[part][0]}") for part, shape in self._inputs.items()
        ]
        output = parse(self._result, self._handler(*arguments, context), f"{self._label}: result", strict=True)
        result: dict[str, object] = {"diagnostics": context.diagnostics, "dependencies": context.dependencies}
        if self._kind == "validator":
            return {**result, "diagnostics": context.diagnostics + output}
        return {**result, "value" if self._kind == "resource" else "content": output}
