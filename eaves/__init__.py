"""Settings, URLs, the command line and the processes that make up a running Eaves."""
