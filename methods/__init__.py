"""scikit-learn estimators and transformers for data from several studies."""

from . import learners
from .combat import ComBat
from .cross_study_lda import CohortLDA, CrossStudyLDA
from .ensemble import StudyEnsemble
from .normalisation import (
    CohortQuantileNormalizer,
    NormalScores,
    QuantileNormalizer,
    RangeAligner,
    WithinSampleRanks,
)
from .pairs.indicators import PairIndicators
from .pairs.ktsp import KTSP, MetaKTSP
from .pairwise import ByPairsOfClasses
from .panel import GenePanel
from .r_script import RScript
from .selection import LimmaSelector, MetaAnalysisSelector
from .signature_score import SignatureScore
from .support_vectors import LinearSVM, RadialSVM
from .survival.marginal import MasOMenos, MetaCox
from .survival.ridge import CrossStudyCox, RidgeCox
from .tuning import TunedClassifier

__all__ = [
    "KTSP",
    "ByPairsOfClasses",
    "CohortLDA",
    "CohortQuantileNormalizer",
    "ComBat",
    "CrossStudyCox",
    "CrossStudyLDA",
    "GenePanel",
    "LimmaSelector",
    "LinearSVM",
    "MasOMenos",
    "MetaAnalysisSelector",
    "MetaCox",
    "MetaKTSP",
    "NormalScores",
    "PairIndicators",
    "QuantileNormalizer",
    "RScript",
    "RadialSVM",
    "RangeAligner",
    "RidgeCox",
    "SignatureScore",
    "StudyEnsemble",
    "TunedClassifier",
    "WithinSampleRanks",
    "learners",
]
