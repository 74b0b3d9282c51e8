import collections
import io

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
from animats import BRIDGE_BUILDER, FORAGER, RAFT_BUILDER
from PIL import Image
from rcplus import explain as command

from evolution import Animat, Config, Population, evolve, explain, load_agent, load_population
from evolution.explaining.findings import carried_name
from evolution.words import kind_name
from rc_gym import InputError, Task, evaluate
from rc_gym.kernels.world.rules import objects_of


def rows_of(explanation):
    return explanation.frame().set_index(["carrying", "on"])


def test_a_planted_raft_builder_reads_as_it_was_built():
    explanation = explain(Animat(RAFT_BUILDER), courses=20)
    rows = rows_of(explanation)
    words = ["attracted_by", "repelled_by", "hands"]
    assert rows.loc[("nothing", "grass"), words].tolist() == ["resource, A, B", "water, trap", ""]
    # A is in hand, so it is nowhere on the map, although its output still says that it attracts.
    assert rows.loc[("A", "grass"), "attracted_by"] == "resource, B"
    assert rows.loc[("A", "B"), words].tolist() == ["", "", "picks up B"]
    assert rows.loc[("A, B", "water"), "hands"] == "puts down A, B: raft"
    assert not any("stone" in carried for carried, _ in rows.index)
    assert "puts down A, B: raft" in repr(explanation)


@pytest.mark.parametrize("name", ["raft", "bridge"])
def test_the_situations_of_moves_are_those_met_in_the_env(name):
    animat, met = load_agent(name), collections.Counter()
    for number in range(1, 6):
        env = gym.make("RCPlus-v0", observation="grid", maps=[number])
        for course in range(7, 11):
            planes, over, seen = env.reset(options={"course": course})[0], False, set()
            while not over:
                underfoot = planes[:6, planes[6] > 0].ravel() @ (1 << np.arange(6))
                carried = objects_of(int(planes[7:10, 0, 0] @ [1, 2, 4]))
                seen.add((carried_name(carried), kind_name(underfoot)))
                planes, _, ended, cut, _ = env.step(animat.act(planes))
                over = ended or cut
            met.update(seen)
    rows = rows_of(explain(animat, courses=4, first_course=7))
    moving = rows[(rows["attracted_by"] != "") | (rows["repelled_by"] != "")]
    assert set(moving.index) == set(met)
    for situation, plays in met.items():
        if situation[1] == "grass":
            assert moving.loc[situation, "plays"] == plays / 20


def test_a_weight_s_loss_is_what_evaluate_measures_without_it():
    animat = load_agent("bridge")
    weights = explain(animat, courses=10).weights()
    assert len(weights) == 84
    for index in weights.index[[0, 8, 15, 50]]:
        without = Animat(np.where(np.arange(308) == index, 0, animat.weights))
        loss = evaluate(animat, 10).success.sum() - evaluate(without, 10).success.sum()
        assert weights.loc[index, "maps_lost"] == pytest.approx(loss)


def test_a_pair_differs_only_where_it_was_made_to():
    broken = RAFT_BUILDER.copy()
    broken[40 + 4 * 66 + 3] = 0
    explanation = explain(Animat(broken), Animat(RAFT_BUILDER), courses=20)
    differing = explanation.frame().query("differs")
    assert differing[["on", "hands"]].to_numpy().tolist() == [
        ["water", "puts down A: drowns"],
        ["water", "puts down A, B: raft"],
    ]
    (test,) = explanation.weights().itertuples()
    assert (test.weight, test.matters, test.map_5) == ("hidden 4 -> hand for B", True, 0)
    assert "differ in none" in explain(Animat(FORAGER), Animat(FORAGER), courses=2).table()


def test_any_network_on_any_maps_is_explained_and_drawn():
    config = Config(hidden=2, biases=True, stuck="roam", size=12, stones=8, population_size=2)
    odd = Population(config).animat(0)
    odd.name = r"$\odd$"
    own = Task(layouts=[["@SWR", "..W.", "..W."]], put_down="water")
    alone, pair = explain(odd, courses=2), explain(Animat(BRIDGE_BUILDER), odd, courses=2, task=own)
    assert "bias of hidden 2" in set(alone.weights()["weight"])
    assert "puts down stone: bridge" in pair.table()
    assert "differ in shape" in pair.table()
    for explanation in alone, pair:
        picture = np.array(Image.open(io.BytesIO(explanation._repr_png_())))
        assert (picture[..., :3] == (92, 156, 96)).all(axis=-1).sum() > 500  # the grass's icon


def test_a_run_s_genotype_stands_beside_its_phenotype(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    evolve("=a", tournaments=300, population_size=8, iota=1, steps=30, quiet=True)
    population, genes = load_population("=a"), load_agent("=a:genotype")
    (row,) = np.flatnonzero((population.phenotypes == load_agent("=a").weights).all(axis=1))
    assert (genes.weights == population.genotypes[row]).all()
    assert (genes.iota, genes.task.steps) == (1, 30)

    for _ in range(2):
        command.main(["=a", "=a:genotype", "--courses", "3"])
    assert "=a:genotype wins" in capsys.readouterr().out
    saved = pd.read_csv("explanations/a-vs-a-genotype-situations.csv")
    assert set(saved["animat"]) == {"'=a", "'=a:genotype"}

    Animat(FORAGER).save("=a/champion.json")
    with pytest.raises(InputError, match="has gone on since"):
        load_agent("=a:genotype")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("ppo", "ppo is not an animat"),
        ("raft expert", "expert is not an animat"),
        ("raft:genotype", "has no genotype"),
        ("raft --courses 10001", "courses cannot be"),
        ("raft --out raft.png", "is a folder"),
    ],
)
def test_bad_input_is_named(words, cause):
    with pytest.raises(InputError, match=cause):
        command.main(words.split())
