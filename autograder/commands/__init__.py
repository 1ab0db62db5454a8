"""The instructor's commands, a file for each. They call the layers below in order, and print."""
