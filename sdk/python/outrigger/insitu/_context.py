"""What a handler can ask of the host during one call."""

from collections.abc import Callable
from typing import Any, TypeVar, overload

from .._shape import parse
from ._forms import Diagnostic, Location, ResourceRead

T = TypeVar("T")


class Context:
    """`read` gives the host's answer for an identifier, so a test can pass a function of its own."""

    def __init__(self, root: str, location: Location, read: Callable[[str], object]) -> None:
        self.root = root
        self.location = location
        self.diagnostics: list[Diagnostic] = []
        self._read = read
        self._reads: list[list[str]] = []

    @overload
    def resource(self, identifier: str) -> Any: ...
    @overload
    def resource(self, identifier: str, shape: type[T]) -> T: ...
    def resource(self, identifier: str, shape: Any = Any) -> Any:
        """Reads a host resource, such as `fs:file:README.md`, as a dependency. Raises RpcError if refused."""
        # Insitu's own host takes a bare "resource:NAME" for a cycle.
        if identifier.startswith("resource:") and "?" not in identifier:
            identifier += "?"
        # A slot for each read, so that with threads the order is that of the calls and not of the answers.
        slot: list[str] = []
        self._reads.append(slot)
        answer = parse(ResourceRead, self._read(identifier), "the host's answer", strict=True)
        slot.extend(answer.dependencies)
        return parse(shape, answer.value, identifier)

    def report(self, diagnostic: Diagnostic) -> None:
        self.diagnostics.append(parse(Diagnostic, diagnostic, "diagnostic", strict=True))

    @property
    def dependencies(self) -> list[str]:
        return list(dict.fromkeys(each for slot in self._reads for each in slot))
