#include "formats/base/demangle.h"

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
		assert_string_equal(cv_demangle_kernel(&arena, names[i][0]), names[i][1]);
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
		assert_string_equal(cv_demangle_kernel(&arena, names[i]), names[i]);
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
	assert_string_equal(cv_demangle_kernel(&arena, cv_buffer_text(&name)), "cutlass::Kernel");
}

CV_TEST(instances_of_one_template_are_one_name)
{
	const char *mangled[] = { "_Z1bIiEvv", "a", "_Z1bIfEvv" };
	CV_AUTO(arena) struct cv_arena arena = { 0 };
	cv_strings names = cv_demangle_kernels(&arena, &(cv_strings){ mangled, CV_COUNT(mangled), 0 });

	assert_string_equal(cv_strings_join(&arena, &names, " "), "a b");
}

CV_TEST(a_symbol_of_any_kind_is_named_with_and_without_its_parameters)
{
	static const char *const names[][3] = {
		{ "_ZN3c101fEl", "c10::f", "c10::f(long)" },
		{ "_ZN3c105ErrorC2ENS_14SourceLocationESs", "c10::Error::Error",
		  "c10::Error::Error(c10::SourceLocation, std::string)" },
		{ "_ZN3c105ErrorD0Ev", "c10::Error::~Error", "c10::Error::~Error()" },
		{ "_ZNK2at6TensorixEl", "at::Tensor::operator[]", "at::Tensor::operator[](long) const" },
		{ "_ZNK3c106SymIntcvlEv", "c10::SymInt::operator long", "c10::SymInt::operator long() const" },
		{ "_Znwm", "operator new", "operator new(unsigned long)" },
		{ "_ZNK2at10TensorBase8data_ptrIfEEPT_v", "at::TensorBase::data_ptr<float>",
		  "at::TensorBase::data_ptr<float>() const" },
		{ "_ZN3c103BoxIiE3getEv", "c10::Box<int>::get", "c10::Box<int>::get()" },
		{ "_ZTVN3c105ErrorE", "vtable for c10::Error", "vtable for c10::Error" },
		{ "_ZTIN3c105ErrorE", "typeinfo for c10::Error", "typeinfo for c10::Error" },
		{ "cudaFree", "cudaFree", "cudaFree" },
		{ "_GLOBAL__I_a", "_GLOBAL__I_a", "_GLOBAL__I_a" },
		{ "_ZN4demo", "_ZN4demo", "_ZN4demo" },
	};
	CV_AUTO(arena) struct cv_arena arena = { 0 };

	for (size_t i = 0; i < CV_COUNT(names); i++) {
		assert_string_equal(cv_demangle_name(&arena, names[i][0]), names[i][1]);
		assert_string_equal(cv_demangle_symbol(&arena, names[i][0]), names[i][2]);
	}
}

/* @levels types after @start, each of which has the one before it twice. */
static const char *doubling(struct cv_arena *arena, const char *start, unsigned levels, const char *end)
{
	CV_AUTO(buffer) struct cv_buffer name = { 0 };

	cv_buffer_puts(&name, start);
	for (unsigned level = 0; level < levels; level++) {
		char last = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[level];

		cv_buffer_printf(&name, "FvS%c_S%c_E", last, last);
	}
	cv_buffer_puts(&name, end);
	return cv_buffer_finish(&name, arena);
}

CV_TEST(a_symbol_that_explodes_keeps_only_what_is_short)
{
	CV_AUTO(arena) struct cv_arena arena = { 0 };
	const char *in_the_name = doubling(&arena, "_Z1fI1A", 36, "Evv");
	const char *in_a_pack = doubling(&arena, "_Z1fDpFv1A1B", 36, "E");

	assert_string_equal(cv_demangle_symbol(&arena, doubling(&arena, "_Z1f1A1B", 1, "")), "f(A, B, void (B, B))");
	assert_string_equal(cv_demangle_symbol(&arena, doubling(&arena, "_Z1f1A1B", 9, "")), "f");
	assert_string_equal(cv_demangle_symbol(&arena, doubling(&arena, "_Z1f1A1B", 36, "")), "f");
	assert_string_equal(cv_demangle_symbol(&arena, in_a_pack), "f");
	assert_string_equal(cv_demangle_symbol(&arena, in_the_name), in_the_name);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names_lose_their_arguments_and_parameters),
		cmocka_unit_test(what_is_no_kernels_name_stays_as_it_is),
		cmocka_unit_test(arguments_that_explode_are_never_expanded),
		cmocka_unit_test(instances_of_one_template_are_one_name),
		cmocka_unit_test(a_symbol_of_any_kind_is_named_with_and_without_its_parameters),
		cmocka_unit_test(a_symbol_that_explodes_keeps_only_what_is_short),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
