"""N-Triples and Turtle, read by rdflib."""

import re
import warnings

import pandas as pd

from kgtutor.files.cells import Cells, as_grid
from kgtutor.files.sources import File

# A prefix, or a statement with its closing full stop.
_STARTS_AS_RDF = re.compile(
    r"\s*(#.*\n\s*)*(@prefix\s|(<\S*>|_:\S+)\s+<\S*>\s+\S.*[\s>]\.\s*$)", re.M
)
# Stands in for the file's own address, so that <a> means the same wherever the file lies.
_BASE = "file:///kgtutor/"


def is_rdf(file: File, encoding: str | None) -> bool:
    if file.plain_name.suffix in (".nt", ".ttl"):
        return True
    return bool(_STARTS_AS_RDF.match(file.start(encoding)))


def rdf_cells(file: File, encoding: str | None) -> Cells:
    """The statements that link two named things, in sorted order. The others are counted."""
    try:
        import rdflib
    except ImportError:
        raise ValueError(f"{file.name} is RDF. To read it, run: pip install rdflib") from None
    try:
        graph = rdflib.Graph().parse(data=file.text(encoding), format="turtle", publicID=_BASE)
    except (SyntaxError, AssertionError, IndexError) as error:  # rdflib raises all three.
        raise ValueError(f"{file.name} is not valid N-Triples or Turtle: {error}") from None
    facts = sorted(
        [str(term).removeprefix(_BASE) for term in statement]
        for statement in graph
        if all(isinstance(term, rdflib.URIRef) for term in statement)
    )
    if left_out := len(graph) - len(facts):
        warnings.warn(
            f"{file.name}: {left_out:,} of {len(graph):,} statements have a literal or a blank "
            "node, which is no entity, and are left out.",
            stacklevel=2,
        )
    return Cells(file.name, as_grid(pd.DataFrame(facts)), header=["head", "relation", "tail"])
