"""Finds the manifest of the running plugin."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")


def own_manifest(name: str, read: Callable[[str], T]) -> T:
    """Looks in the working directory, then upwards from the script and from there. Exits if that fails."""
    here = Path.cwd()
    for folder in (here, *Path(sys.argv[0]).resolve().parents, *here.parents):
        file = folder / name
        if os.path.isfile(file):
            try:
                return read(file.read_text(encoding="utf-8-sig"))
            except (OSError, ValueError) as error:
                sys.exit(f"{file}: {error}")
    sys.exit(f"there is no {name} in the working directory, beside the script, or above either")
