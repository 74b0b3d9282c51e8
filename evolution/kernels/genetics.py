"""Crossover, mutation and transcription, on contiguous rows of 16 or more float32 weights."""

import numpy as np

from evolution.kernels.numerics import log, normal, signed_uniform
from rc_gym.kernels.jit.compiling import Array, Record, inlined, kernel
from rc_gym.kernels.jit.lanes import LANES, bits_above, load, store
from rc_gym.kernels.jit.streams import below, uniform


@kernel
def found(genotypes: Array, stream: Array) -> None:
    for index in range(genotypes.size):
        genotypes.flat[index] = signed_uniform(stream)


@kernel
def cross(one: Array, other: Array, child: Array, stream: Array) -> None:
    """Single-point crossover, with either parent first."""
    cut = 1 + below(stream, len(child) - 1)
    head, tail = (one, other) if below(stream, 2) else (other, one)
    for gene in range(len(child)):
        first, second = head[gene], tail[gene]
        child[gene] = first if gene < cut else second


@kernel
def mutate(genotype: Array, settings: Record, stream: Array) -> None:
    """Jump from one mutated gene to the next: the gaps between them are geometric."""
    gene = -1
    while True:
        gap = log(uniform(stream)) * settings.mutation_gap
        if gap >= len(genotype) - 1 - gene:
            return
        gene += 1 + int(gap)
        genotype[gene] = min(max(genotype[gene] + settings.mutation_sd * normal(stream), -1), 1)


@kernel
def transcribe(genotype: Array, phenotype: Array, settings: Record, stream: Array) -> None:
    """Copy the genotype, and overwrite different random weights of the copy."""
    copy_weights(genotype, phenotype)
    # Floyd's sampling, with NaN marking the chosen weights until their values are drawn.
    count = len(genotype)
    for last in range(count - settings.errors_per_child, count):
        gene = below(stream, last + 1)
        gene = last if np.isnan(phenotype[gene]) else gene
        phenotype[gene] = np.nan
        settings.chosen[count - 1 - last] = gene
    for error in range(settings.errors_per_child):
        discrete = settings.transcription_is_discrete
        value = below(stream, 3) - 1.0 if discrete else signed_uniform(stream)
        phenotype[settings.chosen[error]] = value


@inlined
def copy_weights(source: Array, target: Array) -> None:
    last = len(target) - LANES  # the last vector overlaps the one before
    for start in range(0, last, LANES):
        store(target, start, load(source, start))
    store(target, last, load(source, last))


@inlined
def same_weights(one: Array, other: Array) -> bool:
    for start in range(0, len(one), LANES):
        at = min(start, len(one) - LANES)
        a, b = load(one, at), load(other, at)
        if bits_above(a, b) | bits_above(b, a):
            return False
    return True


@inlined
def clip_weights(source: Array, target: Array) -> None:
    for gene in range(len(target)):
        target[gene] = min(max(source[gene], np.float32(-1)), np.float32(1))
