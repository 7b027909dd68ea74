def seeds():
    yield b"demo-1.0+cu121-cp312-abi3-manylinux2014_x86_64.manylinux_2_17_x86_64.whl\npy3-none-musllinux_1_2_aarch64"
    yield b'nvidia-cuda-runtime-cu12==12.8.90; platform_system == "Linux" and platform_machine == "x86_64"'
    yield b"cuda-toolkit[cudart] (>=12.0,<13) ; (extra == 'a' or platform_machine not in 'arm64') and os_name != 'nt'"
