"""Each case runs in a process that the system ends if it passes a cap on memory or CPU time."""

import os
import subprocess
import sys
import zipfile

import pytest

from femcore.tables import limits

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux resource limits")

SCRIPT = """
import resource, sys
import openpyxl
from femcore import TableError
from femcore.tables import read_table

with open("/proc/self/statm") as status:
    cap = int(status.read().split()[0]) * resource.getpagesize() + 600_000_000
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
try:
    print(len(read_table(sys.argv[1], required=["path"])), "rows read")
except TableError as error:
    print(error)
"""


def read_capped(path):
    try:
        return subprocess.check_output([sys.executable, "-c", SCRIPT, path], text=True)
    finally:
        path.unlink()


def replace_sheet(path, blocks):
    """A copy of the workbook whose sheet has the given XML below its last row."""
    copy = path.with_name("edited.xlsx")
    with (
        zipfile.ZipFile(path) as old,
        zipfile.ZipFile(copy, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new,
    ):
        for name in old.namelist():
            head, end, tail = old.read(name).partition(b"</sheetData>")
            with new.open(name, "w") as member:
                member.writelines([head, *(blocks if end else []), end, tail])
    return copy


def test_a_million_rows_fit(csv_file):
    rows = "".join(f"audio/{i}.wav,{i}.5,{i + 9}.5,s{i}\n" for i in range(1_000_000))
    assert read_capped(csv_file("path,start,end,speaker\n" + rows)) == "1000000 rows read\n"


def test_too_many_bytes(csv_file):
    path = csv_file("path\n")
    os.truncate(path, limits.MAX_FILE_BYTES + 1)
    assert "over 1,000,000,000 bytes" in read_capped(path)


@pytest.mark.parametrize(
    ("piece", "count", "cause"),
    [
        (b"ab\n", limits.MAX_ROWS, "10,000,000 rows"),
        (b"," * 999 + b"\n", limits.MAX_CELLS // 990, "50,000,000 cells"),
        (b"ab,", 20_000_000, "4,000,000 bytes in one line"),
        (b"ab,", limits.MAX_COLUMNS, "16,384 columns"),
    ],
    ids=["rows", "cells", "line", "columns"],
)
def test_text_past_a_limit(csv_file, piece, count, cause):
    assert f"too large, with over {cause}" in read_capped(csv_file(b"path,x\n" + piece * count))


def test_short_rows_are_not_padded_past_the_limit(csv_file):
    path = csv_file("path" + ",x" * 16_000 + "\n" + "a\n" * 100_000)
    assert "over 50,000,000 cells" in read_capped(path)


@pytest.mark.parametrize(
    ("blocks", "cause"),
    [
        ([b" " * 1_000_000] * 501, "500,000,000 bytes once unpacked"),
        ([b'<row r="2000000000"><c><v>1</v></c></row>'], "1,048,576 rows"),
        ([b'<row><c r="XFD2"><v>1</v></c></row>'] * 100_000, "50,000,000 cells"),
    ],
    ids=["unpacked", "rows", "cells"],
)
def test_workbook_past_a_limit(xlsx_file, blocks, cause):
    assert f"over {cause}" in read_capped(replace_sheet(xlsx_file([["path"]]), blocks))
