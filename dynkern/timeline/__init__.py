"""When and where a fixed camera saw something. docs/events.md explains the method.

`search` does the work in this order:

1. `camera` sorts out the files: their clocks, their scenes, and which follow one another.
2. `measure` reduces the frames to half-second steps, each with its cells of motion and a picture.
3. `things` asks the first question: is there a thing, and not only weather or light?
4. `usual` asks the second: is that thing unusual here?
5. `spots` and `scores` turn the answers into a score for each step, and into events.
"""
