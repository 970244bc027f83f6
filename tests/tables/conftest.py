import openpyxl
import pytest

from femcore import TableError


@pytest.fixture
def folder(tmp_path):
    """A folder with the empty recordings a.wav to h.wav."""
    for letter in "abcdefgh":
        (tmp_path / f"{letter}.wav").touch()
    return tmp_path


@pytest.fixture
def csv_file(folder):
    def write(content):
        path = folder / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def xlsx_file(folder):
    def write(rows, edit=lambda book: None):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        edit(book)
        book.save(folder / "table.xlsx")
        return folder / "table.xlsx"

    return write


@pytest.fixture
def refusal():
    """Call a reader that must fail, and return its one-line message."""

    def call(reader, *args, **options):
        with pytest.raises(TableError) as caught:
            reader(*args, **options)
        assert str(caught.value).isprintable()
        return str(caught.value)

    return call
