"""Counts with their uncertainty."""

import math
from dataclasses import dataclass

_Z = 1.96  # 95%


@dataclass(frozen=True)
class Rate:
    hits: int
    total: int

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's interval: unlike the textbook one, it does not shrink to a point at 0 or 100%."""
        if not self.total:
            return 0.0, 1.0
        scale = self.total + _Z**2
        centre = (self.hits + _Z**2 / 2) / scale
        reach = _Z * math.sqrt(self.hits * (self.total - self.hits) / self.total + _Z**2 / 4) / scale
        return round(max(0, centre - reach), 4), round(min(1, centre + reach), 4)

    def describe(self, *, bare: bool = False) -> str:
        if bare or not self.total:
            return f"{self.hits} z {self.total}"
        low, high = self.interval
        return f"{self.hits} z {self.total} ({self.hits / self.total:.0%}; przedział {low:.0%}–{high:.0%})"
