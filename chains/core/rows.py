"""The rows of a chain or a coupling, found when they are first needed, and kept."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from chains.core.law import Weights, merged
from chains.core.parts import per_part
from chains.core.rationals import noting
from chains.core.states import State, plain, spell
from chains.draws.guards import Enumerated, located, without_global_generators
from chains.errors import InputError
from chains.work import limits, progress

Stop = Callable[[State], Any]


class _Accepted(dict[State, State]):
    """Each outcome, made plain. It is checked once, and all rows share one copy of it."""

    def __init__(self, check: Callable[[State], None]) -> None:
        self._check = check

    def __missing__(self, outcome: State) -> State:
        self._check(outcome)
        self[outcome] = state = plain(outcome)
        return state


class Rows:
    """`rows[key]` is the law that `find(key)` gives. `noun` is "state" or "pair"."""

    def __init__(self, find: Callable[[State], Weights], noun: str, step: Enumerated | None = None) -> None:
        self._find, self._noun, self._step = find, noun, step
        self.notes: dict[str, None] = {}
        self.first: list[Callable[[], Any]] = []  # run before any row: they keep plain symbols to their range
        self.allowed: Callable[[State], bool] = lambda key: True  # whether an outcome has a row of its own

    @classmethod
    def of_step(cls, step: Callable[..., State], noun: str, check: Callable[[State], None]) -> Rows:
        """The rows of `step(x, r)`, or for pairs of `step(x, y, ..., r)`. `check` refuses a wrong outcome."""
        enumerated, accepted = Enumerated(step), _Accepted(check).__getitem__

        def find(key: State) -> Weights:
            law = enumerated(*key) if noun == "pair" else enumerated(key)
            if len(row := dict(zip(map(accepted, law), law.values()))) < len(law):
                raise InputError("the step changes a state in place after it has returned it. Return a new state.")
            return row

        return cls(find, noun, enumerated)

    @per_part
    def _known(self) -> dict[State, Weights]:
        return {}

    def __getitem__(self, key: State) -> Weights:
        known = self._known()
        if key not in known:
            self._learn([key])
        return known[key]

    def narrow(self) -> None:
        for keep_to_range in self.first:
            keep_to_range()

    def _learn(self, keys: list[State], ahead: int = 0, stop: Stop | None = None) -> tuple[int, int]:
        """Find these rows; and up to `ahead` in all, of those that they lead to without a `stop`.

        Returns how many rows that was, and how many outcomes it took. None is kept unless all are sound.
        """
        known, found, before = self._known(), dict[State, Weights](), self._step.outcomes if self._step else 0
        self.narrow()
        with noting(self.notes), without_global_generators(self._step is not None):
            for key in keys:
                if key in found:
                    continue
                try:
                    found[key] = self._find(key)
                except Exception as error:
                    raise located(error, f"from the {self._noun} {spell(key)}") from error
                if stop and len(keys) < ahead:
                    keys += [to for to in found[key] if to not in known and self.allowed(to) and not stop(to)]
        known.update(found)
        return len(found), self._step.outcomes - before if self._step else sum(map(len, found.values()))

    def many(self, keys: Sequence[State], stop: Stop | None = None) -> Iterator[tuple[State, Weights]]:
        """Each key with its row. A list of keys may grow meanwhile, by outcomes at which there is no `stop`."""
        known, done, learnt, spent, size = self._known(), 0, 0, 0, 1
        while batch := keys[done : done + size]:
            if new := [key for key in batch if key not in known]:
                rows, cost = self._learn(new, size, stop)
                learnt, spent = learnt + rows, spent + cost
                size = max(1, min(2 * size, 512, 50_000 * rows // max(cost, 1)))
            done += len(batch)
            if spent > 100_000:
                expected = spent * len(keys) / max(done, learnt)
                limits.allow("outcomes", max(spent, expected), f"outcomes expected from {len(keys):,} {self._noun}s")
                progress(f"Visiting {self._noun}s", done, len(keys))
            for key in batch:
                yield key, known[key]

    def explore(self, starts: Iterable[State], stop: Stop = lambda key: False) -> Iterator[tuple[State, Weights]]:
        """Each key that can be reached from `starts` without passing one at which to stop, with its row."""
        seen = dict.fromkeys(starts)
        queue = [key for key in seen if not stop(key)]
        most = getattr(limits, limit := f"{self._noun}s")
        for key, row in self.many(queue, stop):
            yield key, row
            for outcome in row:
                if outcome not in seen:
                    seen[outcome] = None
                    if not stop(outcome):
                        queue.append(outcome)
            if len(queue) > most:
                limits.allow(limit, len(queue), f"{limit} reached so far")

    def after(self, law: Weights, steps: int) -> Weights:
        """Where `law` is after some steps."""
        for _ in range(steps):
            law = merged((new, law[old] * p) for old, row in self.many(list(law)) for new, p in row.items())
            limits.allow(f"{self._noun}s", len(law), f"{self._noun}s reached so far")
        return law
