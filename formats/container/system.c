#include "formats/container/system.h"

#include <fnmatch.h>
#include <string.h>

#include "formats/base/path.h"
#include "formats/base/text.h"
#include "formats/container/ld_cache.h"

bool cv_system_wants(const char *name)
{
	const char *base = cv_path_base(name);

	/* Files in ld.so.conf.d are often links to one called ld.so.conf, or NAME_ld.so.conf, elsewhere. */
	return strcmp(base, "os-release") == 0 || strcmp(base, "ld.so.cache") == 0 || strstr(name, "ld.so.conf") ||
	       strcmp(base, "ld.so.preload") == 0 || (cv_text_starts(base, "ld-musl-") && cv_text_ends(base, ".path"));
}

bool cv_system_probe(const struct cv_tree *tree)
{
	return cv_tree_find(tree, "etc/os-release") != NULL;
}

/* The lines of an optional file; none if it is absent or unreadable. */
static cv_strings lines_of(const struct cv_tree *tree, const struct cv_tree_entry *file)
{
	struct cv_error ignored;
	const char *text;

	return cv_strings_split(tree->scratch, cv_tree_read_text(tree, file, &text, &ignored) == 0 ? text : NULL,
				"\r\n");
}

/* A value as a shell would read it; NULL when it is empty. */
static const char *unquote(struct cv_arena *arena, const char *text)
{
	char *value = cv_text_trim(arena, text, strlen(text));
	size_t size = 0;
	char quote = 0;

	for (const char *at = value; *at; at++) {
		if (*at == '\\' && at[1] && quote != '\'')
			value[size++] = *++at;
		else if (*at == quote)
			quote = 0;
		else if (!quote && (*at == '"' || *at == '\''))
			quote = *at;
		else
			value[size++] = *at;
	}
	value[size] = '\0';
	return size ? value : NULL;
}

static void read_os_release(struct cv_system *system, const struct cv_tree *tree)
{
	cv_strings lines =
		lines_of(tree, cv_tree_follow(tree, "etc/os-release") ?: cv_tree_follow(tree, "usr/lib/os-release"));

	cv_vec_each(line, &lines) {
		const char *value;

		if ((value = cv_text_after(*line, "ID=")))
			system->os_id = unquote(tree->arena, value);
		else if ((value = cv_text_after(*line, "VERSION_ID=")))
			system->os_version = unquote(tree->arena, value);
		else if ((value = cv_text_after(*line, "PRETTY_NAME=")))
			system->os_name = unquote(tree->arena, value);
	}
}

struct conf_reader {
	const struct cv_tree *tree;
	struct cv_map seen; /* files by their names, and directories by their absolute paths */
	cv_strings pending; /* lines, the next one last */
};

static bool first_time(struct conf_reader *reader, const char *key)
{
	return !cv_map_put(&reader->seen, reader->tree->scratch, key, key);
}

static void push_conf(struct conf_reader *reader, const struct cv_tree_entry *file)
{
	if (!file || !first_time(reader, file->name))
		return;

	cv_strings lines = lines_of(reader->tree, file);

	while (lines.count)
		cv_vec_push(reader->tree->scratch, &reader->pending, lines.items[--lines.count]);
}

static void push_includes(struct conf_reader *reader, const char *pattern)
{
	const struct cv_tree *tree = reader->tree;
	const char *path = *pattern == '/' ? pattern : cv_path_join(tree->scratch, "etc", pattern);
	cv_tree_entries files = cv_tree_list(tree, cv_tree_follow(tree, cv_path_directory(tree->scratch, path)));

	while (files.count) {
		const char *name = files.items[--files.count]->name;

		if (fnmatch(cv_path_base(path), cv_path_base(name), FNM_PERIOD) == 0)
			push_conf(reader, cv_tree_follow(tree, name));
	}
}

static void read_ld_conf(struct cv_system *system, const struct cv_tree *tree)
{
	struct conf_reader reader = { .tree = tree };

	push_conf(&reader, cv_tree_follow(tree, "etc/ld.so.conf"));
	while (reader.pending.count) {
		const char *line = reader.pending.items[--reader.pending.count];
		char *text = cv_text_trim(tree->scratch, line, strcspn(line, "#"));

		if (cv_text_starts(text, "include ") || cv_text_starts(text, "include\t")) {
			cv_strings patterns = cv_strings_split(tree->scratch, text + strlen("include"), " \t");

			while (patterns.count)
				push_includes(&reader, patterns.items[--patterns.count]);
		} else if (*text == '/') {
			text = cv_arena_printf(tree->scratch, "/%s", cv_path_normalize(tree->scratch, text));
			if (first_time(&reader, text))
				cv_vec_push(tree->arena, &system->ld_conf, cv_arena_string(tree->arena, text));
		}
	}
}

/* musl has no cache, and searches the directories in this file itself. */
static void read_musl_path(struct cv_system *system, const struct cv_tree *tree)
{
	cv_tree_entries files = cv_tree_list(tree, cv_tree_follow(tree, "etc"));

	cv_vec_each(file, &files) {
		if (fnmatch("ld-musl-*.path", cv_path_base((*file)->name), 0) != 0)
			continue;

		cv_strings lines = lines_of(tree, cv_tree_follow(tree, (*file)->name));
		cv_strings directories =
			cv_strings_split(tree->arena, cv_strings_join(tree->scratch, &lines, ":"), ":");

		cv_vec_each(directory, &directories)
			cv_vec_push(tree->arena, &system->ld_conf, *directory);
	}
}

static void read_preload(struct cv_system *system, const struct cv_tree *tree)
{
	cv_strings lines = lines_of(tree, cv_tree_follow(tree, "etc/ld.so.preload"));

	cv_vec_each(line, &lines) {
		cv_strings names =
			cv_strings_split(tree->arena, cv_arena_copy(tree->scratch, *line, strcspn(*line, "#")), ": \t");

		cv_vec_each(name, &names)
			cv_vec_push(tree->arena, &system->ld_preload, *name);
	}
}

int cv_system_read(struct cv_system *system, const struct cv_tree *tree, struct cv_error *err)
{
	const struct cv_tree_entry *cache = cv_tree_follow(tree, "etc/ld.so.cache");
	struct cv_slice bytes;

	read_os_release(system, tree);
	read_ld_conf(system, tree);
	read_musl_path(system, tree);
	read_preload(system, tree);

	/* The loader ignores an empty cache. A damaged one is reported with the other damaged files. */
	if (!cache || !cache->content || !cache->content->size || cache->content->damage.count)
		return 0;
	CV_TRY(cv_tree_read(tree, cache, &bytes, err));
	return cv_ld_cache_read(system, tree->arena, bytes, err);
}
