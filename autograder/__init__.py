"""The checks that lessons call, and the pipeline that grades a class."""
