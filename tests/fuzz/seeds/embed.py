def seeds():
    return [b"demo-1.0\ndemo/a.py,sha256=AAAA,3\ndemo-1.0.dist-info/RECORD,,\n",
            b"demo-1.0\n\"a,\"\"b\",,\r\n\r\ndemo-1.0.dist-info/sboms/cuvet.cdx.json,sha256=AAAA,2\r\nlast,,",
            b"d,e\"mo\n\"d,e\"\"mo.dist-info/sboms/cuvet.cdx.json\",,\n"]
