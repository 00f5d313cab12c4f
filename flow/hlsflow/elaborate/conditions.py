"""The conditions under which code runs, as binary decision diagrams over branch bits.

Equal conditions have equal numbers, so the flow can tell exactly when two branches exclude each
other, and when code after a join runs unconditionally again.
"""

from collections.abc import Iterable

from ..graph import Condition
from .logic import Logic

NEVER, ALWAYS = 0, 1


class Conditions:
    def __init__(self, logic: Logic) -> None:
        self._logic = logic
        # Bit, condition if set, condition if clear. The newest bit is on top: it settles last.
        self._nodes: list[tuple[int, Condition, Condition]] = [(0, 0, 0), (0, 1, 1)]
        self._numbers: dict[tuple[int, Condition, Condition], Condition] = {}
        self._choices: dict[tuple[Condition, Condition, Condition], Condition] = {}
        self._bits = {NEVER: 0, ALWAYS: 1}

    def _node(self, bit: int, if_set: Condition, if_clear: Condition) -> Condition:
        if if_set == if_clear:
            return if_set
        key = (bit, if_set, if_clear)
        if key not in self._numbers:
            self._numbers[key] = len(self._nodes)
            self._nodes.append(key)
        return self._numbers[key]

    def _branches(self, condition: Condition, bit: int) -> tuple[Condition, Condition]:
        top, if_set, if_clear = self._nodes[condition]
        return (if_set, if_clear) if top == bit else (condition, condition)

    def _choose(self, test: Condition, then: Condition, otherwise: Condition) -> Condition:
        if test < 2 or then == otherwise:
            return then if test else otherwise
        key = (test, then, otherwise)
        if key not in self._choices:
            bit = max(self._nodes[each][0] for each in key)
            when_set, when_clear = zip(*(self._branches(each, bit) for each in key), strict=True)
            self._choices[key] = self._node(bit, self._choose(*when_set), self._choose(*when_clear))
        return self._choices[key]

    def of_bit(self, bit: int) -> Condition:
        if bit < 2:
            return bit
        if (plain := self._logic.uninverted(bit)) is not None:
            return self._node(plain, NEVER, ALWAYS)
        return self._node(bit, ALWAYS, NEVER)

    def both(self, a: Condition, b: Condition) -> Condition:
        return self._choose(a, b, NEVER)

    def without(self, a: Condition, b: Condition) -> Condition:
        return self._choose(b, NEVER, a)

    def any_of(self, conditions: Iterable[Condition]) -> Condition:
        result = NEVER
        for condition in conditions:
            result = self._choose(condition, ALWAYS, result)
        return result

    def exclude(self, a: Condition, b: Condition) -> bool:
        return self.both(a, b) == NEVER

    def implies(self, a: Condition, b: Condition) -> bool:
        return self.without(a, b) == NEVER

    def to_bit(self, condition: Condition) -> int:
        if condition not in self._bits:
            bit, if_set, if_clear = self._nodes[condition]
            choice = self._logic.mux(bit, (self.to_bit(if_set),), (self.to_bit(if_clear),))
            self._bits[condition] = choice[0]
        return self._bits[condition]

    def selector(self, chosen: Condition, others: Condition) -> int:
        """A bit that tells two exclusive conditions apart, and may be anything elsewhere."""
        return self.to_bit(self.given(chosen, self.any_of((chosen, others))))

    def given(self, condition: Condition, known: Condition) -> Condition:
        """A simpler condition that is the same wherever `known` holds."""
        return self._restrict(condition, known, {}) if known else condition

    def _restrict(
        self, condition: Condition, care: Condition, known: dict[tuple[int, int], Condition]
    ) -> Condition:
        """Coudert and Madre's restrict: drop the bits that do not matter where `care` holds."""
        if condition == care:
            return ALWAYS
        if condition < 2 or care == ALWAYS:
            return condition
        if (condition, care) not in known:
            bit = max(self._nodes[condition][0], self._nodes[care][0])
            if_set, if_clear = self._branches(condition, bit)
            care_set, care_clear = self._branches(care, bit)
            if if_set == if_clear:
                result = self._restrict(condition, self.any_of((care_set, care_clear)), known)
            elif care_set == NEVER:
                result = self._restrict(if_clear, care_clear, known)
            elif care_clear == NEVER:
                result = self._restrict(if_set, care_set, known)
            else:
                high = self._restrict(if_set, care_set, known)
                result = self._node(bit, high, self._restrict(if_clear, care_clear, known))
            known[condition, care] = result
        return known[condition, care]
