/* A fault starts with the severity of its kind. Its doubt can lower that, and so can the role of its file. */
#include "rules/assess/severity.h"

const char *const cv_severity_names[CV_SEVERITIES] = { "note", "warning", "error" };

enum {
	OF_CODE = 1,  /* it shows when kernels are launched, and not when the file is loaded */
	ANY_ROLE = 2, /* nothing can load the file, which is the fault itself */
	ANYWHERE = 4, /* it holds on every machine */
	UNDECIDED = 8,
	SHIPPED = 16, /* it is a fault to ship the file, even one that is never picked */
};

static const struct {
	enum cv_severity severity;
	unsigned flags;
} kinds[CV_FAULT_KINDS] = {
	[CV_FAULT_LIBRARY] = { CV_ERROR, 0 },
	[CV_FAULT_OFF_PATH] = { CV_WARNING, 0 },
	[CV_FAULT_FORGOTTEN] = { CV_WARNING, 0 },
	[CV_FAULT_CAPABILITY] = { CV_WARNING, 0 },
	[CV_FAULT_VERSION] = { CV_ERROR, 0 },
	[CV_FAULT_SYMBOL] = { CV_ERROR, 0 },
	[CV_FAULT_REFUSED] = { CV_ERROR, 0 },
	[CV_FAULT_CONFLICT] = { CV_WARNING, 0 },
	[CV_FAULT_MIXTURE] = { CV_WARNING, 0 },
	[CV_FAULT_STUB_DRIVER] = { CV_ERROR, 0 },
	[CV_FAULT_COMPAT_DRIVER] = { CV_WARNING, 0 },
	[CV_FAULT_OWN_DRIVER] = { CV_WARNING, SHIPPED },
	[CV_FAULT_DRIVER_GLIBC] = { CV_ERROR, 0 },
	[CV_FAULT_WORK_LIMIT] = { CV_WARNING, UNDECIDED },

	[CV_FAULT_PLATFORM] = { CV_ERROR, 0 },
	[CV_FAULT_CPU] = { CV_ERROR, ANY_ROLE },
	[CV_FAULT_C_LIBRARY] = { CV_ERROR, 0 },
	[CV_FAULT_NIF_API] = { CV_ERROR, 0 },
	[CV_FAULT_BUNDLED_DRIVER] = { CV_ERROR, ANYWHERE },

	[CV_FAULT_START] = { CV_ERROR, ANY_ROLE | ANYWHERE },

	[CV_FAULT_NO_CODE] = { CV_ERROR, OF_CODE },
	[CV_FAULT_NO_PTX] = { CV_ERROR, OF_CODE },
	[CV_FAULT_UNKNOWN_CODE] = { CV_WARNING, UNDECIDED },
	[CV_FAULT_SOME_CODE] = { CV_WARNING, 0 },
	[CV_FAULT_SOME_PTX] = { CV_WARNING, 0 },
	[CV_FAULT_NEW_PTX] = { CV_ERROR, OF_CODE },
	[CV_FAULT_JIT] = { CV_NOTE, OF_CODE },
	[CV_FAULT_DEBUG_BUILD] = { CV_NOTE, ANYWHERE },
	[CV_FAULT_NEW_RUNTIME] = { CV_ERROR, OF_CODE },
	[CV_FAULT_NEW_CUBINS] = { CV_ERROR, OF_CODE },
	[CV_FAULT_NEW_ZSTD] = { CV_ERROR, OF_CODE },
	[CV_FAULT_NEW_CALL] = { CV_ERROR, 0 },
	[CV_FAULT_NEW_COMPILER] = { CV_WARNING, 0 },
	[CV_FAULT_NEW_GPU] = { CV_ERROR, 0 },
	[CV_FAULT_REQUIREMENT] = { CV_ERROR, 0 },

	[CV_FAULT_STUB_KERNEL] = { CV_WARNING, OF_CODE },
	[CV_FAULT_ENGINE] = { CV_ERROR, OF_CODE },
	[CV_FAULT_UNKNOWN_ENGINE] = { CV_WARNING, UNDECIDED },

	[CV_FAULT_AMD_CODE] = { CV_ERROR, OF_CODE },
	[CV_FAULT_NO_GPU_CODE] = { CV_WARNING, 0 },
	[CV_FAULT_NOTHING_TO_READ] = { CV_WARNING, UNDECIDED | ANYWHERE },

	[CV_FAULT_MODULE_NAME] = { CV_ERROR, 0 },
	[CV_FAULT_PYTHON_SYMBOL] = { CV_ERROR, 0 },
	[CV_FAULT_PACKAGE_ABI] = { CV_ERROR, 0 },
	[CV_FAULT_UNMET_REQUIREMENT] = { CV_WARNING, 0 },
	[CV_FAULT_CPU_BUILD] = { CV_WARNING, 0 },

	[CV_FAULT_LABEL] = { CV_ERROR, ANYWHERE },

	[CV_FAULT_VULNERABLE] = { CV_ERROR, SHIPPED | ANYWHERE },
	[CV_FAULT_MAYBE_VULNERABLE] = { CV_WARNING, SHIPPED | ANYWHERE },
	[CV_FAULT_UNPROVED_FIX] = { CV_WARNING, SHIPPED | ANYWHERE | UNDECIDED },

	[CV_FAULT_UNPROVED_BULLETIN] = { CV_WARNING, ANYWHERE | UNDECIDED },
	[CV_FAULT_UNPROVED_LIBRARY] = { CV_WARNING, UNDECIDED },
	[CV_FAULT_UNPROVED_SYMBOLS] = { CV_WARNING, UNDECIDED },
	[CV_FAULT_UNPROVED_LABEL] = { CV_WARNING, UNDECIDED | ANYWHERE },
	[CV_FAULT_UNPROVED_START] = { CV_WARNING, UNDECIDED | ANYWHERE },
};

bool cv_fault_holds_anywhere(enum cv_fault_kind kind)
{
	return kinds[kind].flags & ANYWHERE;
}

/* The worst that a fault in the GPU code of a file can be. */
static enum cv_severity ceiling_of_code(const struct cv_record *record)
{
	if (record->reason == CV_REASON_ARCHIVE_MEMBER)
		return CV_NOTE;
	return cv_record_role(record) >= CV_FILE_LOADED ? CV_ERROR : CV_WARNING;
}

static enum cv_severity ceiling_of_file(const struct cv_record *record, unsigned flags)
{
	if (flags & SHIPPED)
		return CV_ERROR;
	if (cv_record_is_passed_over(record))
		return CV_NOTE;
	if (flags & OF_CODE)
		return ceiling_of_code(record);
	return record->is_loaded || (flags & ANY_ROLE) ? CV_ERROR : CV_WARNING;
}

static void apply_doubt(struct cv_grade *grade, enum cv_doubt doubt)
{
	switch (doubt) {
	case CV_DOUBT_NONE:
		break;
	case CV_DOUBT_LAUNCHER:
	case CV_DOUBT_DLOPEN:
	case CV_DOUBT_BY_DESIGN:
		grade->severity = CV_NOTE;
		break;
	case CV_DOUBT_UNREAD_PART:
	case CV_DOUBT_DAMAGED:
		grade->undecided = grade->severity == CV_ERROR;
		grade->severity = grade->undecided ? CV_WARNING : CV_NOTE;
		break;
	case CV_DOUBT_BEYOND_TABLES:
		grade->undecided = true;
		break;
	default:
		grade->severity = CV_MIN(grade->severity, CV_WARNING);
	}
}

struct cv_grade cv_grade_of(const struct cv_assessment *assessment, const struct cv_fault *fault)
{
	unsigned flags = kinds[fault->kind].flags;
	bool is_forbidden = fault->kind == CV_FAULT_JIT && assessment->model.settings->no_jit;
	struct cv_grade alone = { is_forbidden ? CV_ERROR : kinds[fault->kind].severity, flags & UNDECIDED, false };
	enum cv_severity ceiling =
		fault->file ? ceiling_of_file(cv_assessment_record(assessment, fault->file), flags) : CV_ERROR;
	struct cv_grade grade = { CV_MIN(alone.severity, ceiling), alone.undecided, false };

	apply_doubt(&alone, fault->doubt);
	apply_doubt(&grade, fault->doubt);
	grade.undecided &= ceiling > CV_NOTE;
	grade.by_role = grade.severity < alone.severity;
	return grade;
}
