from .held_out import HeldOut as HeldOut
from .held_out import cross_predict as cross_predict
from .metrics import auc as auc
from .search.study import design_study as design_study
from .splits import share_splits as share_splits
from .splits import site_folds as site_folds
from .splits import stratified_folds as stratified_folds
