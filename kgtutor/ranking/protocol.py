"""How the candidates were chosen, which decides whether two results can be compared."""

import re
from dataclasses import asdict, dataclass, replace

_FILTER_WORDS = {
    "all": "filtered with all splits",
    "train": "filtered with training facts only",
    "static": "filtered with all splits, ignoring time",
    "none": "raw (unfiltered)",
    "mask": "filtered with a given mask",
    None: "filter unknown",
}


@dataclass(frozen=True)
class Protocol:
    """None means unknown, except that `negatives` and `sampling_seed` are None unless the answer
    was ranked against sampled negatives only.
    """

    filter: str | None = None
    sides: str | None = None
    split: str | None = None
    negatives: int | None = None
    sampling_seed: int | None = None

    def __str__(self) -> str:
        if self == Protocol():
            return "protocol unknown"
        parts = [f"{self.split} split"] if self.split else []
        parts.append(_FILTER_WORDS.get(self.filter) or str(self.filter))
        if self.sides:
            parts.append("both sides" if self.sides == "both" else f"{self.sides} side only")
        if self.negatives:
            parts.append(f"SAMPLED: only {self.negatives:,} negatives per query")
        elif self.split:
            parts.append("all entities")
        return ", ".join(parts)

    @classmethod
    def from_text(cls, text: str) -> "Protocol | None":
        """The protocol that is shown as `text`, if there is one."""
        split = re.match(r"\w+(?= split)", text)
        sides = re.search(r"\w+(?= side)", text)
        negatives = re.search(r"\d[\d,]*(?= negatives)", text)
        known = cls(
            sides=sides[0] if sides else None,
            split=split[0] if split else None,
            negatives=int(negatives[0].replace(",", "")) if negatives else None,
        )
        options = [replace(known, filter=name) for name in _FILTER_WORDS]
        return next((option for option in options if str(option) == text), None)

    def conflicts(self, other: "Protocol") -> dict[str, tuple[object, object]]:
        """The parts that are known for both and differ, with our value and the other's."""
        both = {part: (value, getattr(other, part)) for part, value in asdict(self).items()}
        known = {part: pair for part, pair in both.items() if None not in pair}
        if "mask" in both["filter"] and "none" not in both["filter"]:
            known.pop("filter", None)  # A mask can be any filter.
        if Protocol() not in (self, other):  # Where anything is known, None means "not sampled".
            known["negatives"] = both["negatives"]
        return {part: (ours, theirs) for part, (ours, theirs) in known.items() if ours != theirs}
