"""What the files in a graph's folder or archive are, and the small ones: id maps and types."""

import re
from dataclasses import replace
from pathlib import Path

from kgtutor.files.cells import Cells, read_cells, top_rows
from kgtutor.files.columns import Layout, Reading
from kgtutor.files.facts import FACTS, SPLIT_WORDS, TRIPLE, settled_facts, with_relation_at
from kgtutor.files.sheet import Sheet, sheet_of
from kgtutor.files.sources import File

_TABLE_SUFFIXES = ("", ".txt", ".tsv", ".csv", ".tab", ".xlsx", ".nt", ".ttl", ".dict", ".del")
_NO_DATA = re.compile(r"\.|readme|licen[cs]e")
# Files that facts come in, but that are not read.
_UNREAD = r"(\w+\.)?(parquet|feather|json|jsonl|dat|data|pkl|pickle|xls|ods)"
# As OpenKE, DGL-KE and LibKGE call them. Only the first has the label before the id.
_MAP_NAMES = {
    "entity": r"entity2id|entities\.dict|entity_ids",
    "relation": r"relation2id|relations\.dict|relation_ids",
}


class Folder:
    """The tables among `files`. Each is handed out once; `rest` holds those still unexplained."""

    def __init__(self, path: Path, files: list[File], encoding: str | None) -> None:
        self.path, self._encoding = path, encoding
        self._all = [file for file in files if not _NO_DATA.match(str(file.plain_name))]
        self.rest = [file for file in self._all if file.plain_name.suffix in _TABLE_SUFFIXES]

    def take(self, pattern: str) -> File | None:
        """The one table whose name, with or without its suffix, fits `pattern`."""
        found = [f for f in self.rest if re.fullmatch(rf"({pattern})(\.\w+)?", str(f.plain_name))]
        self.rest = [file for file in self.rest if file not in found]
        # LibKGE's .del files repeat, as ids, the files that they were made from.
        found = [file for file in found if file.plain_name.suffix != ".del"] or found
        if len(found) > 1:
            raise ValueError(
                f"Both {found[0].name} and {found[1].name} could be meant. "
                "Put the files of one dataset in a folder of their own."
            )
        return found[0] if found else None

    def take_split(self, split: str) -> File | None:
        words = _words_for(split)
        longer = rf"(.*[-_. ])?({words})([-_. ](set|triples|facts))?"
        file = self.take(words) or self.take(longer)
        if file is None:
            self._refuse_unread(rf"({words})\..*|{longer}\.{_UNREAD}")
        return file

    def _refuse_unread(self, pattern: str) -> None:
        for file in self._all:
            if re.fullmatch(pattern, str(file.plain_name)):
                raise ValueError(
                    f"{file.name} is not read as a table: save it as TSV, CSV or .xlsx."
                )

    def lacks(self, what: str) -> FileNotFoundError:
        held = ", ".join(Path(file.name).name for file in self._all[:10]) or "nothing"
        return FileNotFoundError(f"{self.path} has no {what}. It holds {held}.")

    def take_map(self, kind: str, exact: bool = False) -> dict[str, int] | None:
        """Each "entity" or "relation" label's id, if a file gives them."""
        if (file := self.take(_MAP_NAMES[kind])) is None:
            return None
        roles = "label,id" if "2id" in file.plain_name.stem else "id,label"
        sheet = self._counted_sheet(file, roles, exact)
        if len(sheet) == 0:
            raise ValueError(f"{file.name} holds no labels.")
        sheet.refuse(~sheet["id"].str.fullmatch(r"\s*\d{1,9}\s*"), f"each row must be {roles}")
        for role in ("id", "label"):
            sheet.refuse(sheet[role].duplicated(), f"an earlier row has the same {role}")
        return dict(zip(sheet["label"].tolist(), map(int, sheet["id"].tolist()), strict=True))

    def take_openke_facts(self, reading: Reading) -> dict[str, Sheet]:
        sheets = {}
        for split in ("train", "valid", "test"):
            if file := self.take(f"({_words_for(split)})2id"):
                cells, count = _below_count(file, FACTS, reading)
                sheet = _with_count(count, sheet_of(cells.tidied(), FACTS, reading))
                if len(sheet) and "head" not in sheet:
                    sheet = with_relation_at(sheet, 2)
                sheets[split] = settled_facts(sheet)
            else:
                self._refuse_unread(rf"({_words_for(split)})2id\.{_UNREAD}")
        return sheets

    def take_types(self) -> dict[str, str] | None:
        if (file := self.take("types")) is None:
            return None
        sheet = self._counted_sheet(file, "entity,type")
        pairs = sheet.rows[sheet.positions(["entity", "type"])]
        is_second_type = sheet["entity"].duplicated() & ~pairs.duplicated()
        sheet.refuse(is_second_type, "this entity already has another type")
        return dict(zip(sheet["entity"].tolist(), sheet["type"].tolist(), strict=True))

    def more_facts(self, train: Sheet) -> list[File]:
        """The unexplained tables that look like `train`, and use its relations or its entities."""
        if not self.rest:
            return []
        head, relation, tail = train.positions(TRIPLE)
        relations, entities = train.texts(relation), train.texts(head) | train.texts(tail)

        def is_fact(row: list[str]) -> bool:
            if len(row) not in (3, len(train.roles)) or len(row) <= max(head, relation, tail):
                return False
            return row[relation] in relations or {row[head], row[tail]} <= entities

        found = []
        for file in self.rest:
            try:
                rows = top_rows(read_cells(file, FACTS, Reading(encoding=self._encoding)).grid)
            except ValueError:  # Perhaps prose, perhaps facts with a bad line.
                lines = file.start(self._encoding).splitlines()
                rows = [re.split("[\t,;|]", line) for line in lines]
            if any(map(is_fact, rows)):
                found.append(file)
        return found

    def _counted_sheet(self, file: File, roles: str, exact: bool = False) -> Sheet:
        """A table with fixed columns."""
        reading = Reading(roles, encoding=self._encoding)
        layout = Layout(reading.in_order, [reading.in_order])
        cells, count = _below_count(file, layout, reading)
        return _with_count(count, sheet_of(cells if exact else cells.tidied(), layout, reading))


def _below_count(file: File, layout: Layout, reading: Reading) -> tuple[Cells, int | None]:
    """A file's cells, and the number of rows that it starts with, if it does."""
    cells = read_cells(file, layout, reading)
    match top_rows(cells.grid, 1):
        case [[only_cell]] if only_cell.isdecimal():
            return replace(cells, grid=cells.grid[1:]), int(only_cell)
    return cells, None


def _with_count(count: int | None, sheet: Sheet) -> Sheet:
    if count not in (None, len(sheet)):
        raise ValueError(f"{sheet.cells.name}: the count is {count}, but {len(sheet)} rows follow.")
    return sheet


def _words_for(split: str) -> str:
    return "|".join(word for word, meaning in SPLIT_WORDS.items() if meaning == split)
