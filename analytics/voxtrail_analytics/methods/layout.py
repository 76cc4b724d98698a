"""Which file of a corpus is what: its class, its person and its recording.

A corpus has a subfolder for each class, at any depth, or a `corpus.csv` that says it all. ADReSS
and Pitt are of the first kind, with their recordings in a tree of their own.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from voxtrail_analytics.errors import InputError
from voxtrail_analytics.saliency.ovbm.folders import files_under, person_in
from voxtrail_analytics.speech.audio import SUFFIXES
from voxtrail_analytics.tables import header_key, read_table

INDEX = "corpus.csv"

_HEALTHY = "cc cn hc nc control controls healthy healthycontrol normal nonad unimpaired"
_IMPAIRED = (
    "cd ad mci dementia impaired patient patients probablead possiblead alzheimer alzheimers"
)
_LABELS = dict.fromkeys(_HEALTHY.split(), 0) | dict.fromkeys(_IMPAIRED.split(), 1)
_PITT_TASKS = ("cookie", "fluency", "recall", "sentence")
_VISIT = re.compile(r"(?<=\d)(v|visit|ses|session|t)\d+$|(?<=\d\d)[a-z]$")
_PERSON_COLUMNS = [
    who + end for who in ("person", "participant", "subject", "patient") for end in ("", "_id")
]
_YES, _NO = ("1", "1.0", "yes", "true"), ("0", "0.0", "no", "false")
_CONSENTS = dict.fromkeys(_YES, True) | dict.fromkeys(_NO, False)


@dataclass(frozen=True)
class Entry:
    file: Path  # a transcript or, in a corpus that has none, a recording; relative to the corpus
    group: str  # its class's name, or empty
    person: str = ""
    visit: float | None = None
    channel: str = ""


class Layout:
    def __init__(self, folder: Path) -> None:
        self.folder, self.notes = folder, list[str]()
        # ADReSS also ships each recording cut into chunks.
        self._files = [
            f for f in files_under(folder) if "audio-chunks" not in str(f.parent).lower()
        ]
        self._sounds = defaultdict(list)
        for file in self._files:
            if file.suffix.lower() in SUFFIXES:
                self._sounds[file.stem.casefold()].append(file)

    def entries(self, impaired: Sequence[str], only: Sequence[str], person: str) -> list[Entry]:
        files = [file for file in self._files if file.suffix.lower() == ".cha"]
        files = files or [file for alike in self._sounds.values() for file in alike]
        if not files:
            raise InputError(f"{self.folder} holds no CHAT (.cha) files and no recordings.")
        if index := self._index():
            entries = self._listed(index, files)
        else:
            entries = self._from_meta_files(_by_folder(files, impaired))
        entries = self._one_task(entries, only)
        return entries if all(e.person for e in entries) else self._with_people(entries, person)

    def labels(self, groups: Collection[str], impaired: Sequence[str]) -> dict[str, int]:
        """1 or 0 for each class's name."""
        names, listed = sorted(groups), ", ".join(sorted(groups)) or "none"
        if len(names) < 2:
            raise InputError(
                f"{self.folder} needs a subfolder for each of two classes, or {INDEX}."
            )
        if impaired:
            if absent := [n for n in impaired if header_key(n) not in map(header_key, names)]:
                raise InputError(f"There is no class {absent[0]!r}. The classes are {listed}.")
            labels = {name: int(header_key(name) in map(header_key, impaired)) for name in names}
        else:
            labels = {name: label for name in names if (label := _label(name)) is not None}
            if len(names) == 2 and len(labels) < 2:
                first = labels.get(names[0], 1 - labels.get(names[1], 1))
                labels = {names[0]: first, names[1]: 1 - first}
        if len(labels) < len(names) or len(set(labels.values())) < 2:
            raise InputError(f"Say with --impaired which classes count as impaired: {listed}.")
        return labels

    def recording(self, entry: Entry, media: str, groups: Collection[str]) -> Path | None:
        """Of the same name, or the one that the transcript names; the nearest, if several are."""
        own = _folders(entry.file) | {header_key(entry.group)}
        foreign = {*map(header_key, groups), *_PITT_TASKS} - own
        if own.isdisjoint(_PITT_TASKS):
            foreign.discard(_PITT_TASKS[0])

        def nearness(sound: Path) -> tuple[bool, int, bool]:
            beside = sound.parent == entry.file.parent
            return beside, len(own & _folders(sound)), sound.suffix.lower() == ".wav"

        for name in (entry.file.stem, media):
            alike = self._sounds.get(name.casefold(), [])
            if found := [sound for sound in alike if foreign.isdisjoint(_folders(sound))]:
                return self.folder / max(found, key=nearness)
        return None

    def unclaimed(self, used: Collection[Path]) -> list[Path]:
        """Recordings that lie beside those in use, and are no other format of one of them."""
        folders, names = {path.parent for path in used}, {path.with_suffix("") for path in used}
        sounds = (self.folder / sound for alike in self._sounds.values() for sound in alike)
        return [s for s in sounds if s.parent in folders and s.with_suffix("") not in names]

    def _index(self) -> Path | None:
        """Never passed over, since it may say who is one person and who refused training."""
        found = (file for file in self._files if file.name.lower() == INDEX)
        index = min(found, key=lambda file: len(file.parts), default=None)
        if index and len(index.parts) > 1:
            raise InputError(f"{self.folder / index.parent} has a {INDEX}. Give that folder.")
        return index

    def _listed(self, index: Path, files: Sequence[Path]) -> list[Entry]:
        table = read_table(self.folder / index, expect=("file", "class"))
        named = defaultdict(set)
        for file in files:
            for name in (file.as_posix(), file.name, file.stem):
                named[name].add(file)
        blank, person = [""] * len(table), table.find(*_PERSON_COLUMNS)
        people, channels, consents = (
            table.texts(name) if table.find(name) else blank
            for name in (person or "person", "channel", "may_train")
        )
        visits = table.numbers("visit") if table.find("visit") else [None] * len(table)
        entries: dict[Path, Entry | None] = {}
        for row, name in enumerate(table.texts("file")):
            matches = named[name.replace("\\", "/").removeprefix("./")]
            if len(matches) != 1 or (file := min(matches)) in entries:
                raise table.error(row, "file", "must name one file of the corpus, once")
            if person and not people[row]:
                raise table.error(row, person, "is empty")
            if (agreed := _CONSENTS.get(consents[row].lower())) is None and consents is not blank:
                raise table.error(row, "may_train", "must be 1 or 0")
            entry = Entry(file, "", people[row].casefold(), visits[row], channels[row])
            entries[file] = None if agreed is False else entry
        groups = dict(zip(entries, table.texts("class"), strict=True))
        kept = [replace(entry, group=groups[file]) for file, entry in entries.items() if entry]
        if refused := len(entries) - len(kept):
            self.notes.append(f"Left out, for want of consent to training: {refused:,} files.")
        if unlisted := len(files) - len(entries):
            self.notes.append(f"Left out, as {INDEX} does not list them: {unlisted:,} files.")
        return kept

    def _from_meta_files(self, entries: list[Entry]) -> list[Entry]:
        """ADReSS's test set has no class folders: its labels come in a table."""
        named = {_label(entry.group): entry.group for entry in entries if entry.group}
        found: dict[str, str] = {}
        for file in self._files if not all(entry.group for entry in entries) else ():
            if re.search(r"(meta|label).*\.(txt|csv)$", file.name, re.IGNORECASE):
                table = read_table(self.folder / file, expect=("ID", "Label"))
                if (key := table.find("ID")) and (column := table.find("Label", "Dx")):
                    groups = [named.get(_label(each), each) for each in table.texts(column)]
                    found |= dict(zip(table.texts(key), groups, strict=True))
        return [replace(e, group=e.group or found.get(e.file.stem, "")) for e in entries]

    def _one_task(self, entries: list[Entry], only: Sequence[str]) -> list[Entry]:
        for name in only:
            if not (entries := [e for e in entries if header_key(name) in _folders(e.file)]):
                raise InputError(f"No file of {self.folder} lies in a subfolder called {name}.")
        # Few of Pitt's controls did the other tasks, so the task would give the class away.
        tasks = [task for task in _PITT_TASKS if any(task in _folders(e.file) for e in entries)]
        if len(tasks) > 1:
            self.notes.append(f"Only the {tasks[0]} task is read. --only picks another.")
            return self._one_task(entries, tasks[:1])
        return entries

    def _with_people(self, entries: list[Entry], pattern: str) -> list[Entry]:
        names = Counter((entry.group, entry.file.stem) for entry in entries)
        if twice := next((stem for (_, stem), count in names.items() if count > 1), None):
            raise InputError(
                f"Several files of one class are called {twice}, so their people cannot be told "
                f"apart. Pick a subfolder with --only, or list them in {INDEX}."
            )
        people = [person_in(e.file, pattern) for e in entries] if pattern else _people(entries)
        if len({stem for _, stem in names}) < len(names):
            # They may be one person or two: safe either way in one fold, but as no one's history.
            self.notes.append("Files of the same name in different classes are kept in one fold.")
            entries = [replace(entry, channel=entry.group) for entry in entries]
        return [replace(e, person=person) for e, person in zip(entries, people, strict=True)]


def _by_folder(files: Sequence[Path], impaired: Sequence[str]) -> list[Entry]:
    """Class folders are those with a class's usual name, and their neighbours."""
    known = {*_LABELS, *map(header_key, impaired)}
    above = {
        folder.parent for f in files for folder in f.parents if header_key(folder.name) in known
    } or {Path(os.path.commonpath([file.parent for file in files]))}

    def group(file: Path) -> str:
        inward = reversed(file.parents[:-1])
        return next((folder.name for folder in inward if folder.parent in above), "")

    return [Entry(file, group(file)) for file in files]


def _people(entries: Sequence[Entry]) -> list[str]:
    """The start of each name: 001 in 001-2 and p01 in P01v2, but sub-01 in sub-01_ses-2."""
    classes = len({entry.group for entry in entries})
    for more in range(4):
        start = rf"^[-_ .]*[^-_ .]+([-_ .]+[^-_ .]+){{0,{more}}}"
        people = {entry: person_in(entry.file, start) for entry in entries}
        # A start with no digit that a whole class shares is a prefix, and no one's name.
        distinct = set(people.values())
        if len(distinct) > classes or re.search(r"\d", "".join(distinct)):
            break
    return [_VISIT.sub("", people[entry]) for entry in entries]


def _label(name: str) -> int | None:
    return int(name) if name in ("0", "1") else _LABELS.get(header_key(name))


def _folders(file: Path) -> set[str]:
    return set(map(header_key, file.parent.parts))
