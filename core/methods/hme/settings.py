"""The parameters of a mixture of experts."""

from core.params import Param

PARAMS = (
    Param(
        "depth",
        "Levels of gates",
        "Each level doubles the experts: 2, 4, 8 or 16.",
        2,
        low=1,
        high=4,
        whole=True,
        stops=(1, 2, 3, 4),
        main=True,
    ),
    Param(
        "ridge",
        "Caution",
        "How strongly each expert is drawn towards the one linear model, and each gate towards an even split "
        "(the ridge penalty). Automatic picks it on rows set aside, and keeps one expert if more do no better.",
        "auto",
        choices={"auto": "Automatic"},
        low=1e-4,
        high=1e6,
        stops=(0.01, 0.1, 0.3, 1, 3, 10, 30, 100),
    ),
    Param(
        "max_iter",
        "Most rounds",
        "The most rounds of expectation-maximisation (EM). It stops sooner once the fit no longer improves.",
        100,
        low=1,
        high=2_000,
        whole=True,
        stops=(10, 25, 50, 100, 200, 500),
    ),
    Param(
        "n_init",
        "Starts to try",
        "Each start is another tree's partition of the rows. The most promising one is run to the end.",
        4,
        low=1,
        high=50,
        whole=True,
        stops=(1, 2, 4, 8, 16),
    ),
    Param(
        "all_rows",
        "Fit every row",
        "A very large table is otherwise sampled: to 100,000 rows, or fewer if it has very many columns or classes.",
        False,
    ),
)
