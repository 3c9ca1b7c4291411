"""Workbooks for tests."""

import io

from openpyxl import Workbook


def workbook(merged=(), **sheets):
    book, buffer = Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
    book.save(buffer)
    return buffer.getvalue()
