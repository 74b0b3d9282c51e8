import os

# Each core has its own pytest worker, so a library's threads would only wait for each other.
os.environ["OMP_NUM_THREADS"] = "1"
