/* RPM packages. The walk has unpacked the payload, and kept the main header. */
#include <string.h>

#include "formats/base/text.h"
#include "formats/package/package.h"
#include "formats/package/purl.h"

/* rpm, lib/rpmtag.h and docs/manual/format.md. */
enum {
	TAG_NAME = 1000,
	TAG_VERSION = 1001,
	TAG_RELEASE = 1002,
	TAG_EPOCH = 1003,
	TAG_VENDOR = 1011,
	TAG_LICENSE = 1014,
	TAG_PACKAGER = 1015,
	TAG_URL = 1020,
	TAG_ARCH = 1022,
	TAG_REQUIRE_FLAGS = 1048,
	TAG_REQUIRE_NAME = 1049,
	TAG_REQUIRE_VERSION = 1050,
	TAG_END,
};

enum { TYPE_INT32 = 4, TYPE_STRING = 6, TYPE_STRING_ARRAY = 8 };
enum { SENSE_LESS = 2, SENSE_GREATER = 4, SENSE_EQUAL = 8 };

#define HEADER_MAGIC "\x8e\xad\xe8\x01"
#define HEADER_PREAMBLE 8
#define INDEX_ENTRY_SIZE 16

struct value {
	uint32_t type; /* 0 when the header lacks the tag */
	uint32_t count;
	struct cv_cursor bytes; /* from the value to the end of the store */
};

struct header {
	struct value values[TAG_END - TAG_NAME];
};

static int read_index_entry(struct header *header, struct cv_cursor *index, const struct cv_cursor *store,
			    struct cv_error *err)
{
	struct value value;
	uint32_t tag;
	uint32_t offset;

	CV_TRY(cv_cursor_u32(index, "tag", &tag, err));
	CV_TRY(cv_cursor_u32(index, "type", &value.type, err));
	CV_TRY(cv_cursor_u32(index, "offset", &offset, err));
	CV_TRY(cv_cursor_u32(index, "count", &value.count, err));
	if (tag < TAG_NAME || tag >= TAG_END)
		return 0;
	CV_TRY(cv_cursor_at(store, offset, store->bytes.size - CV_MIN(offset, store->bytes.size), "value", &value.bytes,
			    err));
	header->values[tag - TAG_NAME] = value;
	return 0;
}

static int read_header(struct header *header, struct cv_slice bytes, struct cv_error *err)
{
	struct cv_cursor in = cv_cursor_over(bytes, 0);
	struct cv_cursor index;
	struct cv_cursor store;
	uint32_t count;
	uint32_t size;

	in.big_endian = true;
	if (!cv_slice_has(bytes, 0, HEADER_MAGIC, strlen(HEADER_MAGIC)))
		return cv_error_set(err, CV_ECORRUPT, "is missing");
	CV_TRY(cv_cursor_skip(&in, HEADER_PREAMBLE, "preamble", err));
	CV_TRY(cv_cursor_u32(&in, "number of tags", &count, err));
	CV_TRY(cv_cursor_u32(&in, "size of the values", &size, err));
	CV_TRY(cv_cursor_take(&in, (uint64_t)count * INDEX_ENTRY_SIZE, "tags", &index, err));
	CV_TRY(cv_cursor_take(&in, size, "values", &store, err));
	while (cv_cursor_left(&index))
		CV_TRY(read_index_entry(header, &index, &store, err));
	return 0;
}

static struct value value_of(const struct header *header, unsigned tag, uint32_t type)
{
	struct value value = header->values[tag - TAG_NAME];

	return value.type == type ? value : (struct value){ 0 };
}

/* The next string of @value; "" when it has no more. */
static int next_string(struct value *value, const char **out, struct cv_error *err)
{
	*out = "";
	if (!value->count)
		return 0;
	value->count--;
	CV_TRY(cv_cursor_string_at(&value->bytes, value->bytes.position, "string", out, err));
	return cv_cursor_skip(&value->bytes, strlen(*out) + 1, "string", err);
}

/* The next number of @value; 0 when it has no more. */
static int next_number(struct value *value, uint32_t *out, struct cv_error *err)
{
	*out = 0;
	if (!value->count)
		return 0;
	value->count--;
	return cv_cursor_u32(&value->bytes, "number", out, err);
}

/* Borrowed from the header, which lives as long as the inventory; NULL when absent or empty. */
static int read_string(const struct header *header, unsigned tag, const char **out, struct cv_error *err)
{
	struct value value = value_of(header, tag, TYPE_STRING);

	CV_TRY(next_string(&value, out, err));
	*out = **out ? *out : NULL;
	return 0;
}

static int read_requirements(const struct header *header, struct cv_arena *arena, cv_strings *out, struct cv_error *err)
{
	struct value names = value_of(header, TAG_REQUIRE_NAME, TYPE_STRING_ARRAY);
	struct value versions = value_of(header, TAG_REQUIRE_VERSION, TYPE_STRING_ARRAY);
	struct value senses = value_of(header, TAG_REQUIRE_FLAGS, TYPE_INT32);

	while (names.count) {
		const char *name;
		const char *version;
		uint32_t sense;

		CV_TRY(next_string(&names, &name, err));
		CV_TRY(next_string(&versions, &version, err));
		CV_TRY(next_number(&senses, &sense, err));
		if (!*name || cv_text_starts(name, "rpmlib("))
			continue;
		if (*version)
			name = cv_arena_printf(arena, "%s %s%s%s %s", name, sense & SENSE_LESS ? "<" : "",
					       sense & SENSE_GREATER ? ">" : "", sense & SENSE_EQUAL ? "=" : "",
					       version);
		cv_vec_push(arena, out, name);
	}
	cv_strings_sort_unique(out);
	return 0;
}

/* The namespace of a purl: "Fedora Project" is "fedora". */
static const char *vendor_word(struct cv_arena *scratch, const char *vendor)
{
	char *word = cv_text_lower(scratch, vendor ?: "");

	if (cv_text_starts(word, "red hat"))
		return "redhat";
	word[strspn(word, "abcdefghijklmnopqrstuvwxyz0123456789")] = '\0';
	return word;
}

static int read_package(const struct header *header, const struct cv_tree *tree, struct cv_package *package,
			struct cv_error *err)
{
	struct value epochs = value_of(header, TAG_EPOCH, TYPE_INT32);
	const char *version;
	const char *release;
	const char *vendor;
	uint32_t epoch;

	CV_TRY(read_string(header, TAG_NAME, &package->name, err));
	CV_TRY(read_string(header, TAG_VERSION, &version, err));
	CV_TRY(read_string(header, TAG_RELEASE, &release, err));
	CV_TRY(read_string(header, TAG_VENDOR, &vendor, err));
	CV_TRY(read_string(header, TAG_PACKAGER, &package->supplier, err));
	CV_TRY(read_string(header, TAG_LICENSE, &package->license, err));
	CV_TRY(read_string(header, TAG_URL, &package->homepage, err));
	CV_TRY(read_string(header, TAG_ARCH, &package->architecture, err));
	CV_TRY(next_number(&epochs, &epoch, err));
	if (!package->name || !version)
		return cv_error_set(err, CV_ECORRUPT, "has no %s", package->name ? "version" : "name");
	version = release ? cv_arena_printf(tree->arena, "%s-%s", version, release) : version;

	struct cv_purl purl = {
		.type = "rpm",
		.space = vendor_word(tree->scratch, vendor),
		.name = package->name,
		.version = version,
		.qualifiers = { { "arch", package->architecture },
				{ "epoch", epoch ? cv_arena_printf(tree->scratch, "%u", epoch) : NULL } },
	};

	package->type = "rpm";
	package->version = epoch ? cv_arena_printf(tree->arena, "%u:%s", epoch, version) : version;
	package->supplier = vendor ?: package->supplier;
	package->purl = cv_purl_text(tree->arena, &purl);
	return read_requirements(header, tree->arena, &package->requirements, err);
}

static bool probe(const struct cv_content *content, const char *name, struct cv_package_parts *parts)
{
	(void)name;
	*parts = (struct cv_package_parts){ content, content };
	return cv_text_equal(content->container, "rpm");
}

static int read_file(const struct cv_package_file *file, struct cv_package *package, struct cv_error *err)
{
	struct header header = { 0 };

	if (read_header(&header, file->content->kept, err) < 0 || read_package(&header, file->files, package, err) < 0)
		return cv_error_prefix(err, "main header");
	return 0;
}

const struct cv_package_format cv_rpm_format = { .kind = "rpm", .probe = probe, .read = read_file };
