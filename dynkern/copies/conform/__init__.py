"""The source of every frame of a cut: tracks propose, and the decoded frames decide."""
