"""The files of one camera: their clocks, their scenes, and the recordings that they form."""
