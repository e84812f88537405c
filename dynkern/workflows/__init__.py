"""The steps that users name, each joining the rooms below it."""
