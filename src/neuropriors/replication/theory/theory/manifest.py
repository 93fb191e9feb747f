"""What the theory experiment makes."""

from neuropriors.replication.core.manifest import Analysis, Claim, Manifest, Panel, Resources

ANALYSES = (
    Analysis(
        "grid_cuts",
        {
            "cuts": "One cut of a 9 x 9 grid: its ratio, energy saving and mixing angle.",
            "activity_costs": "What mixing saves under L1 and L2, for one cut and one lambda.",
            "staircases": "One staircase cut: its ratio for linear and half-plane codes.",
        },
        module="cuts",
    ),
    Analysis(
        "corners",
        {
            "weightings": "One symmetric weighting of a random support, and its ratio.",
            "binary_supports": "One support of three binary sources with all pairwise corners.",
            "weight_costs": "The optimal code's mixing angle for one design and one lambda.",
        },
        module="supports",
    ),
    Analysis(
        "appendices",
        {
            "items": "The verdict on two remembered items, for one code, count and sampling.",
            "circles": "The cosines of two items drawn from a circle without replacement.",
            "frequencies": "The ratio of one pair of coprime frequencies.",
            "waves": "Two cosines at one moment.",
            "readouts": "One encoding or readout vector at one angle, and the readout's cost.",
            "recurrence": "The recurrent weight cost of one code of two frequencies.",
            "tuning": "The distance from the best free tuning curve to a bias-free ReLU.",
        },
        module="appendices",
    ),
)

PANELS = (
    Panel(
        "range",
        "fig6",
        "Aligned encodings cost more to read out",
        "Unit encoding vectors u and v, and the readout vectors of least norm, each orthogonal to "
        "the other source's encoding. Their squared norm is least at a right angle (Eq. 14).",
        ("readouts",),
        size=(7.0, 2.6),
    ),
    Panel(
        "range",
        "fig7",
        "Joint ranges of two frequencies",
        "Two cosines at the phase that most favours mixing. The code is modular if their hull "
        "holds the unit circle. Below, the ratio of every coprime pair: only harmonics mix.",
        ("waves", "frequencies"),
        size=(7.2, 4.2),
    ),
    Panel(
        "range",
        "fig8a",
        "Where linear and half-plane codes begin to mix",
        "The smallest staircase cut from a 9 × 9 grid that mixes each kind of code, and the "
        "largest ratio over all staircases of each size. Open diamonds are the sizes that the "
        "paper gives.",
        ("staircases",),
        size=(7.0, 2.6),
    ),
    Panel(
        "range",
        "fig16",
        "Two of six points on a circle",
        "The cosines of two different items. Two corners are missing, but samples still lie "
        "beyond the critical line.",
        ("circles",),
        size=(3.0, 3.3),
    ),
    Panel(
        "range",
        "fig17",
        "Two of four points on a circle",
        "The cosines of two different items. No sample reaches the critical line, so a neuron "
        "that sums the two cosines saves energy.",
        ("circles",),
        size=(3.0, 3.3),
    ),
    Panel(
        "extra",
        "x2",
        "L1 against L2 activity cost",
        "The share of the best modular energy that mixing saves on a 9 × 9 grid, as triangles are "
        "cut from one corner or from two opposite corners. L2 is exact; L1 is the best of many "
        "local searches.",
        ("activity_costs",),
        size=(6.2, 2.9),
    ),
    Panel(
        "extra",
        "x3",
        "The verdict on two remembered items",
        "The ratio for two items, each a multidimensional source, by the number of items, their "
        "code and their sampling. The monkeys' code is derived from Xie et al. (2022), by way of "
        "the range paper's authors.",
        ("items",),
        size=(6.4, 2.3),
    ),
)

CLAIMS = (
    Claim(
        "lambda-free",
        "range Sec 2",
        "The verdict does not depend on lambda",
        "The exact optimum is modular for the same designs at lambda 0.001, 0.1 and 10",
        "no dependence",
        panels=(),
    ),
    Claim(
        "corner-not-centre",
        "range Sec 2",
        "Removing a corner mixes more than removing as many random or central points",
        "The exact mixing angle is larger for the corner at every cut that mixes",
        "a prediction, with no number",
        panels=(),
    ),
    Claim(
        "cut-size",
        "range Sec 2",
        "Smaller corner cuts mix less, until the code is modular",
        "On a 9x9 grid the energy that mixing saves falls with each smaller triangular cut, and "
        "is 0 below some size",
        "a prediction, with no number",
        panels=("x2",),
    ),
    Claim(
        "corners-two",
        "range Thm 2.2",
        "Two symmetric sources with all four corners modularise at any correlation",
        "Ratio 1 for every weighting tried that keeps the ranges symmetric",
        "always modular",
        panels=(),
    ),
    Claim(
        "corners-converse",
        "range Sec 2",
        "With a corner missing, some correlation makes symmetric sources mix",
        "A weighting that keeps the ranges symmetric gives a ratio above 1, for each of 20 such "
        "supports",
        "always possible",
        panels=(),
    ),
    Claim(
        "corners-pairwise",
        "range Thm 2.2",
        "Pairwise corners suffice for any number of sources",
        "Ratio 1 for every such support of three binary sources",
        "always modular",
        panels=(),
    ),
    Claim(
        "one-hot-mixes",
        "range App A.6.1",
        "One-hot codes sampled without replacement mix",
        "Ratio above 1 for 3 to 6 items",
        "mixed for any number of items",
        panels=("x3",),
    ),
    Claim(
        "frequency-theory",
        "range App A.6.2",
        "Harmonics mix and other rational pairs modularise",
        "The ratio says so for all coprime p < q up to 20",
        "proved but for one case",
        panels=("fig7",),
    ),
    Claim(
        "recurrent-cost",
        "range App B",
        "Orthogonal codes minimise the recurrent weight cost",
        "No random code has a squared norm below 4, and the modular one reaches it",
        "at least 4",
        panels=(),
    ),
    Claim(
        "l1-cost",
        "range App C",
        "Under an L1 activity cost, full corners tie and any missing corner favours mixing",
        "Along a corner-cut series, the L1-optimal energy equals the best modular one with no cut"
        " and is below it for every cut",
        "any missing corner mixes",
        panels=("x2",),
    ),
    Claim(
        "relu-optimal",
        "range App D",
        "The cheapest linearly decodable tuning is a bias-free ReLU",
        "The numerical optimum over free tuning curves is within 1% of one, for one and two "
        "sources",
        "exactly a ReLU",
        panels=(),
    ),
    Claim(
        "five-and-three",
        "range App D.4",
        "On a 9x9 grid linear codes mix after 5 corner points go, half-plane codes after 3",
        "The smallest staircase cuts that mix have those sizes",
        "5 and 3",
        panels=("fig8a",),
    ),
)

MANIFEST = Manifest(
    ANALYSES,
    PANELS,
    CLAIMS,
    claim_tables=(
        "cuts",
        "activity_costs",
        "staircases",
        "weightings",
        "binary_supports",
        "weight_costs",
        "items",
        "frequencies",
        "recurrence",
        "tuning",
    ),
    resources=Resources(mem_mb=500, minutes=5),
)
