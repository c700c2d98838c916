from .classes import choose_classes as choose_classes
from .confounding import confounders as confounders
from .differential import differential_expression as differential_expression
