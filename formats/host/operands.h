/*
 * The constants that a few instructions of x86 or AArch64 code use. This is no disassembler: it knows the ways in
 * which compilers load, store and compare a number, and on x86 it tries each byte as the start of one of them.
 */
#ifndef CV_HOST_OPERANDS_H
#define CV_HOST_OPERANDS_H

#include "formats/base/cursor.h"

typedef void cv_operand_visit(void *state, uint32_t value);

/** Calls @visit for each constant in @code, which lies at @address. Knows none for another @machine. */
void cv_operands_each(const char *machine, struct cv_slice code, uint64_t address, cv_operand_visit *visit,
		      void *state);

typedef void cv_address_visit(void *state, uint64_t address);

/** Likewise for each address of data that @code forms. */
void cv_operands_each_address(const char *machine, struct cv_slice code, uint64_t address, cv_address_visit *visit,
			      void *state);

#endif
