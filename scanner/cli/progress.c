#include "scanner/cli/progress.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "formats/base/text.h"
#include "scanner/cli/destination.h"

#define QUIET_SECONDS 0.5
#define REDRAW_SECONDS 0.1
#define ERASE_LINE "\r\033[K"

static const char full_bar[] = "########################################";

static pthread_mutex_t drawing = PTHREAD_MUTEX_INITIALIZER;
static struct {
	double start;
	double next_draw;
	bool drawn;
} bar;

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

bool cv_progress_begin(void)
{
	bar.start = now();
	bar.next_draw = bar.start + QUIET_SECONDS;
	return isatty(STDERR_FILENO) && !cv_text_equal(getenv("TERM"), "dumb");
}

static const char *describe(struct cv_arena *arena, uint64_t done, uint64_t total, double elapsed, int width)
{
	if (!done || done > total)
		return cv_arena_printf(arena, "%s read, %s/s", cv_text_size(arena, done),
				       cv_text_size(arena, (uint64_t)((double)done / elapsed)));

	double share = (double)done / (double)total;
	unsigned left = (unsigned)CV_MIN(elapsed / share - elapsed + 0.5, 359999.0);
	int cells = CV_MAX(CV_MIN(width - 45, (int)strlen(full_bar)), 4);

	return cv_arena_printf(arena, "[%-*.*s] %3.0f%%  %s of %s, %u:%02u left", cells, (int)(share * cells), full_bar,
			       100 * share, cv_text_size(arena, done), cv_text_size(arena, total), left / 60,
			       left % 60);
}

void cv_progress_update(uint64_t done, uint64_t total)
{
	if (pthread_mutex_trylock(&drawing) != 0)
		return;

	double time = now();

	if (time >= bar.next_draw) {
		CV_AUTO(arena) struct cv_arena scratch = { 0 };
		int width = (int)cv_destination_width(STDERR_FILENO) - 1;

		fprintf(stderr, ERASE_LINE "%.*s", width, describe(&scratch, done, total, time - bar.start, width));
		bar.next_draw = time + REDRAW_SECONDS;
		bar.drawn = true;
	}
	pthread_mutex_unlock(&drawing);
}

void cv_progress_end(void)
{
	if (bar.drawn)
		fputs(ERASE_LINE, stderr);
	bar.drawn = false;
}
