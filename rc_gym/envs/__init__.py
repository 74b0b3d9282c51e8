"""The Gymnasium environments: single and vector, from either seat."""
