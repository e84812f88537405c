"""Second stage: the tracks' pictures say where exactly two files share footage."""
