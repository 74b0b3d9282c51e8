"""Statistics, figures and the report. Import the module that you need: most load slowly."""
