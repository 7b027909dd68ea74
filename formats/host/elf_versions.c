/*
 * Symbol versions: those that the file needs from each library, and those that it defines. The records are the same
 * in both classes, and are chained by offsets, which the loader follows whatever the counts say.
 */
#include <inttypes.h>
#include <string.h>

#include "formats/base/map.h"
#include "formats/host/elf.h"

/* An index in DT_VERSYM has 15 bits, so no file has more versions. */
#define MOST_VERSIONS 0x7fff

struct chain {
	struct cv_elf *elf;
	struct cv_map needs; /* by SONAME */
	unsigned records;
};

static int load_record(struct chain *chain, uint64_t offset, size_t size, const char *what, struct cv_cursor *out,
		       struct cv_error *err)
{
	struct cv_host_file *file = chain->elf->file;

	if (++chain->records > 2 * MOST_VERSIONS)
		return cv_error_set(err, CV_ECORRUPT, "offset 0x%" PRIx64 ": expected at most %u symbol versions",
				    offset, MOST_VERSIONS);
	return cv_host_file_load(file, &file->scratch, (struct cv_range){ offset, size }, what, out, err);
}

static int check_revision(struct cv_cursor *in, const char *what, struct cv_error *err)
{
	uint16_t revision;

	CV_TRY(cv_cursor_u16(in, what, &revision, err));
	if (revision != 1)
		return cv_error_set(err, CV_ECORRUPT, "offset 0x%" PRIx64 ": expected %s of revision 1, found %u",
				    in->file_offset, what, revision);
	return 0;
}

static int read_name(struct cv_elf *elf, struct cv_cursor *in, const char *what, const char **out, struct cv_error *err)
{
	uint32_t index;

	CV_TRY(cv_cursor_u32(in, what, &index, err));
	return cv_elf_string(elf, index, in->file_offset, what, out, err);
}

static void set_version(struct cv_elf *elf, uint16_t index, struct cv_elf_version version)
{
	index &= MOST_VERSIONS;
	while (elf->versions.count <= index)
		(void)cv_vec_add(&elf->file->scratch, &elf->versions);
	elf->versions.items[index] = version;
}

static int read_needed_versions(struct chain *chain, uint64_t offset, struct cv_need *need, struct cv_error *err)
{
	for (uint32_t next = 1; next; offset += next) {
		struct cv_version_need version;
		struct cv_cursor in;
		uint16_t flags;
		uint16_t index;

		CV_TRY(load_record(chain, offset, sizeof(GElf_Vernaux), "a needed version", &in, err));
		CV_TRY(cv_cursor_skip(&in, sizeof(GElf_Word), "its hash", err));
		CV_TRY(cv_cursor_u16(&in, "its flags", &flags, err));
		CV_TRY(cv_cursor_u16(&in, "its index", &index, err));
		CV_TRY(read_name(chain->elf, &in, "a needed version's name", &version.name, err));
		CV_TRY(cv_cursor_u32(&in, "the next", &next, err));
		version.weak = flags & VER_FLG_WEAK;
		cv_vec_push(chain->elf->file->context->arena, &need->versions, version);
		set_version(chain->elf, index, (struct cv_elf_version){ version.name, need->soname });
	}
	return 0;
}

/* The map holds positions, since the needs move as they grow. */
static void index_need(struct chain *chain, const char *soname, size_t position)
{
	size_t *slot = cv_arena_new(&chain->elf->file->scratch, size_t);

	*slot = position;
	cv_map_put(&chain->needs, &chain->elf->file->scratch, soname, slot);
}

static struct cv_need *need_called(struct chain *chain, const char *soname)
{
	struct cv_host_file *file = chain->elf->file;
	const size_t *position = cv_map_get(&chain->needs, soname);

	if (position)
		return &file->host->needs.items[*position];
	index_need(chain, soname, file->host->needs.count);

	struct cv_need *need = cv_vec_add(file->context->arena, &file->host->needs);

	*need = (struct cv_need){ .soname = soname, .versions_only = true };
	return need;
}

static int read_needs(struct chain *chain, uint64_t offset, struct cv_error *err)
{
	const struct cv_host *host = chain->elf->file->host;

	for (size_t i = 0; i < host->needs.count; i++)
		index_need(chain, host->needs.items[i].soname, i);
	for (uint32_t next = 1; next; offset += next) {
		struct cv_cursor in;
		const char *soname;
		uint32_t first;

		CV_TRY(load_record(chain, offset, sizeof(GElf_Verneed), "a version need", &in, err));
		CV_TRY(check_revision(&in, "a version need", err));
		CV_TRY(cv_cursor_skip(&in, sizeof(GElf_Half), "its count", err));
		CV_TRY(read_name(chain->elf, &in, "a version need's library", &soname, err));
		CV_TRY(cv_cursor_u32(&in, "its first version", &first, err));
		CV_TRY(cv_cursor_u32(&in, "the next", &next, err));
		CV_TRY(read_needed_versions(chain, offset + first, need_called(chain, soname), err));
	}
	return 0;
}

static int read_definitions(struct chain *chain, uint64_t offset, struct cv_error *err)
{
	struct cv_host_file *file = chain->elf->file;

	for (uint32_t next = 1; next; offset += next) {
		struct cv_cursor in;
		const char *name;
		uint16_t flags;
		uint16_t index;
		uint32_t names;

		CV_TRY(load_record(chain, offset, sizeof(GElf_Verdef), "a version definition", &in, err));
		CV_TRY(check_revision(&in, "a version definition", err));
		CV_TRY(cv_cursor_u16(&in, "its flags", &flags, err));
		CV_TRY(cv_cursor_u16(&in, "its index", &index, err));
		CV_TRY(cv_cursor_skip(&in, sizeof(GElf_Half) + sizeof(GElf_Word), "its count and hash", err));
		CV_TRY(cv_cursor_u32(&in, "its names", &names, err));
		CV_TRY(cv_cursor_u32(&in, "the next", &next, err));
		if (flags & VER_FLG_BASE)
			continue;
		CV_TRY(load_record(chain, offset + names, sizeof(GElf_Verdaux), "a defined version", &in, err));
		CV_TRY(read_name(chain->elf, &in, "a defined version's name", &name, err));
		cv_vec_push(file->context->arena, &file->host->version_definitions, name);
		set_version(chain->elf, index, (struct cv_elf_version){ name, NULL });
	}
	return 0;
}

static int read_chains(struct cv_elf *elf, struct cv_error *err)
{
	struct chain chain = { .elf = elf };
	struct cv_range range;
	uint64_t address;

	if (cv_elf_dynamic_value(elf, DT_VERNEED, &address)) {
		CV_TRY(cv_host_file_locate(elf->file, address, "the version needs", &range, err));
		CV_TRY(read_needs(&chain, range.offset, err));
	}
	if (cv_elf_dynamic_value(elf, DT_VERDEF, &address)) {
		CV_TRY(cv_host_file_locate(elf->file, address, "the version definitions", &range, err));
		CV_TRY(read_definitions(&chain, range.offset, err));
	}
	return 0;
}

static int compare_versions(const void *left, const void *right)
{
	const struct cv_version_need *a = left;
	const struct cv_version_need *b = right;

	return strcmp(a->name, b->name) ?: CV_COMPARE(a->weak, b->weak);
}

int cv_elf_read_versions(struct cv_elf *elf, struct cv_error *err)
{
	int status = read_chains(elf, err);

	cv_vec_each(need, &elf->file->host->needs)
		cv_vec_sort(&need->versions, compare_versions);
	return status;
}
