/* Archives cut at every length, files that shrink, and the threads under the walk. */
#include <archive.h>
#include <archive_entry.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "formats/base/alloc.h"
#include "scanner/walk/read_ahead.h"
#include "scanner/walk/walk.h"
#include "tests/unit/unit.h"

#define ROOM (16 * CV_KIB)

struct sample {
	uint8_t bytes[ROOM];
	size_t size;
};

typedef int writer_setting(struct archive *);

/* Two members of even sizes, with no padding after the archive's own end. */
static void build(struct sample *sample, writer_setting *format, writer_setting *filter, struct cv_slice second)
{
	const struct cv_slice members[] = { { (const uint8_t *)"some text\n", 10 }, second };
	struct archive *writer = archive_write_new();

	assert_int_equal(format(writer), ARCHIVE_OK);
	assert_int_equal(filter(writer), ARCHIVE_OK);
	archive_write_set_bytes_per_block(writer, 0);
	assert_int_equal(archive_write_open_memory(writer, sample->bytes, ROOM, &sample->size), ARCHIVE_OK);
	for (size_t i = 0; i < CV_COUNT(members); i++) {
		struct archive_entry *entry = archive_entry_new();

		archive_entry_set_pathname(entry, i ? "second" : "first");
		archive_entry_set_mode(entry, AE_IFREG | 0644);
		archive_entry_set_nlink(entry, 1);
		archive_entry_set_size(entry, (la_int64_t)members[i].size);
		assert_int_equal(archive_write_header(writer, entry), ARCHIVE_OK);
		assert_int_equal(archive_write_data(writer, members[i].data, members[i].size), members[i].size);
		archive_entry_free(entry);
	}
	assert_int_equal(archive_write_free(writer), ARCHIVE_OK);
}

/* Whether @in is of a known kind, and neither it nor a member of it is damaged. */
static bool is_clean(struct cv_stream *in)
{
	CV_AUTO(arena) struct cv_arena arena = { 0 };
	struct cv_limits limits = cv_limits_default();
	struct cv_walk_options options = { .limits = &limits, .jobs = 1, .temp_directory = "/tmp" };
	struct cv_walk_input input = { .path = "in", .stream = in };
	struct cv_error err;

	if (cv_walk(&arena, &input, 1, &options, &err) < 0) {
		assert_int_equal(err.code, CV_EUSAGE);
		return false;
	}

	size_t damage_count = input.content->damage.count;

	cv_vec_each(member, &input.content->members)
		damage_count += member->content->damage.count;
	return damage_count == 0;
}

/* The number of lengths at which @sample reads as clean, which a pipe and a file must agree on. */
static size_t count_clean_lengths(const struct sample *sample)
{
	CV_AUTO(fd) int fd = memfd_create("sample", 0);
	size_t count = 0;

	assert_int_equal(write(fd, sample->bytes, sample->size), sample->size);
	for (size_t size = 0; size <= sample->size; size++) {
		struct cv_memory_stream pipe;
		struct cv_fd_stream file;

		cv_memory_stream_init(&pipe, (struct cv_slice){ sample->bytes, size });
		pipe.stream.size = CV_SIZE_UNKNOWN;
		cv_fd_stream_init(&file, fd, 0, size);

		bool clean = is_clean(&pipe.stream);

		assert_int_equal(is_clean(&file.stream), clean);
		assert_true(clean || size < sample->size);
		count += clean;
	}
	return count;
}

static struct cv_slice filler(void)
{
	static uint8_t bytes[1200];

	for (size_t i = 0; i < sizeof(bytes); i++)
		bytes[i] = (uint8_t)(i * i / 7);
	return (struct cv_slice){ bytes, sizeof(bytes) };
}

CV_TEST(cut_tar_is_never_clean)
{
	writer_setting *const filters[] = {
		archive_write_add_filter_none,	archive_write_add_filter_gzip, archive_write_add_filter_zstd,
		archive_write_add_filter_bzip2, archive_write_add_filter_xz,   archive_write_add_filter_lz4,
	};
	struct sample sample;

	for (size_t i = 0; i < CV_COUNT(filters); i++) {
		build(&sample, archive_write_set_format_ustar, filters[i], filler());
		assert_int_equal(count_clean_lengths(&sample), 1);
	}
}

CV_TEST(cut_zip_is_never_clean)
{
	struct sample inner;
	struct sample sample;

	build(&inner, archive_write_set_format_zip, archive_write_add_filter_none, filler());
	assert_int_equal(count_clean_lengths(&inner), 1);
	build(&sample, archive_write_set_format_zip, archive_write_add_filter_gzip,
	      (struct cv_slice){ inner.bytes, inner.size });
	assert_int_equal(count_clean_lengths(&sample), 1);
}

/* ar declares no total: it is whole after its magic, and after each member. */
CV_TEST(cut_ar_is_clean_only_between_members)
{
	struct sample sample;

	build(&sample, archive_write_set_format_ar_bsd, archive_write_add_filter_none, filler());
	assert_int_equal(count_clean_lengths(&sample), 3);
}

CV_TEST(cut_rpm_is_never_clean)
{
	const size_t lead_size = 96;
	const size_t empty_header_size = 16;
	struct sample sample = { .bytes = "\xed\xab\xee\xdb", .size = lead_size };
	struct sample payload;

	for (int i = 0; i < 2; i++, sample.size += empty_header_size)
		memcpy(sample.bytes + sample.size, (uint8_t[]){ 0x8e, 0xad, 0xe8, 1 }, 4);
	build(&payload, archive_write_set_format_cpio_newc, archive_write_add_filter_gzip, filler());
	memcpy(sample.bytes + sample.size, payload.bytes, payload.size);
	sample.size += payload.size;
	assert_int_equal(count_clean_lengths(&sample), 1);
}

/* The size is the one that the file had when it was opened. */
CV_TEST(file_that_shrinks_is_never_clean)
{
	writer_setting *const formats[] = { archive_write_set_format_ustar, archive_write_set_format_zip,
					    archive_write_set_format_ar_bsd };

	for (size_t i = 0; i < CV_COUNT(formats); i++) {
		CV_AUTO(fd) int fd = memfd_create("sample", 0);
		struct cv_fd_stream file;
		struct sample sample;

		build(&sample, formats[i], archive_write_add_filter_none, filler());
		assert_int_equal(write(fd, sample.bytes, sample.size), sample.size);
		for (size_t left = sample.size; left--;) {
			assert_int_equal(ftruncate(fd, (off_t)left), 0);
			cv_fd_stream_init(&file, fd, 0, sample.size);
			assert_false(is_clean(&file.stream));
		}
	}
}

struct tree {
	atomic_size_t *leaves;
	unsigned depth;
};

static void branch(void *context, size_t index, struct cv_worker *worker)
{
	const struct tree *tree = context;
	struct tree below = { tree->leaves, tree->depth + 1 };
	struct cv_batch batch = { .run = branch, .context = &below, .count = 5, .depth = below.depth };

	(void)index;
	if (below.depth > 5)
		++*tree->leaves;
	else
		cv_pool_run(worker, &batch);
}

CV_TEST(pool_runs_every_nested_job_once)
{
	CV_AUTO(arena) struct cv_arena arena = { 0 };
	atomic_size_t leaves = 0;
	struct cv_pool pool;

	cv_pool_init(&pool, 6);
	branch(&(struct tree){ &leaves, 0 }, 0, &pool.workers[0]);
	cv_pool_deinit(&pool, &arena);
	assert_int_equal(leaves, 5 * 5 * 5 * 5 * 5);
}

/* Some steps have room for a whole block of a read-ahead, and some do not. */
static int read_in_uneven_steps(struct cv_stream *in, struct cv_buffer *out)
{
	struct cv_error err;
	int status = 0;

	for (size_t step = 1; status == 0 && !in->ended; step = step * 31 % (700 * CV_KIB)) {
		size_t size;

		status = cv_stream_read(in, cv_buffer_reserve(out, step), step, &size, &err);
		cv_buffer_resize(out, out->size + size);
	}
	return status;
}

CV_TEST(read_ahead_gives_every_byte_before_the_error)
{
	const size_t size = 9 * CV_MIB + 77;
	CV_AUTO(alloc) uint8_t *bytes = cv_alloc(size, 1);
	CV_AUTO(fd) int fd = memfd_create("sample", 0);

	for (size_t i = 0; i < size; i++)
		bytes[i] = (uint8_t)(i % 251);
	assert_int_equal(write(fd, bytes, size), size);
	for (unsigned threads = 1; threads <= 3; threads++) {
		CV_AUTO(arena) struct cv_arena arena = { 0 };
		CV_AUTO(buffer) struct cv_buffer out = { 0 };
		struct cv_read_ahead inner;
		struct cv_read_ahead outer;
		struct cv_fd_stream file;
		struct cv_pool pool;

		cv_pool_init(&pool, threads);
		cv_fd_stream_init(&file, fd, 0, size + 1);
		cv_read_ahead_init(&inner, &file.stream, &pool);
		cv_read_ahead_init(&outer, &inner.stream, &pool);
		assert_int_equal(read_in_uneven_steps(&outer.stream, &out), CV_ETRUNCATED);
		cv_read_ahead_deinit(&outer);
		cv_read_ahead_deinit(&inner);
		cv_pool_deinit(&pool, &arena);
		assert_int_equal(out.size, size);
		assert_true(memcmp(out.data, bytes, size) == 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cut_tar_is_never_clean),
		cmocka_unit_test(cut_zip_is_never_clean),
		cmocka_unit_test(cut_ar_is_clean_only_between_members),
		cmocka_unit_test(cut_rpm_is_never_clean),
		cmocka_unit_test(file_that_shrinks_is_never_clean),
		cmocka_unit_test(pool_runs_every_nested_job_once),
		cmocka_unit_test(read_ahead_gives_every_byte_before_the_error),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
