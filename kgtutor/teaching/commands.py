"""The course's part of the `kgtutor` command: course, exam and status."""

import argparse
from collections import Counter
from pathlib import Path
from typing import Any

from kgtutor.teaching.course import copy_course
from kgtutor.teaching.status import Status, class_summary


def add_course_commands(commands: Any) -> None:
    """`commands` is what argparse's `add_subparsers` returns."""
    course = commands.add_parser("course", help="copy or renew the lessons; keeps your edits")
    course.add_argument("folder", metavar="DIR", type=Path)
    course.add_argument("--solutions", action="store_true", help="the worked edition, for nbgrader")
    course.add_argument("--add", metavar="FOLDER", type=Path, help="with lessons of your own")
    course.set_defaults(run=_course)

    exam = commands.add_parser("exam", help="make each student a final exam, for nbgrader")
    exam.add_argument("folder", metavar="DIR", type=Path, help="nbgrader's folder; keep it private")
    exam.add_argument("students", metavar="STUDENT", nargs="+")
    exam.set_defaults(run=_exam)

    status = commands.add_parser("status", help="what is done; several folders give a class")
    status.add_argument("folders", metavar="DIR", type=Path, nargs="+")
    status.set_defaults(run=_status)


def _course(options: argparse.Namespace) -> None:
    deliveries = copy_course(options.folder, solutions=options.solutions, add=options.add)
    counts = Counter(delivery.outcome for delivery in deliveries)
    if counts["added"]:
        print(f"Wrote {counts['added']} files to {options.folder}.")
    if counts["renewed"]:
        print(f"Renewed {counts['renewed']} files that you had not edited.")
    if beside := [delivery.path.name for delivery in deliveries if delivery.outcome == "beside"]:
        print(f"Your own versions are untouched. Fresh ones are beside them: {', '.join(beside)}.")
        if options.solutions:
            print("nbgrader releases every notebook, so keep only one of each pair.")
    if counts["left out"]:
        print(f"Left out {counts['left out']} lessons that you had deleted. A new folder gets all.")
    if counts["unchanged"] + counts["left out"] == len(deliveries):
        print(f"{options.folder} is up to date.")


def _exam(options: argparse.Namespace) -> None:
    from kgtutor.teaching.exam.handouts import write_handouts

    written = write_handouts(options.folder, options.students)
    print(f"Wrote {len(written)} new exams to {options.folder / 'source'}. Hand out only release/.")


def _status(options: argparse.Namespace) -> None:
    for folder in options.folders:
        if not folder.is_dir():
            raise ValueError(f"There is no folder {folder}.")
    learners = {str(folder): Status(folder) for folder in options.folders}
    print(class_summary(learners) if len(learners) > 1 else Status(options.folders[0]))
