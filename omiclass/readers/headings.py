"""The names by which the readers know a column or a row that holds no measurements."""

import re

NAMES_HEADING = re.compile(
    r"(?i)(gene|probe|probe.?set|feature|sample|patient|subject)s?(.?(id|name|symbol)s?)?"
    r"|id|id.ref|name|symbol"
)
"""What people write above a column of gene or sample names."""
TOTALS = re.compile(r"(?i)(grand )?totals?:?|sum:?")
"""What people call a last row of sums."""

ANNOTATION = re.compile(
    r"(?i)(entrez|ncbi).?(gene)?(.?id)?|(gene|probe).?(id|symbol|name)|symbol|description"
    r"|chr|chrom|chromosome(.name)?|(gene.?)?(start|end)(.?position)?|position|strand|width"
    r"|((gene|transcript|effective).?)?length|(percent(age)?.?)(gene.)?gc.*|gc.?content"
    # What DESeq2, limma, edgeR, Illumina's software and spreadsheet users add to a matrix.
    r"|(base|row)?.?means?|average|median|total|aveexpr|log2?.?(fc|fold.?change|cpm)|lfcse"
    r"|(.*detection.?|adj.?)?p.?val(ue)?|p.?adj|q.?value|fdr"
)
"""Columns that describe genes, though they may hold only numbers."""
GENE_IDS = re.compile(r"(?i)(gene|probe|probe.?set|entrez|ensembl(.gene)?)s?(.?id)?|id|id.ref")
"""Columns that name genes, though they may hold only numbers."""
READ_TALLIES = [
    *("__no_feature", "__ambiguous", "__too_low_aQual", "__not_aligned", "__alignment_not_unique"),
    *("N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"),
]
"""HTSeq and STAR list the reads that belong to no gene as if they were genes."""
