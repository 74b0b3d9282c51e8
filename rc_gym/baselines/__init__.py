"""Players to compare with: scripted experts, and agents trained by reinforcement learning."""
