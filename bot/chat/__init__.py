"""What the console and Discord both say. Neither's own markup is known here."""
