"""What the commands share: options, config files, printing and exit statuses."""
