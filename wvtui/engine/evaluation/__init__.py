"""The data sets that models are scored on."""
