from . import blood as blood
from . import gbm as gbm
from . import pancreas as pancreas
from . import tcga as tcga
from .annotation import load_gene_sets as load_gene_sets
from .annotation import load_targets as load_targets
from .mirbase import load_mirbase as load_mirbase
from .simulate import simulate_cohort as simulate_cohort
