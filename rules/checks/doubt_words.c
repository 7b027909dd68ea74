#include "rules/checks/doubt_words.h"

/* A text that ends in a space is followed by the name of the witness. The rules word the doubts that have no row. */
static const char *const doubts[CV_DOUBTS] = {
	[CV_DOUBT_LAUNCHER] = "not an error, since a script that starts the application may set the search path",
	[CV_DOUBT_BRANCH] = "not an error, since the start script gets there only in some cases",
	[CV_DOUBT_GOES_ON] = "not an error, since the start script goes on without it",
	[CV_DOUBT_UNKNOWN_PATH] =
		"not an error, since a start script that could not be followed may set the search path",
	[CV_DOUBT_INSTALLER] = "not an error, since the start script installs or builds something, which may bring it",
	[CV_DOUBT_RUNTIME_MODE] =
		"not an error, since only the legacy mode of NVIDIA's runtime does so, and CDI does not",
	[CV_DOUBT_DLOPEN] = "not an error, since it is opened with dlopen(), by code that can do without it",
	[CV_DOUBT_SOME_CALLS] = "not an error, since it is opened only when certain GPU functions are called",
	[CV_DOUBT_LOADED_BEFORE] = "not an error, since it loads in a process that already has ",
	[CV_DOUBT_OTHER_MODULES] =
		"not an error, since other extensions of the package load, so this one may be optional",
	[CV_DOUBT_OPTIONAL_CUDA] = "not an error, since its conda package names CUDA as optional",
	[CV_DOUBT_DEPENDENCY] =
		"not an error, since a dependency might bring it, though none is known to: give them with --with",
	[CV_DOUBT_PRELOADED_COPY] = "not an error, since it loads if Python code loads the copy in site-packages first",
	[CV_DOUBT_GLOBAL_SYMBOLS] =
		"not an error, since it loads if the file that defines it is first loaded with RTLD_GLOBAL",
	[CV_DOUBT_PLUG_IN] = "not an error, since it loads as a plug-in of a program that defines it",
	[CV_DOUBT_UNLISTED_SYMBOL] = "not an error, since the symbol may be newer than cuvet's tables",
	[CV_DOUBT_OTHER_NAMES] = "not an error, since code that opens this name tends to try others too",
	[CV_DOUBT_GLIBC] = "not an error, since nothing says which glibc is there: give it with --glibc",
	[CV_DOUBT_OTHER_GLIBC] = "not an error, since the target's own glibc loads it",
	[CV_DOUBT_BACKPORT] =
		"not an error, since distributions differ in that release of glibc: give yours with --sysroot",
	[CV_DOUBT_PAGE_SIZE] = "not an error, since it loads in pages of 4 KiB: give the page_size in a target file",
	[CV_DOUBT_X86_LEVEL] = "not an error, since the CPU may have that level: give the x86_level in a target file",
	[CV_DOUBT_LINKED] = "not an error, since it loads in a program that is linked with it",
	[CV_DOUBT_LOAD_ORDER] = "not an error, since it depends on what one process loads, and in which order",
	[CV_DOUBT_NAME_IN_USE] = "not an error, since it loads in a process that has already asked for that name",
	[CV_DOUBT_UNREAD_PART] = "not an error, since it may be in a part that could not be read",
	[CV_DOUBT_DAMAGED] = "the file is damaged, and what could not be read may serve the GPU",
};

static const struct {
	const char *before;
	const char *after; /* NULL unless the witness stands between the two */
} reasons[CV_REASONS] = {
	[CV_REASON_ALTERNATIVE] = { "optional: its alternative ", " works" },
	[CV_REASON_FOR_OPTIONAL] = { "optional: it is needed only by optional files, such as ", "" },
	[CV_REASON_SPECIALISED] = { "likely optional: it has code for particular GPUs, and ", " serves this one" },
	[CV_REASON_FEATURE] = { "likely unused: this library serves one feature, and its kernels run only for that",
				NULL },
	[CV_REASON_OTHER_ENGINE] = { "not an error, since the program may pick ", "" },
	[CV_REASON_REBUILT] = { "not an error, since the program may build it again from an ONNX model of the input",
				NULL },
	[CV_REASON_UNOPENED] = { "not an error, since nothing is known to unpack the archive that it is in", NULL },
};

void cv_doubt_explain(const struct cv_check *check, const struct cv_fault *fault, struct cv_grade grade,
		      struct cv_finding *finding)
{
	const char *doubt = doubts[fault->doubt];

	if (doubt)
		cv_check_detail(check, finding, "%s%s", doubt, cv_text_ends(doubt, " ") ? fault->witness->path : "");
	if (!grade.by_role)
		return;

	const struct cv_record *record = cv_assessment_record(check->assessment, fault->file);
	const char *after = reasons[record->reason].after;

	if (reasons[record->reason].before)
		cv_check_detail(check, finding, "%s%s%s", reasons[record->reason].before,
				after ? record->witness->name : "", after ?: "");
}
