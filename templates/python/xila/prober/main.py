import re
from urllib.error import HTTPError
from urllib.request import urlopen

from outrigger.xila import Finding, Prober, Run, serve


class Banners(Prober):
    def probe(self, url: str) -> Run:
        try:
            response = urlopen(url, timeout=10)
        except HTTPError as error:
            response = error
        except OSError as error:
            return Run(status="error", message=str(error))
        with response:
            return Run(findings=examine(response.headers.get("Server", "")))


def examine(banner: str) -> list[Finding]:
    if not re.search(r"/\d", banner):
        return []
    return [
        Finding(
            "server-version", "low", "The server gives its version", evidence=banner
        )
    ]


if __name__ == "__main__":
    serve(Banners())
