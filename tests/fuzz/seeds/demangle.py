def seeds():
    return [b"_ZN4demo5scaleIfLi2EEEvPT_", b"_ZL5localB5cxx11Pi", b"_ZNSt3foo3barEv",
            b"__nv_static_8__1_k_cu_x__ZN12_GLOBAL__N_16hiddenEPi", b"_ZN3c105ErrorC2ENS_14SourceLocationESs",
            b"_ZTVN3c105ErrorE", b"_ZN1AcvT_IiEEv", b"_Z1fIJidEEvDpFvT_S0_S0_E"]
