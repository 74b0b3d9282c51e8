"""The report's figures, by subject, each with the table behind it."""
