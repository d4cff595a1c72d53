"""The words of the six guided steps, and of the extension."""

from typing import NamedTuple

PROCESS_NAMES = {
    "bm": "Brownian motion",
    "bounded": "Between bounds",
    "ou": "Pulled to an optimum",
    "drifting": "Varying rate",
}
SCENARIO_NAMES = {
    "drifting": "Drifting",
    "shuffled": "Shuffled",
    "shifts": "Sudden shifts",
    "constant": "Constant",
}


class LessonStep(NamedTuple):
    """A step's name, what to find out, and what is on show."""

    title: str
    question: str
    setting: str


STEPS = {
    1: LessonStep(
        "Wander",
        "How long must lineages wander before the bounds leave a mark on today's species?",
        "In Brownian motion a trait takes tiny random steps. Here the same steps on one tree are "
        "left free, bounced off bounds, or pulled to the middle: follow the bold lineage. H is the "
        "tree's age, and τ the typical time to cross between the bounds.",
    ),
    2: LessonStep(
        "Forget",
        "Give the trait more time. When can you no longer tell where the trait started?",
        "The curve shows where a lineage is likely to be today. A bound acts as a mirror: the part "
        "of the bell curve that would cross it is folded back in. On the right, 1,000 simulated "
        "species check the prediction.",
    ),
    3: LessonStep(
        "Rates",
        "Which λ makes the estimated tree most like the true one?",
        "Here some branches evolve faster than others. The fit sees only the tree and today's "
        "trait values. λ (lambda) is how hard it pushes neighbouring branches to share a rate. "
        "When you have an answer, try the other kinds of true rates.",
    ),
    4: LessonStep(
        "Mystery",
        "Which process made your data? Look, guess, fit, then reveal.",
        "Type your name above to get data of your own, and play three rounds. Clues: do close "
        "relatives resemble each other? Does one clade scatter far more than the rest? Does the "
        "histogram have thin tails or sharp edges?",
    ),
    5: LessonStep(
        "Fool yourself",
        "Nothing is going on in these data. Can you “discover” fast clades and bounds anyway?",
        "This is plain Brownian motion: one rate, no bounds. Slide λ down and watch the tree. Then "
        "look at AIC, a common score for comparing models, where lower is better. Count how many "
        "of the class's seeds it fools.",
    ),
    6: LessonStep(
        "Test",
        "Do your two discoveries beat what luck alone produces?",
        "A fair test simulates many data sets with nothing going on, on your tree, and hunts for "
        "the same pattern in each. p is the share that look at least as striking as yours. By "
        "custom, a finding needs p of 0.05 or less.",
    ),
    7: LessonStep(
        "Extra: landscape",
        "Shape a landscape. Can a fit recover it from today's species alone?",
        "Lineages still take random steps, but now they also tend to climb. Try one peak, two, a "
        "slope or a plain, and press Play. Then fit: it sees the tree and today's species, and "
        "not your landscape. Then give the lineages less time to explore.",
    ),
}
