from mirlib.evaluate.stability import nogueira_index  # noqa: F401
