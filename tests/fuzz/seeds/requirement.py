def seeds():
    return [b"NVIDIA_REQUIRE_CUDA=cuda>=12.6 brand=tesla,driver>=470,driver<471 brand!=geforce,driver<=535.104.05",
            b"CUDA_VERSION=12.6.3\nNVIDIA_REQUIRE_ARCH=arch>8.0,arch!=9\nNVIDIA_REQUIRE_JETPACK=csv-mounts=all",
            b"NVIDIA_REQUIRE_CUDA=cuda=>1\nNVIDIA_DISABLE_REQUIRE=false"]
