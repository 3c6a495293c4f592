"""The one error that the commands report as a plain line."""


class CourseError(Exception):
    """Something that the user can put right. The message names the cause and the remedy."""
