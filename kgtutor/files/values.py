"""Columns of numbers and of time stamps. One spelling must fit a whole column."""

import re
import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from kgtutor.files.cells import as_text
from kgtutor.files.sheet import Sheet

# Raises an error with this problem, at the first text that is marked as wrong.
Refuse = Callable[[np.ndarray, str], None]

_WHOLE_NUMBER = re.compile(r"([-+]?\d{1,19})(\.0*)?")


def read_numbers(sheet: Sheet, role: str, lowest: int, advice: str = "") -> np.ndarray:
    """A column as floats, with a decimal point or comma and perhaps thousands separators."""
    column = sheet[role]
    texts, codes = column.cat.categories.tolist(), column.cat.codes.to_numpy()
    point, comma = _numbers(texts, ".", ","), _numbers(texts, ",", ".")

    def refuse(wrong: np.ndarray, problem: str) -> None:
        if wrong.any():
            row = int(wrong[codes].argmax())
            raise sheet.error(row, f"the {role} {column.iloc[row]!r} {problem}".strip())

    refuse(np.isnan(point) & np.isnan(comma), "is not a number.")
    values = min(point, comma, key=lambda reading: np.isnan(reading).sum())
    refuse(np.isnan(values), "has another decimal mark than the rest of its column.")
    # 1.000 and 2.500 throughout is a fixed number of decimals, unless semicolons suggest otherwise.
    is_fixed = sheet.cells.separator != ";" and all("." in text for text in texts)
    if sheet.cells.separator and not is_fixed and not np.isnan(point + comma).any():
        refuse(
            point != comma,
            "could have a decimal mark or a thousands separator. Save the numbers without "
            "thousands separators, and with other than three decimals.",
        )
    refuse(values < lowest, f"is below {lowest}. {advice}")
    return values[codes]


def _numbers(texts: list[str], decimal: str, thousands: str) -> np.ndarray:
    """The values under one convention, NaN for a text that does not follow it."""
    grouping = f"{thousands} \u00a0\u202f'’"
    whole = rf"(\d+|[1-9]\d{{0,2}}([{grouping}]\d{{3}})+)"
    number = re.compile(rf"[-+]?({whole}([{decimal}]\d*)?(e[-+]?\d+)?|inf(inity)?)", re.A | re.I)
    plain = str.maketrans(decimal, ".", grouping)
    return np.array([float(t.translate(plain)) if number.fullmatch(t) else np.nan for t in texts])


def are_whole_numbers(texts: Iterable[str]) -> bool:
    return all(map(_WHOLE_NUMBER.fullmatch, texts))


def are_dates(texts: set[str]) -> bool:
    """Whether the texts are dates in some spelling, going by a sample. Numbers are not."""
    sample = sorted(texts)[:: 1 + len(texts) // 20]
    is_number = pd.notna(pd.to_numeric(sample, errors="coerce"))
    dates = pd.to_datetime(sample, format="mixed", errors="coerce", utc=True)
    has_digits = all(re.search(r"\d\d", text) for text in sample)
    return bool(sample) and has_digits and dates.notna().all() and not is_number.any()


def read_times(sheets: Sequence[Sheet]) -> tuple[list[np.ndarray], str | None]:
    """Each sheet's time stamps as integers, and their unit (None for plain numbers).

    One spelling must fit all the sheets, so a 25/03 in one settles the 03/04 in another.
    """
    columns = [sheet["time"] for sheet in sheets]
    texts = pd.Index([text for column in columns for text in column.unique()]).unique()
    time_format = sheets[0].reading.time_format

    def refuse(wrong: np.ndarray, problem: str) -> None:
        for sheet, column in zip(sheets, columns, strict=True):
            sheet.refuse(column.isin(texts[wrong]), problem)

    if time_format is None and are_whole_numbers(texts):
        values, unit = _whole_times(texts, refuse), None
    else:
        values, unit = _in_coarsest_unit(_dates(texts, time_format, refuse))
    times = []
    for column in columns:
        per_text = values[texts.get_indexer(column.cat.categories)]
        times.append(per_text[column.cat.codes])
    return times, unit


def times_in_unit(stamps: Iterable[Any], unit: str | None) -> np.ndarray:
    """Time stamps, in any spelling that `read_times` is sure of, as a graph's integers."""
    codes, distinct = pd.factorize(pd.Series(stamps), use_na_sentinel=False)
    texts = pd.Index([as_text(stamp).strip() for stamp in distinct], dtype=object)
    example = spell_times(np.array([0]), unit)[0]

    def refuse(wrong: np.ndarray, _problem: str = "") -> None:
        if wrong.any():
            raise ValueError(
                f"The time stamp {texts[wrong][0]!r} is unclear, or not of the graph's kind. "
                f"Write time stamps in the form {example}."
            )

    if unit is None:
        refuse(np.array([not _WHOLE_NUMBER.fullmatch(text) for text in texts], bool))
        return _whole_times(texts, refuse)[codes]
    exact = _dates(texts, None, refuse).tz_localize(None).to_numpy()
    rounded = exact.astype(f"datetime64[{unit}]")
    refuse(rounded != exact)
    return rounded.astype(np.int64)[codes]


def _whole_times(texts: pd.Index, refuse: Refuse) -> np.ndarray:
    numbers = np.array([int(text.partition(".")[0]) for text in texts], object)
    refuse(np.abs(numbers) >= 2**63, "the time stamp is too large")
    return numbers.astype(np.int64)


def _dates(texts: pd.Index, time_format: str | None, refuse: Refuse) -> pd.DatetimeIndex:
    """The dates under the spelling that fits all the texts, if no other gives different ones."""
    readings = {
        spelling: pd.to_datetime(texts, format=spelling, errors="coerce", utc=True)
        for spelling in ([time_format] if time_format else _spellings(texts))
    }
    best = min(readings, key=lambda spelling: readings[spelling].isna().sum())
    advice = 'give the dates\' format, in a form such as time_format="%d/%m/%y"'
    refuse(readings[best].isna(), f"a time stamp does not fit {best}; {advice}")
    for other, dates in readings.items():
        if dates.notna().all():
            choice = f'pass time_format="{best}" or time_format="{other}"'
            refuse(dates != readings[best], f"the day or the month could be first; {choice}")
    return readings[best]


def _in_coarsest_unit(dates: pd.DatetimeIndex) -> tuple[np.ndarray, str]:
    """Days, seconds or microseconds since 1970: the first of these that loses nothing."""
    exact = dates.tz_localize(None).to_numpy("datetime64[us]")
    for unit in ("D", "s", "us"):
        rounded = exact.astype(f"datetime64[{unit}]")
        if (rounded == exact).all():
            break
    return rounded.astype(np.int64), unit


def _spellings(texts: pd.Index) -> list[str]:
    """ISO 8601, and the formats that pandas sees in a sample, with the day first and second."""
    with warnings.catch_warnings(action="ignore"):  # pandas warns where only one order fits.
        seen = {
            guess_datetime_format(text, dayfirst=day_first and not text[:4].isdigit())
            for text in texts[:: 1 + len(texts) // 20]
            for day_first in (True, False)
        }
    return ["ISO8601", *sorted(filter(None, seen))]


def time_texts(sheet: Sheet) -> np.ndarray:
    """A sheet's time stamps in the one spelling that labels have."""
    (times,), unit = read_times([sheet])
    return spell_times(times, unit)


def spell_times(times: np.ndarray, unit: str | None) -> np.ndarray:
    """Time stamps as text: whole numbers, or ISO 8601."""
    distinct, which = np.unique(times, return_inverse=True)
    if unit:
        distinct = distinct.astype(f"datetime64[{unit}]")
    return distinct.astype(str).astype(object)[which]
