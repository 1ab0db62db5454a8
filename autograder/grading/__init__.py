"""From a submitted notebook to marks: repair, run, judge, record."""
