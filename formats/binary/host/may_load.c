#include "formats/binary/host/may_load.h"

#include <string.h>

#include "formats/base/map.h"
#include "formats/base/pattern.h"
#include "formats/base/text.h"
#include "formats/binary/host/search.h"

#define FAMILIES                                                                                                   \
	"(?:cuda|cublas|cudnn|cudss|cufft|cufile|cupti|curand|cusolver|cusparse|cutensor|cudla|nccl|npp|nvblas|"   \
	"nvcuda|nvcuvid|nvfatbin|nvidia-|nvinfer|nvJitLink|nvjpeg|nvml|nvonnxparser|nvoptix|nvperf|nvrtc|nvshmem|" \
	"nvToolsExt|nvvm)"

/* The name must end its string, but need not start it: linkers store "x" as the tail of "cannot load x". */
CV_PATTERN(shared_object, "^(lib" FAMILIES "[\\w-]*\\.so(?:\\.\\d+)*)(?:\\.?%[sdu]|\\.)*$");
CV_PATTERN(dll, "^(" FAMILIES "[\\w.-]*\\.dll)$");

struct finder {
	struct cv_host_file *file;
	struct cv_pattern *pattern;
	struct cv_map known; /* needed, found, or the file itself */
};

static bool add_name(void *state, const struct cv_hit *hit)
{
	CV_AUTO(arena) struct cv_arena scratch = { 0 };
	struct finder *finder = state;
	struct cv_host_file *file = finder->file;
	const char *text = (const char *)hit->bytes.data;
	cv_strings groups = { 0 };

	if (!memchr(text, 0, hit->bytes.size) || !cv_pattern_match(finder->pattern, &scratch, text, &groups) ||
	    cv_map_get(&finder->known, groups.items[1]))
		return true;

	const char *name = cv_arena_string(file->context->arena, groups.items[1]);

	cv_map_put(&finder->known, &file->scratch, name, name);
	cv_vec_push(file->context->arena, &file->host->may_load, name);
	return true;
}

#define NEEDLE(text)                                      \
	{                                                 \
		(const uint8_t *)(text), sizeof(text) - 1 \
	}

int cv_may_load_find(struct cv_host_file *file, struct cv_error *err)
{
	static const struct cv_slice elf_starts[] = { NEEDLE("libcu"), NEEDLE("libn") };
	static const struct cv_slice pe_starts[] = { NEEDLE("cu"), NEEDLE("nv") };
	bool windows = cv_text_equal(file->content->binary->format, "pe");
	struct finder finder = { .file = file, .pattern = windows ? &dll : &shared_object };
	struct cv_search search = { windows ? pe_starts : elf_starts, 2, add_name, &finder };
	cv_regions constants = cv_host_file_regions(file, CV_REGION_CONSTANTS);
	struct cv_host *host = file->host;

	if (host->soname)
		cv_map_put(&finder.known, &file->scratch, host->soname, host);
	cv_vec_each(need, &host->needs)
		cv_map_put(&finder.known, &file->scratch, need->soname, need);

	int status = cv_search_run(&search, file, &constants, err);

	cv_strings_sort_unique(&host->may_load);
	return status;
}
