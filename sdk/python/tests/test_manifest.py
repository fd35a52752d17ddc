import json
import tempfile
import unittest
from itertools import product
from pathlib import Path

from outrigger._own_manifest import read_text
from outrigger.xila._manifest import Manifest, read_manifest

EXPECTED = Manifest("a", "analyzer", "1.0", "xila/v1")


class ManifestTest(unittest.TestCase):
    def test_reads_past_a_bom_crlf_quotes_comments_and_nested_keys(self):
        text = (
            '\ufeffid: \'a\' # it\'s mine\r\n# id: b\r\n"kind": analyzer\t# x\r\nversion: "1.0"\r\n'
            "schema:\r\n  xila/v1\r\ndescription: |\r\n  id: c\r\nruntime:\r\n  env:\r\n    kind: d"
        )
        self.assertEqual(read_manifest(text), EXPECTED)

    def test_reads_every_encoding_that_the_host_does(self):
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "manifest")
            for mark, encoding in product(("", "\ufeff"), ("utf-8", "utf-16-le", "utf-16-be")):
                file.write_bytes(f"{mark}a\r\né\r".encode(encoding))
                self.assertEqual(read_text(file), "a\né\n")

    def test_reads_json(self):
        self.assertEqual(read_manifest(json.dumps(vars(EXPECTED))), EXPECTED)

    def test_names_the_field_that_it_cannot_read(self):
        for line in ("id: *other", "id:", ""):
            with self.subTest(line), self.assertRaisesRegex(ValueError, "id: VALUE"):
                read_manifest(f"{line}\nkind: analyzer\nversion: v1\nschema: xila/v1\n")
