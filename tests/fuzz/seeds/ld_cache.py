from tests.support.layouts import ld_cache


def seeds():
    libraries = [(f"lib{each}.so.1", f"/usr/lib/lib{each}.so.1") for each in "abc"]
    return [ld_cache(libraries, form, order) for form in ("old", "new", "compat") for order in "<>"]
