TEXT = '# a\r\n{"a": [8.0, -1e3, 9.0a, true, null,], /* b */ "\\u00e9\\ud83d\\ude00\\n": {"c": "\U0001f600"}, // d\n}'


def seeds():
    return [TEXT.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be")]
