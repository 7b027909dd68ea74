def seeds():
    """For each CPU: compares the first argument, branches, and stores a constant through the second."""
    return [bytes.fromhex("83ff01 7407 c7060c000000 c3 c70603000000 c3"),
            bytes.fromhex("1f040071 40000054 82018052 220000b9 c0035fd6")]
