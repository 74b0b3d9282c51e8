"""Where a behaviour came from, found by replaying a run with a log of its births."""
