from .lasso import LassoClassifier as LassoClassifier
from .pca_lda import PCALDA as PCALDA
from .radial_svm import RadialSVM as RadialSVM
