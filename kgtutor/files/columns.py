"""Which column is which: by the header's names, and by what the user says in `columns=`."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

Columns = str | Sequence[str] | Mapping[str, str] | None
# Each column's role: "_" if the user has said to ignore it, and None if nobody has said.
Roles = list[str | None]


@dataclass(frozen=True)
class Reading:
    """What the user has said about a table; `read_triples` explains each part."""

    columns: Columns = None
    time_format: str | None = None
    encoding: str | None = None
    header: bool | None = None

    @property
    def in_order(self) -> list[str]:
        """The names in `columns`, if it has the form "head,_,relation,tail"."""
        if self.columns is None or pairs_in(self.columns):
            return []
        names = self.columns.split(",") if isinstance(self.columns, str) else self.columns
        return [str(name).strip() or "_" for name in names]


@dataclass(frozen=True)
class Layout:
    """What one kind of table holds.

    roles: what a column can be.
    needs: a table must have all the roles of one of these groups.
    recognise: from the `name_key`s of a header to the roles.
    """

    roles: Sequence[str]
    needs: Sequence[Sequence[str]]
    recognise: Callable[[list[str]], Roles] | None = None

    def is_complete(self, roles: Iterable[str | None]) -> bool:
        return any(set(group) <= set(roles) for group in self.needs)

    def roles_under(self, header: Sequence[str], columns: Columns = None) -> Roles:
        """Each heading's role: the one that `columns` pairs it with, or else its usual one."""
        keys = [name_key(heading) for heading in header]
        usual_roles = self.recognise(keys) if self.recognise else keys
        chosen = pairs_in(columns)
        chosen_role = {name_key(heading): role for role, heading in chosen.items()}
        roles: Roles = []
        for key, usual in zip(keys, usual_roles, strict=True):
            if key in chosen_role:
                roles.append(chosen_role[key])
            elif usual in chosen:
                roles.append("_")  # Choosing a column also says that its rivals are not wanted.
            else:
                roles.append(usual if usual in self.roles else None)
        return roles

    def count_names(self, row: Sequence[str], reading: Reading) -> int:
        """How many roles `row` names; 0 if it cannot be a header."""
        roles = set(self.roles_under(row, reading.columns)) - {None, "_"}
        return len(roles) if self.is_complete(roles) and reading.header is not False else 0

    def listed_roles(self, reading: Reading) -> Roles:
        """The roles that `columns` lists in order, if it does. Any unknown name is refused."""
        names = reading.in_order
        roles: Roles = [r or name for r, name in zip(self.roles_under(names), names, strict=True)]
        used = [role for role in [*roles, *pairs_in(reading.columns)] if role != "_"]
        has_unknown = not set(used) <= set(self.roles)
        has_repeat = len(set(used)) < len(used)
        if has_unknown or has_repeat or (names and not self.is_complete(used)):
            needed = " or ".join("+".join(group) for group in self.needs)
            raise ValueError(
                f"columns is {reading.columns!r}, but must list the columns in order, with _ for "
                "one to ignore, or pair roles with headings, as in head=drug. The roles are "
                f"{', '.join(self.roles)}; {needed} is needed."
            )
        return roles


def role_of(key: str, headings: Mapping[str, str]) -> str | None:
    """The first role in `headings` whose pattern fits the `name_key`."""
    return next((role for role, pattern in headings.items() if re.fullmatch(pattern, key)), None)


def name_key(name: str) -> str:
    """A heading without what people vary: case, spaces, underscores, hyphens and dots."""
    return re.sub(r'[ _.\-"]|^[#?:]', "", name.strip().casefold())


def pairs_in(given: Any) -> dict[str, str]:
    """The pairs in a dict, or in text such as "a=b,c=d". Anything else has none."""
    if isinstance(given, str) and all("=" in part for part in given.split(",")):
        given = dict(part.split("=", 1) for part in given.split(","))
    pairs = given.items() if isinstance(given, Mapping) else ()
    return {str(key).strip(): str(value).strip() for key, value in pairs}


def as_argument(name: str, value: Mapping[str, str] | Roles) -> str:
    """Pairs, or roles in order, as the user would type them."""
    if not isinstance(value, Mapping):
        parts = [role or "_" for role in value]
    elif any(re.search(r'[,="\\]', key + text) for key, text in value.items()):
        return f"{name}={dict(value)!r}"  # As text, these pairs would not read back.
    else:
        parts = [f"{key}={text}" for key, text in value.items()]
    return f'{name}="{",".join(parts)}"'
