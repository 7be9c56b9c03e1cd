import bz2
import lzma
import random
import struct
import zlib

import pytest

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.io import compressed_blocks
from wvtui.engine.io.sources import Source, open_source

TEXT = bytes(random.Random(1).choices(b"abcdefg \n", k=1_150_000))


def xz_of_blocks(parts):
    """As `xz -T` writes it. Python's own compressor makes a single block."""
    blocks, index = b"", bytes([0, len(parts)])
    for part in parts:
        stream = lzma.compress(part, preset=0)
        start = len(stream) - 12 - 4 * (struct.unpack("<I", stream[-8:-4])[0] + 1)
        blocks, index = blocks + stream[12:start], index + stream[start + 2 : -16].rstrip(b"\0")
    index += bytes(-len(index) % 4)
    footer = struct.pack("<I", len(index) // 4) + stream[-4:-2]
    crcs = [struct.pack("<I", zlib.crc32(part)) for part in (index, footer)]
    return b"".join([stream[:12], blocks, index, crcs[0], crcs[1], footer, b"YZ"])


@pytest.fixture(scope="module")
def packed():
    streams = [bz2.compress(part, 1) for part in (TEXT[:250_000], b"", TEXT[250_000:])]
    parts = [TEXT[at : at + 300_000] for at in range(0, len(TEXT), 300_000)]
    return {"bz2": bz2.compress(TEXT, 1), "joined": b"".join(streams), "xz": xz_of_blocks(parts)}


@pytest.fixture
def unpack(tmp_path, monkeypatch):
    monkeypatch.setattr(compressed_blocks, "_READ_BYTES", 10_007)
    monkeypatch.setattr(compressed_blocks, "_MOST_BZ2_BYTES", 60_000)

    def read(content, share):
        (tmp_path / "packed").write_bytes(content)
        try:
            with open_source(Source(tmp_path / "packed"), share=share) as opened:
                return opened.stream.read()
        except WvtuiError as error:
            return str(error)

    return read


@pytest.mark.parametrize("kind", ["bz2", "joined", "xz"])
def test_a_sound_file_is_unpacked_block_by_block(unpack, packed, monkeypatch, kind):
    monkeypatch.setattr(compressed_blocks, "decompressed", lambda _: pytest.fail("fell back"))
    blocks = []

    def share(function, items):
        return (blocks.append(item) or function(item) for item in items)

    assert unpack(packed[kind], share) == TEXT
    assert len(blocks) > 3


def flipped(content, place):
    return content[:place] + bytes([content[place] ^ 16]) + content[place:][1:]


CHANGES = {
    "cut": lambda content: content[:-20_000],
    "cut at the end": lambda content: content[:-3],
    "flipped in a block": lambda content: flipped(content, len(content) * 19 // 20),
    "flipped header": lambda content: flipped(content, 8),
    "flipped end": lambda content: flipped(content, -3),
    "flipped index": lambda content: flipped(content, -20),
    "padded": lambda content: content + bytes(512),
    "twice": lambda content: content * 2,
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("kind", ["bz2", "xz"])
def test_an_unusual_file_gives_what_the_plain_decompressor_gives(unpack, packed, kind, change):
    content = CHANGES[change](packed[kind])
    assert unpack(content, map) == unpack(content, None)
