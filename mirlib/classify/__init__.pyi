from .pca_lda import PCALDA as PCALDA
