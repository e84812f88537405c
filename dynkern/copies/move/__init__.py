"""Last stage: moving needless copies aside, in a way that can always be undone.

`aside` makes the moves and `back` undoes them. Both rest on `lists`, the record of what went
where, and on `files`, which moves one file safely.
"""
