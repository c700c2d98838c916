"""What the names in a table's margins tell of its rows and columns. Each pattern matches a whole cell."""

import re
from collections.abc import Collection

_END = r"([ _.-]?(ids?|names?|no\.?|nr\.?|num|number|code|#|symbol|ref))?"

MIRNA = r"(?i)(.*[^a-z])?(hsa)?((mir|micro-?rna|mirna)[^a-z0-9]?(sim)?\d|let[^a-z0-9]?7|mimat\d{7}|mi\d{7}).*"
FEATURE = rf"{MIRNA}|ens[a-z]*[gt]\d{{9,}}.*|.+_(at|st)|ilmn_\d+|a_\d+_p\d+"
# Whole words with a number, for `maternal_age` and `RNA_ng` describe the samples.
SMALL_RNA = (
    rf"{MIRNA}|.+-mir-.+|(.*[^a-z])?((novel|candidate)([^a-z].*)?\d|(snor?[ad]?|trf|pir|pirna|rny|trna)[^a-z]?\d).*"
)
# Samples may be called MIR001, but never hsa-miR-1.
SPELT_OUT_MIRNA = r"(?i)(.*[^a-z])?(hsa[^a-z]?(mir|let)|mir-|let-7).*"
PCR_ASSAY = r"(?i).*[-_.]\d{6,7}([-_.]mir)?|unisp.*|(mamm)?u6.*|rnu(6b|4[48]).*"
PUBLIC_SAMPLE = r"(?i)(gsm|[sed]rr)\d+|(tcga|target|gtex)[-._].+|sample[ _.-]?\w+"
DATE = (
    r"(?i)\d{1,2}[-. ]+(jan|feb|m[aä]r|mrz|apr|sept?|o[ck]t|nov|de[cz])(-\d+)?|(mar|sep|oct|dec)-\d\d|\d{4}-\d\d-\d\d.*"
)

SAMPLE_HEADER = rf"(?i)(sample|specimen|barcode|library|run|geo_accession)s?{_END}"
PATIENT_HEADER = (
    rf"(?i)(.*[ _])?(patient|subject|donor|participant|individual|person|animal|mouse){_END}"
    r"|(case|pat|pt|p|u?subj)[ _.-]?id"
)
FEATURE_HEADER = rf"(?i)#?(mirna|mir|microrna|gene|probe|feature|target|detector|assay)s?{_END}|id_ref"
LABEL_HEADER = r"(?i)label|class|diagnosis|condition|(sample )?group|disease([ _.]stat(e|us))?|status|phenotype|outcome"
CT_HEADER = r"(?i)(raw )?(ct|cq|cp|crt|cт)([ _]?value)?"
VALUE_HEADER = rf"{CT_HEADER}|(read_?|raw_?)?counts?|reads|value|expression|signal|intensity|rpm|cpm|(ct|cq) mean"

ROW_NUMBER = r"(?i)|unnamed: 0|index|#|no\.?|nr\.?|row"
# Numbers that describe a sample, and would leak into a panel if they were read as a miRNA.
CLINICAL = (
    rf"{LABEL_HEADER}|{PATIENT_HEADER}|{SAMPLE_HEADER}|id|y|target|age|sex|gender|batch|bmi|stage|grade|plate|time"
)
# Numbers that describe a feature, or that were worked out from the measurements.
SUMMARY = (
    r"(?i)(grand |sub|row ?)?(totals?|sum|mean|average|median)( reads| counts?)?:?|__\w+"
    r"|n_(unmapped|multimapping|nofeature|ambiguous)"
)
ABOUT_FEATURE = (
    rf"{SUMMARY}|{FEATURE_HEADER}|(.*[ _])?id|rank"
    r"|chr|chrom(osome)?|start|end|stop|(gene[ _]?)?length|entrez.*|read_count|.*\(norm\)"
    r"|.*p[-_. ]?val(ue)?([._ ]?\d+)?|padj|fdr|basemean|log2?[ _]?(fc|fold.*)|fold[ _.]?change|stdev"
)


def means(name: object, pattern: str) -> bool:
    return re.fullmatch("(?i)" + pattern.replace("(?i)", ""), str(name), re.DOTALL) is not None


def are_mirnas(names: Collection[str]) -> bool:
    """Whether these are a table of miRNAs' names. A table of genes has a few, such as MIR21."""
    pattern = re.compile(MIRNA, re.DOTALL)
    return sum(pattern.fullmatch(name) is not None for name in names) >= 0.2 * len(names)


def loose(name: object) -> str:
    """A name without its case, and with any run of punctuation or spaces alike, as R's `make.names` leaves it."""
    return re.sub(r"[\s._\u2010-\u2015-]+", " ", str(name)).strip().casefold()
