from .gaps import without_gaps as without_gaps
from .reference import ReferenceNormalizer as ReferenceNormalizer
from .scales import log_expression as log_expression
from .scales import to_rpm as to_rpm
from .scales import zscore_samples as zscore_samples
