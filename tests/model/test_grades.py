"""Master scales: assigning, finding, editing and typing them, and the tests of their PDs."""

from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from scoredesk.core.calibration import count_calibration
from scoredesk.core.cutoff import probability_at
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.master_scale import Edges, MasterScale, numbered
from scoredesk.core.model_settings import Scaling
from scoredesk.core.outcome import Outcome
from scoredesk.core.target import Kind
from scoredesk.evaluation.calibration.scale import score_ranges
from scoredesk.model.grades import edits
from scoredesk.model.grades.scored import Scored
from scoredesk.model.grades.search import GradeLimits, best_grades
from scoredesk.model.grades.typed import read_scale, write_scale

PLAIN = Scaling()
SCALINGS = st.builds(
    Scaling,
    pdo=st.sampled_from([15, 20, 33.3]),
    decimals=st.integers(0, 2),
    higher_is_riskier=st.booleans(),
)
BANK = MasterScale(("A", "B", "C"), (0.005, 0.02), Edges.PD)


def scored(scaling=PLAIN, rows=4000, seed=0, step=1):
    random = np.random.default_rng(seed)
    scores = 600 - scaling.sign * step * (random.normal(60, 28, rows) / step).round()
    y = (random.random(rows) < probability_at(scores, scaling)).astype(float)
    return Scored.of(scores, Outcome(Kind.BINARY, y), scaling)


@given(SCALINGS, st.sets(st.integers(1, 900), min_size=1, max_size=12))
def test_a_pd_edge_puts_each_score_where_its_probability_lies(scaling, thousandths):
    edges = tuple(sorted(one / 1000 for one in thousandths))
    scale = MasterScale(numbered(len(edges) + 1), edges, Edges.PD)
    scores = np.linspace(300, 900, 6001).round(scaling.decimals)
    wanted = (probability_at(scores, scaling)[:, None] >= edges).sum(axis=1)
    by_score = scale.with_edges(Edges.SCORE, scaling)
    for same in (scale, by_score, by_score.with_edges(Edges.PD, scaling)):
        assert (same.assign(scores, scaling) == wanted).all()


@pytest.mark.parametrize(
    ("riskier", "edges", "ranges"),
    [
        (False, (620, 619, 600), ["620 or more", "619", "600 to 618", "599 or less"]),
        (True, (580, 580, 600), ["580 or less", "none", "581 to 600", "601 or more"]),
    ],
)
def test_a_score_edge_is_the_riskiest_score_in_its_grade(riskier, edges, ranges):
    scale, scaling = MasterScale(numbered(4), edges), Scaling(higher_is_riskier=riskier)
    assert score_ranges(scale, scaling) == ranges
    assert scale.assign(np.array([600.0, 600.0 - scaling.sign]), scaling).tolist() == [2, 3]


def test_the_tests_are_scipys():
    rows = scored()
    edges = (700, 580, 560, 520, 480)
    found, places = rows.between(edges), (rows.scores[:, None] < edges).sum(axis=1)
    assert found.rows[0] == 0
    assert np.isnan([found.binomial[0], found.jeffreys[0]]).all()
    chi_square = 0
    for at in range(1, 6):
        y, pd = (
            rows.outcome.y[places == at],
            probability_at(rows.scores[places == at], PLAIN).mean(),
        )
        n, bads = len(y), int(y.sum())
        assert found.binomial[at] == pytest.approx(stats.binomtest(bads, n, pd, "greater").pvalue)
        assert found.jeffreys[at] == pytest.approx(stats.beta.cdf(pd, bads + 0.5, n - bads + 0.5))
        chi_square += stats.chisquare([bads, n - bads], [n * pd, n - n * pd]).statistic
    assert found.hosmer_lemeshow(2).p_value == pytest.approx(stats.chi2.sf(chi_square, 3))
    assert found.herfindahl == pytest.approx(((np.bincount(places) / len(places)) ** 2).sum())


def test_a_grade_without_bads_passes():
    found = count_calibration(
        np.zeros(9, int), 1, Outcome(Kind.BINARY, np.zeros(9)), np.full(9, 0.1)
    )
    assert found.binomial.tolist() == [1]


@pytest.mark.parametrize("design", ["sampled goods", "unequal weights", "groups"])
def test_weights_and_groups_keep_the_size_of_the_test(design):
    """Where the PD is right, about one grade in twenty fails at 5%."""
    random, grades, each = np.random.default_rng(1), 600, 1200
    places = np.repeat(np.arange(grades), each)
    y, weights, groups = (random.random(len(places)) < 0.1).astype(float), None, None
    if design == "sampled goods":
        kept = (y == 1) | (random.random(len(y)) < 0.1)
        places, y = places[kept], y[kept]
        weights = np.where(y == 1, 1.0, 10.0)
    elif design == "unequal weights":
        weights = random.choice([100.0, 900.0], len(y), p=[0.8, 0.2])
    else:
        groups = np.arange(len(y)) // 4
        y = y[4 * groups]
    outcome = Outcome(Kind.BINARY, y, weights, groups=groups)
    found = count_calibration(places, grades, outcome, np.full(len(y), 0.1))
    assert 0.03 < (found.jeffreys < 0.05).mean() < 0.075


@pytest.mark.parametrize("seed", range(4))
def test_the_search_finds_what_brute_force_does(seed):
    scaling = Scaling(higher_is_riskier=bool(seed % 2))
    rows = scored(scaling, 500, seed, step=10)
    pd, y = probability_at(rows.scores, scaling), rows.outcome.y

    def worth(edges):
        places = (scaling.sign * rows.scores[:, None] < scaling.sign * np.array(edges)).sum(axis=1)
        count, bads, expected = (np.bincount(places, line) for line in (None, y, pd))
        sized = count.min() >= 20 and count.max() <= 175 and (bads * (count - bads)).all()
        if not (sized and (np.diff(bads / count) > 0).all()):
            return -1
        goods, bads = (count - expected) / (1 - pd).sum(), expected / pd.sum()
        return (goods - bads) @ np.log(goods / bads)

    best = max(worth(one) for size in (2, 3, 4) for one in combinations(rows.distinct[:-1], size))
    found = best_grades(rows, GradeLimits(5, max_share=0.35, min_share=0.04))
    assert worth(found.edges) == pytest.approx(best)
    assert best > 0


def test_neighbours_can_be_made_to_differ():
    rows = scored()
    found = rows.between(best_grades(rows, GradeLimits(20, max_p_value=0.01)).edges)
    for pair in pairwise(zip(found.events, found.rows - found.events, strict=True)):
        assert stats.chi2_contingency(pair, correction=False).pvalue <= 0.01


def test_only_the_default_limit_on_concentration_gives_way():
    coarse = scored(step=60)
    assert len(best_grades(coarse, GradeLimits()).names) >= 2
    with pytest.raises(ScoreDeskError, match="The score 540 alone holds"):
        best_grades(coarse, GradeLimits(max_share=0.25))
    with pytest.raises(ScoreDeskError, match="cannot hold every row"):
        GradeLimits(3, max_share=0.25)


@pytest.mark.parametrize("by", list(Edges))
@pytest.mark.parametrize("riskier", [False, True])
def test_edits_keep_every_grade_in_order(by, riskier):
    scaling = Scaling(higher_is_riskier=riskier)
    rows = scored(scaling)
    scale = best_grades(rows, GradeLimits(5), by)
    halved = edits.split(scale, 2, rows)
    first, second = rows.between(halved.score_edges(scaling)).rows[2:4]
    assert abs(first - second) < 0.15 * (first + second)
    assert edits.merged(halved, [2, 3]) == edits.merged(halved, [2]) == scale
    for far in (-1e4, 1e4):
        moved = edits.moved_to(scale, 1, far, scaling).score_edges(scaling)
        assert np.abs(np.diff(moved[:3])).min() == 1
    assert read_scale(write_scale(halved), scaling) == halved
    with pytest.raises(ScoreDeskError, match="that of grade '3'"):
        edits.with_edge(scale, 1, scale.edges[2], scaling)


@pytest.mark.parametrize(
    "text",
    [
        "A 0.5%, B 2%, C",
        "A 0.5%,B 2%,C",
        "A 0,5 %; B 2 %; C",
        "A 0.005\nB 0.02\nC 1",
        "A < 0.5%\nB < 2%\nC",
        "Grade\tUpper PD\nA\t0.50%\nB\t2.00%\nC\t100.00%\n",
        "Grade,From,To\nA,0,0.005\nB,0.005,0.02\nC,0.02,1",
        "A;0,5%\r\nB;2%\r\nC;",
        "C\nB 2%\nA 0.5%",
        "C 2% 100%\nB 0.5% 2%\nA 0% 0.5%",
    ],
)
def test_a_banks_scale_is_read_however_it_is_written(text):
    assert read_scale(text, PLAIN) == BANK


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Very good 620\nFair 580\nPoor", ("Very good", "Fair", "Poor")),
        ("1\t620\t999\n2\t580\t619\n3\t0\t579", numbered(3)),
        ("1,620\n2,580\n3,", numbered(3)),
        ("Grade 1 620\nGrade 2 580\nGrade 3", ("Grade 1", "Grade 2", "Grade 3")),
        ("580, 620", numbered(3)),
        ("580 620", numbered(3)),
    ],
)
def test_score_edges_are_read(text, names):
    assert read_scale(text, PLAIN) == MasterScale(names, (620, 580))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("A 0.1%\nB 0.5%\nC 4%", "ends at 100%"),
        ("A 0% 1%\nB 2% 3%\nC 3% 100%", "do not meet"),
        ("A 620 700\nB 580 630\nC 0 579", "do not meet"),
        ("A 1%\nB 5%\nC 2%\nD", "'C' must be above 5%"),
        ("A 1%\nA 2%\nB", "More than one grade"),
        ("A 1%\nB\nC", "'B' has no edge"),
        ("A 150%\nB", "between 0% and 100%"),
        ("A\tlow\nB\thigh", "not a number"),
        ("A\t0.5\nB\t2%\nC\t5%\nD", "percent sign"),
        (", ".join(map(str, range(500, 560))), "from 2 to 50 grades"),
        ("", "Give each grade"),
    ],
)
def test_a_doubtful_scale_is_refused(text, cause):
    with pytest.raises(ScoreDeskError, match=cause):
        read_scale(text, PLAIN)
