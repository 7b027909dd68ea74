/* Device code as it was found: one unit for each fatbin, bare cubin or PTX module, with the entries inside it. */
#ifndef CV_MODEL_DEVICE_H
#define CV_MODEL_DEVICE_H

#include "formats/base/vec.h"
#include "formats/base/version.h"

#define CV_SECTION_FATBIN ".nv_fatbin"
#define CV_SECTION_RELFATBIN "__nv_relfatbin"

enum cv_code_kind {
	CV_CODE_SASS,
	CV_CODE_PTX,
	CV_CODE_LTO,
	CV_CODE_UNKNOWN, /* might hold code for any GPU; see @raw_kind */
	CV_CODE_KINDS,
};

enum cv_compression {
	CV_COMPRESSION_NONE,
	CV_COMPRESSION_LZ4,
	CV_COMPRESSION_ZSTD,
	CV_COMPRESSION_UNKNOWN,
	CV_COMPRESSIONS,
};

enum cv_unit_form {
	CV_FORM_FATBIN,
	CV_FORM_CUBIN, /* bare, or in a bare zstd frame: one entry */
	CV_FORM_PTX,   /* a loose file or a plain string: one entry */
	CV_FORMS,
};

/* The names that reports use, by value. */
extern const char *const cv_code_kind_names[CV_CODE_KINDS];
extern const char *const cv_compression_names[CV_COMPRESSIONS];
extern const char *const cv_unit_form_names[CV_FORMS];

struct cv_arch {
	uint16_t sm; /* 87 for compute capability 8.7 */
	char suffix; /* 0, 'a' or 'f' */
};

struct cv_entry {
	enum cv_code_kind kind;
	enum cv_compression compression;
	struct cv_arch arch;
	uint16_t raw_kind;	   /* the fatbin's own number; set only for CV_CODE_UNKNOWN */
	struct cv_version isa;	   /* PTX only */
	struct cv_version toolkit; /* major.minor; known for a cubin whose payload was read */
	uint64_t size;		   /* bytes that it takes in the file */
};

struct cv_unit {
	enum cv_unit_form form;
	uint64_t offset;
	uint64_t size;
	const char *section;  /* NULL outside any; CV_SECTION_FATBIN also for its short name in PE files */
	bool device_linked;   /* the result of a device link, which the driver can redo from CV_SECTION_RELFATBIN */
	bool relocatable;     /* input to such a link; known during the scan alone, for files without section names */
	bool kernels_unknown; /* no payload could be read, as with LTO-IR alone: it may have kernels */
	struct cv_version toolkit;	 /* major.minor, from any cubin that was read */
	CV_VEC(struct cv_entry) entries; /* in file order, which the driver's choice depends on */
	cv_strings kernels;		 /* mangled and sorted; from the smallest cubin, or else PTX, that has any */
};

static inline bool cv_unit_has_kernels(const struct cv_unit *unit)
{
	return unit->kernels.count > 0 || unit->kernels_unknown;
}

int cv_arch_compare(struct cv_arch a, struct cv_arch b);

/** "sm_90a", "compute_90" or "lto_80", by @kind. */
const char *cv_arch_name(struct cv_arena *arena, struct cv_arch arch, enum cv_code_kind kind);

/** Reads those names, and "90a" and "9.0a", which count as SASS. @kind may be NULL. */
bool cv_arch_parse(const char *text, struct cv_arch *arch, enum cv_code_kind *kind);

#endif
