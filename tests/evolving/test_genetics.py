import numpy as np
import pytest
from scipy import stats

from evolution import Config, Population
from evolution.kernel_settings import settings_record
from evolution.kernels.genetics import cross, mutate, transcribe
from rc_gym.kernels.jit.streams import new_stream

DRAWS = 20_000
UNLIKELY = 1e-3


def blank(rows=DRAWS, value=0.0):
    return np.full((rows, 308), value, np.float32)


def mutated(rows, **options):
    settings, stream = settings_record(Config(**options)), new_stream(1)
    for row in rows:
        mutate(row, settings, stream)
    return rows


def transcribed(rows=DRAWS, **options):
    settings, stream, phenotypes = settings_record(Config(**options)), new_stream(1), blank(rows)
    genotype = blank(1, 5)[0]  # no error can be 5
    for phenotype in phenotypes:
        transcribe(genotype, phenotype, settings, stream)
    assert (genotype == 5).all()
    return phenotypes


def test_founders_are_uniform():
    assert stats.kstest(Population().genotypes.ravel(), stats.uniform(-1, 2).cdf).pvalue > UNLIKELY


def test_crossover_cuts_once_anywhere_with_either_parent_first():
    children, stream = blank(), new_stream(1)
    for child in children:
        cross(blank(1, 0)[0], blank(1, 1)[0], child, stream)
    changes = np.diff(children) != 0
    assert (changes.sum(axis=1) == 1).all()
    cuts_by_first_parent = [changes[children[:, 0] == first].sum(axis=0) for first in (0, 1)]
    assert stats.chisquare(np.ravel(cuts_by_first_parent)).pvalue > UNLIKELY


def test_each_gene_mutates_independently_by_a_clipped_normal():
    genes = mutated(blank())
    hits = genes != 0
    assert stats.binomtest(int(hits.sum()), hits.size, 1 / 308).pvalue > UNLIKELY
    assert stats.chisquare(hits.sum(axis=0)).pvalue > UNLIKELY
    assert hits[:, [0, -1]].any(axis=0).all()
    shares = stats.binom.pmf(range(4), 308, 1 / 308)
    per_child = np.bincount(np.minimum(hits.sum(axis=1), 4))
    assert stats.chisquare(per_child, DRAWS * np.append(shares, 1 - shares.sum())).pvalue > UNLIKELY
    changes = genes[hits]
    inside = changes[np.abs(changes) < 1]
    assert stats.kstest(inside, stats.truncnorm(-2.5, 2.5, scale=0.4).cdf).pvalue > UNLIKELY
    clipped = int((np.abs(changes) == 1).sum())
    assert clipped + len(inside) == len(changes)
    assert stats.binomtest(clipped, len(changes), 2 * stats.norm.sf(2.5)).pvalue > UNLIKELY


@pytest.mark.parametrize(("rate", "share"), [(0, 0), (1e-300, 0), (0.5, 0.5), (1, 1)])
def test_the_mutation_rate_holds_at_its_extremes(rate, share):
    changed = np.mean(mutated(blank(300), mutation_rate=rate) != 0)
    assert changed == pytest.approx(share, rel=0.02)


def test_transcription_overwrites_two_different_weights_uniformly():
    phenotypes = transcribed()
    errors = phenotypes != 5
    assert (errors.sum(axis=1) == 2).all()
    assert stats.chisquare(errors.sum(axis=0)).pvalue > UNLIKELY
    assert stats.kstest(phenotypes[errors], stats.uniform(-1, 2).cdf).pvalue > UNLIKELY


def test_discrete_errors_take_three_values_equally():
    values, counts = np.unique(transcribed(transcription="discrete"), return_counts=True)
    assert values.tolist() == [-1, 0, 1, 5]
    assert stats.chisquare(counts[:3]).pvalue > UNLIKELY


@pytest.mark.parametrize("errors", [0, 1, 200, 308])
def test_the_number_of_errors_is_exact(errors):
    assert ((transcribed(50, transcription_errors=errors) != 5).sum(axis=1) == errors).all()
