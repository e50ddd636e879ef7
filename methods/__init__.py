"""scikit-learn estimators and transformers for data from several studies."""

from . import learners
from .combat import ComBat
from .cross_study_lda import CohortLDA, CrossStudyLDA
from .ensemble import StudyEnsemble
from .normalisation import NormalScores, QuantileNormalizer, RangeAligner, WithinSampleRanks
from .pairs.indicators import PairIndicators
from .pairs.ktsp import KTSP, MetaKTSP
from .panel import GenePanel
from .selection import LimmaSelector, MetaAnalysisSelector
from .signature_score import SignatureScore
from .tuning import TunedClassifier

__all__ = [
    "KTSP",
    "CohortLDA",
    "ComBat",
    "CrossStudyLDA",
    "GenePanel",
    "LimmaSelector",
    "MetaAnalysisSelector",
    "MetaKTSP",
    "NormalScores",
    "PairIndicators",
    "QuantileNormalizer",
    "RangeAligner",
    "SignatureScore",
    "StudyEnsemble",
    "TunedClassifier",
    "WithinSampleRanks",
    "learners",
]
