from tests.support.run import FIXTURES


def seeds():
    return [(FIXTURES / "gpu" / "target-v1.json").read_bytes(),
            b'{"base": "Orin Nano:jp6.2", "families": {"cudnn": 9.8, "cublas": null}, "driver": 540.3}',
            b'{"sm": "9.0a+PTX", "driver": 700, "machine": "amd64", "libraries": ["libz.so.1"],}',
            b'{"sm": 87, "jetpack": "r36.4.3", "mounts": "cuda"}']
