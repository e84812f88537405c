"""Reading files into timed, small, grey frames, and splitting them into clips."""
