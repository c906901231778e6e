"""The `adaptive` smoothing: Kneser-Ney mixed with caches of the recent past."""
