# Every public file that the notebooks use. A file's addresses are tried in order: its owner's archive where that
# has it, GitHub at a fixed commit, jsDelivr at the same commit, and Software Heritage by checksum.
# The tcga-gdc checksums are those of the October 2018 download behind the committed reports.
GSE31568:
  title: 'Whole blood arrays: 14 diseases and controls'
  citation: NCBI GEO GSE31568; Keller et al. 2011.
  terms: Public in NCBI GEO, which sets no restriction on use. Cite the depositors.
  files:
    GSE31568_raw.txt:
      bytes: 1397939
      sha256: c3572a3991322308aa13e2b5a236a2f83e7b69c19480c7151562d8253237da8a
      urls:
      - https://ftp.ncbi.nlm.nih.gov/geo/series/GSE31nnn/GSE31568/suppl/GSE31568_raw.txt.gz
      - https://raw.githubusercontent.com/adrianabbb/Malsar/9693683104eb46564711ec5984a8dcd7ecc13e6f/data/6Cancers-Paul/data1/GSE31568_raw.txt
      - https://cdn.jsdelivr.net/gh/adrianabbb/Malsar@9693683104eb46564711ec5984a8dcd7ecc13e6f/data/6Cancers-Paul/data1/GSE31568_raw.txt
      - https://archive.softwareheritage.org/api/1/content/sha256:c3572a3991322308aa13e2b5a236a2f83e7b69c19480c7151562d8253237da8a/raw/
GSE46579:
  title: 'Blood sequencing: Alzheimer''s disease and controls'
  citation: NCBI GEO GSE46579.
  terms: Public in NCBI GEO, which sets no restriction on use. Cite the depositors.
  files:
    GSE46579_AD_ngs_data_summarized.xls:
      bytes: 897024
      sha256: 8c14c525827cb9626f69ebbbeb0eafd716f3b2e8c0b76c67c1bacb9c6168952e
      urls:
      - https://ftp.ncbi.nlm.nih.gov/geo/series/GSE46nnn/GSE46579/suppl/GSE46579_AD_ngs_data_summarized.xls.gz
      - https://raw.githubusercontent.com/JaviMAOS/OmicsDataAugmentationAlzheimerDL/8e3d9af7a91b5ef253dcc758449a36b2451084f9/GSE46579_AD_ngs_data_summarized.xls
      - https://cdn.jsdelivr.net/gh/JaviMAOS/OmicsDataAugmentationAlzheimerDL@8e3d9af7a91b5ef253dcc758449a36b2451084f9/GSE46579_AD_ngs_data_summarized.xls
      - https://archive.softwareheritage.org/api/1/content/sha256:8c14c525827cb9626f69ebbbeb0eafd716f3b2e8c0b76c67c1bacb9c6168952e/raw/
GSE50013:
  title: 'Plasma qPCR: liver cancer and controls'
  citation: NCBI GEO GSE50013; Shen et al., PubMed 24127413.
  terms: Public in NCBI GEO, which sets no restriction on use. Cite the depositors.
  files:
    GSE50013_series_matrix.txt:
      bytes: 173181
      sha256: 96ed7e9ebfd6cc86c4f1118fcbe9150b78a6b239d776c212eb3fe1710c00ee5e
      urls:
      - https://ftp.ncbi.nlm.nih.gov/geo/series/GSE50nnn/GSE50013/matrix/GSE50013_series_matrix.txt.gz
      - https://raw.githubusercontent.com/asalimih/InterOpt-paper/bd6bfb1be80070b28e0ec5291308e93a709ac9a7/DATA/GSE50013/GSE50013_series_matrix.txt
      - https://cdn.jsdelivr.net/gh/asalimih/InterOpt-paper@bd6bfb1be80070b28e0ec5291308e93a709ac9a7/DATA/GSE50013/GSE50013_series_matrix.txt
      - https://archive.softwareheritage.org/api/1/content/sha256:96ed7e9ebfd6cc86c4f1118fcbe9150b78a6b239d776c212eb3fe1710c00ee5e/raw/
GSE41922:
  title: 'Serum qPCR: breast cancer and controls'
  citation: NCBI GEO GSE41922.
  terms: Public in NCBI GEO, which sets no restriction on use. Cite the depositors.
  files:
    GSE41922_non-normalized.txt:
      bytes: 178496
      sha256: f65814192aca0ae5614f75e848d5c18cece7833a1f2983db6ab7f826828a37d4
      urls:
      - https://ftp.ncbi.nlm.nih.gov/geo/series/GSE41nnn/GSE41922/suppl/GSE41922_non-normalized.txt.gz
      - https://raw.githubusercontent.com/ZahraSYaghoubi/breast-cancer-mirna-panel/cdf5215a46002dcb4d4c334d12d74ed32df341d4/data/GSE41922_non-normalized.txt
      - https://cdn.jsdelivr.net/gh/ZahraSYaghoubi/breast-cancer-mirna-panel@cdf5215a46002dcb4d4c334d12d74ed32df341d4/data/GSE41922_non-normalized.txt
      - https://archive.softwareheritage.org/api/1/content/sha256:f65814192aca0ae5614f75e848d5c18cece7833a1f2983db6ab7f826828a37d4/raw/
GSE68951:
  title: 'Plasma arrays: lung cancer and other lung disease'
  citation: NCBI GEO GSE68951; Leidinger et al., PubMed 26078336.
  terms: Public in NCBI GEO, which sets no restriction on use. Cite the depositors.
  files:
    GSE68951_series_matrix.txt:
      bytes: 3588086
      sha256: b19d2235542e8596f194de508bf262354fac5cb3cadd0c920251903a571b5214
      urls:
      - https://ftp.ncbi.nlm.nih.gov/geo/series/GSE68nnn/GSE68951/matrix/GSE68951_series_matrix.txt.gz
      - https://raw.githubusercontent.com/privacy-UoB/pmia-summary-stats/5ee676dbe7e6c6a3585e60bea4727fb4a2944063/Datasets/GSE68951_series_matrix.txt
      - https://cdn.jsdelivr.net/gh/privacy-UoB/pmia-summary-stats@5ee676dbe7e6c6a3585e60bea4727fb4a2944063/Datasets/GSE68951_series_matrix.txt
      - https://archive.softwareheritage.org/api/1/content/sha256:b19d2235542e8596f194de508bf262354fac5cb3cadd0c920251903a571b5214/raw/
ibd-blood:
  title: 'Blood sequencing: German and Swedish inflammatory bowel disease cohorts'
  citation: NCBI GEO GSE169569 and GSE169570; counts and sample tables from github.com/ikmb/ibd-blood-reproducibility.
  terms: Public in NCBI GEO, which sets no restriction on use. Cite the depositors.
  files:
    de_mirna_counts.tsv:
      bytes: 1058118
      sha256: be5a4c8fffb4670b8d3e4a12da0d701b641db1f7c58e6ee0cb785d7f80d5e28e
      urls:
      - https://raw.githubusercontent.com/ikmb/ibd-blood-reproducibility/3aa6faa4ec90e489f1b5d90fa1556615cfaf777a/data/de_mirna_counts.tsv
      - https://cdn.jsdelivr.net/gh/ikmb/ibd-blood-reproducibility@3aa6faa4ec90e489f1b5d90fa1556615cfaf777a/data/de_mirna_counts.tsv
      - https://archive.softwareheritage.org/api/1/content/sha256:be5a4c8fffb4670b8d3e4a12da0d701b641db1f7c58e6ee0cb785d7f80d5e28e/raw/
    de_mirna_meta.tsv:
      bytes: 6586
      sha256: f3f190eb4bef6acc8accd54d9ddd88bdaa7c42e6c9a0f27015e78e83eab11349
      urls:
      - https://raw.githubusercontent.com/ikmb/ibd-blood-reproducibility/3aa6faa4ec90e489f1b5d90fa1556615cfaf777a/data/de_mirna_meta.tsv
      - https://cdn.jsdelivr.net/gh/ikmb/ibd-blood-reproducibility@3aa6faa4ec90e489f1b5d90fa1556615cfaf777a/data/de_mirna_meta.tsv
      - https://archive.softwareheritage.org/api/1/content/sha256:f3f190eb4bef6acc8accd54d9ddd88bdaa7c42e6c9a0f27015e78e83eab11349/raw/
    se_mirna_counts.tsv:
      bytes: 743453
      sha256: 9232a2f25f25609e4a102f208db46318beaa025db7b65c3c32b29c12c90848b5
      urls:
      - https://raw.githubusercontent.com/ikmb/ibd-blood-reproducibility/3aa6faa4ec90e489f1b5d90fa1556615cfaf777a/data/se_mirna_counts.tsv
      - https://cdn.jsdelivr.net/gh/ikmb/ibd-blood-reproducibility@3aa6faa4ec90e489f1b5d90fa1556615cfaf777a/data/se_mirna_counts.tsv
      - https://archive.softwareheritage.org/api/1/content/sha256:9232a2f25f25609e4a102f208db46318beaa025db7b65c3c32b29c12c90848b5/raw/
    se_mirna_meta.tsv:
      bytes: 5219
      sha256: 123f7728e63374a46a41f9cb337b6ddd2f2b39e79be80cb83e4ccffb4a27e9d4
      urls:
      - https://raw.githubusercontent.com/ikmb/ibd-blood-reproducibility/3aa6faa4ec90e489f1b5d90fa1556615cfaf777a/data/se_mirna_meta.tsv
      - https://cdn.jsdelivr.net/gh/ikmb/ibd-blood-reproducibility@3aa6faa4ec90e489f1b5d90fa1556615cfaf777a/data/se_mirna_meta.tsv
      - https://archive.softwareheritage.org/api/1/content/sha256:123f7728e63374a46a41f9cb337b6ddd2f2b39e79be80cb83e4ccffb4a27e9d4/raw/
GSE24279:
  title: 'Tissue arrays: pancreatic cancer, pancreatitis and healthy pancreas'
  citation: NCBI GEO GSE24279.
  terms: Public in NCBI GEO, which sets no restriction on use. Cite the depositors.
  files:
    GSE24279_non-normalized.txt.gz:
      bytes: 183807
      sha256: 5a9d945976c861e7b98da8404d09eafca351b88f12999f0ca6d4c2d50237f990
      urls:
      - https://ftp.ncbi.nlm.nih.gov/geo/series/GSE24nnn/GSE24279/suppl/GSE24279_non-normalized.txt.gz
      - https://raw.githubusercontent.com/nie23wp8738/i.i.d-high-dimensional-dataset/6d6720652224ac085e4f53774c4f9fa308e20bb2/GSE24279_non-normalized.txt.gz
      - https://cdn.jsdelivr.net/gh/nie23wp8738/i.i.d-high-dimensional-dataset@6d6720652224ac085e4f53774c4f9fa308e20bb2/GSE24279_non-normalized.txt.gz
      - https://archive.softwareheritage.org/api/1/content/sha256:5a9d945976c861e7b98da8404d09eafca351b88f12999f0ca6d4c2d50237f990/raw/
GSE41372:
  title: 'NanoString miRNA: pancreatic cancer and normal pancreas'
  citation: NCBI GEO GSE41372; PubMed 24120476.
  terms: Public in NCBI GEO, which sets no restriction on use. Cite the depositors.
  files:
    GSE41372-GPL16142_series_matrix.txt.gz:
      bytes: 29280
      sha256: eaf77358591525214a77613fb5d2197a588dc034c2c7c73b21b01c39af14a99f
      urls:
      - https://ftp.ncbi.nlm.nih.gov/geo/series/GSE41nnn/GSE41372/matrix/GSE41372-GPL16142_series_matrix.txt.gz
      - https://raw.githubusercontent.com/Srizon143005/PancreaticCancerBiomarkers/b15ab6edea46e5ce262bf2634fb5724666678a7d/Main%20Data/GSE41372-GPL16142_series_matrix.txt.gz
      - https://cdn.jsdelivr.net/gh/Srizon143005/PancreaticCancerBiomarkers@b15ab6edea46e5ce262bf2634fb5724666678a7d/Main%20Data/GSE41372-GPL16142_series_matrix.txt.gz
      - https://archive.softwareheritage.org/api/1/content/sha256:eaf77358591525214a77613fb5d2197a588dc034c2c7c73b21b01c39af14a99f/raw/
GSE130688:
  title: 'Gene counts: pancreatic cancer and normal pancreas'
  citation: NCBI GEO GSE130688; labels from github.com/hossainlab/metaXpress.
  terms: Public in NCBI GEO, which sets no restriction on use. Cite the depositors.
  files:
    GSE130688_raw_counts.tsv:
      bytes: 3415255
      sha256: 7ff92ffea377a91ecb80e92b4bf5aeae7fbc54df34835b962845aff0cc36622f
      urls:
      - https://raw.githubusercontent.com/hossainlab/metaXpress/36823a948b8b05a2188cb1bbd05459c1ef3c73b3/data/GSE130688_raw_counts.tsv
      - https://cdn.jsdelivr.net/gh/hossainlab/metaXpress@36823a948b8b05a2188cb1bbd05459c1ef3c73b3/data/GSE130688_raw_counts.tsv
      - https://archive.softwareheritage.org/api/1/content/sha256:7ff92ffea377a91ecb80e92b4bf5aeae7fbc54df34835b962845aff0cc36622f/raw/
    GSE130688_metadata.csv:
      bytes: 542
      sha256: ae50c746373793d0a4b0a67df8e823ff8a172ad6cf0639957d585715a643aa3a
      urls:
      - https://raw.githubusercontent.com/hossainlab/metaXpress/36823a948b8b05a2188cb1bbd05459c1ef3c73b3/data/GSE130688_metadata.csv
      - https://cdn.jsdelivr.net/gh/hossainlab/metaXpress@36823a948b8b05a2188cb1bbd05459c1ef3c73b3/data/GSE130688_metadata.csv
      - https://archive.softwareheritage.org/api/1/content/sha256:ae50c746373793d0a4b0a67df8e823ff8a172ad6cf0639957d585715a643aa3a/raw/
GSE211398:
  title: 'Gene counts: pancreatic cancer and normal pancreas'
  citation: NCBI GEO GSE211398; labels from github.com/hossainlab/metaXpress.
  terms: Public in NCBI GEO, which sets no restriction on use. Cite the depositors.
  files:
    GSE211398_raw_counts.tsv:
      bytes: 3424899
      sha256: 6fd695b415c4cfa89a61e944bfb7235ad488b6d96aae2fd9020b8c685a798ffa
      urls:
      - https://raw.githubusercontent.com/hossainlab/metaXpress/36823a948b8b05a2188cb1bbd05459c1ef3c73b3/data/GSE211398_raw_counts.tsv
      - https://cdn.jsdelivr.net/gh/hossainlab/metaXpress@36823a948b8b05a2188cb1bbd05459c1ef3c73b3/data/GSE211398_raw_counts.tsv
      - https://archive.softwareheritage.org/api/1/content/sha256:6fd695b415c4cfa89a61e944bfb7235ad488b6d96aae2fd9020b8c685a798ffa/raw/
    GSE211398_metadata.csv:
      bytes: 505
      sha256: 6367c1c47861b7f06e4052014986425c2e6adc305facfe17c9e5a18ae7fb23a8
      urls:
      - https://raw.githubusercontent.com/hossainlab/metaXpress/36823a948b8b05a2188cb1bbd05459c1ef3c73b3/data/GSE211398_metadata.csv
      - https://cdn.jsdelivr.net/gh/hossainlab/metaXpress@36823a948b8b05a2188cb1bbd05459c1ef3c73b3/data/GSE211398_metadata.csv
      - https://archive.softwareheritage.org/api/1/content/sha256:6367c1c47861b7f06e4052014986425c2e6adc305facfe17c9e5a18ae7fb23a8/raw/
GSE136569:
  title: 'Gene counts: pancreatic cancer and normal pancreas'
  citation: NCBI GEO GSE136569; labels from github.com/hossainlab/metaXpress.
  terms: Public in NCBI GEO, which sets no restriction on use. Cite the depositors.
  files:
    GSE136569_raw_counts.tsv:
      bytes: 1384789
      sha256: 3db0565a17be4100d6fd1ba99fa1f2de0d46dd0e993aceeb55c5ecb50c041924
      urls:
      - https://raw.githubusercontent.com/hossainlab/metaXpress/36823a948b8b05a2188cb1bbd05459c1ef3c73b3/data/GSE136569_raw_counts.tsv
      - https://cdn.jsdelivr.net/gh/hossainlab/metaXpress@36823a948b8b05a2188cb1bbd05459c1ef3c73b3/data/GSE136569_raw_counts.tsv
      - https://archive.softwareheritage.org/api/1/content/sha256:3db0565a17be4100d6fd1ba99fa1f2de0d46dd0e993aceeb55c5ecb50c041924/raw/
    GSE136569_metadata.csv:
      bytes: 197
      sha256: 189fd280b3a9de015d448a06d6c6b720e8a1939487806a243895ed5a5c94e361
      urls:
      - https://raw.githubusercontent.com/hossainlab/metaXpress/36823a948b8b05a2188cb1bbd05459c1ef3c73b3/data/GSE136569_metadata.csv
      - https://cdn.jsdelivr.net/gh/hossainlab/metaXpress@36823a948b8b05a2188cb1bbd05459c1ef3c73b3/data/GSE136569_metadata.csv
      - https://archive.softwareheritage.org/api/1/content/sha256:189fd280b3a9de015d448a06d6c6b720e8a1939487806a243895ed5a5c94e361/raw/
tcga-paad-mrna:
  title: Gene expression of TCGA pancreatic tumours
  citation: TCGA Research Network; values from the CRAN package ShrinkageTrees, sample table from github.com/RemyNicolle/TCGA_PAAD_survival.
  terms: TCGA open-access data. Acknowledge the TCGA Research Network.
  files:
    pdac.rda:
      bytes: 1657859
      sha256: 6713609bd2297804190eff0d286e23a8b9b5caeeb328f4b4ff74815bc407b6f7
      urls:
      - https://raw.githubusercontent.com/cran/ShrinkageTrees/030ae28b1f400a2b3e00d2f17d1e7764a72fbb09/data/pdac.rda
      - https://cdn.jsdelivr.net/gh/cran/ShrinkageTrees@030ae28b1f400a2b3e00d2f17d1e7764a72fbb09/data/pdac.rda
      - https://archive.softwareheritage.org/api/1/content/sha256:6713609bd2297804190eff0d286e23a8b9b5caeeb328f4b4ff74815bc407b6f7/raw/
    PublishedSampleTable.txt:
      bytes: 72831
      sha256: 3852fed8d674838ea255a1db91e758e0c3ee3b6a1f844c6a56e93bf9170ef133
      urls:
      - https://raw.githubusercontent.com/RemyNicolle/TCGA_PAAD_survival/0974ad5a6c7ede52f73d34ad8d4f3a7332c4d5e3/PublishedSampleTable.txt
      - https://cdn.jsdelivr.net/gh/RemyNicolle/TCGA_PAAD_survival@0974ad5a6c7ede52f73d34ad8d4f3a7332c4d5e3/PublishedSampleTable.txt
      - https://archive.softwareheritage.org/api/1/content/sha256:3852fed8d674838ea255a1db91e758e0c3ee3b6a1f844c6a56e93bf9170ef133/raw/
tcga-other-mrna:
  title: Gene expression of TCGA breast, liver and lung tumours and normals
  citation: TCGA Research Network; values from github.com/hui-sheen/MetaGSCA.
  terms: TCGA open-access data. Acknowledge the TCGA Research Network.
  files:
    BRCA.RData:
      bytes: 1744849
      sha256: 54f27234276769abaa3defa6703c4de38eec742c96c46056f4b22362b432de3e
      urls:
      - https://raw.githubusercontent.com/hui-sheen/MetaGSCA/68537d341ace6abdf897a3e938d29550eaec441a/data/BRCA.RData
      - https://cdn.jsdelivr.net/gh/hui-sheen/MetaGSCA@68537d341ace6abdf897a3e938d29550eaec441a/data/BRCA.RData
      - https://archive.softwareheritage.org/api/1/content/sha256:54f27234276769abaa3defa6703c4de38eec742c96c46056f4b22362b432de3e/raw/
    LIHC.RData:
      bytes: 753017
      sha256: e0f36832df45c5fa9096e2c08760174ebd957256c3a0a10875682c8c870adfb5
      urls:
      - https://raw.githubusercontent.com/hui-sheen/MetaGSCA/68537d341ace6abdf897a3e938d29550eaec441a/data/LIHC.RData
      - https://cdn.jsdelivr.net/gh/hui-sheen/MetaGSCA@68537d341ace6abdf897a3e938d29550eaec441a/data/LIHC.RData
      - https://archive.softwareheritage.org/api/1/content/sha256:e0f36832df45c5fa9096e2c08760174ebd957256c3a0a10875682c8c870adfb5/raw/
    LUAD.RData:
      bytes: 894664
      sha256: 9c6d31f1794acddfcd8b458fd5bd9cafe3efe1d73b11142185b5f6d067abf9d6
      urls:
      - https://raw.githubusercontent.com/hui-sheen/MetaGSCA/68537d341ace6abdf897a3e938d29550eaec441a/data/LUAD.RData
      - https://cdn.jsdelivr.net/gh/hui-sheen/MetaGSCA@68537d341ace6abdf897a3e938d29550eaec441a/data/LUAD.RData
      - https://archive.softwareheritage.org/api/1/content/sha256:9c6d31f1794acddfcd8b458fd5bd9cafe3efe1d73b11142185b5f6d067abf9d6/raw/
tcga-gbm:
  title: Genes and miRNAs of TCGA glioblastomas, with subtypes
  citation: TCGA Research Network; subtypes of Verhaak et al. 2010; values from the Bioconductor package STATegRa.
  terms: TCGA open-access data. Acknowledge the TCGA Research Network.
  files:
    STATegRa_S1.rda:
      bytes: 1347484
      sha256: d42e1ecd2d50d7c9aa715c4b5646e49ce9a1b9a2423dcf3c46a5c4f9ed801a22
      urls:
      - https://raw.githubusercontent.com/bioc/STATegRa/7a5e8cca09017081727b5e32616b856734ffb6d2/data/STATegRa_S1.rda
      - https://cdn.jsdelivr.net/gh/bioc/STATegRa@7a5e8cca09017081727b5e32616b856734ffb6d2/data/STATegRa_S1.rda
      - https://archive.softwareheritage.org/api/1/content/sha256:d42e1ecd2d50d7c9aa715c4b5646e49ce9a1b9a2423dcf3c46a5c4f9ed801a22/raw/
mirbase:
  title: miRBase names in releases 6 to 22, and release 22 coordinates
  citation: miRBase (mirbase.org); history from the Bioconductor package miRBaseConverter.
  terms: miRBase is public. Cite miRBase and miRBaseConverter.
  files:
    sysdata.rda:
      bytes: 1779388
      sha256: e5370efd3f7fbe16c56cb278a74f75d2ef277a810baf4756fcca444569d6398c
      urls:
      - https://raw.githubusercontent.com/taoshengxu/miRBaseConverter/78153c95bd3547ac1e115e43a240371dc7b3adcd/R/sysdata.rda
      - https://cdn.jsdelivr.net/gh/taoshengxu/miRBaseConverter@78153c95bd3547ac1e115e43a240371dc7b3adcd/R/sysdata.rda
      - https://archive.softwareheritage.org/api/1/content/sha256:e5370efd3f7fbe16c56cb278a74f75d2ef277a810baf4756fcca444569d6398c/raw/
    hsa.gff3:
      bytes: 534798
      sha256: c994557cbb2117e3a8bfd08969d7c09f6d41c9c8d707749a68d76c85808db936
      urls:
      - https://raw.githubusercontent.com/BELEN-M/TFM/420b357b662da7d2c9faeb597a583cdf682b5bee/hsa.gff3
      - https://cdn.jsdelivr.net/gh/BELEN-M/TFM@420b357b662da7d2c9faeb597a583cdf682b5bee/hsa.gff3
      - https://archive.softwareheritage.org/api/1/content/sha256:c994557cbb2117e3a8bfd08969d7c09f6d41c9c8d707749a68d76c85808db936/raw/
genes:
  title: Ensembl, Entrez and symbol ids of human genes
  citation: Ensembl; table from the R package annotables.
  terms: Ensembl is public. Cite Ensembl and annotables.
  files:
    grch38.rda:
      bytes: 1121556
      sha256: 3bc604e67fb1ae4fd51c47612c7dc38f936dd889905724803290e5ff39634c45
      urls:
      - https://raw.githubusercontent.com/stephenturner/annotables/d2e86c7e2ca024d332e0b77db208ae685f59a527/data/grch38.rda
      - https://cdn.jsdelivr.net/gh/stephenturner/annotables@d2e86c7e2ca024d332e0b77db208ae685f59a527/data/grch38.rda
      - https://archive.softwareheritage.org/api/1/content/sha256:3bc604e67fb1ae4fd51c47612c7dc38f936dd889905724803290e5ff39634c45/raw/
targets:
  title: Validated and predicted miRNA targets
  citation: miRTarBase 2017; miRDB as in MSigDB 7.4; TargetScan 7 conserved sites, as in the R package enrichMiR.
  terms: TargetScan's and miRTarBase's terms are restrictive or unclear. You download them for your own use; mirlib holds no copy.
  files:
    miRTarBase_2017.gmt:
      bytes: 2710451
      sha256: ded1d82c0e4f20e22ec6905674ad9771727efe9ec167af3cd5fbb7ea9a9bb847
      urls:
      - https://raw.githubusercontent.com/SubramaniamLab/DEGenR/5f5cf58a46e11f20cd692e920edffdc56edbe158/data/miRTarBase_2017.gmt
      - https://cdn.jsdelivr.net/gh/SubramaniamLab/DEGenR@5f5cf58a46e11f20cd692e920edffdc56edbe158/data/miRTarBase_2017.gmt
      - https://archive.softwareheritage.org/api/1/content/sha256:ded1d82c0e4f20e22ec6905674ad9771727efe9ec167af3cd5fbb7ea9a9bb847/raw/
    c3.mir.mirdb.v7.4.symbols.gmt:
      bytes: 2527247
      sha256: 2318930e1cadfc4e2f79def549d758130d263ca4c6f1fb74c576ba823102dd4b
      urls:
      - https://raw.githubusercontent.com/bw9bj/sRNA-Effector/a5008d76d0636147d7f394baa8bac3eeba1b4830/c3.mir.mirdb.v7.4.symbols.gmt
      - https://cdn.jsdelivr.net/gh/bw9bj/sRNA-Effector@a5008d76d0636147d7f394baa8bac3eeba1b4830/c3.mir.mirdb.v7.4.symbols.gmt
      - https://archive.softwareheritage.org/api/1/content/sha256:2318930e1cadfc4e2f79def549d758130d263ca4c6f1fb74c576ba823102dd4b/raw/
    20201006_Targetscan_Human_ConSites_Human.rds:
      bytes: 1648708
      sha256: 1f3470068a845886781c5e2ea35c69fd7c18a7ed2298c809f439b7dc4864686d
      urls:
      - https://raw.githubusercontent.com/ETHZ-INS/enrichMiR/aca5c28852d1d91ad46fb7c1121381b0873d07b7/data/20201006_Targetscan_Human_ConSites_Human.rds
      - https://cdn.jsdelivr.net/gh/ETHZ-INS/enrichMiR@aca5c28852d1d91ad46fb7c1121381b0873d07b7/data/20201006_Targetscan_Human_ConSites_Human.rds
      - https://archive.softwareheritage.org/api/1/content/sha256:1f3470068a845886781c5e2ea35c69fd7c18a7ed2298c809f439b7dc4864686d/raw/
    20201006_Targetscan_Human_miRFamilies.rds:
      bytes: 182698
      sha256: 92e50d71ca5f693f80f2b42d1dcf107ea6d7fb439a5ffcd8e7094d994511bbc8
      urls:
      - https://raw.githubusercontent.com/ETHZ-INS/enrichMiR/aca5c28852d1d91ad46fb7c1121381b0873d07b7/data/20201006_Targetscan_Human_miRFamilies.rds
      - https://cdn.jsdelivr.net/gh/ETHZ-INS/enrichMiR@aca5c28852d1d91ad46fb7c1121381b0873d07b7/data/20201006_Targetscan_Human_miRFamilies.rds
      - https://archive.softwareheritage.org/api/1/content/sha256:92e50d71ca5f693f80f2b42d1dcf107ea6d7fb439a5ffcd8e7094d994511bbc8/raw/
gene-sets:
  title: KEGG, Gene Ontology and Reactome gene sets
  citation: KEGG 2016 and GO biological process 2021, as in Enrichr; Reactome.
  terms: KEGG's terms are restrictive. You download it for your own use; mirlib holds no copy.
  files:
    enrichr.GO_Biological_Process_2021.gmt:
      bytes: 1531081
      sha256: 5987ce789053fdd5533393cd65b9abdb5e08e4fade7b0625a1fe234a1207eea4
      urls:
      - https://raw.githubusercontent.com/zqfang/GSEApy/08cb2b689def365f7dee1f5da50c49d3a149cf5a/tests/extdata/enrichr.GO_Biological_Process_2021.gmt
      - https://cdn.jsdelivr.net/gh/zqfang/GSEApy@08cb2b689def365f7dee1f5da50c49d3a149cf5a/tests/extdata/enrichr.GO_Biological_Process_2021.gmt
      - https://archive.softwareheritage.org/api/1/content/sha256:5987ce789053fdd5533393cd65b9abdb5e08e4fade7b0625a1fe234a1207eea4/raw/
    enrichr.KEGG_2016.gmt:
      bytes: 171427
      sha256: f4344b643e92a53398a24852c41261f108825b3c819adf27ec5fa056773edd9d
      urls:
      - https://raw.githubusercontent.com/zqfang/GSEApy/08cb2b689def365f7dee1f5da50c49d3a149cf5a/tests/extdata/enrichr.KEGG_2016.gmt
      - https://cdn.jsdelivr.net/gh/zqfang/GSEApy@08cb2b689def365f7dee1f5da50c49d3a149cf5a/tests/extdata/enrichr.KEGG_2016.gmt
      - https://archive.softwareheritage.org/api/1/content/sha256:f4344b643e92a53398a24852c41261f108825b3c819adf27ec5fa056773edd9d/raw/
    ReactomePathways.gmt:
      bytes: 895134
      sha256: d77319f8c7f7dc83a715b87c003a0dfa4921854da17e9bb3933f9d5d7c046e00
      urls:
      - https://raw.githubusercontent.com/calebclass/Shiny-NanoTube/045485106bc62f37c62692ace4f375b620b63c90/data/ReactomePathways.gmt
      - https://cdn.jsdelivr.net/gh/calebclass/Shiny-NanoTube@045485106bc62f37c62692ace4f375b620b63c90/data/ReactomePathways.gmt
      - https://archive.softwareheritage.org/api/1/content/sha256:d77319f8c7f7dc83a715b87c003a0dfa4921854da17e9bb3933f9d5d7c046e00/raw/
GSE196009:
  title: 'Gene counts: pancreatic cancer and normal pancreas'
  citation: NCBI GEO GSE196009; labels from github.com/hossainlab/metaXpress.
  terms: Public in NCBI GEO, which sets no restriction on use. Cite the depositors.
  files:
    GSE196009_raw_counts.tsv:
      bytes: 2523107
      sha256: 2e698918886df61771dbea210c563723b31b8093306ac9936a5e190390ad5833
      urls:
      - https://raw.githubusercontent.com/hossainlab/metaXpress/36823a948b8b05a2188cb1bbd05459c1ef3c73b3/data/GSE196009_raw_counts.tsv
      - https://cdn.jsdelivr.net/gh/hossainlab/metaXpress@36823a948b8b05a2188cb1bbd05459c1ef3c73b3/data/GSE196009_raw_counts.tsv
      - https://archive.softwareheritage.org/api/1/content/sha256:2e698918886df61771dbea210c563723b31b8093306ac9936a5e190390ad5833/raw/
    GSE196009_metadata.csv:
      bytes: 346
      sha256: 0afb2a3a08e262499c608dad3eaacda796297b8eb4b620f03b08d7f29feea9f7
      urls:
      - https://raw.githubusercontent.com/hossainlab/metaXpress/36823a948b8b05a2188cb1bbd05459c1ef3c73b3/data/GSE196009_metadata.csv
      - https://cdn.jsdelivr.net/gh/hossainlab/metaXpress@36823a948b8b05a2188cb1bbd05459c1ef3c73b3/data/GSE196009_metadata.csv
      - https://archive.softwareheritage.org/api/1/content/sha256:0afb2a3a08e262499c608dad3eaacda796297b8eb4b620f03b08d7f29feea9f7/raw/
golub:
  title: 'Gene arrays: two kinds of acute leukaemia'
  citation: Golub et al. 1999; tables from github.com/jhcui18/Leukemia_classifier.
  terms: Published with the paper. Cite Golub et al.
  files:
    data_set_ALL_AML_train.csv:
      bytes: 2046726
      sha256: d82f928c573de78e56b0a6c42393a14d08148927060fac4178b40023ff0b0752
      urls:
      - https://raw.githubusercontent.com/jhcui18/Leukemia_classifier/eda54b1c711d96f58428884ca4f13d54f46f5184/data_set_ALL_AML_train.csv
      - https://cdn.jsdelivr.net/gh/jhcui18/Leukemia_classifier@eda54b1c711d96f58428884ca4f13d54f46f5184/data_set_ALL_AML_train.csv
      - https://archive.softwareheritage.org/api/1/content/sha256:d82f928c573de78e56b0a6c42393a14d08148927060fac4178b40023ff0b0752/raw/
    data_set_ALL_AML_independent.csv:
      bytes: 1863440
      sha256: 7b3a9868d371ea1b5182f7c0242c920a52ddea5cb232fd387cfc2563f3dadce0
      urls:
      - https://raw.githubusercontent.com/jhcui18/Leukemia_classifier/eda54b1c711d96f58428884ca4f13d54f46f5184/data_set_ALL_AML_independent.csv
      - https://cdn.jsdelivr.net/gh/jhcui18/Leukemia_classifier@eda54b1c711d96f58428884ca4f13d54f46f5184/data_set_ALL_AML_independent.csv
      - https://archive.softwareheritage.org/api/1/content/sha256:7b3a9868d371ea1b5182f7c0242c920a52ddea5cb232fd387cfc2563f3dadce0/raw/
    actual.csv:
      bytes: 511
      sha256: af291eced4116e257af0b73043e83b55d9b42f0d815440a4c5bc72424d2f44e1
      urls:
      - https://raw.githubusercontent.com/jhcui18/Leukemia_classifier/eda54b1c711d96f58428884ca4f13d54f46f5184/actual.csv
      - https://cdn.jsdelivr.net/gh/jhcui18/Leukemia_classifier@eda54b1c711d96f58428884ca4f13d54f46f5184/actual.csv
      - https://archive.softwareheritage.org/api/1/content/sha256:af291eced4116e257af0b73043e83b55d9b42f0d815440a4c5bc72424d2f44e1/raw/
liver:
  title: 'Three cohorts of liver cancer and normal liver'
  citation: NCBI GEO GSE10694, GSE36915 (from the CRAN package MiRSEA) and GSE76903 (from github.com/AtinaSat/Evaluation-of-integration-tools).
  terms: Public in NCBI GEO, which sets no restriction on use. Cite the depositors.
  files:
    GSE10694_family.soft.gz:
      bytes: 137728
      sha256: 3b1078fd67df8acfa0e5aaa586feaa85e17e24c7656ce9d085ea0a8c13a8b22d
      urls:
      - https://ftp.ncbi.nlm.nih.gov/geo/series/GSE10nnn/GSE10694/soft/GSE10694_family.soft.gz
      - https://raw.githubusercontent.com/thomazggr/msresults/74055c411aa246c244cf5e67848756830bc50279/junk/GSE10694_family.soft.gz
      - https://cdn.jsdelivr.net/gh/thomazggr/msresults@74055c411aa246c244cf5e67848756830bc50279/junk/GSE10694_family.soft.gz
      - https://archive.softwareheritage.org/api/1/content/sha256:3b1078fd67df8acfa0e5aaa586feaa85e17e24c7656ce9d085ea0a8c13a8b22d/raw/
    GSE36915.gct:
      bytes: 885747
      sha256: 5a60535f91806b185a3f26da292491bba7b268f6ae5aa4761555bb0746a8e790
      urls:
      - https://raw.githubusercontent.com/cran/MiRSEA/473945ff4479a7686137e878ff5b0f58965d06cb/inst/localdata/example.gct
      - https://cdn.jsdelivr.net/gh/cran/MiRSEA@473945ff4479a7686137e878ff5b0f58965d06cb/inst/localdata/example.gct
      - https://archive.softwareheritage.org/api/1/content/sha256:5a60535f91806b185a3f26da292491bba7b268f6ae5aa4761555bb0746a8e790/raw/
    GSE76903.Rdata:
      bytes: 1057882
      sha256: c6f1359a086d537f8506bbe277ee90284f28ecb3e3c315dc8c2bd124e23be2ae
      urls:
      - https://raw.githubusercontent.com/AtinaSat/Evaluation-of-integration-tools/0146800e635f9ce2705e0784f358ee5d8eb8a512/Metadimensional%20tools/HepatocellularCarcinoma/HPC_filtered_data.Rdata
      - https://cdn.jsdelivr.net/gh/AtinaSat/Evaluation-of-integration-tools@0146800e635f9ce2705e0784f358ee5d8eb8a512/Metadimensional%20tools/HepatocellularCarcinoma/HPC_filtered_data.Rdata
      - https://archive.softwareheritage.org/api/1/content/sha256:c6f1359a086d537f8506bbe277ee90284f28ecb3e3c315dc8c2bd124e23be2ae/raw/
micrornaome:
  title: 'Sequencing of primary cells, plasma and blood cells from 175 studies'
  citation: Patil et al. 2022; counts from github.com/mhalushka/miROme.
  terms: Recounted from public sequencing archives. Cite Patil et al.
  files:
    data.rda:
      bytes: 3990508
      sha256: 3ff2829ec2348a86edbf22f81b7080b010d0a260f763eaafad0b094d12423bf4
      urls:
      - https://raw.githubusercontent.com/mhalushka/miROme/5478e9f6c05d0e2c1ee1d7d79ae0a139e1e29740/data/UMAP/main/data.rda
      - https://cdn.jsdelivr.net/gh/mhalushka/miROme@5478e9f6c05d0e2c1ee1d7d79ae0a139e1e29740/data/UMAP/main/data.rda
      - https://archive.softwareheritage.org/api/1/content/sha256:3ff2829ec2348a86edbf22f81b7080b010d0a260f763eaafad0b094d12423bf4/raw/
tcga-gdc:
  title: TCGA miRNA sequencing, all projects
  citation: TCGA Research Network, through the NCI Genomic Data Commons.
  terms: TCGA open-access data. Acknowledge the TCGA Research Network.
  files:
    gdc_download.tar.xz:
      bytes: 45064960
      sha256: 08f1f4a5a678540ff553ea5a984c149d91241bdf4d9f6f1f7d4265c20edf36b3
      urls:
      - https://api.gdc.cancer.gov
    gdc_sample_sheet.tsv:
      bytes: 2413752
      sha256: f77a558bcb277cf56bffa0451106fa48404d0d539b7755d24b559fafadfe27c5
      urls:
      - https://api.gdc.cancer.gov
