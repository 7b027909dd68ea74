#include "formats/container/misnamed.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "formats/base/path.h"
#include "formats/base/pattern.h"

/* With a version, unlike Dockerfile.rpm. */
CV_PATTERN(package_name, "(?i)(\\.whl|[-_][0-9].*\\.(conda|deb|rpm))$");
CV_PATTERN(compressed_tar_name, "(?i)\\.(tgz|tar\\.(gz|xz|bz2|zst))$");
CV_PATTERN(extension_name, "(?i)\\.((cpython-[^.]*linux[^.]*|abi3)\\.so|pyd)$");

/* Deeper in priv there may be a toolchain, in which libc.so is a linker script. */
CV_PATTERN(nif_path, "(^|/)priv/(native/)?[^/]*\\.so$");
CV_PATTERN(library_under_priv, "(^|/)priv/.*\\.so$");
CV_PATTERN(for_another_system, "(?i)darwin|macos|osx|wasm");

/* Spares nearly every name the patterns. macOS stores the attributes of NAME as ._NAME. */
static bool has_known_ending(const char *base)
{
	static const char *const endings[] = { ".whl", ".conda", ".deb", ".rpm", ".tgz", ".gz",
					       ".xz",  ".bz2",	 ".zst", ".so",	 ".pyd" };
	const char *ending = strrchr(base, '.');

	for (size_t i = 0; ending && i < CV_COUNT(endings); i++) {
		if (tolower((unsigned char)ending[1]) == endings[i][1] && strcasecmp(ending, endings[i]) == 0)
			return strncmp(base, "._", 2) != 0;
	}
	return false;
}

/* A NIF that is only a link into a cache, as EXLA's is, would otherwise vanish when that cache was not copied. */
static enum cv_misnamed of_lost_link(const char *path)
{
	if (cv_pattern_test(&library_under_priv, path))
		return CV_MISNAMED_MODULE;
	return cv_pattern_test(&package_name, cv_path_base(path)) ? CV_MISNAMED_ARCHIVE : CV_MISNAMED_NONE;
}

static enum cv_misnamed of_file(const char *path, const struct cv_content *content)
{
	const char *base = cv_path_base(path);

	if (!content || content->container || content->damage.count)
		return CV_MISNAMED_NONE;
	if (cv_pattern_test(&package_name, base) ||
	    (!content->compression && cv_pattern_test(&compressed_tar_name, base)))
		return CV_MISNAMED_ARCHIVE;
	if (content->binary || cv_pattern_test(&for_another_system, path))
		return CV_MISNAMED_NONE;
	return cv_pattern_test(&extension_name, base) || cv_pattern_test(&nif_path, path) ? CV_MISNAMED_MODULE :
											    CV_MISNAMED_NONE;
}

enum cv_misnamed cv_misnamed_check(const struct cv_tree *tree, const char *top_name, const struct cv_tree_entry *entry)
{
	CV_AUTO(arena) struct cv_arena scratch = { 0 };

	if (!has_known_ending(cv_path_base(entry->name)))
		return CV_MISNAMED_NONE;

	const char *path = cv_path_join(&scratch, top_name, entry->name);

	if (entry->type == CV_NODE_SYMLINK)
		return cv_tree_follow(tree, entry->name) ? CV_MISNAMED_NONE : of_lost_link(path);
	return of_file(path, entry->content);
}

const char *cv_misnamed_explain(struct cv_arena *arena, const struct cv_tree_entry *entry, enum cv_misnamed kind)
{
	if (entry->type == CV_NODE_SYMLINK)
		return cv_arena_printf(arena, "is a link to %s, which is not there", entry->link);
	if (kind == CV_MISNAMED_MODULE)
		return entry->content->size ? "is named as an extension or a NIF, but is neither an ELF nor a PE file" :
					      "is named as an extension or a NIF, but is empty";
	return entry->content->size ? "is named as a package or an archive, but does not start as one" :
				      "is named as a package or an archive, but is empty";
}
