from collections import defaultdict
from collections.abc import Iterator

from outrigger.xila import Assessment, Detector, ReportedFinding, Signal, serve

TOO_MANY = 3


class Hotspots(Detector):
    def evaluate(
        self, findings: list[ReportedFinding], signals: list[Signal]
    ) -> Iterator[Assessment]:
        by_path: defaultdict[str, list[str]] = defaultdict(list)
        for finding in findings:
            for path in {place.path for place in finding.locations or [] if place.path}:
                by_path[path].append(finding.fingerprint)
        for path, fingerprints in sorted(by_path.items()):
            if len(fingerprints) >= TOO_MANY:
                title = f"{path} has {len(fingerprints)} findings"
                yield Assessment("fail", title, findings=fingerprints)


if __name__ == "__main__":
    serve(Hotspots())
