#include "rules/gpu/kernel_name.h"

#include "formats/base/buffer.h"
#include "tests/unit/unit.h"

CV_TEST(names_lose_their_arguments_and_parameters)
{
	static const char *const names[][2] = {
		{ "_Z6kernelPi", "kernel" },
		{ "_ZL6kernelPi", "kernel" },
		{ "_Z5scaleIfLi2EEvPT_", "scale" },
		{ "_Z3addI6__halfEv4Pair", "add" },
		{ "_Z3add4Pair", "add" },
		{ "_ZN2at6native29vectorized_elementwise_kernelILi4ENS0_11FillFunctorIfEEEEviT0_",
		  "at::native::vectorized_elementwise_kernel" },
		{ "_ZN4vllmL4copyEPf", "vllm::copy" },
		{ "_ZN12_GLOBAL__N_16hiddenEPi", "(anonymous namespace)::hidden" },
		{ "_ZN4demo3runB5cxx11Ev", "demo::run[abi:cxx11]" },
	};
	CV_AUTO(arena) struct cv_arena arena = { 0 };

	for (size_t i = 0; i < CV_COUNT(names); i++)
		assert_string_equal(cv_kernel_name(&arena, names[i][0]), names[i][1]);
}

CV_TEST(what_is_no_kernels_name_stays_as_it_is)
{
	static const char *const names[] = { "",
					     "plain",
					     "_Z",
					     "_ZN",
					     "_Z9short",
					     "_ZN4demo",
					     "_ZS_",
					     "_Z0v",
					     "__nv_static_",
					     "__nv_static_99_x",
					     "_Z99999999999999999999999x" };
	CV_AUTO(arena) struct cv_arena arena = { 0 };

	for (size_t i = 0; i < CV_COUNT(names); i++)
		assert_string_equal(cv_kernel_name(&arena, names[i]), names[i]);
}

/* Each level refers twice to the one before, so written out the arguments would have 2^5000 parts. */
CV_TEST(arguments_that_explode_are_never_expanded)
{
	CV_AUTO(arena) struct cv_arena arena = { 0 };
	CV_AUTO(buffer) struct cv_buffer name = { 0 };

	cv_buffer_puts(&name, "_ZN7cutlass6KernelI1AIiiE");
	for (unsigned level = 2; level < 5000; level++)
		cv_buffer_printf(&name, "S1_IS%u_S%u_E", level, level);
	cv_buffer_puts(&name, "EEvv");
	assert_string_equal(cv_kernel_name(&arena, cv_buffer_text(&name)), "cutlass::Kernel");
}

CV_TEST(instances_of_one_template_are_one_name)
{
	const char *mangled[] = { "_Z1bIiEvv", "a", "_Z1bIfEvv" };
	CV_AUTO(arena) struct cv_arena arena = { 0 };
	cv_strings names = cv_kernel_names(&arena, &(cv_strings){ mangled, CV_COUNT(mangled), 0 });

	assert_string_equal(cv_strings_join(&arena, &names, " "), "a b");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names_lose_their_arguments_and_parameters),
		cmocka_unit_test(what_is_no_kernels_name_stays_as_it_is),
		cmocka_unit_test(arguments_that_explode_are_never_expanded),
		cmocka_unit_test(instances_of_one_template_are_one_name),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
