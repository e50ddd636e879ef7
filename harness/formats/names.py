"""The usual names of columns, as `name_key` spells them. They are the weakest evidence of all."""

import re

from . import text

PATIENT = re.compile(r"(patient|subject|donor|individual) ?(id|identifier|no|nr|number|code)?")
SAMPLE = re.compile(r"sample ?(id|name|identifier)?")
STUDY = re.compile(r"study")
LABEL = re.compile(
    r"label|class|group|condition|diagnosis|disease|phenotype|status|subtype|outcome"
)
_THING = (
    "gene|genes|symbol|probe|probe ?set|feature|transcript|protein|entrez|ensembl|ncbi|hgnc|hugo"
    "|refseq|locus|locuslink|tax|otu|target|tracking|sample|patient|subject|id|name"
)
_ID_NAME = re.compile(
    rf"(?!ids$)(({_THING}) ?)+(s|ref|stable id|identifier)?"  # IDS is a gene
    r"|index|row ?names|composite element ref"
)
# Columns of numbers that describe a gene, or the quality of its values.
_ANNOTATION = re.compile(
    r"description|chr(om(osome)?)?( name)?|strand|(gene |tx|chrom ?)?(start|end|stop)( position)?"
    r"|pos(ition)?|mapinfo|width|(eff(ective)?|gene|transcript|exon)? ?len(gth)?"
    r"|gc (content|percent)|(base ?|row ?)?(mean|average|median|sd|stdev|cv)( .*)?|.* (mean|sd)"
    r"|ave ?expr|log ?cpm"
    r"|log ?2? ?(fc|fold ?change)|fold ?change|lfcse|stat|padj|fdr"
    r"|(.* )?((adj )?[pq] ?val(ue)?s?|detection( ?p ?val(ue)?)?)( \d+)?"
)


def is_id_name(name: str) -> bool:
    return bool(_ID_NAME.fullmatch(text.name_key(name)))


def is_annotation_name(name: str) -> bool:
    return bool(_ANNOTATION.fullmatch(text.name_key(name)))
