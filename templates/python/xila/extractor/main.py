import lzma
from collections.abc import Iterator
from pathlib import PurePosixPath

from outrigger.xila import Component, ComponentInfo, Entry, Extractor, serve


class Xz(Extractor):
    def supports(self, component: ComponentInfo) -> bool:
        return component.path.endswith(".xz")

    def extract(self, component: Component) -> Iterator[Entry]:
        yield Entry(PurePosixPath(component.path).stem, decompress(component))


def decompress(component: Component) -> Iterator[bytes]:
    # In pieces, so that the host can stop a bomb before it fills the memory.
    with component.open() as packed, lzma.open(packed) as stream:
        while piece := stream.read(1024 * 1024):
            yield piece


if __name__ == "__main__":
    serve(Xz())
