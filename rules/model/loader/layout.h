/* Where things lie once all inputs are installed: an index of the inventory that every search shares. */
#ifndef CV_LOADER_LAYOUT_H
#define CV_LOADER_LAYOUT_H

#include "rules/model/loader/erlang.h"
#include "rules/model/metadata/interpreter.h"

/** A directory that Python packages are installed in. All of a wheel is one. */
struct cv_site {
	const struct cv_volume *volume;
	const char *path;
	const char *data; /* the NAME.data directory of a wheel; or NULL */
	struct cv_python python;
};

typedef CV_VEC(const struct cv_site *) cv_sites;

/** Something with a library's name: a file, a link, a SONAME, or what a layer deleted. */
struct cv_copy {
	const char *name;
	const struct cv_volume *volume;
	const struct cv_node *node;	  /* NULL when it was deleted */
	const struct cv_node *target;	  /* what @node leads to; NULL for a dangling link */
	const struct cv_removed *removed; /* NULL unless it was deleted */
	const struct cv_site *site;
	bool by_soname; /* the file itself is called otherwise */
};

typedef CV_VEC(const struct cv_copy *) cv_copies;

struct cv_layout {
	struct cv_arena *arena;
	const struct cv_inventory *inventory;
	uint64_t link_hops;
	cv_sites sites;
	cv_sites sites_with_data;
	CV_VEC(const struct cv_volume *) directories;	  /* inputs that are directories on disk */
	CV_VEC(const struct cv_volume *) system_packages; /* deb and rpm files, which install at the root */
	cv_strings single_files;			  /* their keys in @volumes_by_disk_path */
	cv_erlang_runtimes erlang;
	const struct cv_volume *sysroot;
	bool has_unread_directories;
	const struct cv_component **components; /* by file index: what the file itself is, or NULL */

	struct cv_map sites_by_path;
	struct cv_map sites_by_top; /* of cv_sites without data, by each directory at their top */
	struct cv_map copies_by_name;
	struct cv_map copies_by_stem;
	struct cv_map volumes_by_disk_path; /* a single file's is its directory's and its name as given */
	struct cv_map packages_by_name;
};

void cv_layout_init(struct cv_layout *layout, struct cv_arena *arena, const struct cv_inventory *inventory,
		    uint64_t link_hops);

/** The outermost site that holds @name in @volume; NULL when there is none. */
const struct cv_site *cv_layout_site(const struct cv_layout *layout, const struct cv_volume *volume, const char *name);

/** Of several sites, those that may have the installed @path, other than through their data. Never NULL. */
const cv_sites *cv_layout_sites_at(const struct cv_layout *layout, const char *path);

/** All that is called @name, or has that SONAME. Never NULL. */
const cv_copies *cv_layout_copies(const struct cv_layout *layout, const char *name);

/** All whose names are as @name up to the ".so". Never NULL. */
const cv_copies *cv_layout_namesakes(const struct cv_layout *layout, const char *name);

/** Whether a package with the normalised @name is among the inputs. */
bool cv_layout_has_package(const struct cv_layout *layout, const char *name);

/** Whether @volume is a root file system that is being asked about, which has a world of its own. */
bool cv_volume_is_container(const struct cv_volume *volume);

/** Whether files of @a and @b can be on one machine at once: not so for two images, or two builds of a package. */
bool cv_volumes_coexist(const struct cv_volume *a, const struct cv_volume *b);

/** Whether one Python process sees both. Either may be NULL. */
bool cv_sites_are_shared(const struct cv_site *a, const struct cv_site *b);

/** The path of @name in @volume, as reports show it. */
const char *cv_volume_path_of(struct cv_arena *arena, const struct cv_volume *volume, const char *name);

#endif
