"""The shunting model, which turns an animat's attractions into its moves."""
