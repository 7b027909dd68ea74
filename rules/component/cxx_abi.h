/* Which of libstdc++'s two ABIs a file was built with. They name std::string differently, and so all that takes one. */
#ifndef CV_COMPONENT_CXX_ABI_H
#define CV_COMPONENT_CXX_ABI_H

#include "formats/model/host.h"

enum cv_cxx_abi { CV_CXX_ABI_UNKNOWN, CV_CXX_ABI_OLD, CV_CXX_ABI_11, CV_CXX_ABIS };

/** "the old C++ ABI", "the C++11 ABI". */
extern const char *const cv_cxx_abi_names[CV_CXX_ABIS];

enum cv_cxx_abi cv_cxx_abi_of_symbol(const char *symbol);

/** That which most of its imports and exports show. */
enum cv_cxx_abi cv_cxx_abi_of_host(const struct cv_host *host);

#endif
