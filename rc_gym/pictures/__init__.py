"""From a moment of play to a picture of it."""
