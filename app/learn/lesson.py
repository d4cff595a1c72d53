"""The words of the six guided steps."""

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


class Step(NamedTuple):
    """A step's name, what is on show, what to find out, and an answer to compare with."""

    title: str
    question: str
    setting: str
    answer: str


STEPS = {
    1: Step(
        "Wander",
        "How large must H/τ be before the bounds leave a mark on today's species?",
        "In Brownian motion a trait takes tiny random steps. Here the same steps on one tree are "
        "left free, bounced off bounds, or pulled to the middle: follow the bold lineage. H is the "
        "tree's age, and τ the typical time to cross between the bounds.",
        "About 0.1. At 0.01 hardly a lineage reaches a bound, so the three panels look alike and "
        "no method could tell them apart. Above 1 every lineage bounces again and again. The pull "
        "also keeps lineages together, but it crowds them in the middle and has no hard edge.",
    ),
    2: Step(
        "Forget",
        "Slide H/τ up. When can you no longer tell where the trait started?",
        "The curve shows where a lineage is likely to be today. A bound acts as a mirror: the part "
        "of the bell curve that would cross it is folded back in. On the right, 1,000 simulated "
        "species check the prediction.",
        "By H/τ = 1 the curve is flat: every value is as likely as any other, wherever the trait "
        "began, so ancestors cannot be recovered. With related species the bars stray from the "
        "curve at small H/τ, because relatives share their ancestors' luck.",
    ),
    3: Step(
        "Rates",
        "Which λ makes the estimated tree most like the true one?",
        "Here some branches evolve faster than others. The fit sees only the tree and today's "
        "trait values. λ (lambda) is how hard it pushes neighbouring branches to share a rate. "
        "When you have an answer, try the other kinds of true rates.",
        "For drifting rates, a middling λ of about 0.3. A large λ irons out real differences, and "
        "a small one mistakes luck for speed. Shuffled rates are found poorly at any λ, as "
        "neighbours say nothing about each other. With a constant rate, every colour is luck.",
    ),
    4: Step(
        "Mystery",
        "Which process made your data? Look, guess, fit, then reveal.",
        "Type your name in the box above to get data of your own. Clues: do close relatives "
        "resemble each other? Does one clade scatter far more than the rest? Does the histogram "
        "have thin tails or sharp edges?",
        "Brownian motion keeps relatives alike. Bounds and a pull both erase that likeness, but "
        "bounds give a flat histogram with sharp edges and a pull gives a bell. A varying rate "
        "leaves some clades tight and others scattered. One data set does not always settle it.",
    ),
    5: Step(
        "Fool yourself",
        "Nothing is going on in these data. Can you “discover” fast clades and bounds anyway?",
        "This is plain Brownian motion: one rate, no bounds. Slide λ down and watch the tree. Then "
        "look at AIC, a common score for comparing models, where lower is better. Count how many "
        "of the class's seeds it fools.",
        "Yes, twice. A small λ lets the fit explain each lucky jump with a rate of its own. And "
        "bounds drawn at the smallest and largest species always fit snugly, since the data chose "
        "them, so AIC prefers them for most seeds.",
    ),
    6: Step(
        "Test",
        "Do your two discoveries beat what luck alone produces?",
        "A fair test simulates many data sets with nothing going on, on your tree, and hunts for "
        "the same pattern in each. p is the share that look at least as striking as yours. By "
        "custom, a finding needs p of 0.05 or less.",
        "Almost never: your data sit among the simulated ones. About 1 seed in 20 passes each test "
        "by luck, which is what 0.05 means. A large p does not prove that nothing is going on; it "
        "says that these data give no reason to think so.",
    ),
}
