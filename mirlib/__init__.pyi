from . import classify as classify
from . import datasets as datasets
from . import evaluate as evaluate
from . import integrate as integrate
from . import models as models
from . import plots as plots
from . import preprocess as preprocess
from . import select as select
from . import stats as stats
from .cohort import Cohort as Cohort
from .datasets.user import load_cohort as load_cohort
from .errors import InputError as InputError
from .errors import MirlibError as MirlibError
from .report.panel_text import write_up as write_up
from .report.run import Run as Run
from .report.verdict import panel_verdict as panel_verdict

__version__: str
