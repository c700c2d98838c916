"""Tools' formats. The files in `cases` and the layouts below hold simulated values."""

import bz2
import gzip
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from mirlib.datasets import user
from mirlib.datasets.user import load_cohort
from mirlib.errors import InputError
from mirlib.names import HISTORY_COLUMNS, MirBase, control_kind

CASES = Path(__file__).parent / "cases"
EXPECTED = pd.read_csv(CASES / "expected.tsv", sep="\t").set_index("file")
A, B = "hsa-miR-21-5p", "hsa-miR-16-5p"


@pytest.fixture(autouse=True)
def mirbase(monkeypatch):
    """The array's 130 human probes come first in its file."""
    probes = pd.Series((CASES / "affymetrix4_series_matrix.txt").read_text().split('"')).str.extract(r"(MIMAT\d+)")[0]
    human = dict.fromkeys(probes.dropna()[:130], "hsa-miR-x") | {"MIMAT0000076": A, "MIMAT0000069": B}
    rows = [("v22", "MI0000001", "hsa-mir-x", accession, name) for accession, name in human.items()]
    monkeypatch.setattr(user, "load_mirbase", lambda **_: MirBase(pd.DataFrame(rows, columns=HISTORY_COLUMNS)))


@pytest.fixture
def write(tmp_path):
    def write(text, name="S1.txt"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text.replace("@A", A).replace("@B", B).replace("¦", "\t"))
        return tmp_path / name

    return write


@pytest.mark.parametrize("file", EXPECTED.index)
def test_each_case(file):
    if file.endswith(".h5ad"):
        pytest.importorskip("h5py")
    expected, cohort = EXPECTED.loc[file], load_cohort(CASES / file)
    assert (*cohort.values.shape, cohort.scale) == (expected.n_samples, expected.n_features, expected.scale)
    assert cohort.provenance.notes[0].startswith(f"The format is {expected.format}")
    sample = cohort.values.index[0] if expected["sample"] == "*" else expected["sample"]
    (feature,) = MirBase().find(expected.feature, cohort.values.columns)
    assert cohort.values.loc[sample, feature] == pytest.approx(expected.value)


def test_a_series_that_a_spreadsheet_spoilt_is_refused():
    with pytest.raises(InputError, match="spreadsheet"):
        load_cohort(CASES / "spreadsheet_mangled_series_matrix.txt")


# Each layout holds A = 300 and B = 20 for S1, and A = 500 and B = 7 for S2 if it has two samples.
COUNTS = {
    "miRDeep2": "#miRNA¦read_count¦precursor\n@A¦300¦hsa-mir-21\n@B¦19¦hsa-mir-16-1\n@B¦20¦hsa-mir-16-2\n",
    "mirtop": "UID¦Read¦miRNA¦Variant¦iso_5p¦iso_snp_nt¦S1¦S2¦\nu1¦AC¦@A¦NA¦0¦0¦200¦400¦\n"
    "u2¦AG¦@A¦iso_3p:-1¦-1¦0¦100¦100¦\n"
    "u3¦AT¦@B¦NA¦0¦0¦20¦7¦\nu3¦AT¦@B¦NA¦0¦0¦20¦7¦\n",
    "miRge3": "Sequence,annotFlag,exact miRNA,hairpin miRNA,rRNA,isomiR miRNA,S1,S2\nAC,1,@A,,,,200,400\n"
    "AG,1,,,,@A,100,100\nAT,1,@B,,,,20,7\nTT,1,,,18S,,9,9\n",
    "sRNAbench": "name¦unique reads¦read count¦read count (mult. map. adj.)¦RPM (lib)\n"
    "@A¦4¦300¦300¦9.5\n@B¦2¦20¦10¦1.5\n",
    "sRNAbench, by single assignment": "name¦unique reads¦read count (SA)¦read count (MA)¦RPM (lib)\n"
    "@A¦4¦300¦300¦9.5\n@B¦2¦20¦31¦1.5\n",
    "sRNAbench's isomiRs": "sequence¦matureName¦readCount¦RPMlib¦RPMtotal\nAC¦@A¦200¦7.5¦5.5\nAG¦@A¦100¦3.5¦2.5\n"
    "AT¦@B¦20¦0.5¦0.1\n",
    "mirtop's raw data": "seq¦mir¦mism¦add¦t5¦t3¦S1¦S2\nAC¦@A¦0¦A¦0¦0¦200¦400\nAG¦@A¦2GC¦0¦0¦t¦100¦100\n"
    "AT¦@B¦0¦0¦0¦0¦20¦7\n",
    "a measure that one word gives away": "miRNA,start_coordinate,S1,S2,CROSS_MAPPING_COUNTS\n@A,91,300,500,0\n"
    "@B,17,20,7,3\n",
    "mirtop, with a read split over lines": "UID¦miRNA¦Variant¦iso_3p_nt¦S1¦S2\nu1¦@A¦v¦a¦300¦0\nu1¦@A¦v¦c¦0¦500\n"
    "u2¦@B¦NA¦0¦20¦7\n",
    "mirtop, with its samples in one pair of quotes": 'UID¦miRNA¦Variant¦"S1¦S2"\nu1¦@A¦v¦"300¦500"\nu2¦@B¦NA¦"20¦7"\n',
    "featureCounts, a line for each locus": "Geneid¦Chr¦Start¦End¦Strand¦Length¦S1\n@A¦1¦5¦26¦+¦22¦300\n"
    "@B¦2¦5¦26¦+¦22¦20\n@B¦3¦5¦26¦+¦22¦0\n",
    "R's row numbers, sorted by a test": '"","Gene","padj","S1","S2"\n"97","@A",0.1,300,500\n"12","@B",0.2,20,7\n',
    "mirtop, tidied": "Read¦miRNA¦Variant¦Iso 5p¦S1¦S2\nAC¦@A¦v¦-1¦300¦500\nAT¦@B¦NA¦0¦20¦7\n",
    "one sample's isomiRs and their places": "read_id¦count¦seq_start¦seq_end¦mir_name¦isomir_name\n"
    "r7¦200¦6¦27¦@A¦a\nr5¦100¦7¦27¦@A¦b\nr2¦20¦6¦28¦@B¦a\n",
    "distinct reads beside all reads": "name¦unique reads S1¦S1\n@A¦9¦300\n@B¦4¦20\n",
    "DESeq's means": "id,baseMeanA,baseMeanB,S1,S2\n@A,1.5,2.5,300,500\n@B,0.5,3.5,20,7\n",
    "a comparison": "miRNA,S1,S2,Fold-Change (Group 1 vs. Group 2)\n@A,300,500,2\n@B,20,7,-3\n",
    "Firehose": "Hybridization REF¦S1¦S1¦S2¦S2\nmiRNA_ID¦read_count¦cross-mapped¦read_count¦cross-mapped\n"
    "@A¦300¦N¦500¦N\n@B¦20¦Y¦7¦Y\n",
    "TCGAbiolinks isoforms": "miRNA_ID,isoform_coords,read_count,cross-mapped,miRNA_region,barcode\n"
    'a,1,200,N,"mature,MIMAT0000076",S1\na,2,100,N,"mature,MIMAT0000076",S1\na,3,9,N,precursor,S1\n'
    'b,4,20,N,"mature,MIMAT0000069",S1\na,1,500,N,"mature,MIMAT0000076",S2\nb,4,7,N,"mature,MIMAT0000069",S2\n',
    "nSolver": "Probe Name,Annotation,Accession #,NS Probe ID,Class Name,% Samples above Threshold,Positive Flag,"
    "Avg Count,Min Count,%CV,StdDev of Counts,S1,S2\nSample ID,,,,,,,,,,,a,b\n"
    "@A,,MIMAT0000076,x:0,Endogenous1,100,0,400,300,3,9,300,500\n@B,,MIMAT0000069,y:0,Endogenous2,50,0,13,7,3,9,20,7\n"
    "PGK1,,NM_1,z:5,Housekeeping,100,0,9,9,0,0,9,9\n",
    "Agilent": "TYPE¦text¦text¦text¦text¦text¦text\nFEPARAMS¦Protocol_Name¦a¦b¦c¦d¦e\nDATA¦miRNA¦1¦2¦3¦4¦5\n*\n"
    "TYPE¦integer¦integer¦text¦text¦float¦float\n"
    "FEATURES¦FeatureNum¦ControlType¦ProbeName¦SystematicName¦gProcessedSignal¦gTotalGeneSignal\n"
    "DATA¦1¦1¦miRNABrightCorner30¦miRNABrightCorner30¦9¦9\nDATA¦2¦0¦A_25_P1¦@A¦14.5¦300\nDATA¦3¦0¦A_25_P2¦@A¦19¦300\n"
    "DATA¦4¦0¦A_25_P3¦@B¦2¦20\nDATA¦5¦0¦A_25_P4¦ebv-miR-BART1-5p¦2¦0.1\n",
    "isomiRs": "miRNA,sequence,length,S1,S2\n@A,ACG,22,200,400\n@A,ACGT,23,100,100\n@B,TTG,22,20,7\n",
    "isomiRs, long": "sample,miRNA,isomiR,count\nS1,@A,a,200\nS1,@A,b,100\nS1,@B,c,20\nS2,@A,a,500\nS2,@B,c,7\n",
    "a precursor a line": "Precursor,Mature,S1,S2\nhsa-mir-21,@A,300,500\nhsa-mir-16-1,@B,20,7\nhsa-mir-16-2,@B,20,7\n",
    "measures": "miRNA¦readCount¦Quality¦GC content\n@A¦300¦31¦40\n@B¦20¦35¦50\n",
    "limma": "ID,logFC,AveExpr,t,P.Value,adj.P.Val,B,S1,S2\n@A,1.5,3,2,0.1,0.2,-1,300,500\n@B,1,3,2,0.1,0.2,-1,20,7\n",
    "means of classes": "miRNA,S1,S2,Mean Group 1,case SD,log2FC\n@A,300,500,400,9,1\n@B,20,7,13,2,1\n",
    "suffixes": "miRNA,S1_norm,S1_raw,S2_norm,S2_raw\n@A,1.5,300,2.5,500\n@B,0.5,20,0.1,7\n",
    "prefixes": "miRNA,S1,S2,RPM_S1,RPM_S2\n@A,300,500,1.5,2.5\n@B,20,7,0.5,0.1\n",
    "Illumina": "ID_REF¦S1¦Detection Pval¦S2¦Detection Pval\n@A¦300¦0¦500¦0\n@B¦20¦0.1¦7¦0.4\n",
    "R's row numbers": '"","X","miRNA","S1","S2"\n"1",1,"@A",300,500\n"2",2,"@B",20,7\n',
    "CLC": "Feature ID¦Expression values¦Exact mature¦Unique exact mature\n@A¦300¦200¦9\n@B¦20¦10¦4\n",
    "signal and error": "name¦S1¦S1_Error¦S1_IsDetected¦S2¦S2_Error\n@A¦300¦9¦1¦500¦8\n@B¦20¦2¦0¦7¦3\n",
    "ddPCR": "Well,Sample description 1,Target,Conc(copies/µL),Status,Positives\nA01,S1,@A,300,OK,900\n"
    "A01,S1,@B,20,OK,70\nB01,NTC,@A,1,OK,3\n",
    "nSolver's collector, which writes no header": "File Name,,,S1,S2\nFOV Count,,,280,280\n"
    "Positive,POS_A,ERCC_1,9,9\nEndogenous1,@A,MIMAT0000076,300,500\nEndogenous2,@B,MIMAT0000069,20,7\n",
    "the collector's one lane": "File name,,,S1\nFOV Count,,,280\nCode Class,Name,Accession,\n"
    "Endogenous1,@A,n,300\nEndogenous1,@B,n,20\n",
    "lines without names": "name,S1,S2\n@A,300,500\nNA,1,2\n@B,20,7\nNA,3,4\n",
    "the places of arms": "name,5p start,3p end (human),hg19_start,S1,S2\n@A,21,70,9,300,500\n@B,8,61,4,20,7\n",
    "one sample under nothing but units": "miRNA id¦Count¦TPM¦Sequence\n@A¦300¦9.5¦AC\n@B¦20¦0.5¦AG\n",
    "two blanks of one name": "Well,Sample,@A,@B\nA1,S1,300,20\nA2,S2,500,7\nA3,Water,1,0\nA4,Water,0,1\n",
    "an empty column beside a test": "Name,Alias,p-Value,S1,S2\n@A,,0.1,300,500\n@B,,0.2,20,7\n",
    "a share of the samples": "Name,Code.Class,% above background,S1,S2\n@A,Endogenous,100,300,500\n"
    "@B,Endogenous,50,20,7\n",
    "each sample's SD": "miRNA,S1,S1 SD,S2,S2_SD\n@A,300,1,500,2\n@B,20,3,7,1\n",
    "isomiRs under another heading": "miRNA,read_seq,S1\n@A,ACG,200\n@A,ACGT,100\n@B,TTG,20\n",
    "a blank": "miRNA,S1,S2,NTC,H2O_1,-RT\n@A,300,500,1,2,0\n@B,20,7,0,1,0\n",
}


@pytest.mark.parametrize("layout", COUNTS)
def test_layouts_of_counts(write, layout):
    found = load_cohort(write(COUNTS[layout])).values.to_dict("index")
    assert found in ({"S1": {A: 300, B: 20}}, {"S1": {A: 300, B: 20}, "S2": {A: 500, B: 7}})
    assert ("S2" in found) == ("S2" in COUNTS[layout])


# In each, S1 has A = 25 and an undetected B. S2 has A = 30, and its B was omitted or never run.
WELLS = {
    "QuantStudio": "* Block Type = 384-Well Block\n\n[Sample Setup]\nWell¦Sample Name¦Target Name¦Task\n"
    "1¦S1¦@A¦UNKNOWN\n"
    "[Results]\nWell¦Well Position¦Omit¦Sample Name¦Target Name¦Task¦Cт¦Ct Mean\n1¦A1¦false¦S1¦@A¦UNKNOWN¦24¦25\n"
    "2¦A2¦false¦S1¦@A¦UNKNOWN¦26¦25\n3¦A3¦false¦S1¦@B¦UNKNOWN¦Undetermined\n4¦A4¦false¦S2¦@A¦UNKNOWN¦30¦30\n"
    "5¦A5¦true¦S2¦@B¦UNKNOWN¦12¦\n6¦A6¦false¦Std 1¦@A¦STANDARD¦9¦9\n7¦A7¦false\n\nAnalysis Type¦Singleplex\n"
    "[Melt Curve Raw Data]\nWell¦Well Position¦Reading¦Temperature¦Fluorescence¦Derivative¦X\n1¦A1¦1¦60¦3¦4¦5\n",
    "Bio-Rad CFX": ";Well;Fluor;Target;Content;Sample;Cq;Cq Mean\n;A01;SYBR;@A;Unkn-01;S1;25,0;25\n"
    ";A02;SYBR;@B;Unkn-02;S1;NaN;0\n;A03;SYBR;@A;Unkn;S2;30,00;30\n;A04;SYBR;@A;Neg Ctrl;S2;38,5;0\n",
    "SDS": "SDS 2.3 RQ Results¦1.2\nFilename¦a.sdm\n#  ¦Plate¦Pos¦Flag¦Sample¦Detector¦Task¦Ct¦Delta Ct¦RQ¦Omit\n"
    "1¦P¦A1¦Passed¦S1¦@A¦Target¦25¦¦1¦FALSE\n2¦P¦A2¦Flagged¦S1¦@B¦Target¦Undetermined¦¦¦FALSE\n"
    "3¦P¦A3¦Passed¦S2¦@A¦Target¦30¦¦1¦FALSE\n4¦P¦A4¦Passed¦S2¦@B¦Target¦9¦¦1¦TRUE\n"
    "Summary\n#¦Plate¦x¦y¦Sample¦Detector¦Task¦Avg Ct\n1¦P¦¦¦S2¦@B¦Target¦9\n",
    "Fluidigm BioMark": "Export Type,Table Results\n\nChamber,Sample,Sample,Sample,FAM-MGB,FAM-MGB,Ct,Ct,Ct\n"
    "ID,Name,Type,rConc,Name,Type,Value,Quality,Call\nS1-A1,S1,Unknown,1,@A,Test,25,1,Pass\n"
    "S1-A2,S1,Unknown,1,@B,Test,999,0,Fail\nS2-A1,S2,Unknown,1,@A,Test,30,1,Pass\nS3-A1,W,NTC,1,@A,Test,35,1,Pass\n"
    "S2-A2,S2,Unknown,1,@B,Test,4.1,0.2,Fail\nS2-A3,S2,Unknown,1,@A,Test,11,0.3,Fail\n",
    "QuantStudio, saved without its Cyrillic letter": "Well,Sample Name,Target Name,C?\n1,S1,@A,25\n2,S1,@B,40\n"
    "3,S2,@A,30\n",
    "a long table": "Well,Patient,miRNA,Cts\n,S1,@A,25\n,S1,@B,40\n,S2,@A,30\n",
    "a plain table": "Assay,S1,S2\n@A,25,30\n@B,Undetermined,\n",
}


@pytest.mark.parametrize("layout", WELLS)
def test_a_well_that_was_never_run_is_not_an_undetected_one(write, layout):
    cohort = load_cohort(write(WELLS[layout]))
    assert cohort.scale == "ct" and cohort.provenance.notes[0].startswith(f"The format is {layout.split(',')[0]}")
    pd.testing.assert_frame_equal(
        cohort.values, pd.DataFrame({A: [25.0, 30], B: np.nan}, ["S1", "S2"]), check_names=False
    )
    assert cohort.not_run.to_numpy().tolist() == [[False, False], [False, True]]


def test_a_long_table_under_unknown_headings_is_not_one_sample(write):
    with pytest.raises(InputError, match="a line for each sample and feature"):
        load_cohort(write("Wer,miRNA,Wert\na,@A,300\na,@B,20\nb,@A,500\nb,@B,7\n"))


def test_visits_are_not_averaged_as_replicates(write):
    with pytest.raises(InputError, match="differ in 'Visit'"):
        load_cohort(write("Patient,Visit,miRNA,Ct\nP1,1,@A,25\nP1,2,@A,28\n"))


@pytest.mark.parametrize(
    ("heading", "is_design"), [("Fluid", True), ("Day", True), ("Replicate", False), ("Plate", False)]
)
def test_an_unknown_column_that_splits_a_sample_is_not_averaged_over(write, heading, is_design):
    path = write(f"Sample,{heading},Target,Ct\nP1,1,@A,24\nP1,2,@A,26\nP1,1,@B,30\nP1,2,@B,30\nP2,1,@A,28\n")
    if is_design:
        with pytest.raises(InputError, match=f"differ in '{heading}'"):
            load_cohort(path)
    else:
        assert load_cohort(path).values.loc["P1"].tolist() == [25, 30]


def test_what_two_targets_share_in_a_well_does_not_split_the_sample(write):
    lines = "A1,P1,@A,300,901\nA1,P1,@B,20,901\nA2,P1,@A,500,877\nA2,P1,@B,30,877\n"
    assert load_cohort(write(f"Well,Sample,Target,Concentration,Droplets\n{lines}")).values.to_numpy().tolist() == [
        [400, 25]
    ]


def test_a_sign_in_the_headings_is_not_lost(write):
    assert load_cohort(write("miRNA,S1 dCt,S2 dCt\n@A,2.5,3.5\n@B,-1.5,4.5\n")).scale == "ct"
    with pytest.raises(InputError, match="in doubt"):
        load_cohort(write("miRNA,S1 -dCt,S2 -dCt\n@A,2.5,3.5\n@B,-1.5,4.5\n"))


def test_delta_ct_in_a_column_headed_ct_keeps_its_sign(write):
    cohort = load_cohort(write("Sample,Target,Ct\nS1,@A,-2.5\nS1,@B,0\n"))
    assert cohort.values.to_numpy().tolist() == [[-2.5, 0]]


def test_a_workbook_s_second_plate_does_not_go_missing(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        for sample in ("S1", "S2"):
            wells = pd.DataFrame({"Well": [1, 2], "Sample Name": sample, "Target Name": [A, B], "CT": [25.5, 30.5]})
            wells.to_excel(book, sheet_name=f"plate {sample}", index=False)
    with pytest.raises(InputError, match=r"Several sheets hold plates.*#plate S2"):
        load_cohort(tmp_path / "book.xlsx")
    assert list(load_cohort(f"{tmp_path / 'book.xlsx'}#plate S2").values.index) == ["S2"]


def test_default_names_on_several_plates_are_not_one_sample(write):
    for plate in "ab":
        path = write("Well,Sample Name,Target Name,CT\n1,Sample 1,@A,25\n2,Sample 2,@A,30\n", f"plates/{plate}.csv")
    with pytest.raises(InputError, match="default names"):
        load_cohort(path.parent)


def test_a_well_is_omitted_in_any_language(write):
    text = "Well;Omit;Sample Name;Target Name;CT\n1;VRAI;S1;@A;10\n2;FAUX;S1;@A;25\n3;;S1;@A;27\n4;Unchecked;S1;@A;26\n"
    assert load_cohort(write(text)).values.loc["S1", A] == 26


def test_a_sheet_joins_the_id_that_shares_its_heading(write):
    path = write("Sample ID,1,2,3\nSample Name,3,1,2\n@A,300,500,400\n@B,20,7,9\n")
    for heading, labels in (("Sample ID", "abc"), ("Sample Name", "cab")):
        assert "".join(load_cohort(path, pd.DataFrame({heading: [1, 2, 3], "label": list("abc")})).labels) == labels


def test_a_platform_may_be_the_only_sign_of_qpcr(write):
    text = (
        "^SERIES = GSE1\n^PLATFORM = GPL1\n!Platform_technology = RT-PCR\n^SAMPLE = GSM1\n!Sample_platform_id = GPL1\n"
        "!sample_table_begin\nID_REF¦VALUE\n@A¦-2.5\n@B¦4.5\n!sample_table_end\n"
    )
    with pytest.raises(InputError, match="in doubt"):
        load_cohort(write(text))


def test_a_line_of_accessions_holds_no_labels(write):
    head, body = "title,a,b,c\n", "ID_REF,GSM1,GSM2,GSM3\n@A,300,500,400\n@B,20,7,9\n"
    assert "label" not in load_cohort(write(head + body)).samples
    assert list(load_cohort(write(f"{head}label,x,y,x\n{body}")).labels) == list("xyx")


def test_a_folder_of_plates_is_merged_by_sample(write):
    write("Well,Sample Name,Target Name,CT\n1,S1,@A,25\n2,S2,@A,30\n", "plates/a.csv")
    folder = write("Well,Sample Name,Target Name,CT\n1,S1,@B,Undetermined\n", "plates/b.csv").parent
    cohort = load_cohort(folder)
    np.testing.assert_array_equal(cohort.values, [[25, np.nan], [30, np.nan]])
    assert cohort.not_run[B].tolist() == [False, True]


@pytest.mark.parametrize("packing", [None, "zip", "gztar"])
def test_a_file_for_each_sample_with_the_sheet_among_them(write, packing):
    write("@A¦300\n@B¦20\n__no_feature¦9\n", "run/P1.2_counts.txt")
    write("@A¦500\n__no_feature¦9\n", "run/P1.3_counts.txt")
    folder = write("sample,diagnosis\nP1.3,b\nP1.2,a\n", "run/sheet.csv").parent
    cohort = load_cohort(shutil.make_archive(folder, packing, folder) if packing else folder)
    assert cohort.values.to_numpy().tolist() == [[300, 20], [500, 0]]
    assert list(cohort.labels) == ["a", "b"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("b.txt", "miRNA,RPM\n@A,300.5\n@B,20.1\n"),
        ("a_hairpin.txt", "miRNA,count\nhsa-mir-21,300\nhsa-mir-16-1,20\n"),
        ("a_norm.txt", "miRNA,count\n@A,300.5\n@B,20.1\n"),
    ],
)
def test_files_of_two_kinds_are_not_joined_as_samples(write, name, text):
    write("miRNA,count\n@A,300\n@B,20\n", "run/a.txt")
    with pytest.raises(InputError, match="files of one kind"):
        load_cohort(write(text, f"run/{name}").parent)


def test_excerpt_folders_name_their_samples(write):
    for sample in ("S1", "S2"):
        path = write(
            (CASES / "readCounts_miRNAmature_sense.txt").read_text(), f"out/{sample}/readCounts_miRNAmature_sense.txt"
        )
        write("ReferenceID¦multimapAdjustedReadCount\ntRNA-1¦5\n", f"out/{sample}/readCounts_tRNA_sense.txt")
    assert load_cohort(path.parents[1]).values[A].to_dict() == {"S1": 191, "S2": 191}


def test_the_same_isomirs_of_every_mirna_are_no_samples(write):
    lines = "".join(f"u{n}{end},miR-{n},v,{end},{100 + n}\n" for n in range(12) for end in (0, -1))
    assert load_cohort(write(f"UID,miRNA,Variant,iso_3p,S1\n{lines}")).values.loc["S1", "miR-3"] == 206


def test_idxstats_gives_the_mapped_reads(write):
    folder = write("@A¦22¦300¦0\n@B¦21¦20¦0\n*¦0¦0¦900\n", "run/S1.idxstats").parent
    assert load_cohort(folder).values.to_dict("index") == {"S1": {A: 300, B: 20}}


def test_mirge3_s_whole_folder_gives_its_counts(write):
    write(COUNTS["miRge3"], "out/mapped.csv")
    write("miRNA,S1\n@A,937500.0\n@B,62500.0\n", "out/miR.RPM.csv")
    folder = write("miRNA,S1\n@A,299\n@B,20\n", "out/miR.Counts.csv").parent
    assert load_cohort(folder).values.to_dict("index") == {"S1": {A: 299, B: 20}}


def test_a_mirna_whose_only_read_counts_for_another_is_listed(write):
    cohort = load_cohort(write("UID¦miRNA¦Variant¦S1\nu1¦@A¦v¦300\nu1¦@B¦v¦300\n"))
    assert list(cohort.values) == [A] and f"for other miRNAs: {B}." in " ".join(cohort.provenance.notes)


def test_an_anndata_the_wrong_way_round_is_refused():
    with pytest.raises(InputError, match="Transpose"):
        load_cohort(SimpleNamespace(X=np.eye(2), obs=pd.DataFrame(index=[A, B]), var_names=["S1", "S2"]))


def test_rcc_files_join_a_sheet_by_either_id(tmp_path):
    for path in (CASES / "rcc_folder").iterdir():
        (tmp_path / f"run_{path.stem}_01.RCC.gz").write_bytes(gzip.compress(path.read_bytes()))
    for ids in ("S0{}", "run_S0{}_01.RCC"):
        sheet = pd.DataFrame({"sample": [ids.format(n) for n in range(6, 0, -1)], "label": list("aaabbb")})
        cohort = load_cohort(tmp_path, sheet, keep_controls=True)
        assert list(cohort.labels) == list("bbbaaa")
    kinds = pd.Series([control_kind(name) for name in cohort.values.columns]).value_counts().to_dict()
    assert kinds == {"technical": 6, "endogenous": 3, "spike-in": 1}
    (tmp_path / "cut.RCC").write_bytes((CASES / "S01.RCC").read_bytes()[:900])
    with pytest.raises(InputError, match="cut short"):
        load_cohort(tmp_path)


def test_affymetrix_keeps_the_human_probes(write):
    probes = ["hsa-miR-21_st", "hsa-let-7a_st", "hsa-miR-16_st", "mmu-miR-21_st", "zma-miR156a_st", "AFFX-BioB-5_at"]
    header = "Probe Set ID¦S1.rma-dabg-Signal¦S1.rma-dabg-Detection¦S1.rma-dabg-p-value¦Probe Set Name\n"
    text = header + "".join(f"2050{n}¦{n}.5¦T¦0.01¦{probe}\n" for n, probe in enumerate(probes))
    cohort = load_cohort(write(text), pd.DataFrame({"sample": ["S1.CEL"], "label": "a"}))
    assert (cohort.scale, cohort.values.iloc[0].to_dict()) == ("log", dict(zip(probes, [0.5, 1.5, 2.5], strict=False)))


def test_a_family_file_gives_the_series(write):
    platform = "^PLATFORM = GPL1\n!platform_table_begin\nID¦miRNA_ID\n7¦@A\n8¦@B\n9¦\n!platform_table_end\n"
    samples = [
        f"^SAMPLE = GSM{n}\n!Sample_characteristics_ch1 = diagnosis: {label}\n!Sample_platform_id = {on}\n"
        f"!sample_table_begin\nID_REF¦VALUE¦SD\n8¦{n}.25¦1\n7¦{n}.5¦1\n9¦3¦1\n!sample_table_end\n"
        for n, label, on in ((1, "case", "GPL1"), (2, "control", "GPL1¦"), (3, "case", "GPL2"))
    ]
    path = write(f"^SERIES = GSE1\n!Series_type = profiling by array\n{platform}{''.join(samples)}", "GSE1_family.soft")
    with pytest.raises(InputError, match=r"Name one platform.*#GPL2"):
        load_cohort(path)
    cohort = load_cohort(f"{path}#GPL1")
    assert cohort.values.to_dict("index") == {"GSM1": {A: 1.5, B: 1.25}, "GSM2": {A: 2.5, B: 2.25}}
    assert (cohort.scale, list(cohort.labels)) == ("log", ["case", "control"])
    with pytest.raises(InputError, match="in doubt"):
        load_cohort(write(f"^SERIES = GSE1\n!Series_type = profiling by RT-PCR\n{platform}{samples[0]}"))


def test_anndata_in_memory_and_on_disk(tmp_path):
    h5py = pytest.importorskip("h5py")
    values, obs = sparse.csr_array([[300, 0], [500, 7]]), pd.DataFrame({"diagnosis": ["b", "a"]}, ["S1", "S2"])
    with h5py.File(tmp_path / "a.h5ad", "w") as store:
        parts = {f"X/{key}": getattr(values, key) for key in ("data", "indices", "indptr")}
        parts |= {"obs/id": ["S1", "S2"], "var/id": [A, B], "obs/diagnosis/codes": [1, 0]}
        for key, content in (parts | {"obs/diagnosis/categories": ["a", "b"]}).items():
            store[key] = content
        store["X"].attrs.update({"encoding-type": "csr_matrix", "shape": (2, 2)})
        store["obs"].attrs.update({"_index": "id", "column-order": ["diagnosis"]})
        store["var"].attrs["_index"] = "id"
    for given in (SimpleNamespace(X=values, obs=obs, var_names=[A, B]), tmp_path / "a.h5ad"):
        cohort = load_cohort(given)
        assert cohort.values.to_dict("index") == {"S1": {A: 300, B: 0}, "S2": {A: 500, B: 7}}
        assert list(cohort.labels) == ["b", "a"]


def test_any_level_of_bzip2_and_a_long_quoted_cell(tmp_path):
    note = "a, b, c\n" * 20_000
    text = f'sample,note,{A},{B}\nS1,"{note}",300,20\nS2,,500,7\n'
    (tmp_path / "table.bz2").write_bytes(bz2.compress(text.encode(), 5))
    assert load_cohort(tmp_path / "table.bz2").values.to_numpy().tolist() == [[300, 20], [500, 7]]


def test_the_eight_samples_of_a_plexset_lane_are_not_averaged(write):
    with pytest.raises(InputError, match="PlexSet"):
        load_cohort(write("CodeClass,Name,Accession,Count\nEndogenous1s,@A,n,30\nEndogenous2s,@A,n,900\n", "a.RCC"))


def test_an_alignment_is_a_sample_whatever_it_is_called(write):
    text = "Geneid¦Chr¦Start¦End¦Strand¦Length¦ctl.bam¦FC_1.bam\n@A¦1¦5¦26¦+¦22¦300¦200\n@B¦2¦5¦26¦+¦22¦30¦20\n"
    assert load_cohort(write(text)).values[A].to_dict() == {"ctl.bam": 300, "FC_1.bam": 200}


def test_tcgabiolinks_prefixes_hide_neither_the_patient_nor_a_second_copy():
    ids = [f"read_count_TCGA-AA-0001-{kind}A-11R-A143-13" for kind in ("01", "11")]
    counts = pd.DataFrame({A: [300, 500], B: [20, 7]}, ids)
    cohort = load_cohort(counts, pd.DataFrame({"id": ["TCGA-AA-0001-11", "TCGA-AA-0001-01"], "label": ["n", "t"]}))
    assert cohort.samples.to_dict("list") == {"label": ["t", "n"], "patient": ["TCGA-AA-0001"] * 2}
    rpm = counts.rename(lambda name: name.replace("read_count", "reads_per_million_miRNA_mapped"))
    with pytest.raises(InputError, match="ids repeat"):
        load_cohort(pd.concat([counts, rpm * 1.5]))


def test_one_target_under_two_dyes_is_not_averaged(write):
    text = "Well,Reporter,Target Name,Sample Name,CT\n1,FAM,@A,S1,25\n1,VIC,@A,S1,11\n2,FAM,@B,S1,30\n"
    assert load_cohort(write(text)).values.loc["S1"].to_dict() == {f"{A} FAM": 25, f"{A} VIC": 11, B: 30}


@pytest.mark.parametrize(
    "text",
    [
        "Experiment: x\nInclude¦Color¦Pos¦Name¦Cp¦Status\nTrue¦255¦A1¦S1 miR-21¦25.5¦\nTrue¦255¦A2¦S2 miR-21¦27¦\n",
        "Well,Fluor,Target,Content,Sample,Cq\nA01,SYBR,,Unkn,S1,25.5\nA02,SYBR,,Unkn,S1,31.5\n",
        "Well,Cq\nA01,25.5\nA02,31.5\n",
        "No.;Color;Name;Type;Ct\n1;;S1;Unknown;25.5\n2;;S2;Unknown;31.5\n",
    ],
)
def test_wells_without_targets_are_refused_for_that(write, text):
    with pytest.raises(InputError, match="does not name its wells' targets"):
        load_cohort(write(text))


def test_a_gene_panel_s_housekeeping_probes_are_all_controls(write):
    text = "CodeClass,Name,Accession,Count\nEndogenous,KRAS,n,30\nHousekeeping,ACTB,n,900\nHousekeeping,PGK1,n,70\n"
    assert list(load_cohort(write(f"{text}Positive,POS_A(128),n,9000\n", "a.RCC")).values) == ["KRAS"]


def test_a_control_probe_is_not_averaged_with_the_gene_that_it_is_named_for(write):
    probes = "ID¦Gene Symbol\nAFFX-HUMGAPDH_5_at¦GAPDH\n1_at¦GAPDH\n2_at¦KRAS\n"
    text = (
        f"^SERIES = GSE1\n^PLATFORM = GPL1\n!platform_table_begin\n{probes}!platform_table_end\n"
        "^SAMPLE = first sample\n!Sample_platform_id = GPL1\n!sample_table_begin\nID_REF¦VALUE\n"
        "AFFX-HUMGAPDH_5_at¦9000.5\n1_at¦300.5\n2_at¦20.5\n!sample_table_end\n"
    )
    assert load_cohort(write(text)).values.to_dict("index") == {"first sample": {"GAPDH": 300.5, "KRAS": 20.5}}


def test_a_list_without_a_header_keeps_its_first_line(write):
    found = load_cohort(write("dme-bantam¦4525\ndme-miR-1¦20\n")).values
    assert found.to_dict("index") == {"S1": {"dme-bantam": 4525, "dme-miR-1": 20}}


def test_a_class_is_not_taken_for_the_name(write):
    lines = "".join(f"Endogenous,GENE{n},{n + 30},{n + 40}\n" for n in range(300))
    with pytest.raises(InputError, match="not the names of features"):
        load_cohort(write(f"File Name,,a.RCC,b.RCC\nFOV Count,,600,600\n{lines}"))


def test_a_ceiling_of_40_shows_ct_though_a_stray_well_passes_it(write):
    assert load_cohort(write("miRNA,S1,S2,S3\n@A,40,25.5,40.7\n@B,40,31.5,40\n")).scale == "ct"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("miRNA,#count_tags,begin_tag,offset_site\n@A,300,1,0\n@B,20,0,1\n", "may be other measures"),
        (
            "miRNA,count,a_1,a_2,begin,site,seed\n" + "".join(f"miR-{n},{n + 5},22,2{n},0,1,1\n" for n in range(5)),
            "may be other measures",
        ),
        ("miRNA,log2FC,Wald.Stats,P.adj\n@A,1.5,3.5,0.1\n@B,0.5,2.5,0.2\n", "may be other measures"),
        ("miRNA,a1,a2,a1 (all variants),a2 (all variants)\n@A,3,5,30,50\n@B,2,7,20,70\n", "come twice"),
        ("miRNA,a1,a2,deseq_a1,deseq_a2\n@A,3,5,30,50\n@B,2,7,20,70\n", "come twice"),
        ("miRNA,a1_L001,a2_L001,a1,a2\n@A,3,5,30,50\n@B,2,7,20,70\n", "come twice"),
        ("miRNA,Ct1,Ct2,Ct3\n@A,25.1,25.2,25.4\n@B,30.1,30.3,30.2\n", "may be other measures"),
        ("miRNA,lfc_A,padj_A,low_A,low_B,n_loci\n@A,1.5,0.1,30,40,1\n@B,0.5,0.2,3,5,2\n", "may be other measures"),
        ("id,HR,HR.95L,HR.95H,pvalue\n@A,1.5,1.1,2.5,0.1\n@B,0.5,0.2,0.9,0.2\n", "No column"),
        ("miRNA,Patient,Cycle\n@A,1,25.5\n@A,2,26.5\n@B,1,30.5\n@B,2,31.5\n", "a line for each sample and feature"),
        ("U6,1,20.5\n@A,1,25.5\n@B,1,30.5\n", "no line of sample ids"),
        ("miRNA,avg_expression,stddev_expression\n@A,1.5,0.1\n@B,0.5,0.2\n", "No column"),
        ("miRNA,RQ,P.Value\n@A,1.5,0.1\n@B,0.5,0.2\n", "No column"),
        ("miRNA,log_RPM,expression\n@A,1.5,2\n@B,0.5,0\n", "No column"),
        ("Gene,ID,Wert\nKRAS,1,30\nKRAS,2,35\nTP53,1,20\nTP53,2,25\n", "a line for each sample and feature"),
        ("miRNA,variable,value\n" + "@A,a,300\n@B,a,20\n@A,b,500\n@B,b,7\n" * 3, "a line for each sample and feature"),
        (
            "Datei,CodeClass,Name,Accession,Count\n"
            + "".join(f"{file},Endogenous,{name},n,30\n" for file in "ab" for name in ("@A", "@B")),
            "a line for each sample and feature",
        ),
        ("miRNA,CT,KO,WT\n@A,300,200,100\n@B,20,30,40\n", "may be other measures"),
        (
            "Cycle,Sample Name,Target Name,Rn,dRn\n1,S1,@A,900.5,2.5\n2,S1,@A,950.5,52.5\n1,S2,@B,800.5,1.5\n",
            "a line for each sample and feature",
        ),
        ("¦¦¦¦group\nGSM1¦9.6¦7.1¦3.5¦a\nGSM2¦9.5¦7.2¦3.1¦a\nGSM3¦9.4¦7.7¦3.2¦b\n", "not the names of features"),
    ],
)
def test_columns_that_nothing_shows_to_be_samples_or_features_are_refused(write, text, cause):
    with pytest.raises(InputError, match=cause):
        load_cohort(write(text))


@pytest.mark.parametrize(
    "text",
    [
        "Sample,@A,@A,@B,@B\n,Ct,dCt,Ct,dCt\nS1,25.5,5.5,30.5,10.5\nS2,26.5,6.5,31.5,11.5\n",
        "Sample,@A,,@B\n,Ct1,Ct2,Ct1\nS1,25.5,25.7,30.5\nS2,26.5,26.1,31.5\n",
        ",Tumour,,Normal,\nPatient,@A,@B,@A,@B\nP1,25.5,30.5,27.5,30.1\nP2,26.5,31.5,28.5,31.2\n",
        "miRNA,S1,S2\n@A,25.5,26.5\n@B,30.5,31.5\nDelta Ct,,\n@A,5.5,6.5\n@B,10.5,11.5\n",
        "miRNA,C1,C2\n@A,25.5,26.5\n@B,30.5,31.5\nmiRNA,T1,T2\n@A,22.5,23.5\n@B,30.1,31.2\n",
        "miRNA,1,2\n@A,25.5,26.5\n@B,30.5,31.5\nmiRNA,3,4\n@A,22.5,23.5\n@B,30.1,31.2\n",
    ],
)
def test_repeats_under_further_headings_are_not_averaged(write, text):
    with pytest.raises(InputError, match="gives each feature several times"):
        load_cohort(write(text), scale="ct")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("miRNA,S1,miRNA,S2\n@A,25.5,@B,31.5\n@B,30.5,@A,26.5\n", "in another order"),
        ("Sample,@A,@B\nS1,25.5,30.5\nSample,@B,@A\nS2,31.5,26.5\n", "in another order"),
        ("miRNA,S1,S2\n@A,25.5,26.5\n,25.7,26.1\n@B,30.5,31.5\n,30.1,31.2\n", "no name after each feature"),
    ],
)
def test_pasted_values_do_not_land_under_another_name(write, text, cause):
    with pytest.raises(InputError, match=cause):
        load_cohort(write(text), scale="ct")


@pytest.mark.parametrize(("protocol", "scale"), [("log10 signal", "log"), ("log10, and then log2 ratios", None)])
def test_a_series_says_the_base_of_its_logarithms(write, protocol, scale):
    path = write(
        f"!Sample_geo_accession¦GSM1\n!Sample_data_processing¦{protocol}\n"
        "!series_matrix_table_begin\nID_REF¦GSM1\n@A¦2.5\n@B¦4.5\n!series_matrix_table_end\n"
    )
    if scale:
        np.testing.assert_allclose(load_cohort(path).values, np.log2([[10**2.5, 10**4.5]]))
    else:
        with pytest.raises(InputError, match="in doubt"):
            load_cohort(path)


def test_an_array_s_logarithms_are_not_in_the_range_of_ct(write):
    with pytest.raises(InputError, match="in doubt"):
        load_cohort(write("Probe Set ID,S1,S2\n@A,25.5,26.5\n@B,28.5,27.5\n"))


def test_repeats_under_one_heading_are_replicates(write):
    cohort = load_cohort(write("Sample,@A,@A,@B,@B\nS1,25,26,30,31\nS2,27,28,32,33\n"), scale="ct")
    assert cohort.values.to_numpy().tolist() == [[25.5, 30.5], [27.5, 32.5]]


def test_ct_once_for_each_sample_heads_a_wide_table(write):
    cohort = load_cohort(write(",,S1,S2\nWell,Detector,Ct,Ct\nA1,@A,25.5,26.5\nA2,@B,30.5,Undetermined\n"))
    assert cohort.values[A].to_dict() == {"S1": 25.5, "S2": 26.5}


def test_a_gene_is_not_named_after_its_well(write):
    path = write("Position,Symbol,S1,S2\nA01,KRAS,25.5,26.5\nA02,TP53,30.5,31.5\n")
    assert list(load_cohort(path, pd.DataFrame({"sample": ["S1", "S2"]}), scale="ct").values) == ["KRAS", "TP53"]


def test_the_gdc_s_gene_counts(write):
    header = "gene_id¦gene_name¦unstranded¦stranded_first¦tpm_unstranded\nN_unmapped¦¦9¦9¦\n"
    cohort = load_cohort(write(f"# gene-model\n{header}E1¦KRAS¦300¦140¦1.5\nE2¦TP53¦20¦9¦0.5\n"))
    assert cohort.values.to_dict("index") == {"S1": {"KRAS": 300, "TP53": 20}}


def test_htg_s_gene_panels_have_controls_too(write):
    lines = "".join(f"{name},300,500\n" for name in ["A1BG", "KRAS", "TP53", "BRCA1", "NC-1", "POS-2", "GDNA-3"])
    cohort = load_cohort(write(f"Sample Name,a,b\nSample ID,1,2\nDate Parsed,2022-04-23,2022-04-23\n{lines}"))
    assert list(cohort.values) == ["A1BG", "KRAS", "TP53", "BRCA1"]


@pytest.mark.parametrize(
    ("heading", "scale"), [("est_counts", "counts"), ("RPM", "rpm"), ("normalized counts", "intensity")]
)
def test_a_heading_names_the_unit(write, heading, scale):
    assert load_cohort(write(f"miRNA,{heading}\n@A,300.37\n@B,20.12\n")).scale == scale


def test_a_file_s_name_does_not_overrule_its_values(write):
    with pytest.raises(InputError, match="in doubt"):
        load_cohort(write(",S1,S2\n@A,10.36,12.73\n@B,5.43,6.01\n", "log2_mature_counts.csv"))


@pytest.mark.parametrize("text", ["CodeClass,Name,Accession,Count\nEndogenous,@A,n,300\n", "@A¦300\n"])
def test_a_file_s_name_is_never_taken_for_a_measure(write, text):
    assert load_cohort(write(text, "P1_FC.txt")).values.to_dict("index") == {"P1_FC": {A: 300}}


def test_ids_may_stand_second_and_are_no_numbers_with_gaps(write):
    lines = "".join(f"blood,P{n},{20.5 + n if n else 'NA'},{300 + n},{20 + n},9\n" for n in range(3))
    for heading in ("Sample", "Patient"):
        cohort = load_cohort(write(f"Tissue,{heading},BMI,TP53,CDK4,BRCA1\n{lines}"))
        assert cohort.values["TP53"].to_dict() == {"P0": 300, "P1": 301, "P2": 302}
    assert load_cohort(write(f"Tissue,Code,BMI,@A,@B,U6\n{lines}")).values.index[0] == "P0"
    assert load_cohort(write("BMI,Code,@A,@B\nNA,P0,300,20\n21.5,P1,500,7\n")).values.index[0] == "P0"


def test_one_mirna_among_many_genes_does_not_turn_the_table(write):
    lines = "".join(f"ZNF{n},{n + 30},{2 * n}\n" for n in range(120))
    assert load_cohort(write(f"gene,a1,a2\nhsa-mir-1199,5,7\n{lines}ETG02_36680,3,4\n")).values.shape == (2, 121)


def test_an_accession_with_a_title_shows_the_samples(write):
    assert load_cohort(write(",GSM1_a,GSM2_b\nKRAS,300,500\nTP53,20,7\n")).values["KRAS"].tolist() == [300, 500]


def test_mirdeep2_s_three_letter_codes_are_samples(write):
    text = "#miRNA¦read_count¦precursor¦total¦ctl¦trt¦ctl(norm)¦trt(norm)\n@A¦800¦p¦800¦300¦500¦1.5¦2.5\n"
    assert load_cohort(write(f"{text}@B¦27¦q¦27¦20¦7¦0.5¦0.1\n")).values[A].to_dict() == {"ctl": 300, "trt": 500}
