"""Measure and judge the chains and couplings that `chains` builds."""

lazy from .exact.bounds import coupling_bound as coupling_bound, mixing_bound as mixing_bound
lazy from .exact.coalescence import coalescence_time as coalescence_time
lazy from .exact.compare import at_most as at_most, equal as equal
lazy from .exact.comparison import side_by_side as side_by_side
lazy from .exact.contraction import contraction as contraction
lazy from .exact.decay import decays as decays
lazy from .exact.distances import (
    distance as distance,
    mixing_time as mixing_time,
    total_variation as total_variation,
    worst_start as worst_start,
)
lazy from .exact.ergodic import asymptotic_variance as asymptotic_variance, capture_bound as capture_bound
lazy from .exact.hitting import hitting_time as hitting_time, meeting_time as meeting_time
lazy from .exact.laws import couples as couples, separating_event as separating_event
lazy from .exact.marginals import marginals as marginals, sticky as sticky
lazy from .exact.order import dominates as dominates, monotone as monotone
lazy from .exact.paths import path_law as path_law
lazy from .exact.properties import aperiodic as aperiodic, irreducible as irreducible, reversible as reversible
lazy from .report.exhibits import figure as figure, table as table
lazy from .report.text import math as math
lazy from .sampled.marginals import sampled_marginals as sampled_marginals
lazy from .sampled.meeting import sampled_meeting_times as sampled_meeting_times
lazy from .sampled.overlap import sampled_overlap as sampled_overlap
lazy from .sampled.paths import sampled_paths as sampled_paths
lazy from .sampled.sticky import sampled_sticky as sampled_sticky
lazy from .scripts.claims import claim as claim, heading as heading, include as include
lazy from .scripts.sweeps import sweep as sweep
lazy from .verdict import Verdict as Verdict

__all__ = [name for name in dir() if not name.startswith("_")]
