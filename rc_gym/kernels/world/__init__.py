"""The task: its rules, its maps, and what a player is shown."""
