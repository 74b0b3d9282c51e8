import numpy as np
import pytest
from rcplus import search as command
from study_tools import results

from evolution import compare, explain, load_agent, search
from evolution.searching import folders, searcher
from evolution.searching.settings import Search
from rc_gym import InputError, evaluate

KINDS = [{"method": "random"}, {"patience": 2000}, {"descriptors": "hands", "hidden": 2}]


@pytest.mark.parametrize("kind", KINDS)
def test_a_stopped_and_extended_search_ends_with_the_bytes_of_an_unbroken_one(
    kind, tmp_path, monkeypatch
):
    whole = search(tmp_path / "whole", genomes=9000, seed=1, quiet=True, **kind)
    play = searcher.Searcher._play

    def stopping(self, *arguments):
        if self.genomes == 3000:
            raise KeyboardInterrupt
        return play(self, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(folders, "_SAVE_SECONDS", 0)
        patch.setattr(searcher.Searcher, "_play", stopping)
        with pytest.raises(KeyboardInterrupt):
            search(tmp_path / "broken", genomes=10**9, seed=1, quiet=True, **kind)
    assert folders.read_curve(tmp_path / "broken")["genomes"][-1] >= 2000
    search(tmp_path / "broken", genomes=5500, quiet=True)
    assert results(search(tmp_path / "broken", genomes=9000, quiet=True)) == results(whole)
    other = search(tmp_path / "other", genomes=9000, seed=2, quiet=True, **kind)
    assert results(other)["champion.json"] != results(whole)["champion.json"]


def test_map_elites_finds_the_raft_and_its_folder_serves_the_other_commands(tmp_path):
    folder = search(tmp_path / "me", genomes=150_000, descriptors="hands", seed=1, quiet=True)
    assert evaluate(load_agent(folder), 200).maps_completed.mean() > 4.2
    assert ": raft" in explain(folder, courses=5).table()
    blind = [
        search(tmp_path / f"blind-{seed}", method="random", genomes=2000, seed=seed, quiet=True)
        for seed in (1, 2)
    ]
    comparison = compare([folder, *blind], courses=10)
    assert comparison.summary()["runs"].to_dict() == {"me": 1, "blind": 2}
    assert "Aids: descriptors that name the stone, A and B" in comparison.table()
    assert comparison.summary().loc["me", "cpu_seconds"] > 0


def test_every_step_is_counted_and_no_course_of_evaluation_is_played(monkeypatch):
    played, score = [], searcher.score

    def noting(genomes, courses, task, first):
        played.append((first, scores := score(genomes, courses, task, first)))
        return scores

    monkeypatch.setattr(searcher, "score", noting)
    searching = searcher.Searcher(Search(method="random"))
    for _ in range(3):
        searching.advance()
    assert searching.steps == sum(scores.steps.sum() for _, scores in played)
    assert min(first for first, _ in played) >= 2**40
    final = evaluate(searching.champion, 256, first_course=2**40)
    assert searching.best == final.maps_completed.mean()


def test_other_work_is_refused_and_nothing_is_lost(tmp_path, capsys):
    folder = tmp_path / "a"
    command.main(["--method", "random", "--genomes", "3000", "--traps", "3", "--out", str(folder)])
    assert "Aids: none" in capsys.readouterr().out
    before = results(folder)
    for change, cause in [
        ({"seed": 5}, "seed is 0, not 5"),
        ({"genomes": 2000}, "come too far"),
        ({"descriptors": "hands"}, "random search has no descriptors"),
        ({"genome": 1}, "did you mean 'genomes'"),
    ]:
        with pytest.raises(InputError, match=cause):
            search(folder, **change)
    with pytest.raises(InputError, match="other work"):
        search(tmp_path)
    assert results(folder) == before

    settings = folder / "search.toml"
    settings.write_text(settings.read_text().replace("traps = 3", "traps = 4"))
    with pytest.raises(InputError, match="traps is 3, not 4"):
        search(folder)
    settings.write_bytes(before["search.toml"])
    (folder / "timings.csv").unlink()
    search(folder, genomes=4000, quiet=True)
    assert np.isnan(folders.read_curve(folder)["cpu_seconds"][-1])
    (folder / "search.npz").write_bytes(before["search.npz"][:-50])
    with pytest.raises(InputError, match="damaged"):
        search(folder)
