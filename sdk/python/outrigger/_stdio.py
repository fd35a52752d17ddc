"""Serves a protocol on the process's own stdin and stdout."""

import io
import os
import sys
from collections.abc import Callable
from typing import IO, NoReturn

from ._frames import WireError
from ._peer import Methods, Peer, Rules


def serve_stdio(rules: Rules, about: str, methods: Callable[[Peer], Methods]) -> NoReturn:
    if os.isatty(0):
        print(f"{about}\nA host starts it, and talks to it on stdin and stdout.", file=sys.stderr)
        sys.exit(2)
    peer = Peer(*_claim_streams(), rules)
    status = 0
    try:
        peer.serve(methods(peer))
    except WireError as error:
        print(f"the host broke the protocol: {error}", file=sys.stderr)
        status = 1
    except ConnectionError:
        pass  # Node's pipes are sockets, so a host that dies can show as a reset.
    except KeyboardInterrupt:
        status = 130
    if peer.busy:
        # The interpreter aborts if it shuts down while a handler's thread holds the lock of stderr.
        os._exit(status)
    sys.exit(status)


def _claim_streams() -> tuple[IO[bytes], IO[bytes]]:
    """Moves the protocol to private descriptors, out of reach of print(), input(), C code and children."""
    reader, writer = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)
    empty, write_end = os.pipe()
    os.close(write_end)
    os.dup2(empty, 0)
    os.close(empty)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True, errors="backslashreplace")
    return reader, writer
