"""The progress of work that has several stages."""

from traitscope.parallel import Progress

_UNITS = 1000


def part_of(progress: Progress | None, stage: int, stages: int) -> Progress:
    """Reports one stage's progress, in any unit, as progress through so many equal stages."""

    def report(done: int, total: int) -> None:
        if progress:
            progress(stage * _UNITS + done * _UNITS // max(total, 1), stages * _UNITS)

    return report
