import os

# Each core has its own pytest worker, so a library's threads would only wait for each other.
os.environ["OMP_NUM_THREADS"] = "1"
# The tests start hundreds of processes, which should not each compile the sources.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def pytest_collection_modifyitems(items):
    """The longest tests go first, so that no worker is left alone with them at the end."""
    items.sort(key=lambda item: item.path.name != "test_docs.py")
