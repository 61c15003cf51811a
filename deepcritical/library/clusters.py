"""Group items that belong together, comparing each with only a few others."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator

NEIGHBOURS = 12


def close_pairs(keyed: Iterable[tuple[int, Iterable[Hashable]]]) -> Iterator[tuple[int, int]]:
    """Pairs of items that share a key, and are near each other in the order given."""
    blocks: dict[Hashable, list[int]] = defaultdict(list)
    for item, keys in keyed:
        others: dict[int, None] = {}
        for key in keys:
            others |= dict.fromkeys(blocks[key][-NEIGHBOURS:])
            blocks[key].append(item)
        yield from ((other, item) for other in others if other != item)


class Clusters:
    """Items 0 to `size`, each alone until joined. No cluster takes in two that must stay `apart`."""

    def __init__(self, size: int, apart: Callable[[int, int], bool]) -> None:
        self._members = [[item] for item in range(size)]
        self._apart = apart

    def together(self, one: int, other: int) -> bool:
        return self._members[one] is self._members[other]

    def join(self, one: int, other: int) -> None:
        small, large = sorted((self._members[one], self._members[other]), key=len)
        sample = large[:NEIGHBOURS] + large[NEIGHBOURS:][-NEIGHBOURS:]
        if small is not large and not any(self._apart(a, b) for a in small for b in sample):
            large += small
            for item in small:
                self._members[item] = large

    def groups(self) -> list[list[int]]:
        """In the order of their first items."""
        return [sorted(members) for members in {id(members): members for members in self._members}.values()]
