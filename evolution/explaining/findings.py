"""All that is measured for an explanation, and the part of it that a table or a figure shows."""

from collections.abc import Iterable
from dataclasses import dataclass

from evolution.explaining.situations import Conduct, Situation
from evolution.explaining.weight_tests import SMALLEST_LOSS, WeightTest
from evolution.words import OBJECTS, kind_name

RARE = 0.05
"""A situation that arises in a smaller share of plays is only in the data frame."""
_MOST_SITUATIONS, _MOST_WEIGHTS = 12, 8
_HARM = 0.05


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    """`names` and `success` have an item for each animat."""

    names: tuple[str, ...]
    courses: range
    success: tuple[tuple[float, ...], ...]
    """The share of each map that is won."""
    situations: list[Situation]
    tested: int
    """The animat whose weights were tested: of two, the one that wins more."""
    weight_tests: list[WeightTest] | None
    """None if two networks differ in shape."""

    @property
    def is_pair(self) -> bool:
        return len(self.names) > 1

    @property
    def shown_situations(self) -> list[Situation]:
        """The commonest, in their usual order. Of a pair, only those in which the two differ."""
        common = [one for one in self._telling if max(one.shares) >= RARE]
        kept = sorted(common, key=lambda one: -max(one.shares))[:_MOST_SITUATIONS]
        return [one for one in common if one in kept]

    @property
    def shown_weights(self) -> list[WeightTest]:
        return [test for test in self.weight_tests or () if test.matters][:_MOST_WEIGHTS]

    @property
    def _telling(self) -> list[Situation]:
        return [one for one in self.situations if one.differs or not self.is_pair]

    def success_lines(self) -> list[str]:
        return [
            f"{name} wins {sum(shares):.2f} of {_count(len(shares), 'map')}. Map by map: "
            + ", ".join(map(percent, shares))
            + "."
            for name, shares in zip(self.names, self.success, strict=True)
        ]

    def situations_line(self) -> str:
        met, telling, shown = map(len, (self.situations, self._telling, self.shown_situations))
        if not self.is_pair:
            line = f"It meets {_count(met, 'situation')} on {_count(len(self.courses), 'course')}."
        else:
            line = f"They meet {_count(met, 'situation')}, and differ in {telling or 'none'}."
        return line + f" Not shown: {_count(telling - shown, 'rare one')}." * (shown < telling)

    def weights_line(self) -> str:
        if self.weight_tests is None:
            return "Their networks differ in shape, so their weights are not compared."
        count, tried = sum(test.matters for test in self.weight_tests), len(self.weight_tests)
        if not self.is_pair:
            change = f"Each of {_count(tried, 'weight')} was set to 0 in turn."
        elif tried:
            change = (
                f"In {self.names[self.tested]}, each of {_count(tried, 'weight')} in turn was "
                f"given its value in {self.names[1 - self.tested]}."
            )
        else:
            return "They differ in no weight that can act."
        return f"{change} For {count or 'none'}, that loses {SMALLEST_LOSS} maps or more."

    def maps_hurt(self, test: WeightTest) -> str:
        pairs = enumerate(zip(self.success[self.tested], test.success, strict=True), 1)
        return " ".join(str(number) for number, (was, now) in pairs if was - now >= _HARM)


def kind_names(kinds: Iterable[int]) -> str:
    return ", ".join(map(kind_name, kinds))


def drives_in_words(conduct: Conduct) -> list[str]:
    """What attracts, and what repels."""
    neither = "nothing" if conduct.moves else ""
    return [kind_names(kinds) or neither for kinds in (conduct.attracts, conduct.repels)]


def carried_name(carried: int) -> str:
    return kind_names(item for item in OBJECTS if item & carried) or "nothing"


def hands_in_words(conduct: Conduct) -> str:
    acts = ("picks up", conduct.picks_up), ("puts down", conduct.puts_down)
    words = "; ".join(f"{verb} {kind_names(items)}" for verb, items in acts if items)
    return ": ".join(filter(None, [words, conduct.on_water]))


def percent(share: float) -> str:
    return "<1%" if 0 < share <= 0.005 else f"{share:.0%}"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
