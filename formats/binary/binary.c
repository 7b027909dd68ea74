#include "formats/binary/binary.h"

#include <elf.h>

#include "formats/base/text.h"
#include "formats/binary/bare_code.h"
#include "formats/binary/cubin.h"
#include "formats/binary/fatbin.h"
#include "formats/binary/fatbin_layout.h"
#include "formats/binary/host_reader.h"
#include "formats/binary/magic.h"
#include "formats/binary/record.h"

#define MOST_SEGMENTS 64

/* Sanitizer builds glean every file that they can, so that tests and fuzzers reach it. */
#ifdef CV_SANITIZE
#define LEAST_GLEANED(tape) 1
#define HEAD_WISHED 256
#define TABLE_MARGIN 64
#else
#define LEAST_GLEANED(tape) ((tape)->memory->window_capacity)
#define HEAD_WISHED (256 * CV_KIB)
#define TABLE_MARGIN (16 * CV_KIB)
#endif

typedef int code_reader(struct cv_finder *finder, uint64_t offset, uint64_t *size, struct cv_error *err);

static code_reader *const readers[CV_MAGICS] = {
	[CV_MAGIC_FATBIN] = cv_fatbin_read,
	[CV_MAGIC_CUBIN] = cv_bare_cubin_read,
	[CV_MAGIC_ZSTD] = cv_bare_frame_read,
	[CV_MAGIC_PTX] = cv_bare_ptx_read,
};

/* Finds the tables that the start of an ELF file points to. Every CPU that hosts a GPU is of this one kind. */
static void find_host_tables(struct cv_finder *finder, struct cv_slice head)
{
	if (!cv_magic_starts(CV_MAGIC_CUBIN, head))
		return;

	uint64_t segments = CV_FIELD(head, Elf64_Ehdr, e_phoff);
	uint64_t count = CV_MIN(CV_FIELD(head, Elf64_Ehdr, e_phnum), MOST_SEGMENTS);
	struct cv_range sections = { CV_FIELD(head, Elf64_Ehdr, e_shoff),
				     CV_FIELD(head, Elf64_Ehdr, e_shnum) * sizeof(Elf64_Shdr) };

	if (sections.size)
		cv_vec_push(&finder->scratch, &finder->tables, sections);
	for (; count && segments < head.size; count--, segments += sizeof(Elf64_Phdr)) {
		struct cv_slice segment = { head.data + segments, head.size - (size_t)segments };
		struct cv_range range = { CV_FIELD(segment, Elf64_Phdr, p_offset),
					  CV_FIELD(segment, Elf64_Phdr, p_filesz) };

		if (CV_FIELD(segment, Elf64_Phdr, p_type) == PT_DYNAMIC && range.size)
			cv_vec_push(&finder->scratch, &finder->tables, range);
	}
}

/* Spares an ELF file that is too large for the window its copy in a temporary file. */
static void start_gleaning(struct cv_finder *finder, const struct cv_stream *in)
{
	if (!in->rereader || in->size < LEAST_GLEANED(&finder->tape) || !cv_magic_starts(CV_MAGIC_CUBIN, finder->head))
		return;

	struct cv_gleaner *gleaner = cv_gleaner_create(in->rereader);

	cv_host_fill_sieve(finder->context, finder->head, &gleaner->sieve);
	cv_gleaner_wish(gleaner, (struct cv_range){ 0, HEAD_WISHED });
	/* The names of the sections usually stand just before their headers, and tables are read in batches. */
	cv_vec_each(table, &finder->tables) {
		uint64_t lead = CV_MIN(table->offset, TABLE_MARGIN);

		cv_gleaner_wish(gleaner, (struct cv_range){ table->offset - lead,
							    lead + CV_MIN(table->size, in->size) + TABLE_MARGIN });
	}
	finder->tape.gleaner = gleaner;
}

/* Tries every magic from @at to the end of the file. One that starts no code is not damage. */
static void search(struct cv_finder *finder, uint64_t at)
{
	while (!finder->failure.code) {
		enum cv_magic magic;
		struct cv_error ignored;
		uint64_t size;

		cv_tape_release(&finder->tape, at - CV_MIN(at, CV_BARE_LOOK_BACK));

		struct cv_slice block = cv_tape_slice(&finder->tape, at, CV_MAGIC_LONGEST);

		if (block.size < CV_MAGIC_LONGEST)
			return;

		size_t found = cv_magic_find(block, &magic);

		if (found == block.size) {
			at += block.size - (CV_MAGIC_LONGEST - 1);
			continue;
		}
		at += found;
		finder->kernels.count = 0;
		at += readers[magic](finder, at, &size, &ignored) == 0 ? size : 1;
	}
}

/* The next offset that is not padding; false at the end of the file. */
static bool skip_padding(struct cv_tape *tape, uint64_t *at)
{
	for (struct cv_slice rest; (rest = cv_tape_slice(tape, *at, 1)).size; cv_tape_release(tape, *at)) {
		for (size_t i = 0; i < rest.size; i++, ++*at) {
			if (rest.data[i] && rest.data[i] != '\n' && rest.data[i] != '\r')
				return true;
		}
	}
	return false;
}

/* A file that starts with a fatbin holds nothing but fatbins. Returns where that stops being so. */
static uint64_t read_fatbin_file(struct cv_finder *finder)
{
	struct cv_error err;
	uint64_t at = 0;

	for (uint64_t size; !finder->failure.code && skip_padding(&finder->tape, &at); at += size) {
		if (cv_fatbin_read(finder, at, &size, &err) < 0) {
			cv_finder_add_damage(finder, &err);
			return at + 1;
		}
	}
	return at;
}

static uint64_t read_cubin_file(struct cv_finder *finder)
{
	struct cv_error err;
	uint64_t size;

	if (cv_bare_cubin_read(finder, 0, &size, &err) == 0)
		return size;
	cv_finder_add_damage(finder, &err);
	return 1;
}

/* Reads all device code, and returns the format that the file has by it; NULL when it only contains some. */
static const char *find_code(struct cv_finder *finder)
{
	if (cv_fatbin_probe(finder->head)) {
		search(finder, read_fatbin_file(finder));
		return "fatbin";
	}
	if (cv_cubin_probe(finder->head)) {
		search(finder, read_cubin_file(finder));
		return "cubin";
	}
	search(finder, cv_bare_ptx_read_file(finder));
	return finder->is_ptx_file ? "ptx" : NULL;
}

/*
 * Among fatbins, other units are debris: the search goes on inside a broken one, and takes its entries for bare
 * cubins and its LZ4 for PTX. Anywhere else, a fatbin without entries is a constant in a program that writes them.
 */
static void drop_phantoms(struct cv_content *content)
{
	struct cv_binary *binary = content->binary;
	size_t kept = 0;

	cv_vec_each(unit, &binary->units) {
		bool among_fatbins = cv_text_equal(binary->format, "fatbin") ||
				     cv_text_equal(unit->section, CV_SECTION_FATBIN) ||
				     cv_text_equal(unit->section, CV_SECTION_RELFATBIN);

		if (among_fatbins ? unit->form == CV_FORM_FATBIN || !content->damage.count : unit->entries.count > 0)
			binary->units.items[kept++] = *unit;
	}
	binary->units.count = kept;
	if (!kept && cv_text_equal(binary->format, "data"))
		content->binary = NULL;
}

static void keep_results(struct cv_finder *finder, const char *format)
{
	struct cv_binary *binary = cv_arena_new(finder->context->arena, struct cv_binary);

	binary->format = format ?: "data";
	binary->units.items = finder->units.items;
	binary->units.count = finder->units.count;
	cv_vec_move(finder->context->arena, &binary->units);
	finder->content->binary = binary;
}

static void read_host(struct cv_finder *finder)
{
	struct cv_tape *tape = &finder->tape;
	size_t damage_count = finder->content->damage.count;

	/* After a limit on device code, what the file needs is still worth knowing. */
	cv_tape_skip_rest(tape);
	cv_workspace_trim(finder->workspace);

	const struct cv_view *view = cv_tape_finish(tape);

	if (tape->failure.code == CV_EOUTPUT)
		return;
	cv_host_read(finder->context, view, finder->content);
	/* Some reads only try something, and their failure would pass for a "no". */
	if (view->gleaner && view->gleaner->failure.code)
		cv_tape_fail(tape, &view->gleaner->failure);
	/* All that is wrong with a file that was not read to its end follows from that. */
	if (tape->failure.code || finder->failure.code)
		finder->content->damage.count = damage_count;
}

int cv_binary_scan(const struct cv_binary_context *context, struct cv_stream *in, struct cv_content *content,
		   struct cv_error *err)
{
	CV_AUTO(finder) struct cv_finder finder;

	cv_finder_init(&finder, context, in, content);

	bool has_host = cv_host_probe(finder.head);

	finder.tape.keep_released = has_host;
	if (has_host) {
		find_host_tables(&finder, finder.head);
		start_gleaning(&finder, in);
	}

	const char *format = find_code(&finder);

	if (has_host || format || finder.units.count)
		keep_results(&finder, format);
	if (has_host && finder.failure.code != CV_EOUTPUT)
		read_host(&finder);
	if (content->binary)
		drop_phantoms(content);

	const struct cv_error *failure =
		finder.failure.code && finder.tape.failure.code != CV_EOUTPUT ? &finder.failure : &finder.tape.failure;

	if (failure->code)
		*err = *failure;
	return failure->code;
}
