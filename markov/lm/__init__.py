"""Language modelling: smoothing, sampling, speaking, scoring and evaluation."""
