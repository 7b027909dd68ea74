/* A host file that is cut anywhere, or whose tables meet device code, is never read as whole. */
#include <stdio.h>
#include <string.h>

#include "formats/binary.h"
#include "formats/host/reader.h"
#include "rules/component/component.h"
#include "tests/unit/unit.h"

#define LIBRARY "fixtures/driver/images/libk-cuda13.0-s80_p80-rdc.so"
#define DLL "fixtures/host/demo.dll"

static struct cv_slice load(struct cv_arena *arena, const char *path)
{
	uint8_t *bytes = cv_arena_alloc(arena, CV_MIB, 1);
	FILE *file = fopen(path, "rb");

	assert_non_null(file);

	size_t size = fread(bytes, 1, CV_MIB, file);

	assert_true(feof(file));
	fclose(file);
	return (struct cv_slice){ bytes, size };
}

/* The first thing that is wrong with @bytes, or NULL. */
static const char *first_fault(struct cv_arena *arena, struct cv_slice bytes)
{
	struct cv_limits limits = cv_limits_default();
	struct cv_binary_context context = { .arena = arena,
					     .limits = &limits,
					     .signatures = cv_component_signatures() };
	struct cv_content content = { 0 };
	struct cv_memory_stream in;
	struct cv_error err;

	cv_memory_stream_init(&in, bytes);
	assert_int_equal(cv_binary_scan(&context, &in.stream, &content, &err), 0);
	assert_non_null(content.binary);
	return content.damage.count ? content.damage.items[0].reason : NULL;
}

static void cut_at_every_length(const char *path)
{
	CV_AUTO(arena) struct cv_arena arena = { 0 };
	struct cv_slice whole = load(&arena, path);

	assert_null(first_fault(&arena, whole));
	/* Fewer bytes are no magic yet. */
	for (size_t size = 4; size < whole.size; size++) {
		CV_AUTO(arena) struct cv_arena scratch = { 0 };
		struct cv_slice cut = { (const uint8_t *)cv_arena_copy(&scratch, whole.data, size), size };
		const char *fault = first_fault(&scratch, cut);

		if (!fault || !strstr(fault, "offset 0x"))
			fail_msg("%s cut to %zu bytes: %s", path, size, fault ?: "no damage");
	}
}

CV_TEST(every_cut_of_a_library_is_damage_with_an_offset)
{
	cut_at_every_length(LIBRARY);
}

CV_TEST(every_cut_of_a_dll_is_damage_with_an_offset)
{
	cut_at_every_length(DLL);
}

CV_TEST(a_table_under_device_code_is_not_read_as_zeros)
{
	CV_AUTO(arena) struct cv_arena arena = { 0 };
	struct cv_slice whole = load(&arena, LIBRARY);
	struct cv_limits limits = cv_limits_default();
	struct cv_binary_context context = { .arena = &arena, .limits = &limits };
	struct cv_view view = { .size = whole.size, .memory = whole.data, .fd = -1 };
	const uint8_t *name =
		memmem(whole.data, whole.size, "__cudaRegisterFatBinary", strlen("__cudaRegisterFatBinary"));
	struct cv_binary binary = { 0 };
	struct cv_content content = { .binary = &binary };

	assert_non_null(name);
	cv_vec_push(&arena, &view.holes, ((struct cv_range){ (uint64_t)(name - whole.data), 8 }));
	cv_host_read(&context, &view, &content);
	assert_true(content.damage.count > 0);
	assert_non_null(strstr(content.damage.items[0].reason, "the dynamic string table overlaps device code"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_cut_of_a_library_is_damage_with_an_offset),
		cmocka_unit_test(every_cut_of_a_dll_is_damage_with_an_offset),
		cmocka_unit_test(a_table_under_device_code_is_not_read_as_zeros),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
