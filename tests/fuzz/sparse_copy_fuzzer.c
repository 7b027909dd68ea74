/* An ELF file must give the same facts through a sparse copy of a deflate stream as it does in memory. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include "formats/base/alloc.h"
#include "formats/binary.h"
#include "rules/component/component.h"
#include "scanner/walk/reread.h"
#include "tests/fuzz/fuzzer.h"

/* Bombs are tested apart; here they would only take the fuzzer's time. */
#define MOST_BYTES (8 * CV_MIB)

#define ZLIB_HEADER 2
#define READ_SIZE 700

static int charge(void *budget, uint64_t bytes, struct cv_error *err)
{
	*(uint64_t *)budget += bytes;
	return *(uint64_t *)budget > MOST_BYTES ? cv_error_set(err, CV_ELIMIT, "spent") : 0;
}

static void add(struct cv_buffer *text, const char *word)
{
	cv_buffer_append(text, word ?: "-", strlen(word ?: "-"));
	cv_buffer_puts(text, "\n");
}

static void describe_host(struct cv_buffer *text, const struct cv_host *host)
{
	add(text, host->soname);
	add(text, host->build_id);
	add(text, host->interpreter);
	add(text, host->nif ? host->nif->module : NULL);
	cv_vec_each(need, &host->needs)
		add(text, need->soname);
	cv_vec_each(import, &host->imports)
		add(text, import->name);
	cv_vec_each(export, &host->exports)
		add(text, export->name);
	cv_vec_each(name, &host->may_load)
		add(text, *name);
	cv_vec_each(mark, &host->marks) {
		add(text, mark->signature);
		add(text, mark->value);
	}
}

static const char *scan(struct cv_arena *arena, struct cv_stream *in)
{
	struct cv_limits limits = cv_limits_default();
	uint64_t spent = 0;
	struct cv_binary_context context = { .arena = arena,
					     .limits = &limits,
					     .temp_directory = "/tmp",
					     .signatures = cv_component_signatures(),
					     .charge = charge,
					     .budget = &spent };
	struct cv_content content = { 0 };
	struct cv_buffer text = { 0 };
	struct cv_error err;

	add(&text, cv_binary_scan(&context, in, &content, &err) < 0 ? err.message : NULL);
	cv_vec_each(damage, &content.damage)
		add(&text, damage->reason);
	if (content.binary) {
		describe_host(&text, &content.binary->host);
		cv_vec_each(unit, &content.binary->units)
			add(&text, cv_arena_printf(arena, "%zu %s %d", (size_t)unit->offset, unit->section ?: "-",
						   unit->device_linked));
	}
	return cv_buffer_finish(&text, arena);
}

/* Reads in small steps, so that a small input has many saved states, and claims a size that gets a sparse copy. */
struct small_reads {
	struct cv_stream stream;
	struct cv_stream *source;
};

static int read_a_little(struct cv_stream *stream, uint8_t *buffer, size_t capacity, size_t *size, struct cv_error *err)
{
	return cv_stream_read(((struct small_reads *)stream)->source, buffer, CV_MIN(capacity, READ_SIZE), size, err);
}

static const char *scan_deflated(struct cv_arena *arena, const uint8_t *data, size_t size)
{
	uLongf stored_size = compressBound(size);
	CV_AUTO(alloc) uint8_t *stored = cv_alloc_resize(NULL, stored_size, 1);
	CV_AUTO(fd) int fd = memfd_create("input", 0);

	if (fd < 0 || compress2(stored, &stored_size, data, size, 1) != Z_OK ||
	    write(fd, stored, stored_size) != (ssize_t)stored_size)
		abort();

	struct cv_extent extent = { ZLIB_HEADER, stored_size - ZLIB_HEADER, size, .codec = &cv_codec_deflate };
	struct cv_limits limits = cv_limits_default();
	struct cv_expansion expansion = { &limits, charge, &(uint64_t){ 0 } };
	CV_AUTO(extent_stream) struct cv_extent_stream member;
	struct cv_fd_stream file;
	struct cv_reread reread;

	cv_fd_stream_init(&file, fd, 0, stored_size);
	cv_extent_stream_open(&member, &file.stream, &extent, &expansion);

	struct small_reads small_reads = { .source = cv_reread_init(&reread, &member, "/tmp") };

	cv_stream_init(&small_reads.stream, read_a_little, CV_GIB);
	small_reads.stream.rereader = &reread.rereader;
	reread.rereader.expect(&reread.rereader);

	const char *text = scan(arena, &small_reads.stream);

	cv_reread_deinit(&reread);
	return text;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CV_AUTO(arena) struct cv_arena arena = { 0 };
	struct cv_memory_stream memory;

	cv_memory_stream_init(&memory, (struct cv_slice){ data, size });
	if (strcmp(scan(&arena, &memory.stream), scan_deflated(&arena, data, size)) != 0)
		abort();
	return 0;
}
