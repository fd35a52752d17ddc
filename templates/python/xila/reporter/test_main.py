import unittest

from main import Csv
from outrigger.xila import Location, Report, ReportedFinding


class CsvTest(unittest.TestCase):
    def test_writes_a_row_with_no_formula(self) -> None:
        places = [Location(path="=a.js", line=2)]
        finding = ReportedFinding(
            "rule", "low", "Title", locations=places, plugin="other", fingerprint="1"
        )
        report = Report(
            target="build",
            sandbox="off",
            complete=True,
            components=1,
            findings=[finding],
        )
        self.assertIn("low,rule,'=a.js,2,Title\r\n", Csv().report(report).content)
