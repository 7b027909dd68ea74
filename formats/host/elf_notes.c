/* The two notes that matter: the build id, and what a forward-compatibility libcuda says of the drivers it suits. */
#include <string.h>

#include "formats/base/text.h"
#include "formats/host/elf.h"

#define BUILD_ID_SECTION ".note.gnu.build-id"
#define COMPAT_SECTION ".note.cuda.fwd_compatibility"

/* Both notes are far smaller. Longer lists, such as a core dump's, hold neither. */
#define LONGEST_NOTES (64 * CV_KIB)
#define MOST_NOTE_SEGMENTS 16

static int take_padded(struct cv_cursor *in, uint32_t size, size_t alignment, const char *what, struct cv_cursor *out,
		       struct cv_error *err)
{
	CV_TRY(cv_cursor_take(in, size, what, out, err));
	return cv_cursor_skip(in, CV_MIN(-in->position % alignment, cv_cursor_left(in)), what, err);
}

static int read_note(struct cv_elf *elf, struct cv_cursor *in, size_t alignment, struct cv_error *err)
{
	struct cv_arena *arena = elf->file->context->arena;
	struct cv_host *host = elf->file->host;
	struct cv_cursor owner;
	struct cv_cursor body;
	uint32_t owner_size;
	uint32_t body_size;
	uint32_t type;

	CV_TRY(cv_cursor_u32(in, "a note's name size", &owner_size, err));
	CV_TRY(cv_cursor_u32(in, "a note's size", &body_size, err));
	CV_TRY(cv_cursor_u32(in, "a note's type", &type, err));
	CV_TRY(take_padded(in, owner_size, alignment, "a note's name", &owner, err));
	CV_TRY(take_padded(in, body_size, alignment, "a note", &body, err));
	if (!body_size)
		return 0;
	if (type == NT_GNU_BUILD_ID && cv_slice_has(owner.bytes, 0, "GNU", sizeof("GNU")))
		host->build_id = host->build_id ?: cv_digest_hex(arena, body.bytes.data, body_size);
	else if (body.bytes.data[0] == '{' && memmem(body.bytes.data, body_size, "\"CUDA ", strlen("\"CUDA ")))
		host->compat_note = host->compat_note ?: cv_arena_copy(arena, body.bytes.data, body_size);
	return 0;
}

static int read_notes(struct cv_elf *elf, struct cv_range range, uint64_t alignment, struct cv_error *err)
{
	CV_AUTO(arena) struct cv_arena scratch = { 0 };
	struct cv_cursor in;

	if (range.size > LONGEST_NOTES)
		return 0;
	CV_TRY(cv_host_file_load(elf->file, &scratch, range, "a list of notes", &in, err));
	while (cv_cursor_left(&in) >= sizeof(GElf_Nhdr))
		CV_TRY(read_note(elf, &in, alignment == 8 ? 8 : 4, err));
	return 0;
}

int cv_elf_read_notes(struct cv_elf *elf, struct cv_error *err)
{
	struct cv_error ignored;
	unsigned segments = 0;

	cv_vec_each(section, &elf->file->sections) {
		if (cv_text_equal(section->name, BUILD_ID_SECTION) || cv_text_equal(section->name, COMPAT_SECTION))
			CV_TRY(read_notes(elf, section->range, 4, err));
	}
	if (elf->file->host->build_id || elf->file->host->type == CV_HOST_OTHER)
		return 0;
	/* Old releases of patchelf leave PT_NOTE pointing at other bytes, and such files load: that is no damage. */
	cv_vec_each(segment, &elf->program_headers) {
		struct cv_range range = { segment->p_offset, segment->p_filesz };

		if (segment->p_type == PT_NOTE && segments++ < MOST_NOTE_SEGMENTS &&
		    read_notes(elf, range, segment->p_align, &ignored) == CV_EIO) {
			*err = ignored;
			return CV_EIO;
		}
	}
	return 0;
}
