"""What the names in a table's margins tell of its rows and columns. Each pattern matches a whole cell."""

import re
from collections.abc import Collection
from functools import lru_cache
from itertools import islice

from mirlib.io.numbers import matches


def _with_word(words: str) -> str:
    """A pattern for any text in which one of these words stands apart."""
    return rf"(?is)(.*[^a-z\d])?({words})([^a-z\d].*)?"


_END = r"([ _.-]?(ids?|identifier|names?|no\.?|nr\.?|num|number|(bar)?code|#|symbol|ref))?"

MIRNA = (
    r"(?i)(.*[^a-z])?(hsa)?((mi[_ ]?r|micro-?rna|mirna)[^a-z0-9]?(sim)?\d|(mir)?let[^a-z0-9]?7|mimat\d{7}|mi\d{7}).*"
)
# Samples may be called MIR001, and so may a gene, but never hsa-miR-1.
SPELT_OUT_MIRNA = r"(?i)(.*[^a-z])?(hsa[^a-z]?(mir|let)|mir-|let-7|(?-i:miR)[ _.]?\d).*"
ARRAY_PROBE = r"(?i).+_(at|st)|ilmn_\d+|a_\d+_p\d+"
PCR_ASSAY = r"(?i).*(mir|let).*[-_.]\d{6,7}([-_.](mir|a|b))?|x?\d{6}[-_.][a-z].*|unisp.*|(mamm)?u6.*|rnu(6b|4[48]).*"
FEATURE = rf"{MIRNA}|{ARRAY_PROBE}|ens[a-z]*[gt]\d{{9,}}.*"
# What else is measured beside miRNAs: novel ones by name, locus or sequence, and other small RNAs.
SMALL_RNA = (
    rf"{FEATURE}|.+[-_.]mir(plus)?[-_.].+|.*\d.*[-_.]mir|(.*[^a-z])?((novel|candidate|new|predicted)([^a-z].*)?\d"
    r"|(snor?[ad]?|scarna|trf|tsrna|pir(na)?|rny|trna|hbii|aca|lin|lsy|solexa|mirplus-\w)([^a-z](\w{3}[^a-z])?)?\d|bantam).*"
    r"|(chr)?(\d\d?|[xy]|mt?)[_:]\d{2,}.*|(chr|scaffold|n[ctw]_).*\d[_:]\d+.*|pc-[35]p-\d.*|hs_\d.*|[acgtu]{16,}"
    r"|(trf|trna|tirna|[a-z]{3}_pir)[-_].*|.*chr\w+_\d+.*|[a-z]+\d{4,}(\.\d)?_\d+|(.*-)?m\d{4}.*|y_rna.*"
    r"|(vtrna|rn7s[kl]|urs0)\d.*|mir-[a-z]{1,4}\d.*"
)
# A gene symbol has no small letters, but for those of C1orf43, 5S_rRNA or a clone's name.
GENE_SYMBOL = r"([^a-z ]|orf|[a-z]{1,3}RNA)+|\S+\d\.\d+|[A-Z\d_]+\.[a-z]?\d+[a-z]?|[A-Z]{2}[^ _]*\d[^ _]*|[^ ]+_SRP"
# No clinical number is named like these.
IDENTIFIER = rf"{SMALL_RNA}|\S*(\d{{5}}|\|\d)\S*"
# Words, as in `hormone_therapy` or `CELLULARITY`. A gene's name is shorter, or has a number.
WORDS = r"(?i)\D*([a-z]{9}|[a-z]{3}[ _.]+[a-z]{4}|[a-z]{4}[ _.]+(?-i:[a-z]{3})|[ (?%])\D*"
CONTROL_PROBE = r"(?i)(neg_|pos_)?ctrl_(ant|pos)\d|affx-.*"
RAW_FILE = r"(?i).+\.(bam|sam|cram|rcc|cel|f(ast)?q)(\.gz)?"
PUBLIC_SAMPLE = rf"{RAW_FILE}|(gsm|[sed]rr)\d+([-_. ].*)?|(tcga|target|gtex)[-._].+|sample[ _.-]?\w+"
# What a second sample of one person adds to the first one's id. The braces stand for that id.
SECOND_SAMPLE = r"(?i).*(pre|post|before|after|rep|normal|tumou?r|treated).*|.*\d|[\W_]*\w{0,2}[\W_]*\{\}[\W_]*\w{0,2}"
# What TCGAbiolinks writes before a barcode.
TCGA_UNIT = r"^(read_count|reads_per_million_miRNA_mapped)_"
BLANK = r"(?i)(ntc|nrt|no[ _-]?(rt|template)|water|h2o|blank)([^a-z].*)?|- ?rt|rt ?-"
DATE = (
    r"(?i)\d{1,2}[-. ]+(jan|feb|m[aä]r|mrz|apr|sept?|o[ck]t|nov|de[cz])(-\d+)?|(mar|sep|oct|dec)-\d\d"
    r"|\d{4}-\d\d-\d\d.*|\d\d?[./]\d\d?[./]\d{2,4}"
)

SAMPLE_HEADER = rf"(?i)(sample|specimen|barcode|library|run|geo_accession)s?{_END}"
PATIENT_HEADER = (
    rf"(?i)(.*[ _])?(patient|subject|donor|participant|individual|person|animal|mouse){_END}"
    r"|(case|pat|pt|p|u?subj|record)[ _.-]?id"
)
FEATURE_HEADER = (
    rf"(?i)#?(mirna|mir|microrna|gene|probe([ _]?set)?|feature|target|detector|assay)s?{_END}|id_ref|symbol"
)
LABEL_HEADER = r"(?i)label|class|diagnosis|condition|(sample )?group|disease([ _.]stat(e|us))?|status|phenotype|outcome"
ISOMIR_HEADER = r"(?i).*(sequence|isomir|isoform|variant).*|(.*[ _.])?seq|read|tag|uid"
WELL = r"(?i)well( position)?|pos(ition)?"
ROW_NUMBER = r"(?i)|unnamed: 0|\.\.\.1|index|#|no\.?|nr\.?|row|number"
BATCH = _with_word(
    r"(batch|lane|plate|run|chip|slide|array|card|cartridge|flow ?cell|pool|lot|box|rack|site|cent(er|re)|hospital"
    r"|cohort|ward|operator|machine|instrument|extraction|date|day|week|month|year|time)(s|id|no)?"
)
CLINICAL = _with_word(
    r"age|sex|gender|male|female|bmi|weight|height|stage|grade|smok\w*|race|status|event|surviv\w*|os|pfs|dfs|rfs|dss"
    r"|pfi|dfi|relapsed?|recurrence|metastasis|death|dead|died|alive|censor\w*|respon\w+|outcome|treatment|score|size"
    r"|psa|cea|ldh|wbc|rin|cancer|tumou?r|disease|diagnosis|case|control|label|class|group|type|subtype|purity"
    r"|futime|fustat|risk|dmfs|ttp|fu|umap|tsne|sbp|hdl|ldl|nlr|mmse|ca.?19.?9|ca.?125|ca.?15.3|ki.?67|pam50|hba1c"
    r"|ecog|kps|npi|tmb|gleason|\w+_mut|mutation"
)
NOT_A_GENE = (
    rf"{CLINICAL}|{BATCH}|{LABEL_HEADER}|{PATIENT_HEADER}|{SAMPLE_HEADER}|{ROW_NUMBER}|id|y|target|\D*cluster|pc\d\d?"
)
SUMMARY = (
    r"(?i)(grand |sub|row ?|geo ?)?(totals?|sum|mean|average|median|stdev)([ _](mapped )?(reads|counts?))?:?|__\w+"
    r"|n_(unmapped|multimapping|nofeature|ambiguous)|\*"
)
# What people work out below their samples.
FOOTER = (
    r"(?i)(min|max|std|st\w*.?dev\w*|sd|sem|%?cv|p.?val\w*|t.?test|fold|auc)([^a-z\d]\D*)?"
    r"|(.*[ _])?(mean|average|median)([ _(].*)?"
)
# Worked out from a miRNA's value, and named after it.
DERIVED = _with_word(
    r"fold|fc|ratio|score|high|low|status|group|cut-?off|positive|rank|\w+ile|sd|sem?|d+c[tq]|δ+c[tq]|delta|rq|norm\w*"
    r"|log\d*|rel|relative|cat|z|signature"
)

# The ways in which one sample may be given, the most wanted first. The empty entry is the bare id.
UNITS = [
    r"umis?",
    r"raw|(?:(?:read|total|est|expected|num)[ _.-]?)?(?:counts?|reads)|expressed",
    r"",
    r"c[tqp]|(?:avg[ _.])?signal|intensity",
    r"norm(?:ali[sz]ed)?|[rct]pm|[fr]pkm|log\d*|(?:delta[ _.]?|[dδ∆]+)c[tq]|rq|scaled|vst|rlog|tmm|percent|unique"
    r"|expression|expr|values?",
]
UNIT = "|".join(filter(None, UNITS))
_UNIT_IN_HEADING = re.compile(rf"(?<![a-z\d])(?:{UNIT})(?![a-z\d])", re.IGNORECASE)
_STATISTIC = (
    r"means?|avg|ave|average|median|std(d?ev|err)?|fold|(log\d* ?)?fc|lfc|ratio|([pq]|adj p) ?val(ue)?|p ?adj|fdr"
    r"|detection|calls|flags?|quality|n?beads|narrays|score|error|conf (lo|hi)|detected|offset"
    r"|coef(ficient)?|auc|deviation|t test|iqr|cor(r|relation)?"
)
_MEASURE_WORD = (
    rf"{UNIT}|{_STATISTIC}|read|unique|total|sum|multi ?map(ped)?|adj(usted)?|mapped|mature|star|loop|barcode|lib|of"
    r"|per|million|mi ?rna|micro ?rna|gene|probe|assay|transcript|entrez|set|id|num(ber)?|no|nr|rank|index|row"
    r"|col(umn)?|meta|block|well|pos(ition)?|card|plate|chr(om(osome)?)?|start|end|stop|strand|len(gth)?|width|gc|content"
    r"|min|max|sem?|cv|var(iance)?|conf(idence)?|colou?r|standard|concentration|efficiency|tm\d?|threshold"
    r"|samples|above|control type|taxon|order|exact|coverage|pct|prob|eff(ective)?|[rc]pm\w+"
)
# The next five are tried on headings that `worded` has split. A number at the end marks a sample: `FC 1`.
MEASURE = (
    rf"(({_MEASURE_WORD})( |$))+|(.* )?({_STATISTIC})( .*[a-z]\d*)?|(.* )?(p ?val(ue)?|fold change|log\d* ?fc) .*"
    r"|.+ (vs|versus) [a-z].*|.* id|([a-z]+ )*(length|start|end|coordinates?|position)( [a-z]{2,})*"
)
# One such word is enough in a heading that is not numbered as samples are.
MEASURE_AMONG_SAMPLES = (
    r"([a-z]+ )*(counts?|reads|[rct]pm|total|sum|number|size|rank|index"
    r"|abundance|freq(uency)?|percent(age)?|mapp(ed|ing)|copies|level)( [a-z]{2,})*|(mean|average|median) .*"
)
# What heads the values in the table of a single sample.
LONE_VALUE = rf"(({UNIT}|read|tags?|freq(uency)?|copies|copy number)( |$))+"
# What only a table of results has.
COMPARISON = r"(.* )?(fold|(log\d* ?)?fc|lfc|padj|p adj|fdr|q ?val(ue)?)( .*)?|(adj )?p ?val(ue|or)?( .*)?"
# Short names of statistics that also name samples (SD is stable disease), so they count only beside other statistics.
SHORT_STATISTIC = r"t|b|f|z|p|lr|stat|(hr|or|ci|pct)( .*)?|(.* )?(sd|sem?)"


@lru_cache(maxsize=2**12, typed=True)
def means(name: object, pattern: str) -> bool:
    return bool(matches([str(name)], f"(?i){pattern}")[0])


def worded(heading: str) -> str:
    """A heading as small words: `log2FoldChange` is `log2 fold change`. An arm or a genome is no part of it."""
    heading = re.sub(r"(?<![^\W_])([35][p']|hg19|hg38)(?![a-z\d])", " ", heading)
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z\d])(?=[A-Z]([a-zA-Z]|$))", " ", heading))).lower()


def without_unit(heading: str) -> str:
    return _UNIT_IN_HEADING.sub("", heading).strip(" _.-:()[]")


def unit_rank(heading: str) -> int:
    """The place in `UNITS` of the least wanted unit in a heading: `normalized counts` are not counts."""
    units = _UNIT_IN_HEADING.findall(heading) or [""]
    return max(rank for rank, pattern in enumerate(UNITS) for unit in units if re.fullmatch(pattern, unit.lower()))


def are_mirnas(names: Collection[str]) -> bool:
    """Whether these name miRNAs, perhaps among clinical numbers. A table of genes has a few, such as MIR21."""
    is_short_list = len(names) < 100 and matches(names, SPELT_OUT_MIRNA).any()
    return bool(is_short_list or matches(names, MIRNA).sum() >= 0.2 * len(names))


def n_stems(names: Collection[str]) -> int:
    return len({re.sub(r"\d+", "", name) for name in names})


def are_symbols(names: Collection[str]) -> bool:
    first = [*islice(names, 99)]
    return bool(n_stems(first) > max(5, len(first) / 2) and matches(first, r"[A-Z][A-Z\d-]{2,9}").mean() > 0.6)


@lru_cache(maxsize=2**16, typed=True)
def loose(name: object) -> str:
    """A name without its case, and with any run of punctuation or spaces alike, as R's `make.names` leaves it."""
    return re.sub(r"[\s._\u2010-\u2015-]+", " ", str(name)).strip().casefold()
