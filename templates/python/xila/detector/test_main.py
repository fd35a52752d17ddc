import unittest

from main import Hotspots
from outrigger.xila import Location, ReportedFinding


class HotspotsTest(unittest.TestCase):
    def test_fails_only_the_file_with_three_findings(self) -> None:
        findings = [
            ReportedFinding(
                "rule",
                "low",
                "Title",
                locations=[Location(path=path)],
                plugin="other",
                fingerprint=str(number),
            )
            for number, path in enumerate(["a.js", "b.js", "a.js", "a.js"])
        ]
        [assessment] = Hotspots().evaluate(findings, [])
        self.assertEqual(assessment.findings, ["0", "2", "3"])
