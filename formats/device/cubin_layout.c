/*
 * NVIDIA documents none of this. The fixtures show each layout: cuda12.4-s90a.cubin has ABI 7, the sm_100 entries
 * of cuda12.9.fatbin have the first form of ABI 8, and cuda13.2-s90a.cubin has the second.
 */
#include "formats/device/cubin_layout.h"

#include "formats/device/magic.h"

#define ABI_WITH_NOTES 8
#define ABI7_SPECIFIC 0x800 /* in e_flags: an "a" target; it meant something else before sm_90 */
#define ABI8_SPECIFIC 0x8
#define FIRST_SPECIFIC_SM 90

#define COMPAT_SPECIFIC 9
#define COMPAT_FORMAT_SIZED 4

#define NOTE_CUDA_INFO 1000
#define NOTE_TOOLKIT_INFO 2000
#define NOTE_DESCRIPTOR 24 /* after the header and the owner, "NVIDIA Corp" */

bool cv_cubin_probe(struct cv_slice head)
{
	return cv_magic_starts(CV_MAGIC_ELF, head) && CV_FIELD(head, Elf64_Ehdr, e_machine) == EM_CUDA;
}

/* 118 is 11.8. Tools other than NVIDIA's write 1, the version of ELF. */
static struct cv_version toolkit_of(uint64_t number)
{
	if (number < 10 || number > UINT16_MAX)
		return (struct cv_version){ 0 };
	return cv_version_of((uint32_t)number / 10, (uint32_t)number % 10);
}

struct cv_cubin cv_cubin_of_header(struct cv_slice header)
{
	uint64_t flags = CV_FIELD(header, Elf64_Ehdr, e_flags);
	struct cv_cubin cubin = {
		.relocatable = CV_FIELD(header, Elf64_Ehdr, e_type) == ET_REL,
		.has_notes = cv_record_number(header, EI_ABIVERSION, 1) >= ABI_WITH_NOTES,
	};

	cubin.arch.sm = (uint8_t)(cubin.has_notes ? flags >> 8 : flags);
	if (cubin.arch.sm >= FIRST_SPECIFIC_SM && flags & (cubin.has_notes ? ABI8_SPECIFIC : ABI7_SPECIFIC))
		cubin.arch.suffix = 'a';
	if (!cubin.has_notes)
		cubin.toolkit = toolkit_of(CV_FIELD(header, Elf64_Ehdr, e_version));
	return cubin;
}

/* From "Cuda compilation tools, release 12.9, V12.9.86". */
static struct cv_version release_in(struct cv_slice note)
{
	static const char before[] = ", release ";
	const uint8_t *found = memmem(note.data, note.size, before, strlen(before));
	char number[16] = "";
	const char *text = number;

	if (found) {
		found += strlen(before);
		memcpy(number, found, CV_MIN(sizeof(number) - 1, (size_t)(note.data + note.size - found)));
	}
	return cv_version_cut(cv_version_scan(&text), 2);
}

void cv_cubin_apply_note(struct cv_cubin *cubin, struct cv_slice note)
{
	uint64_t type = CV_FIELD(note, Elf64_Nhdr, n_type);

	/* Version 2 of this note is the first to have the toolkit, after the virtual SM. */
	if (type == NOTE_CUDA_INFO && cv_record_number(note, NOTE_DESCRIPTOR, 2) >= 2)
		cubin->toolkit = toolkit_of(cv_record_number(note, NOTE_DESCRIPTOR + 4, 2));
	if (type == NOTE_TOOLKIT_INFO && !cv_version_known(cubin->toolkit))
		cubin->toolkit = release_in(note);
}

/* Each record has a format, an attribute and a value, which in one format is the length of more data. */
void cv_cubin_apply_compat(struct cv_cubin *cubin, struct cv_slice records)
{
	for (size_t at = 0; at + 4 <= records.size; at += 4) {
		if (records.data[at] == COMPAT_FORMAT_SIZED)
			at += (size_t)cv_record_number(records, at + 2, 2);
		else if (records.data[at + 1] == COMPAT_SPECIFIC && records.data[at + 2] == 1)
			cubin->arch.suffix = 'a';
	}
}
