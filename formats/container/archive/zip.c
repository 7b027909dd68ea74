/* zip and zip64: wheels, jars and conda packages. libzip reads the directory; members are unpacked as extents. */
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "formats/base/alloc.h"
#include "formats/base/text.h"
#include "formats/container/archive/zip_header.h"
#include "formats/container/archive/zip_salvage.h"
#include "formats/container/archive/zip_source.h"

/* APPNOTE.TXT 4.3.16. */
#define EMPTY_ZIP "PK\5\6\0\0\0\0"
#define NO_ZIP SIZE_MAX

struct member {
	struct cv_extent extent;
	const struct cv_damage *problem; /* NULL when it can be read */
};

struct reader {
	struct cv_zip_source source;
	struct cv_archive_visitor *visitor;
	struct cv_arena scratch;
	struct member *members;
	size_t count;
};

static void cv_reader_cleanup(struct reader *reader)
{
	cv_zip_source_close(&reader->source);
	cv_arena_deinit(&reader->scratch);
}

/* A zip may follow the first line of a Python application, or the magic of a Java module. */
static size_t zip_start(struct cv_slice head)
{
	const uint8_t *line_end = cv_slice_has(head, 0, "#!", 2) ? memchr(head.data, '\n', head.size) : NULL;
	size_t start = line_end ? (size_t)(line_end + 1 - head.data) : cv_slice_has(head, 0, "JM\1\0", 4) ? 4 : 0;

	return cv_slice_has(head, start, CV_ZIP_HEADER_MAGIC, 4) || cv_slice_has(head, start, EMPTY_ZIP, 8) ? start :
													      NO_ZIP;
}

static bool probe(struct cv_slice head)
{
	return zip_start(head) != NO_ZIP;
}

static int find_extent(struct cv_zip_source *source, size_t index, struct cv_extent *extent, struct cv_error *err)
{
	zip_stat_t stat;

	if (zip_stat_index(source->zip, index, ZIP_FL_ENC_RAW, &stat) != 0)
		cv_alloc_fail();
	*extent = (struct cv_extent){ .size = stat.size, .crc = stat.crc, .has_crc = true };
	if (!stat.comp_size)
		return 0;
	CV_TRY(cv_zip_set_method(extent, stat.comp_method, stat.encryption_method != ZIP_EM_NONE, err));
	CV_TRY(cv_zip_source_locate(source, index, &extent->offset, err));
	extent->measure_header = cv_zip_header_measure;
	extent->stored_size = CV_MIN(stat.comp_size, source->file->size - extent->offset);
	return 0;
}

static void set_problem(struct reader *reader, struct member *member, const struct cv_error *err)
{
	struct cv_damage *problem = cv_arena_new(&reader->scratch, struct cv_damage);

	*problem = (struct cv_damage){ .code = err->code, .reason = cv_arena_string(&reader->scratch, err->message) };
	member->problem = problem;
}

static int compare_places(const void *left, const void *right)
{
	const struct member *a = *(struct member *const *)left;
	const struct member *b = *(struct member *const *)right;

	return a->extent.offset != b->extent.offset ? CV_COMPARE(a->extent.offset, b->extent.offset) : CV_COMPARE(a, b);
}

/* Where @member ends at the least: the name and extra fields in its header are read only along with its data. */
static uint64_t least_end(const struct member *member)
{
	return member->extent.offset + CV_ZIP_HEADER_SIZE + member->extent.stored_size;
}

/* Members that share their bytes are how a zip bomb does without nesting. Only one of them is read. */
static void refuse_overlaps(struct reader *reader)
{
	CV_VEC(struct member *) placed = { 0 };
	struct member *last = NULL;
	bool has_header = false; /* @last is known to */
	struct cv_error err;
	uint64_t size;

	cv_vec_reserve(&reader->scratch, &placed, reader->count);
	for (size_t i = 0; i < reader->count; i++) {
		if (reader->members[i].extent.stored_size)
			cv_vec_push(&reader->scratch, &placed, &reader->members[i]);
	}
	cv_vec_sort(&placed, compare_places);
	cv_vec_each(member, &placed) {
		uint64_t offset = (*member)->extent.offset;

		if (last && offset >= least_end(last)) {
			last->extent.next_header = offset;
		} else if (last && !has_header &&
			   cv_extent_measure_header(&last->extent, reader->source.file, last->extent.offset, &size,
						    &err) < 0) {
			set_problem(reader, last, &err);
		} else if (last) {
			has_header = true;
			cv_error_format(
				&err, CV_ECORRUPT,
				"offset 0x%" PRIx64
				" of the zip: expected data of its own, but it overlaps a member that starts at 0x%" PRIx64,
				offset, last->extent.offset);
			set_problem(reader, *member, &err);
			continue;
		}
		last = *member;
		has_header = false;
	}
}

static bool is_link(zip_t *zip, size_t index)
{
	uint32_t attributes;
	uint8_t system;

	return zip_file_get_external_attributes(zip, index, 0, &system, &attributes) == 0 && system == ZIP_OPSYS_UNIX &&
	       S_ISLNK(attributes >> 16);
}

/* False when the member is too long or too damaged to be a link's text; it is then read as the file that it is. */
static bool read_link(struct reader *reader, const struct cv_extent *extent, struct cv_buffer *text)
{
	CV_AUTO(extent_stream) struct cv_extent_stream member;
	struct cv_error err;

	return cv_extent_stream_open(&member, reader->source.file, extent, &reader->visitor->expansion, &err) == 0 &&
	       extent->size <= reader->visitor->expansion.limits->value[CV_LIMIT_NAME] &&
	       cv_stream_read_all(&member.stream, extent->size, text, &err) == 0 &&
	       strlen(cv_buffer_text(text)) == text->size;
}

static int visit(struct reader *reader, size_t index, struct cv_error *err)
{
	const struct member *member = &reader->members[index];
	/* Raw, or libzip would take a name with a control character for code page 437, and respell it. */
	struct cv_archive_entry entry = { .name = zip_get_name(reader->source.zip, index, ZIP_FL_ENC_RAW),
					  .type = CV_NODE_FILE };
	CV_AUTO(buffer) struct cv_buffer link = { 0 };
	struct cv_error problem;

	if (!entry.name)
		cv_alloc_fail();
	if (cv_text_ends(entry.name, "/") && !member->extent.size) {
		entry.type = CV_NODE_DIRECTORY;
	} else if (member->problem) {
		cv_error_format(&problem, member->problem->code, "%s", member->problem->reason);
		entry.problem = &problem;
	} else if (is_link(reader->source.zip, index) && read_link(reader, &member->extent, &link)) {
		entry.type = CV_NODE_SYMLINK;
		entry.link = cv_buffer_text(&link);
	} else {
		entry.extent = &member->extent;
	}
	return reader->visitor->entry(reader->visitor, &entry, err);
}

static int read_zip(struct cv_stream *in, struct cv_archive_visitor *visitor, struct cv_error *err)
{
	CV_AUTO(reader) struct reader reader = { .visitor = visitor };
	const struct cv_limits *limits = visitor->expansion.limits;
	struct cv_slice head;

	CV_TRY(cv_stream_peek(in, &head, err));

	size_t start = zip_start(head) == NO_ZIP ? 0 : zip_start(head);
	int status = cv_zip_source_open(&reader.source, in, 0, limits, err);

	/* Offsets count from the file's start when the zip was written in place, and from its own when it was appended.
	 */
	if (status < 0 && start)
		status = cv_zip_source_open(&reader.source, in, start, limits, err);
	if (status < 0 && status != CV_ELIMIT)
		cv_zip_salvage(in, start, visitor);
	CV_TRY(status);

	reader.count = (size_t)zip_get_num_entries(reader.source.zip, 0);
	reader.members = cv_arena_alloc(&reader.scratch, reader.count, sizeof(*reader.members));
	for (size_t i = 0; i < reader.count; i++) {
		if (find_extent(&reader.source, i, &reader.members[i].extent, err) < 0)
			set_problem(&reader, &reader.members[i], err);
	}
	refuse_overlaps(&reader);
	for (size_t i = 0; i < reader.count; i++)
		CV_TRY(visit(&reader, i, err));
	return 0;
}

const struct cv_archive_format cv_archive_zip = { "zip", probe, CV_ARCHIVE_NEEDS_FILE, read_zip };
