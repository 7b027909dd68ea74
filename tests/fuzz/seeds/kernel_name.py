def seeds():
    return [b"_ZN4demo5scaleIfLi2EEEvPT_", b"_ZL5localB5cxx11Pi", b"_ZNSt3foo3barEv",
            b"__nv_static_8__1_k_cu_x__ZN12_GLOBAL__N_16hiddenEPi"]
