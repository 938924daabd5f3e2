"""What came of adding models, or of filling in their details."""

from dataclasses import asdict, dataclass, field

from core.errors import EavesError
from core.jobs.queue import Result

MAX_MODELS_LISTED = 100


@dataclass
class Report:
    added: int = 0
    known: int = 0
    detailed: int = 0
    without_crs: int = 0
    models: list[int] = field(default_factory=list)
    skipped: list[dict[str, str]] = field(default_factory=list)
    unmatched: list[dict[str, str]] = field(default_factory=list)

    def skip(self, name: str, reason: str) -> None:
        """Note a file, or a building in one, that could not be used."""
        self.skipped.append({"name": name, "reason": reason})

    def pass_over(self, name: str, reason: str) -> None:
        """Note a CSV row that could not be used, or not in full."""
        self.unmatched.append({"name": name, "reason": reason})

    def include(self, other: Result) -> None:
        for key, value in other.items():
            vars(self)[key] += value

    def failure(self) -> EavesError:
        """The error to end with if nothing could be used."""
        if not self.skipped:
            return EavesError("None of the files is a 3D model. Add the model that they belong to.")
        return EavesError("{name}: {reason}".format(**self.skipped[0]))

    def summary(self) -> str:
        counts = {
            "added": self.added,
            "already there": self.known,
            "with details from CSV": self.detailed,
            "needing a CRS to be on the map": self.without_crs,
            "skipped": len(self.skipped),
            f"CSV row{'s' * (len(self.unmatched) > 1)} not used in full": len(self.unmatched),
        }
        said = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
        return said or "Nothing changed"

    def as_result(self) -> Result:
        return asdict(self) | {"models": self.models[:MAX_MODELS_LISTED]}
