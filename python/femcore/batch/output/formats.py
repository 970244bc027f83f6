"""Chooses the output's format by its name."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from femcore._util.extras import require_extra
from femcore.batch.output.csv_file import CsvFile, holds_our_csv
from femcore.batch.output.locked_file import OutputError
from femcore.tables.text import peek

if TYPE_CHECKING:
    from femcore.batch.output.parquet_file import ParquetFile


def choose_format(name: str, *, vectors: bool) -> "type[CsvFile | ParquetFile]":
    suffix, head = os.path.splitext(name)[1].lower(), peek(Path(name), 2**20)
    # Version 1 was CSV under any name.
    if suffix in ("", ".csv") or (holds_our_csv(head) and not head.startswith(b"PAR1")):
        if vectors:
            cause = "embeddings need a new output whose name ends in .parquet"
            raise OutputError(cause, source=name)
        return CsvFile
    if suffix != ".parquet":
        raise OutputError("the output's name must end in .csv or .parquet", source=name)
    require_extra("parquet", "Parquet output", source=name)
    from femcore.batch.output.parquet_file import ParquetFile

    return ParquetFile
