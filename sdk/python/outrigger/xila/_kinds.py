"""What the author of a module writes: the handlers of one kind."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any

from ._component import Component, ComponentInfo
from ._forms import Analysis, Assessment, Document, Entry, Finding, Problem, Report, ReportedFinding, Run, Signal


class Module:
    def initialize(self, config: dict[str, Any]) -> None:
        """Runs first, with the operator's settings for this module."""

    def shutdown(self) -> None:
        """Runs once, before the process exits."""


class Extractor(Module, ABC):
    def supports(self, component: ComponentInfo) -> bool:
        """By default, everything that the manifest `consumes`."""
        return True

    @abstractmethod
    def extract(self, component: Component) -> Iterable[Entry | Problem]: ...


class Analyzer(Module, ABC):
    def accepts(self, component: ComponentInfo) -> bool:
        """By default, everything that the manifest `consumes`."""
        return True

    @abstractmethod
    def analyze(self, component: Component) -> Iterable[Finding] | Analysis: ...


class Prober(Module, ABC):
    @abstractmethod
    def probe(self, url: str) -> Iterable[Finding] | Run: ...


class Detector(Module, ABC):
    @abstractmethod
    def evaluate(self, findings: list[ReportedFinding], signals: list[Signal]) -> Iterable[Assessment]: ...


class Reporter(Module, ABC):
    @abstractmethod
    def report(self, report: Report) -> Document: ...
