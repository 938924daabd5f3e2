"""“Improve for my city”: stored training sets, the runs that train on them, and masks."""
