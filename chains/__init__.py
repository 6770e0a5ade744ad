"""Build Markov chains and their couplings. `verify` measures and judges them."""

lazy from .continuous.base import kernel as kernel
lazy from .continuous.kernels import autoregression as autoregression, circle_walk as circle_walk
lazy from .continuous.particles import trajectories as trajectories
lazy from .continuous.practical import reflection as reflection, rejection as rejection
lazy from .core.chain import Chain as Chain
lazy from .core.coupling import Coupling as Coupling
lazy from .core.flow import Flow as Flow
lazy from .core.law import Law as Law
lazy from .core.parameters.ratio import parameter as parameter
lazy from .couplers.funnelweb import funnelweb as funnelweb
lazy from .couplers.gamma import gamma as gamma, multigamma as multigamma, splitting as splitting
lazy from .couplers.minorisation import minorisation as minorisation
lazy from .couplers.one_step import doeblin as doeblin, maximal as maximal
lazy from .couplers.optimal import optimal as optimal
lazy from .couplers.proposals import catalytic as catalytic, independence as independence
lazy from .errors import (
    InputError as InputError,
    NeedsValue as NeedsValue,
    StepError as StepError,
    TooLarge as TooLarge,
    Undecided as Undecided,
)
lazy from .families.colourings import colourings as colourings
lazy from .families.matchings import matchings as matchings
lazy from .families.mcmc import gibbs as gibbs, metropolis as metropolis
lazy from .families.named_graphs import graph as graph
lazy from .families.shuffles import random_to_top as random_to_top, riffle as riffle, top_to_random as top_to_random
lazy from .families.small_graphs import graphs as graphs
lazy from .families.spins import hard_core as hard_core, ising as ising
lazy from .families.transpositions import adjacent_transpositions as adjacent_transpositions
lazy from .families.walks import cycle as cycle, hypercube as hypercube, walk as walk
lazy from .formats.reading import read as read, read_coupling as read_coupling
lazy from .formats.writing import write as write
lazy from .work import limits as limits

__all__ = [name for name in dir() if not name.startswith("_")]
