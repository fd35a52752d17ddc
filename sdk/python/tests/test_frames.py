import io
import json
import unittest
from pathlib import Path

from outrigger._frames import WireError, frame, read_frames

WIRE = json.loads((Path(__file__).parents[2] / "wire-vectors.json").read_bytes())
VECTORS = [vector for vector in WIRE["vectors"] if vector["framing"] == "content-length"]


class Trickle(io.RawIOBase):
    def __init__(self, data):
        self.source = io.BytesIO(data)

    def readable(self):
        return True

    def readinto(self, buffer):
        return self.source.readinto(memoryview(buffer)[:1])


class FramesTest(unittest.TestCase):
    def test_reads_each_vector_whole_and_a_byte_at_a_time(self):
        self.assertTrue(VECTORS)
        for vector in VECTORS:
            data = bytes.fromhex(vector["hex"])
            for stream in (io.BytesIO(data), io.BufferedReader(Trickle(data))):
                with self.subTest(vector["name"]):
                    bodies, end = [], "clean"
                    try:
                        bodies.extend(body.decode() for body in read_frames(stream, WIRE["limit"]))
                    except WireError:
                        end = "error"
                    self.assertEqual((bodies, end), (vector["bodies"], vector["end"]))

    def test_writes_the_canonical_vectors(self):
        canonical = [vector for vector in VECTORS if vector.get("canonical")]
        written = [b"".join(frame(body.encode()) for body in vector["bodies"]).hex() for vector in canonical]
        self.assertEqual(written, [vector["hex"] for vector in canonical])
