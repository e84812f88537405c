"""From sources to stored models: the plan, one file's task, and the run."""
