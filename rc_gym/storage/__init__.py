"""How every kind of work is kept on disk.

A command that keeps a folder declares a `folders.Work`. It asks `holds` whether to begin or to go
on, works inside `claiming`, and refuses other settings with `settings.check_same`. It writes only
through `files.replacing`, which `archives` and `settings` use too.
"""
