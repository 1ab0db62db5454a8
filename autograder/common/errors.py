"""The errors that the command line shows without a traceback."""


class UserError(Exception):
    """Something that the user can put right. The message says how."""


class MachineFault(BaseException):
    """The machine failed, so this run says nothing about the student. The message says how."""
