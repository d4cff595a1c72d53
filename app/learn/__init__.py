"""The Learn page: simulated evolution for a classroom."""

from traitscope.app.learn.datasets import simulated
from traitscope.app.learn.page import learn_page
from traitscope.app.learn.settings import LearnSettings, lesson_keys

__all__ = ["LearnSettings", "learn_page", "lesson_keys", "simulated"]
