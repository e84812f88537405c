"""The defaults that the command line shows, which it reads without NumPy."""

COPY_DISTANCE = 0.3  # past which `duplicates` takes two clips for different footage
