from .detector import CompressedSensingDetector as CompressedSensingDetector
from .lasso import LassoClassifier as LassoClassifier
from .multiclass_svm import LinearSVM as LinearSVM
from .pca_lda import PCALDA as PCALDA
from .radial_svm import RadialSVM as RadialSVM
