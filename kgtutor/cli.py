"""The `kgtutor` command."""

import argparse
import io
import json
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from kgtutor.diagnostics.audit import audit
from kgtutor.diagnostics.report import names_for, report
from kgtutor.files.writing import check_html_target
from kgtutor.graphs.loading import load_dataset
from kgtutor.ranking.reading import read_result
from kgtutor.teaching.commands import add_course_commands

_DATASET_HELP = "a shipped graph such as geo, a benchmark such as wn18rr, a folder, archive or file"
_ADVICE = re.compile(
    r'\b(columns|header|where|ids|others|time_format|encoding)=(True|False|".*?"|)'
)
_YES_OR_NO = argparse.BooleanOptionalAction
# How to read a table. A report has each twice, since its graph and its ranks can differ in all.
_READING: dict[str, dict[str, Any]] = {
    "columns": {"metavar": "NAMES", "help": "such as head,_,relation,tail"},
    "header": {"action": _YES_OR_NO, "help": "the first row is a header"},
    "time_format": {"metavar": "FORMAT", "help": "such as %%d/%%m/%%Y"},
    "encoding": {"metavar": "NAME", "help": "of text that is not UTF-8, such as cp1252"},
}


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A console may lack a label's letters.
    try:
        options.run(options)
    except BrokenPipeError:
        return 0
    except (ValueError, OSError) as error:
        print(f"kgtutor: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _audit(options: argparse.Namespace) -> None:
    _print(audit(_dataset(options, prefix="")), options)


def _report(options: argparse.Namespace) -> None:
    if options.html:
        check_html_target(options.html)
    data = options.data and _dataset(options, prefix="data_")
    reading = {name: getattr(options, name) for name in _READING}
    models = {}
    for name, path in zip(names_for(options.ranks), options.ranks, strict=True):
        with _advice_as_flags(prefix=""):
            models[name] = read_result(path, data, where=options.where, **reading)
    result = report(models, data)
    if options.tables:
        result.export_tables(options.tables)
    if options.html:
        result.save(options.html, options.lessons)
    _print(result, options)
    for written in filter(None, (options.html, options.tables)):
        print(f"Wrote {written}.", file=sys.stderr)


def _dataset(options: argparse.Namespace, prefix: str) -> Any:
    reading = {name: getattr(options, prefix + name) for name in _READING}
    with _advice_as_flags(prefix):
        return load_dataset(options.data, ids=options.ids, others=options.others, **reading)


@contextmanager
def _advice_as_flags(prefix: str) -> Iterator[None]:
    """The readers' errors advise Python arguments. Here, the user needs them as flags."""

    def as_flag(found: re.Match[str]) -> str:
        flag = (prefix + found[1] if found[1] in _READING else found[1]).replace("_", "-")
        if found[2] in ("True", "False"):
            return f"--{flag}" if found[2] == "True" else f"--no-{flag}"
        return f"--{flag} {found[2]}"

    try:
        yield
    except ValueError as error:
        raise ValueError(_ADVICE.sub(as_flag, str(error))) from error


def _print(result: Any, options: argparse.Namespace) -> None:
    print(json.dumps(result.to_dict(), indent=2, allow_nan=False) if options.json else result)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="kgtutor", description="Learn and check the evaluation of link prediction."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    add_course_commands(commands)

    auditing = commands.add_parser("audit", help="find the leaks in a split")
    auditing.add_argument("data", metavar="DATASET", help=_DATASET_HELP)
    auditing.set_defaults(run=_audit)

    reporting = commands.add_parser("report", help="say what files of ranks show and hide")
    reporting.add_argument(
        "ranks", metavar="RANKS", nargs="+", help="a file of ranks or predictions per model"
    )
    reporting.add_argument("--data", metavar="DATASET", help=_DATASET_HELP)
    reporting.add_argument("--where", metavar="COLUMN=VALUE", help="read only such rows of ranks")
    reporting.add_argument("--html", metavar="FILE", type=Path, help="write the full report here")
    reporting.add_argument("--lessons", metavar="URL", help="where the page finds the notebooks")
    reporting.add_argument("--tables", metavar="DIR", help="export as Markdown, LaTeX and CSV")
    reporting.set_defaults(run=_report)

    for name, settings in _READING.items():
        flag = name.replace("_", "-")
        auditing.add_argument(f"--{flag}", **settings)
        reporting.add_argument(f"--{flag}", **settings)
        reporting.add_argument(f"--data-{flag}", **settings).help = "the same, for DATASET"
    for command in (auditing, reporting):
        command.add_argument("--ids", action=_YES_OR_NO, help="whole numbers in facts are ids")
        command.add_argument("--others", choices=["train", "ignore"], help="further files of facts")
        command.add_argument("--json", action="store_true", help="print JSON in place of text")
    return parser
