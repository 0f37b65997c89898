"""`Ranks` from a file."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from kgtutor.files.cells import read_cells
from kgtutor.files.columns import Columns, Reading, name_key, pairs_in
from kgtutor.files.predictions import holds_predictions, read_predictions
from kgtutor.files.ranks import RANKS, plain_ranks
from kgtutor.files.saved_ranks import is_saved, read_saved
from kgtutor.files.sheet import sheet_of
from kgtutor.files.sources import local_file
from kgtutor.graphs.dataset import Dataset
from kgtutor.ranking.predictions import rank_predictions
from kgtutor.ranking.protocol import Protocol
from kgtutor.ranking.ranks import Ranks


def read_ranks(
    path: Any,
    columns: Columns = None,
    time_format: str | None = None,
    encoding: str | None = None,
    *,
    header: bool | None = None,
    where: str | Mapping[str, Any] | None = None,
) -> Ranks:
    """Read a file that `Ranks.save` wrote, a bare column of ranks, or a table of them.

    A table has `rank` (perhaps with `side`), or `head_rank` and `tail_rank`, and may name its
    queries with `head`, `relation`, `tail`, `time` or `query`. `where` picks the rows of one
    result, as in "method=TransE". The other options are as in `read_triples`. A saved file needs
    none of them, and heeds `where` only for the labels of its queries.
    """
    reading = Reading(columns, time_format, encoding, header)
    cells = read_cells(path, RANKS, reading)
    was_saved = is_saved(cells)
    if was_saved:
        found = read_saved(cells)
        protocol: Any = Protocol(**{part: found.settings.get(part) for part in asdict(Protocol())})
    else:
        found = plain_ranks(sheet_of(cells.tidied(), RANKS, reading), where)
        protocol = Protocol.from_text(found.settings.get("protocol", str(Protocol())))
    if protocol is None:
        raise ValueError(
            f"{cells.name} has the protocol {found.settings['protocol']!r}, which cannot be read "
            "back. Write ranks with ranks.save(path)."
        )
    counts = found.better, found.tied, found.candidates
    ranks = Ranks(*counts, found.queries, protocol, found.unseen, found.guesses)
    return _picked(ranks, where) if was_saved else ranks


def _picked(ranks: Ranks, where: Any) -> Ranks:
    labels = {name_key(name): name for name in ranks.labels}
    for heading, value in pairs_in(where).items():
        if name := labels.get(name_key(heading)):
            is_picked = (ranks.labels[name] == value).to_numpy()
            if not is_picked.any():
                raise ValueError(f"where asks for {value!r}, but no query has that {heading}.")
            ranks = ranks[is_picked]
    return ranks


def read_result(path: Any, data: Dataset | None, **options: Any) -> Ranks:
    """The ranks in a file of ranks, or those that a file of predictions earns on the test split."""
    if not holds_predictions(local_file(path), options.get("encoding")):
        return read_ranks(path, **options)
    if data is None:
        raise ValueError(f"{path} holds predictions. To mark them, give their graph too.")
    return rank_predictions(read_predictions(path, options.get("encoding")), data)
