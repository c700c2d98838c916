from . import blood as blood
from . import gbm as gbm
from . import pancreas as pancreas
from . import tcga as tcga
from .mirbase import load_mirbase as load_mirbase
from .simulate import simulate_cohort as simulate_cohort
