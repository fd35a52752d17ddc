"""Streams an extractor's entries to the host, no faster than it reads."""

from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator

from .._peer import Peer, clip
from .._shape import parse
from ._forms import Entry, Problem

_PIECE_BYTES = 768 * 1024
# Keeps the answer within a frame, however damaged the archive is.
_LISTED_PROBLEMS = 1000


def send_entries(items: Iterable[object], peer: Peer) -> tuple[int, list[Problem]]:
    problems: list[Problem] = []
    count = unlisted = 0

    def note(problem: Problem) -> None:
        nonlocal unlisted
        if len(problems) < _LISTED_PROBLEMS:
            problems.append(Problem(clip(problem.message), problem.path and clip(problem.path)))
        else:
            unlisted += 1

    for item in items:
        if isinstance(item, Entry):
            _send_entry(item, peer, note)
            count += 1
        elif isinstance(item, Problem):
            note(parse(Problem, item, "problem"))
        else:
            raise TypeError(f"extract() must yield Entry or Problem, not {type(item).__name__}")
    if unlisted:
        problems.append(Problem(f"{unlisted} more problems are not listed"))
    return count, problems


def _send_entry(entry: Entry, peer: Peer, note: Callable[[Problem], None]) -> None:
    path = parse(str, entry.path, "entry.path")
    pending = bytearray()
    for chunk in _chunks(entry, note):
        for start in range(0, len(chunk), _PIECE_BYTES):
            if len(pending) >= _PIECE_BYTES:
                peer.notify("component", {"path": path, "content": b64encode(pending).decode(), "more": True})
                pending.clear()
            pending += chunk[start : start + _PIECE_BYTES]
    peer.notify("component", {"path": path, "content": b64encode(pending).decode()})


def _chunks(entry: Entry, note: Callable[[Problem], None]) -> Iterator[memoryview]:
    content = entry.content.encode() if isinstance(entry.content, str) else entry.content
    try:
        for chunk in [content] if isinstance(content, (bytes, bytearray, memoryview)) else content:
            yield memoryview(chunk)
    except Exception as error:  # noqa: BLE001 - one damaged entry must not cost the others
        note(Problem(f"{type(error).__name__}: {error}", entry.path))
