"""Every method on every rung of the ladder, with one budget and one goal."""
