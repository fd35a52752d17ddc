"""A file of the build, or an entry of an archive."""

import hashlib
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO


@dataclass(frozen=True)
class ComponentInfo:
    path: str
    size: int
    digest: str
    media_type: str
    tags: list[str]
    depth: int
    parent_digest: str | None


@dataclass(frozen=True)
class Component(ComponentInfo):
    """Hides whether the bytes came in the message or as a file."""

    _source: bytes | Path = field(repr=False)

    @staticmethod
    def of(path: str, content: bytes, tags: Sequence[str] = ("text",), media_type: str = "text/plain") -> "Component":
        """A component for a test."""
        digest = f"sha256:{hashlib.sha256(content).hexdigest()}"
        return Component(path, len(content), digest, media_type, list(tags), 0, None, content)

    def open(self) -> BinaryIO:
        """A seekable stream, which keeps a large component out of memory."""
        return io.BytesIO(self._source) if isinstance(self._source, bytes) else self._source.open("rb")

    def read(self) -> bytes:
        with self.open() as stream:
            return stream.read()

    def text(self) -> str:
        """The content as UTF-16 if the host saw that, otherwise as UTF-8."""
        charset = re.search(r";\s*charset=(utf-16[lb]e)", self.media_type)
        return self.read().decode(charset[1] if charset else "utf-8", "replace").removeprefix("\ufeff")
