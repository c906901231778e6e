"""What a `Brain` is made of: admitting messages, writing them, and keeping a model in step."""
