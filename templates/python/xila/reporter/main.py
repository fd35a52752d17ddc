import csv
import io

from outrigger.xila import Document, Location, Report, Reporter, serve


class Csv(Reporter):
    def report(self, report: Report) -> Document:
        text = io.StringIO()
        rows = csv.writer(text)
        rows.writerow(["severity", "rule", "path", "line", "title"])
        for finding in report.findings:
            for place in finding.locations or [Location()]:
                row = [
                    finding.severity,
                    finding.id,
                    place.path,
                    place.line,
                    finding.title,
                ]
                rows.writerow(map(cell, row))
        return Document("text/csv", text.getvalue())


def cell(value: object) -> object:
    # A spreadsheet would run a file name such as "=cmd()" as a formula.
    return f"'{value}" if str(value).startswith(tuple("=+-@\t\r")) else value


if __name__ == "__main__":
    serve(Csv())
