#include "formats/binary/tape.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "formats/base/alloc.h"
#include "formats/base/temp_file.h"
#include "formats/base/truncation.h"

/* Small enough that a block is still in the CPU's cache when it is searched and spooled. */
#define BLOCK_SIZE (256 * CV_KIB)

/* A file of unknown size that may be wanted whole stays in the window while it takes no more than this share of it. */
#define KEPT_SHARE 4

#define LARGE_FILE_WINDOWS 16

void cv_tape_memory_init(struct cv_tape_memory *memory, size_t window_capacity)
{
	/* Pages that are never touched cost nothing. */
	*memory = (struct cv_tape_memory){ .window = cv_alloc_resize(NULL, window_capacity, 1),
					   .window_capacity = window_capacity };
}

void cv_tape_memory_deinit(struct cv_tape_memory *memory)
{
	free(memory->window);
	cv_buffer_deinit(&memory->recalled);
}

void cv_tape_init(struct cv_tape *tape, struct cv_stream *in, struct cv_tape_memory *memory, const char *temp_directory)
{
	*tape = (struct cv_tape){
		.in = in, .memory = memory, .temp_directory = temp_directory, .seen.fd = -1, .window = memory->window
	};
	cv_buffer_resize(&memory->recalled, 0);
	if (in->memory) {
		tape->in = NULL;
		tape->seen.size = in->size;
		tape->window = in->memory;
	} else if (in->fd >= 0) {
		tape->in = NULL;
		tape->seen = (struct cv_view){ .size = in->size, .fd = in->fd, .fd_offset = in->fd_offset };
		tape->window_offset = in->size;
	}
}

void cv_tape_init_view(struct cv_tape *tape, const struct cv_view *view)
{
	*tape = (struct cv_tape){ .seen = *view,
				  .window = view->memory,
				  .window_offset = view->memory ? 0 : view->size };
}

void cv_tape_deinit(struct cv_tape *tape)
{
	if (tape->owns_fd)
		close(tape->seen.fd);
	cv_gleaner_destroy(tape->gleaner);
	cv_arena_deinit(&tape->arena);
}

void cv_tape_fail(struct cv_tape *tape, const struct cv_error *err)
{
	if (!tape->failure.code || err->code == CV_EOUTPUT)
		tape->failure = *err;
	tape->in = NULL;
}

static struct cv_slice in_window(const struct cv_tape *tape, uint64_t from, uint64_t to)
{
	return (struct cv_slice){ tape->window + (from - tape->window_offset), (size_t)(to - from) };
}

static bool spools_released(const struct cv_tape *tape)
{
	return tape->keep_released && !tape->gleaner;
}

/* Copies the window's bytes between two offsets to the spool. */
static int spool(struct cv_tape *tape, uint64_t from, uint64_t to, struct cv_error *err)
{
	if (from >= to)
		return 0;
	if (!tape->owns_fd)
		CV_TRY(cv_temp_file_open(&tape->seen.fd, tape->temp_directory, err));
	tape->owns_fd = true;
	/* Once nothing in it is needed any more, the spool starts over: its pages cost less than new ones. */
	if (!spools_released(tape) && tape->spooled_end <= tape->released)
		tape->seen.fd_offset = -from;
	tape->spooled_end = to;
	return cv_temp_file_write(tape->seen.fd, tape->seen.fd_offset + from, in_window(tape, from, to),
				  tape->temp_directory, err);
}

static int keep(struct cv_tape *tape, uint64_t from, uint64_t to, struct cv_error *err)
{
	if (!tape->gleaner)
		return spool(tape, from, to, err);
	if (from < to)
		cv_gleaner_feed(tape->gleaner, from, in_window(tape, from, to));
	return 0;
}

static int keep_around_holes(struct cv_tape *tape, uint64_t from, uint64_t to, struct cv_error *err)
{
	for (; tape->first_live_hole < tape->seen.holes.count; tape->first_live_hole++) {
		struct cv_range hole = tape->seen.holes.items[tape->first_live_hole];

		CV_TRY(keep(tape, from, CV_MIN(hole.offset, to), err));
		from = CV_MAX(from, hole.offset + hole.size);
		if (from > to)
			break;
	}
	return keep(tape, from, to, err);
}

/* Sees to the window's bytes before @offset. Those that are not released have no hole. */
static int save(struct cv_tape *tape, uint64_t offset, struct cv_error *err)
{
	if (tape->keep_released)
		CV_TRY(keep_around_holes(tape, tape->window_offset, offset, err));
	if (!spools_released(tape))
		CV_TRY(spool(tape, CV_MAX(tape->window_offset, tape->released), offset, err));
	return 0;
}

/* Moves the start of the window to @offset. */
static void evict(struct cv_tape *tape, uint64_t offset)
{
	struct cv_error err;

	if (save(tape, offset, &err) < 0) {
		cv_tape_fail(tape, &err);
		return;
	}
	memmove(tape->memory->window, tape->window + (offset - tape->window_offset),
		(size_t)(tape->seen.size - offset));
	tape->window_offset = offset;
}

static bool may_stay_whole(const struct cv_tape *tape)
{
	uint64_t capacity = tape->memory->window_capacity;

	if (!spools_released(tape))
		return false;
	return tape->in->size == CV_SIZE_UNKNOWN ? tape->seen.size <= capacity / KEPT_SHARE :
						   CV_MAX(tape->in->size, tape->seen.size) < capacity;
}

/* How much of a full window can stay while the rest of what is being read arrives. */
static uint64_t most_to_keep(const struct cv_tape *tape)
{
	uint64_t capacity = tape->memory->window_capacity;
	uint64_t least = CV_MIN(capacity / 2, BLOCK_SIZE);
	uint64_t to_come = tape->expected_end - tape->seen.size;

	if (tape->expected_end <= tape->seen.size || to_come >= capacity - 2 * least)
		return least;
	return CV_MIN(capacity - to_come - least, capacity / 4 * 3);
}

/* Each eviction drops at least a third as much as it moves, which keeps the moving linear. */
static void make_room(struct cv_tape *tape)
{
	uint64_t held = tape->seen.size - tape->window_offset;
	uint64_t released = CV_MIN(CV_MAX(tape->released, tape->window_offset), tape->seen.size);

	if (released > tape->window_offset && tape->seen.size - released <= held / 2 && !may_stay_whole(tape))
		evict(tape, released);
	else if (held == tape->memory->window_capacity)
		evict(tape, tape->seen.size - most_to_keep(tape));
}

static void reach(struct cv_tape *tape, uint64_t end)
{
	while (tape->in && tape->seen.size < end) {
		make_room(tape);
		if (!tape->in)
			return;

		size_t held = (size_t)(tape->seen.size - tape->window_offset);
		size_t wanted =
			(size_t)CV_MIN(CV_MAX(end - tape->seen.size, BLOCK_SIZE), tape->memory->window_capacity - held);
		struct cv_error err;
		size_t size;

		if (cv_stream_read(tape->in, tape->memory->window + held, wanted, &size, &err) < 0)
			cv_tape_fail(tape, &err);
		else if (size < wanted)
			tape->in = NULL;
		tape->seen.size += size;
	}
}

static uint64_t end_of(uint64_t offset, uint64_t size)
{
	return cv_range_end((struct cv_range){ offset, size });
}

int cv_tape_need(struct cv_tape *tape, uint64_t offset, uint64_t size, const char *what, struct cv_error *err)
{
	reach(tape, end_of(offset, size));
	if (end_of(offset, size) <= tape->seen.size)
		return 0;
	return cv_truncation_error(offset, what, size, tape->seen.size - CV_MIN(offset, tape->seen.size), err);
}

/* Copies bytes that have arrived, from the file, the window or both. */
static int gather(struct cv_tape *tape, uint64_t offset, size_t size, uint8_t *buffer, struct cv_error *err)
{
	size_t older = offset < tape->window_offset ? (size_t)CV_MIN(size, tape->window_offset - offset) : 0;

	if (tape->seen.gleaner)
		return cv_gleaner_read(tape->seen.gleaner, offset, buffer, size, err);
	for (size_t done = 0; done < older;) {
		ssize_t got = pread(tape->seen.fd, buffer + done, older - done,
				    (off_t)(tape->seen.fd_offset + offset + done));

		if (got < 0 && errno != EINTR)
			return cv_error_errno(err, CV_EIO, "offset 0x%" PRIx64 ": cannot read", offset + done);
		if (got == 0)
			return cv_error_set(err, CV_ETRUNCATED,
					    "offset 0x%" PRIx64 ": the file ends before its %" PRIu64 " bytes",
					    offset + done, tape->seen.size);
		done += (size_t)CV_MAX(got, 0);
	}
	if (older < size)
		memcpy(buffer + older, tape->window + (offset + older - tape->window_offset), size - older);
	return 0;
}

/* What was last read back, from @offset on; nothing unless that is @least bytes or more. */
static struct cv_slice recalled_from(const struct cv_tape *tape, uint64_t offset, size_t least)
{
	if (!tape->memory || offset < tape->recalled_offset)
		return (struct cv_slice){ 0 };

	const struct cv_buffer *recalled = &tape->memory->recalled;
	uint64_t skipped = offset - tape->recalled_offset;

	if (skipped >= recalled->size || least > recalled->size - skipped)
		return (struct cv_slice){ 0 };
	return (struct cv_slice){ (const uint8_t *)recalled->data + skipped, recalled->size - (size_t)skipped };
}

int cv_tape_copy(struct cv_tape *tape, uint64_t offset, size_t size, const char *what, void *buffer,
		 struct cv_cursor *out, struct cv_error *err)
{
	CV_TRY(cv_tape_need(tape, offset, size, what, err));

	struct cv_slice recalled = recalled_from(tape, offset, size);

	*out = cv_cursor_over((struct cv_slice){ buffer, size }, offset);
	if (recalled.size) {
		memcpy(buffer, recalled.data, size);
		return 0;
	}

	int status = gather(tape, offset, size, buffer, err);

	if (status < 0)
		cv_tape_fail(tape, err);
	return status;
}

static struct cv_slice recall(struct cv_tape *tape, uint64_t offset, size_t least)
{
	struct cv_buffer *recalled = &tape->memory->recalled;
	size_t size = (size_t)CV_MIN(CV_MAX(least, BLOCK_SIZE), tape->seen.size - offset);
	struct cv_slice known = recalled_from(tape, offset, CV_MIN(least, size));
	struct cv_error err;

	if (known.size)
		return known;
	cv_buffer_resize(recalled, 0);
	if (gather(tape, offset, size, (uint8_t *)cv_buffer_reserve(recalled, size), &err) < 0) {
		cv_tape_fail(tape, &err);
		return (struct cv_slice){ 0 };
	}
	cv_buffer_resize(recalled, size);
	tape->recalled_offset = offset;
	return (struct cv_slice){ (const uint8_t *)recalled->data, size };
}

struct cv_slice cv_tape_slice(struct cv_tape *tape, uint64_t offset, size_t least)
{
	reach(tape, end_of(offset, least));
	if (offset >= tape->seen.size)
		return (struct cv_slice){ 0 };
	if (offset < tape->window_offset)
		return recall(tape, offset, least);
	return (struct cv_slice){ tape->window + (offset - tape->window_offset), (size_t)(tape->seen.size - offset) };
}

void cv_tape_add_hole(struct cv_tape *tape, struct cv_range range)
{
	struct cv_range *last = tape->seen.holes.count ? &tape->seen.holes.items[tape->seen.holes.count - 1] : NULL;

	cv_tape_release(tape, range.offset + range.size);
	if (!tape->keep_released)
		return;
	if (last && last->offset + last->size == range.offset) {
		last->size += range.size;
		tape->first_live_hole = CV_MIN(tape->first_live_hole, tape->seen.holes.count - 1);
	} else {
		cv_vec_push(&tape->arena, &tape->seen.holes, range);
	}
}

void cv_tape_skip_rest(struct cv_tape *tape)
{
	while (tape->in) {
		cv_tape_release(tape, tape->seen.size);
		reach(tape, tape->seen.size + 1);
	}
}

static void hand_to_gleaner(struct cv_tape *tape)
{
	cv_tape_release(tape, tape->seen.size);
	evict(tape, tape->seen.size);
	cv_gleaner_finish(tape->gleaner);
	tape->seen.gleaner = tape->gleaner;
	if (tape->owns_fd)
		close(tape->seen.fd);
	tape->owns_fd = false;
}

const struct cv_view *cv_tape_finish(struct cv_tape *tape)
{
	if (tape->gleaner)
		hand_to_gleaner(tape);
	else if (tape->window_offset == 0)
		tape->seen.memory = tape->window;
	else if (tape->seen.size <= tape->memory->recalled.size)
		tape->seen.memory = recalled_from(tape, 0, (size_t)tape->seen.size).data;
	else
		evict(tape, tape->seen.size);
	/* The tables of a large file need the room, and beside its size, paging the window in again costs nothing. */
	if (!tape->seen.memory && (tape->owns_fd || tape->gleaner) && !tape->failure.code &&
	    tape->seen.size / LARGE_FILE_WINDOWS > tape->memory->window_capacity)
		cv_alloc_discard(tape->memory->window, tape->memory->window_capacity);
	return &tape->seen;
}

int cv_span_need(struct cv_span span, uint64_t offset, uint64_t size, const char *what, struct cv_error *err)
{
	if (offset > span.size || size > span.size - offset)
		return cv_truncation_error(end_of(span.offset, offset), what, size,
					   span.size - CV_MIN(offset, span.size), err);
	return cv_tape_need(span.tape, end_of(span.offset, offset), size, what, err);
}

struct cv_slice cv_span_slice(struct cv_span span, uint64_t offset, size_t least)
{
	if (offset >= span.size)
		return (struct cv_slice){ 0 };

	uint64_t left = span.size - offset;
	struct cv_slice slice = cv_tape_slice(span.tape, span.offset + offset, (size_t)CV_MIN(least, left));

	slice.size = (size_t)CV_MIN(slice.size, left);
	return slice;
}
