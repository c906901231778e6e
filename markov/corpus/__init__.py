"""Messages in compiled form: the index, with the text and the facts behind its integers."""
