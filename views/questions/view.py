"""The parts of the findings that a recast question words or draws in its own way."""

from abc import ABC, abstractmethod

from core.analysis.study import Study
from core.findings.result import Findings
from core.validation.metrics import Evaluation
from views.findings.blocks import Section


class QuestionView(ABC):
    @abstractmethod
    def opening(self, study: Study) -> Section:
        """What is asked, and how it stands before any column is looked at."""

    @abstractmethod
    def how_predictable(self, study: Study, evaluation: Evaluation, model: str) -> str:
        """A sentence on a score that beats guessing. `model` is as in "A model of many trees"."""

    def headline(self, found: Findings) -> tuple[str, str] | None:
        """In place of the usual one."""
        return None

    def ranking_title(self, study: Study) -> str | None:
        """In place of the usual one."""
        return None

    def sections(self, found: Findings) -> list[Section]:
        """They follow the tree."""
        return []
