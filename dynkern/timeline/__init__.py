"""When and where a fixed camera saw something. docs/events.md explains the method.

Footage is cut into *steps* of half a second, and each picture into *cells* of 12 × 12 pixels.

1. `selection` chooses the files to read, with the help of `camera`, which knows their clocks,
   their scenes, and which follow one another.
2. `measure` reduces the frames of each step to one picture and to the cells that move.
3. `things` asks the first question: is there a thing, and not only weather or light?
4. `usual` asks the second: is that thing unusual here?
5. `spots` and `scores` turn the answers into a score for each step, and into events.

`search` runs stages 3 to 5 on each of the `shots`, which are stretches with the camera unmoved.
"""
