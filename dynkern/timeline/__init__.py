"""When and where a fixed camera saw something unusual. docs/events.md explains the method."""
