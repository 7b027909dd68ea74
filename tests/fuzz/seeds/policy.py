from tests.support.run import FIXTURES


def seeds():
    yield (FIXTURES / "policy" / "policy-v1.json").read_bytes()
    yield (b'{"require_sm": "8.0;9.0a+PTX 120-virtual", "max_size": "1.5 KiB", "max_driver": 12.2, "sm": "Ampere",'
           b'"waivers": {"rule": "policy-violation", "subject": "max_*", "path": "[a-z]*.whl", "reason": "x"}}')
