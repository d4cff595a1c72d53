"""The Learn page: simulated evolution for a classroom."""

from traitscope.app.learn.datasets import simulated
from traitscope.app.learn.page import LearnPage
from traitscope.app.learn.settings import LearnSettings

__all__ = ["LearnPage", "LearnSettings", "simulated"]
