"""Excel workbooks: which sheets hold the table, and their cells as a person sees them."""

import io
import zipfile
from collections.abc import Collection

import numpy as np
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from quayline.errors import QuaylineError, suggest
from quayline.feeds.cells import (
    HEADER_SEARCH_ROWS,
    Cells,
    check_shape,
    find_header,
    text_columns,
    value_text,
)
from quayline.feeds.unpack import check_archive_size

# A workbook may hold a sheet for each month, beside a cover and summaries. A sheet is read if it
# has this share of the headings that the best one has.
LEAST_HEADING_SHARE = 0.6


def read_workbook(data: bytes, sheet: str | None, wanted: Collection[str]) -> list[Cells]:
    sheets = _read_sheets(data, sheet)
    headers = {
        name: find_header(list(rows.values())[:HEADER_SEARCH_ROWS], wanted)
        for name, rows in sheets.items()
    }
    least = LEAST_HEADING_SHARE * max((found for found, _, _ in headers.values()), default=0)
    chosen = [name for name, (found, width, _) in headers.items() if width and found >= least]
    tables = []
    for name in chosen:
        index = headers[name][2]
        headings, *rows = list(sheets[name].values())[index:]
        numbers = np.fromiter(sheets[name], int)[index + 1 :]
        part = f"sheet {name!r}" if len(sheets) > 1 else ""
        tables.append(Cells(headings, text_columns(rows, len(headings)), numbers, part))
    if tables and (skipped := [repr(name) for name in sheets if name not in chosen]):
        tables[0].notes.append(f"Skipped sheets without these headings: {', '.join(skipped)}.")
    return tables


def _read_sheets(data: bytes, sheet: str | None) -> dict[str, dict[int, list[str]]]:
    try:
        check_archive_size(zipfile.ZipFile(io.BytesIO(data)))
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        if sheet and sheet not in book.sheet_names:
            hint = suggest(sheet, book.sheet_names)
            raise QuaylineError(f"`sheet` names {sheet!r}, which it lacks. {hint}")
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        return {
            name: _filled_rows(book.get_sheet_by_name(name, load_merged_cells=True))
            for name in ([sheet] if sheet else visible)
        }
    except (CalamineError, zipfile.BadZipFile) as error:
        raise QuaylineError(f"it is not a readable workbook ({error}). Save it again.") from None


def _filled_rows(sheet: CalamineSheet) -> dict[int, list[str]]:
    """Return the rows that hold anything, by number. A failed formula reads as #REF! or such."""
    check_shape(sheet.total_height, sheet.total_width)
    every_row: list[list] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    rows = {
        number: [value_text(value) for value in row]
        for number, row in enumerate(every_row, start=1)
        if row.count("") < len(row)
    }
    # Berth plans merge a terminal's or berth's cell down its calls; the file has it only on top.
    for (top, column), (bottom, _) in sheet.merged_cell_ranges:
        if column < len(rows.get(top + 1, ())):
            for number in rows.keys() & range(top + 2, bottom + 2):
                rows[number][column] = rows[top + 1][column]
    return rows
