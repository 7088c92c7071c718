"""What openpyxl's quick reader does not tell of a sheet: its merged cells and its formulas."""

from __future__ import annotations

import posixpath
import re
from typing import NamedTuple
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

from openpyxl.utils.cell import range_boundaries


class Merge(NamedTuple):
    """A range of merged cells. Columns and rows count from 1."""

    left: int
    top: int
    right: int
    bottom: int


def merges_and_uncomputed(archive: ZipFile, title: str) -> tuple[list[Merge], list[str]]:
    """The sheet's merged ranges, and the cells, such as "B2", whose formula has no value."""
    book = archive.read("xl/workbook.xml")
    is_from_a_script = bool(re.search(rb'fullCalcOnLoad="(1|true)"', book))
    merges, uncomputed = [], []
    with archive.open(_part_of(title, fromstring(book), archive)) as sheet:
        for _, element in iterparse(sheet):
            if element.tag.endswith("}mergeCell"):
                merges.append(Merge(*range_boundaries(element.attrib["ref"])))
            elif element.tag.endswith("}row"):
                cells = element.iterfind("{*}c/{*}f/..")
                uncomputed += [c.attrib["r"] for c in cells if _lacks_value(c, is_from_a_script)]
                element.clear()
    return merges, uncomputed


def _part_of(title: str, book: Element, archive: ZipFile) -> str:
    """The name of the sheet's own file inside the workbook."""
    sheet = next(it for it in book.iterfind("{*}sheets/{*}sheet") if it.get("name") == title)
    link = next(value for name, value in sheet.items() if name.endswith("}id"))
    links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(it.attrib["Target"] for it in links if it.get("Id") == link)
    return posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")


def _lacks_value(formula_cell: Element, is_from_a_script: bool) -> bool:
    """A script cannot compute a formula: openpyxl stores nothing, and XlsxWriter stores 0."""
    if formula_cell.get("t") in ("str", "inlineStr"):  # text, which may well be empty
        return False
    value = formula_cell.findtext("{*}v")
    return not value or (value == "0" and is_from_a_script)
