"""What the analyses of groups say about the groups themselves."""

from traitscope.data.groups import Groups
from traitscope.errors import InputError
from traitscope.groups.occupancy import Occupancy
from traitscope.notes import Note
from traitscope.wording import count, quote, some

_FEW_ORIGINS = 2.5


def origin_notes(groups: Groups, occupancy: Occupancy) -> list[Note]:
    """A group that arose once or twice is a clade or two, with all else that they share."""
    ancestral = occupancy.stretches.root.argmax()
    origins = {
        name: "once" if number < 1.5 else "twice"
        for at, (name, number) in enumerate(zip(groups.names, occupancy.origins, strict=True))
        if at != ancestral and number < _FEW_ORIGINS and groups.kind != "clades"
    }
    if not origins:
        return []
    arose = "; ".join(
        f"{name} arose {'about ' * (not groups.maps)}{n}" for name, n in origins.items()
    )
    text = (
        f"Few origins: {arose}. Such a group's effect is that of a clade or two, and anything "
        "else that those species share could be its cause."
    )
    return [Note("few-origins", text, names=origins)]


def history_method(groups: Groups, occupancy: Occupancy) -> str:
    """How the branches were put into groups, for a methods paragraph."""
    if groups.kind == "clades":
        return "Each named clade, with its stem and less any named clade within it, was a group."
    if occupancy.markov is None:
        histories = count(len(groups.maps), "mapped history", "mapped histories")
        return f"The time that each branch spent in each group was averaged over {histories}."
    rates = "one rate" if occupancy.markov.equal else "a rate for each kind of move"
    return (
        f"We fitted a Markov model of {groups.label} ({rates}, and equal probabilities at the "
        "root), and averaged the time that each branch spent in each group over all its histories."
    )


def find_group(groups: Groups, name: object) -> int:
    """The place of a group; by default the first."""
    if name is not None and str(name) not in groups.names:
        raise InputError(
            f"There is no group {quote(str(name))}. Choose from {some(groups.names, 13)}."
        )
    return 0 if name is None else groups.names.index(str(name))


def among(groups: Groups) -> str:
    return "among the clades" if groups.kind == "clades" else f"with {groups.label}"
