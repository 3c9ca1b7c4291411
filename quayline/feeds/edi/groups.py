"""The nesting of segment groups, by which a box takes facts from the groups around it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from quayline.feeds.edi.messages import Messages
from quayline.feeds.edi.segments import NONE, first_found, gathered, is_given, latest, pick


class Groups:
    """The segment groups of some messages, as a tree. A group is known by its place in order.

    Attributes:
        starts: The segment that opens each group.
        messages: The message of each, as an index into the block's.
    """

    def __init__(self, block: Messages, chosen: np.ndarray, levels: Sequence[np.ndarray]) -> None:
        """``levels`` has the segments that open a group at each depth below the message."""
        self._spans = np.column_stack([block.starts[chosen], block.ends[chosen]]).ravel()
        openers = [block.starts[chosen], *map(self.within, levels)]
        starts = np.concatenate(openers)
        order = np.argsort(starts)
        self.starts, self.count = starts[order], len(starts)
        depths = np.repeat(np.arange(len(openers)), [len(own) for own in openers])[order]
        self._by_depth = [np.flatnonzero(depths == depth) for depth in range(1, len(openers))]
        self.is_leaf = depths == len(levels)
        self.parents = np.full(self.count, NONE)
        for depth, groups in enumerate(self._by_depth, start=1):
            self.parents[groups] = latest(np.flatnonzero(depths < depth), groups)
        self.messages = chosen[np.cumsum(depths == 0) - 1]

    def within(self, at: np.ndarray) -> np.ndarray:
        """Return those of the sorted segments that lie in these messages."""
        return at[np.searchsorted(self._spans, at, side="right") % 2 == 1]

    def owners(self, at: np.ndarray) -> np.ndarray:
        """Return the innermost group of each segment."""
        return np.searchsorted(self.starts, at, side="right") - 1

    def own(self, at: np.ndarray) -> np.ndarray:
        """Return each group's first of these segments, and ``NONE`` last, for no group."""
        at = self.within(at)
        owners = self.owners(at)
        is_first = np.diff(owners, prepend=NONE) != 0
        found = np.full(self.count + 1, NONE)
        found[owners[is_first]] = at[is_first]
        return found

    def inherit(self, own: np.ndarray) -> np.ndarray:
        """Fill what groups lack from the groups around them."""
        found = own.copy()
        for groups in self._by_depth:
            found[groups] = first_found(found[groups], found[self.parents[groups]])
        return found


@dataclass(frozen=True)
class Subjects:
    """What messages speak of, a row each: a box, or a bill that names none.

    Attributes:
        boxes: The group that describes the box, if there is one.
        holders: The group from which it takes everything else.
    """

    block: Messages
    groups: Groups
    boxes: np.ndarray
    holders: np.ndarray

    @property
    def messages(self) -> np.ndarray:
        return self.groups.messages[self.holders]

    @property
    def numbers(self) -> np.ndarray:
        return self.block.numbers[self.messages]

    def nearest(self, at: np.ndarray) -> np.ndarray:
        """Return, for each subject, the first of these segments in the closest group with any."""
        if not len(at):
            return np.full(len(self.holders), NONE)
        own = self.groups.own(at)
        return first_found(own[self.boxes], self.groups.inherit(own)[self.holders])

    def first(self, tag: str, *qualifiers: str) -> np.ndarray:
        """Return the nearest segment with the first of the qualifiers that a subject has."""
        find = self.block.segments.find
        each_qualifier = [self.nearest(find(tag, qualifier)) for qualifier in qualifiers]
        return first_found(*each_qualifier) if qualifiers else self.nearest(find(tag))

    def closest(self, at: np.ndarray, values: pa.Array) -> pa.Array:
        """Return the value of the nearest of these segments that has one."""
        at = at[is_given(values)]
        nearest = self.nearest(at)
        return pick(values.drop_null(), np.where(nearest == NONE, NONE, at.searchsorted(nearest)))

    def joined(self, joint: str, at: np.ndarray, values: pa.Array) -> pa.Array:
        """Return the values of all these segments in the closest group that has any."""
        at, groups = at[is_given(values)], self.groups
        by_group = gathered(joint, values.drop_null(), groups.owners(at), groups.count)
        return pick(by_group, groups.owners(self.nearest(at)))


def bare_groups(groups: Groups, holders: np.ndarray) -> np.ndarray:
    """Return the innermost groups, leaves apart, that hold no subject."""
    is_bare = np.append(~groups.is_leaf, False)
    is_bare[groups.parents[~groups.is_leaf]] = False
    is_bare[groups.parents[holders]] = False
    return np.flatnonzero(is_bare)
