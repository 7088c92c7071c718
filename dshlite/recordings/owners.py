"""Know a test by its file and its name, however the runner has spelled its ID.

`dshlite run tests` calls a test `test_a.Shop.test_order`, and `dshlite run tests/test_a.py` calls
it `tests.test_a.Shop.test_order`.
"""

from __future__ import annotations

import os
import re
from pathlib import Path

from .calls import Owner


def short_name(name: str, file: str) -> str | None:
    """The ID of a test or fixture without the packages before its module, if it names that file."""
    stem = Path(file).stem
    module = rf"(?:{re.escape(stem)}\.)*{re.escape(stem)}|__main__"
    pattern = rf"(?:^|(?<=\())(?:[^()\[\]:]*?[./])??(?:{module})(?=[.)])"
    short, count = re.subn(pattern, lambda _: stem, name, count=1)
    return short if count else None


def in_file(owner: Owner, file: str | None, folder: Path) -> Owner:
    """The owner as the recordings in `folder` know it. `owner` has the runner's ID."""
    if owner.is_an_import:  # an app's file may lie anywhere, but a test module has two spellings
        return owner._replace(fixture=re.sub(r"\(.*\.(?=test[^.]*$)", "(", str(owner.fixture)))
    name = short_name(owner.name, file) if owner.name and file else None
    if not (name and file):
        return owner
    try:
        place = os.path.relpath(os.path.realpath(file), folder).replace(os.sep, "/")
    except ValueError:  # on another drive
        place = file
    return Owner(name if owner.test else None, None if owner.test else name, None, place)


def file_of(owner: Owner, folder: Path) -> str | None:
    return owner.file and os.path.normpath(os.path.join(folder, owner.file))


def is_earlier_name(earlier: Owner, owner: Owner, folder: Path) -> bool:
    """Whether `earlier`, which names no file, is one of the runners' IDs for `owner`."""
    if owner.is_an_import:
        return in_file(earlier, None, folder) == owner
    file = file_of(owner, folder)
    if not (file and earlier.name and short_name(earlier.name, file) == owner.name):
        return False
    packages = re.search(rf"([^(]*?)[./]?{re.escape(Path(file).stem)}[.)]", earlier.name)
    folders = tuple(re.findall(r"[^./]+", packages[1])) if packages else ()
    return not folders or Path(file).parent.parts[-len(folders) :] == folders


def last_part(name: str) -> str:
    """What all the spellings of an ID have in common."""
    return re.split(r"[./(]", name)[-1]
