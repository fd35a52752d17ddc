import unittest

from main import examine


class BannersTest(unittest.TestCase):
    def test_reports_only_a_banner_with_a_version(self) -> None:
        self.assertEqual(examine("nginx"), [])
        self.assertEqual(examine("nginx/1.25.3")[0].id, "server-version")
