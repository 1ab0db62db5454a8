"""The kinds of answer. Lessons reach them through `autograder.check`."""
