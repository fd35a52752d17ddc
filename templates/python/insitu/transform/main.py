from dataclasses import dataclass

from outrigger.insitu import Context, Extension

extension = Extension()


@dataclass
class Options:
    text: str


@extension.transform("my-plugin")
def shout(options: Options, context: Context) -> str:
    return options.text.upper()


if __name__ == "__main__":
    extension.serve()
