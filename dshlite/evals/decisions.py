"""`--column`, and the one refusal that names every column for which it is needed."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ..casefiles import columns
from ..casefiles.casefile import CaseFile
from ..casefiles.columns import DESCRIBING_FIELDS, FIELDS, NOTE, field_of, plain_name
from ..errors import ConfigError
from ..runner import commands
from ..text.display import counted, listing

_TO_BE_CHOSEN = "FIELD"
_CHOICES = f"{', '.join(FIELDS)}; or {NOTE}, to keep the column unchecked"
_MOST_NAMED = 50


def parse_columns(options: Iterable[str]) -> dict[str, str]:
    """The field of each header, from the values of --column."""
    chosen: dict[str, str] = {}
    for option in options:
        header, _, name = option.rpartition("=")
        field = NOTE if plain_name(name) in (NOTE, "备注") else field_of(name)
        if not (header.strip() and field):
            raise ConfigError(f"--column {option}: write THEIRS=FIELD, with one of {_CHOICES}")
        if plain_name(header) in map(plain_name, chosen) and plain_name(header):
            raise ConfigError(f"--column is given twice for {header!r}; a column is one field")
        chosen[header.strip()] = field
    return chosen


def refuse_undecided_columns(file: CaseFile, has_target: bool, command: Sequence[str]) -> None:
    """Call it once the file is read. `command` has the words that the user typed after `eval`."""
    found = {plain_name(header) or header for header in file.headers}
    if absent := [name for name in file.columns if name not in found]:
        raise ConfigError(
            f"--column names {listing(absent)}, which {file.table.name} does not have; "
            f"its columns are {listing(list(map(repr, file.headers)), _MOST_NAMED)}"
        )
    faults = list(map(str, file.faults.values()))
    undecided = _undecided(file, has_target)
    if undecided:
        faults.append(_describe(file, undecided, command))
    if faults:
        raise ConfigError("\n".join(faults))


def _undecided(file: CaseFile, has_target: bool) -> dict[str, str | None]:
    """Each column that needs a decision, with the field that it probably is."""
    will_ask = has_target or "answer" not in file.fields
    open_to_choice = [header for header in file.unchecked if not file.chosen_for(header)]
    guesses: dict[str, str | None] = dict.fromkeys(file.doubts)
    for header in open_to_choice:
        is_a_bound = will_ask and columns.bounds_a_call(header)
        if is_a_bound or columns.may_be_a_check(header, file.fields):
            guesses.setdefault(header, columns.likely_field(header))
    lacks_a_check = {*file.fields, *guesses.values()} <= {*DESCRIBING_FIELDS, None}
    lacks_a_question = will_ask and "question" not in (*file.fields, *guesses.values())
    replaces_answers = has_target and "answer" in file.fields
    # With nothing else to check, the stored answers are likely to be the right ones.
    if lacks_a_check and (replaces_answers or ("question" in file.fields and not guesses)):
        stored = [header for header, field in file.headers.items() if field == "answer"]
        guesses.update({header: "reference" for header in stored if not file.chosen_for(header)})
    if lacks_a_question or (lacks_a_check and not replaces_answers):  # any column may hold it
        guesses = {**dict.fromkeys(open_to_choice), **guesses}
    taken = [*file.fields, *guesses.values(), *(["answer"] if has_target else [])]
    return {header: field if taken.count(field) == 1 else None for header, field in guesses.items()}


def _describe(file: CaseFile, undecided: dict[str, str | None], command: Sequence[str]) -> str:
    verb = "needs" if len(undecided) == 1 else "need"
    lines = [f"{file.table.name}: {counted(len(undecided), 'column')} {verb} a decision"]
    if file.fields <= set(DESCRIBING_FIELDS):
        lines[0] += ", and so far there are no checks"
    words = [*commands.dshlite(), "eval", *command]
    for header, field in undecided.items():
        remark = f"did you mean {field!r}?" if field else columns.remark_on(header)
        if header in file.doubts or header not in file.unchecked:
            lines.append(f"  {header!r}: {file.doubts.get(header, remark)}")
        else:
            lines.append(f"  {header!r} is not a field; {remark}")
        words += commands.option("--column", f"{header}={field or _TO_BE_CHOSEN}")
    if kept := [repr(header) for header in file.unchecked if header not in undecided]:
        lines.append(f"  These will be kept, but not checked: {listing(kept, _MOST_NAMED)}")
    lines += ["Edit this command, and run it:", f"  {commands.command_line(*words)}"]
    return "\n".join([*lines, f"{_TO_BE_CHOSEN} is one of {_CHOICES}."])
