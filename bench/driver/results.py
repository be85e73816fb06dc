"""The figures that the contestants' programs print.

A row is tab-separated: benchmark, variant, value, and optionally the amount of work and its unit.
The value is seconds, or bytes if the unit is "size", or the word "wrong". The row "device" has
the device's name in place of the rest.
"""

import statistics
from dataclasses import asdict, dataclass, field
from typing import NamedTuple


class Key(NamedTuple):
    contestant: str
    variant: str
    benchmark: str


@dataclass
class Figure:
    samples: list[float] = field(default_factory=list)
    amount: float = 0
    unit: str = "-"
    wrong: bool = False

    @property
    def best(self) -> float | None:
        """None if any run got a wrong result."""
        return None if self.wrong else min(self.samples)

    @property
    def spread(self) -> float | None:
        """How far the median lies above the best, as a share of the best."""
        if self.best is None or self.best <= 0 or len(self.samples) < 2:
            return None
        return statistics.median(self.samples) / self.best - 1


@dataclass
class Results:
    figures: dict[Key, Figure] = field(default_factory=dict)
    devices: dict[str, str] = field(default_factory=dict)

    def add(self, contestant: str, benchmark: str, value: float, unit: str = "-") -> None:
        key = Key(contestant, "plain", benchmark)
        self.figures.setdefault(key, Figure(unit=unit)).samples.append(value)

    def add_rows(self, contestant: str, text: str) -> None:
        for row in text.splitlines():
            match row.split("\t"):
                case ["device", name]:
                    self.devices[contestant] = name
                case [benchmark, variant, value, *work] if len(work) in (0, 2):
                    sample = None if value == "wrong" else float(value)
                    figure = self.figures.setdefault(Key(contestant, variant, benchmark), Figure())
                    if sample is None:
                        figure.wrong = True
                    else:
                        figure.samples.append(sample)
                    if work:
                        figure.amount, figure.unit = float(work[0]), work[1]
                case _:
                    raise ValueError(f"{row!r} is not a row of results")

    def as_json(self) -> dict[str, object]:
        figures = [
            {**key._asdict(), "best": figure.best, "spread": figure.spread, **asdict(figure)}
            for key, figure in self.figures.items()
        ]
        return {"devices": self.devices, "figures": figures}
