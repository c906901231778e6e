"""Arrays, ranges, counts and views. Integers only: no text and no I/O."""
