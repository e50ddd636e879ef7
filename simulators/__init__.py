"""Simulated collections. A simulator is called with a random generator."""

from .crossover import Crossover
from .de_jong import DeJong
from .heterogeneous import Heterogeneous
from .plasmode import Plasmode

__all__ = ["Crossover", "DeJong", "Heterogeneous", "Plasmode"]
