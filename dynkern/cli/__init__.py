"""The command line: options, then one call to a workflow. It loads no numerical library."""
