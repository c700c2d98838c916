"""What the tissue model's labels mean: a TCGA code is a cancer, `normal <organ>` a tissue, and all else a material."""

import numpy as np
from numpy.typing import ArrayLike

# Each project's disease, and the organ that it arises in.
PROJECTS = {
    "ACC": ("adrenocortical carcinoma", "adrenal"),
    "BLCA": ("bladder urothelial carcinoma", "bladder"),
    "BRCA": ("breast carcinoma", "breast"),
    "CESC": ("cervical carcinoma", "cervix"),
    "CHOL": ("cholangiocarcinoma", "liver"),
    "COAD": ("colon adenocarcinoma", "colorectum"),
    "DLBC": ("diffuse large B-cell lymphoma", "lymph node"),
    "ESCA": ("oesophageal carcinoma", "oesophagus"),
    "GBM": ("glioblastoma", "brain"),
    "HNSC": ("head and neck squamous carcinoma", "head and neck"),
    "KICH": ("chromophobe kidney carcinoma", "kidney"),
    "KIRC": ("clear cell kidney carcinoma", "kidney"),
    "KIRP": ("papillary kidney carcinoma", "kidney"),
    "LAML": ("acute myeloid leukaemia", "blood"),
    "LGG": ("lower grade glioma", "brain"),
    "LIHC": ("hepatocellular carcinoma", "liver"),
    "LUAD": ("lung adenocarcinoma", "lung"),
    "LUSC": ("lung squamous carcinoma", "lung"),
    "MESO": ("mesothelioma", "pleura"),
    "OV": ("ovarian serous carcinoma", "ovary"),
    "PAAD": ("pancreatic adenocarcinoma", "pancreas"),
    "PCPG": ("phaeochromocytoma or paraganglioma", "adrenal"),
    "PRAD": ("prostate adenocarcinoma", "prostate"),
    "READ": ("rectal adenocarcinoma", "colorectum"),
    "SARC": ("sarcoma", "soft tissue"),
    "SKCM": ("cutaneous melanoma", "skin"),
    "STAD": ("stomach adenocarcinoma", "stomach"),
    "TGCT": ("testicular germ cell tumour", "testis"),
    "THCA": ("thyroid carcinoma", "thyroid"),
    "THYM": ("thymoma", "thymus"),
    "UCEC": ("endometrial carcinoma", "uterus"),
    "UCS": ("uterine carcinosarcoma", "uterus"),
    "UVM": ("uveal melanoma", "eye"),
}
CANCERS = PROJECTS | {"COAD/READ": ("colorectal adenocarcinoma", "colorectum")}
NORMAL = "normal "
# Materials in which no pathologist confirms a tumour.
PLASMA, BLOOD, SPERM = FLUIDS = ("plasma or platelets", "whole blood or red cells", "sperm")


def is_tissue(labels: ArrayLike) -> np.ndarray:
    return np.isin(labels, list(CANCERS)) | np.char.startswith(np.asarray(labels, str), NORMAL)


def origin_of(label: str) -> str:
    """The organ of a cancer or a normal tissue. A material is its own origin."""
    return CANCERS[label][1] if label in CANCERS else label.removeprefix(NORMAL)
