from .bounded.bounds_test import bounds_test as bounds_test
from .bounded.fit import fit_bounded as fit_bounded
from .bounded.result import BoundedFit as BoundedFit
from .data.dataset import Dataset as Dataset
from .data.tree import Tree as Tree
from .errors import InputError as InputError
from .examples import example as example
from .export.toytrees import to_toytree as to_toytree
from .gaussian.fit import fit_bm as fit_bm
from .gaussian.fit import fit_eb as fit_eb
from .gaussian.fit import fit_ou as fit_ou
from .gaussian.result import GaussianFit as GaussianFit
from .inference.comparison import compare_models as compare_models
from .inference.many import analyse_many as analyse_many
from .inference.profiles import grid_convergence as grid_convergence
from .inference.profiles import profile_bounded as profile_bounded
from .inference.verdicts import analyse as analyse
from .multirate.cross_validation import cross_validate as cross_validate
from .multirate.fit import fit_multirate as fit_multirate
from .multirate.intervals import rate_intervals as rate_intervals
from .multirate.path import lambda_path as lambda_path
from .multirate.rate_test import rate_variation_test as rate_variation_test
from .multirate.result import MultirateFit as MultirateFit
from .readers.loading import load as load
from .simulation.traits import simulate as simulate
from .simulation.trees import simulate_tree as simulate_tree

__version__: str
