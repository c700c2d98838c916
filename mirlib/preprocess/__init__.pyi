from .scales import log_expression as log_expression
from .scales import to_rpm as to_rpm
from .scales import zscore_samples as zscore_samples
