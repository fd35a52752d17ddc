"""The payloads of the protocol."""

from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Location:
    """The document being rendered. Its path is empty for a validator."""

    path: str
    directory: str
    root: str = "."
    depth: int = 0


@dataclass(frozen=True)
class Diagnostic:
    """An error keeps the run from writing anything."""

    severity: Literal["error", "warning", "info"]
    message: str
    path: str | None = None
    line: int | None = None
    code: str | None = None


@dataclass(frozen=True)
class Greeting:
    root: str
    extension: str
    protocol: Literal[1] = 1


@dataclass(frozen=True)
class Invocation:
    name: str
    location: Location
    options: dict[str, Any] = field(default_factory=dict)
    value: Any = None
    trace: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class ResourceRead:
    value: Any
    dependencies: list[str] = field(default_factory=list)
