"""From a download to facts: finding the runs, whose they are, and what is true of each."""
