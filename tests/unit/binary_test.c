/* cv_binary_scan on real files that are cut short, and on how little it decompresses. */
#include "tests/unit/unit.h"

#include <fcntl.h>
#include <glob.h>
#include <string.h>

#include "formats/binary.h"

/* Fewer bytes than this are not a magic. */
#define SHORTEST_MAGIC 4

struct result {
	struct cv_arena arena;
	struct cv_content content;
	uint64_t charged;
};

static void cv_result_cleanup(struct result *result)
{
	cv_arena_deinit(&result->arena);
}

static int charge(void *budget, uint64_t bytes, struct cv_error *err)
{
	(void)err;
	*(uint64_t *)budget += bytes;
	return 0;
}

static void scan(struct result *result, const struct cv_buffer *file, size_t size)
{
	struct cv_limits limits = cv_limits_default();
	struct cv_binary_context context = { .arena = &result->arena,
					     .limits = &limits,
					     .temp_directory = ".",
					     .charge = charge,
					     .budget = &result->charged };
	struct cv_memory_stream in;
	struct cv_error err;

	cv_memory_stream_init(&in, (struct cv_slice){ (const uint8_t *)file->data, size });
	assert_int_equal(cv_binary_scan(&context, &in.stream, &result->content, &err), 0);
}

static void each_file(const char *pattern, void (*test)(const char *path, const struct cv_buffer *file))
{
	glob_t paths;

	assert_int_equal(glob(pattern, GLOB_BRACE, NULL, &paths), 0);
	for (size_t i = 0; i < paths.gl_pathc; i++) {
		CV_AUTO(fd) int fd = open(paths.gl_pathv[i], O_RDONLY);
		CV_AUTO(buffer) struct cv_buffer file = { 0 };
		struct cv_fd_stream in;
		struct cv_error err;

		cv_fd_stream_init(&in, fd, 0, CV_SIZE_UNKNOWN);
		assert_int_equal(cv_stream_read_all(&in.stream, CV_MIB, &file, &err), 0);
		test(paths.gl_pathv[i], &file);
	}
	globfree(&paths);
}

static void expect_damage_unless_whole(const char *path, const struct cv_buffer *file)
{
	for (size_t size = 0; size <= file->size; size++) {
		CV_AUTO(result) struct result result = { 0 };
		bool is_cut = size >= SHORTEST_MAGIC && size < file->size;

		scan(&result, file, size);
		if (is_cut != (result.content.damage.count > 0))
			fail_msg("%s cut to %zu bytes has %zu reports of damage", path, size,
				 result.content.damage.count);
	}
}

CV_TEST(fatbins_and_cubins_cut_at_any_length_are_damaged)
{
	each_file("fixtures/{driver/images,device}/*.{fatbin,cubin}", expect_damage_unless_whole);
}

CV_TEST(libraries_cut_at_any_length_are_damaged)
{
	each_file("fixtures/driver/images/*.so", expect_damage_unless_whole);
}

/* PTX declares no length, so a cut between statements cannot be seen. It can only lose the kernel. */
static void expect_no_clean_part_of_a_kernel(const char *path, const struct cv_buffer *file)
{
	size_t start = (size_t)(strstr(file->data, ".entry ") - file->data) + strlen(".entry");
	size_t end = (size_t)(strrchr(file->data, '}') - file->data);

	for (size_t size = 0; size <= file->size; size++) {
		CV_AUTO(result) struct result result = { 0 };

		scan(&result, file, size);

		const struct cv_binary *binary = result.content.binary;

		if ((size >= start && size <= end) != (result.content.damage.count > 0) ||
		    (size > end) != (binary && binary->units.items[0].kernels.count == 1))
			fail_msg("%s cut to %zu bytes", path, size);
	}
}

CV_TEST(ptx_cut_inside_a_kernel_is_damaged)
{
	each_file("fixtures/driver/images/*.ptx", expect_no_clean_part_of_a_kernel);
}

static void expect_little_decompression(const char *path, const struct cv_buffer *file)
{
	CV_AUTO(result) struct result result = { 0 };

	scan(&result, file, file->size);
	assert_int_equal(result.content.binary->units.items[0].kernels.count, 3);
	if (result.charged > 256 * CV_KIB)
		fail_msg("%s: %zu bytes of its 2 MiB were decompressed", path, (size_t)result.charged);
}

CV_TEST(only_the_start_of_a_large_cubin_is_decompressed)
{
	each_file("fixtures/device/large-*.fatbin", expect_little_decompression);
}

static void expect_shared_names(const char *path, const struct cv_buffer *file)
{
	CV_AUTO(result) struct result result = { 0 };

	(void)path;
	scan(&result, file, file->size);
	assert_true(result.content.binary->units.count > 1);
	cv_vec_each(unit, &result.content.binary->units)
		assert_ptr_equal(unit->kernels.items[0], result.content.binary->units.items[0].kernels.items[0]);
}

CV_TEST(a_kernel_name_is_stored_once_for_a_file)
{
	each_file("fixtures/entries/*.fatbin", expect_shared_names);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(fatbins_and_cubins_cut_at_any_length_are_damaged),
		cmocka_unit_test(libraries_cut_at_any_length_are_damaged),
		cmocka_unit_test(ptx_cut_inside_a_kernel_is_damaged),
		cmocka_unit_test(only_the_start_of_a_large_cubin_is_decompressed),
		cmocka_unit_test(a_kernel_name_is_stored_once_for_a_file),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
