import unittest

from main import Options, shout
from outrigger.insitu import Context, Location


class ShoutTest(unittest.TestCase):
    def test_gives_the_text_in_upper_case(self) -> None:
        context = Context(".", Location("README.md", ""), lambda _: {"value": None})
        self.assertEqual(shout(Options("hello"), context), "HELLO")
