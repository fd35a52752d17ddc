import lzma
import unittest

from main import Xz, decompress
from outrigger.xila import Component


class XzTest(unittest.TestCase):
    def test_gives_the_file_inside(self) -> None:
        component = Component.of("docs/a.txt.xz", lzma.compress(b"hello"), ["binary"])
        self.assertEqual([entry.path for entry in Xz().extract(component)], ["a.txt"])
        self.assertEqual(b"".join(decompress(component)), b"hello")
