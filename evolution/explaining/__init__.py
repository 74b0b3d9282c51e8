"""What an animat does in the situations that it meets, and which weights it needs for that."""

from evolution.explaining.explanation import Explanation, explain

__all__ = ["Explanation", "explain"]
