"""What openpyxl's quick reader does not tell of a sheet: its merged cells and its formulas."""

from __future__ import annotations

import posixpath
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
    book_part = _linked_part(archive, "", "Type", "officeDocument")
    book = fromstring(archive.read(book_part))
    sheet = next(it for it in book.iterfind("{*}sheets/{*}sheet") if it.get("name") == title)
    link = next(value for name, value in sheet.items() if name.endswith("}id"))
    is_from_a_script = book.find("{*}calcPr[@fullCalcOnLoad='1']") is not None
    merges, uncomputed = [], []
    with archive.open(_linked_part(archive, book_part, "Id", link)) as xml:
        for _, element in iterparse(xml):
            if element.tag.endswith("}mergeCell"):
                merges.append(Merge(*range_boundaries(element.attrib["ref"])))
            elif element.tag.endswith("}row"):
                cells = element.iterfind("{*}c/{*}f/..")
                uncomputed += [c.attrib["r"] for c in cells if _lacks_value(c, is_from_a_script)]
                element.clear()
    return merges, uncomputed


def _linked_part(archive: ZipFile, part: str, attribute: str, value: str) -> str:
    """A workbook is a zip of parts, each of which has a list of its links to others."""
    folder, name = posixpath.split(part)
    links = fromstring(archive.read(posixpath.join(folder, "_rels", f"{name}.rels")))
    link = next(it for it in links if it.attrib[attribute].rpartition("/")[2] == value)
    return posixpath.normpath(posixpath.join("/", folder, link.attrib["Target"])).lstrip("/")


def _lacks_value(formula_cell: Element, is_from_a_script: bool) -> bool:
    """A script cannot compute a formula: openpyxl stores nothing, and XlsxWriter stores 0."""
    if formula_cell.get("t") in ("str", "inlineStr"):  # text, which may well be empty
        return False
    value = formula_cell.findtext("{*}v")
    return not value or (value == "0" and is_from_a_script)
