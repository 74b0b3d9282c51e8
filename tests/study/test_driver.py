import weakref
from concurrent.futures import Future

from evolution.study.run.driver import Driver, Pace
from evolution.study.run.run_folder import RunFolder
from evolution.study.run.workers import ThisProcess
from evolution.study.store.rules import Rules
from evolution.study.store.run_settings import RunSettings
from rc_gym.errors import InputError

QUICK = RunSettings(population_size=2, steps=1, tournaments=5)


def runs(folder, count):
    for index in range(count):
        yield RunFolder(folder / str(index), QUICK.replace(seed=index), Rules(), "quick", index)


def test_a_population_that_kills_every_worker_is_given_up_and_the_next_goes_on(tmp_path):
    class Dying(ThisProcess):
        def submit(self, work, job):
            if job.settings.seed:
                return super().submit(work, job)
            future = Future()
            future.set_exception(MemoryError("too big"))
            return future

    heard = []
    Driver(Dying(), Pace(), lambda run, done: heard.append(done)).drive(runs(tmp_path, 2))
    assert isinstance(heard[0], InputError)
    assert str(heard[0]).endswith("3 workers in a row failed on it: MemoryError: too big")
    assert heard[-1].score.row["seed"] == 1


def test_finished_populations_do_not_stay_in_memory(tmp_path):
    alive, counts = weakref.WeakSet(), []

    def count(run, done):
        alive.add(run)
        counts.append(len(alive))

    Driver(ThisProcess(), Pace(), count).drive(runs(tmp_path, 6))
    assert len(counts) >= 6
    assert max(counts) == 1
