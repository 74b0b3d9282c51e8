"""How every kind of work is kept on disk."""
