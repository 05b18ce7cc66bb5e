"""Damaging files at random. For a long run: python -m tests.formats.fuzz SECONDS [SEED]"""

import contextlib
import io
import random
import sys
import tempfile
import time
import traceback
import warnings
import zipfile
from pathlib import Path
from unittest import mock

import esom
from esom.ingest import rows
from tests.formats.samples import SAMPLES, plain

PIECES = [
    *(bytes([byte]) for byte in b"\t\n\r ,;|\"'%#=-.e09\0\xff\xe4{}[]:"),
    *b'NaN inf 1e999 1e39 99999999999999999999 -1 0 null true "" 1_0 0x1F 1,234 \xc2\xb2'.split(),
    *b"\xef\xbb\xbf \xff\xfe \xd9\xa3 \xe2\x80\xa8 \xc2\xa0 Total id key".split(),
    b"\x0b",
    b"\x1c",
    b"9" * 5000,
]
MESSY = b'Report\n\n;id;x;y;site\n0;A1;1,5;NA;"a;b"\n1;A2;2.000,5;3;c\n2;A3;;4;c\n;;;;\n'


def sample_files(folder):
    for name, value in SAMPLES.items():
        esom.write(value, folder / name)
    return {name: (folder / name).read_bytes() for name in SAMPLES} | {"messy.csv": MESSY}


def damaged(data, chance):
    for _ in range(chance.choice([1, 1, 2, 3, 8])):
        start = chance.randrange(len(data) + 1)
        end = start + chance.choice([0, 1, 1, 2, 5, 30])
        lines = data.split(b"\n")
        lines.insert(chance.randrange(len(lines)), lines.pop(chance.randrange(len(lines))))
        data = chance.choice(
            [
                *[data[:start] + chance.choice(PIECES) + data[end:]] * 4,
                data[:start] + chance.randbytes(len(data[start:end])) + data[end:],
                data[:start] + data[end:],
                data[:end] + data[start:],
                data[:start],
                b"\n".join(lines),
            ]
        )
    return data


def damaged_inside(workbook, chance):
    """A sound zip around a damaged sheet."""
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(workbook)) as old, zipfile.ZipFile(packed, "w") as new:
        for name in old.namelist():
            new.writestr(
                name, damaged(old.read(name), chance) if "sheet1" in name else old.read(name)
            )
    return packed.getvalue()


def outcome(path):
    try:
        value = esom.read(path)
    except esom.InputError as error:
        assert str(error).startswith(str(path)) and len(str(error).splitlines()) == 1, error
        return str(error)
    with contextlib.suppress(esom.InputError):
        esom.write(value, path.with_name(f"again-{path.name}"))
    return plain(value)


def check(path):
    """A value that can be written or a refusal in one line, and the same from both parsers."""
    with warnings.catch_warnings(action="error", category=RuntimeWarning):
        by_python = outcome(path)
        with mock.patch.object(rows, "SMALL", 0):
            by_pyarrow = outcome(path)
    assert by_python == by_pyarrow, (by_python, by_pyarrow)


def main(seconds, seed=0):
    chance, end, seen, count = random.Random(seed), time.monotonic() + seconds, set(), 0
    with tempfile.TemporaryDirectory() as folder, mock.patch("os.fsync", int):
        files = list(sample_files(Path(folder)).items())
        while time.monotonic() < end:
            name, data = chance.choice(files)
            damage = chance.choice([damaged, damaged_inside]) if "xlsx" in name else damaged
            Path(folder, name).write_bytes(data := damage(data, chance))
            count += 1
            try:
                check(Path(folder, name))
            except Exception as error:
                place = traceback.extract_tb(error.__traceback__)[-1]
                if (kind := (name, place.filename, place.lineno)) not in seen:
                    seen.add(kind)
                    sys.stdout.write(f"{kind}: {error!r:.700}\n  {data!r:.400}\n")
    sys.stdout.write(f"{count} damaged files, {len(seen)} kinds of failure\n")
    return bool(seen)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
