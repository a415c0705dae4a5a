class Refused(Exception):
    """A request that breaks a rule. The message gives the cause and what to do."""


def explain_os_error(error: OSError) -> str:
    cause = error.strerror or str(error)
    return f"{error.filename}: {cause}." if error.filename else f"{cause}."
