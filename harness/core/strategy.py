"""How a method uses the studies that a split gives it."""

from collections.abc import Callable, Iterator
from enum import StrEnum
from typing import NamedTuple

from .protocol import Split

Names = tuple[str, ...]


class TrainingSet(NamedTuple):
    train: Names
    select_on: Names = ()  # other studies, in which the genes are chosen


class Strategy(StrEnum):
    META = "meta"  # one model of all the studies, which is told each sample's study
    MEGA = "mega"  # one model of all the studies, merged
    SINGLE = "single"  # a model of each study
    MA = "ma"  # a model of each study, on genes that are chosen in the others

    @property
    def merges(self) -> bool:
        """Whether the classifier takes its samples for those of one study."""
        return self is Strategy.MEGA

    @property
    def tells_studies_apart(self) -> bool:
        return self is Strategy.META

    @property
    def trains_on_one_study(self) -> bool:
        return self in (Strategy.SINGLE, Strategy.MA)

    @property
    def selects_elsewhere(self) -> bool:
        return self is Strategy.MA

    @property
    def needs_one_study_only(self) -> bool:
        """Whether a model owes nothing to a second study, and so can be cross-validated in one."""
        return self.trains_on_one_study and not self.selects_elsewhere

    @property
    def normalises(self) -> bool:
        """Whether studies are quantile normalised by default, as in the MetaKTSP paper."""
        return self in (Strategy.MEGA, Strategy.SINGLE)

    def training_sets(
        self,
        split: Split,
        trainable: Callable[[Names], Names],
        selectable: Callable[[Names], Names],
    ) -> Iterator[TrainingSet]:
        """The fits that a split needs. The two functions drop the studies that are too small."""
        if not self.trains_on_one_study:
            if train := trainable(split.train):
                yield TrainingSet(train)
            return
        for name in trainable(split.train_alone or split.train):
            if not self.selects_elsewhere:
                yield TrainingSet((name,))
            elif others := selectable(tuple(other for other in split.train if other != name)):
                yield TrainingSet((name,), others)
