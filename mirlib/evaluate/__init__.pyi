from .metrics import auc as auc
from .splits import share_splits as share_splits
from .splits import stratified_folds as stratified_folds
