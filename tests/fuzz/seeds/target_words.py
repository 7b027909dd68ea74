def seeds():
    return [b"Orin Nano:jp6.2\n8.0;9.0a;12.0+PTX\n535.104\n2.31", b"NVIDIA A100-SXM4-80GB@12.2\n80-real,90-virtual",
            b"rtx4900\n-gencode arch=compute_87,code=[sm_87,compute_87]\n540.4.0", b"sm_130:700\nAmpere+PTX sm100f\n12"]
