#include "formats/container/damage.h"

#include <string.h>

#include "formats/base/path.h"
#include "formats/base/pattern.h"
#include "formats/base/text.h"

CV_PATTERN(test_directory, "(?i)(^|/)(_*(unit)?tests?_*|testsuite|testing|test[-_]?(data|files|cases)|fixtures)/");
CV_PATTERN(library_name, "(?i)\\.(so(\\.[0-9]+)*|pyd|dll)$");
CV_PATTERN(package_name, "(?i)\\.(whl|conda|deb|rpm|jar)$");

bool cv_damage_is_test_data(const char *name)
{
	return cv_pattern_test(&test_directory, name);
}

bool cv_damage_matters(const struct cv_content *content, const struct cv_damage *damage,
		       const struct cv_surroundings *where)
{
	const char *base = cv_path_base(where->name);
	const struct cv_host *host = content->binary ? &content->binary->host : NULL;

	if (damage->code == CV_ELIMIT || cv_pattern_test(&library_name, base))
		return true;
	if (host && (host->python_module || host->nif))
		return true;

	/* A running system has many files that a user may not open, and the loader wants none of them. */
	if (damage->code == CV_EIO)
		return !where->is_sysroot;
	if (cv_damage_is_test_data(where->name))
		return false;
	if (cv_pattern_test(&package_name, base))
		return !where->is_sysroot;

	/* What is left is an archive or a compressed file, from which nothing is loaded until someone unpacks it. */
	bool is_packed = (content->container || content->compression) && !cv_text_equal(content->container, "ar");

	return !is_packed || !where->is_shipped;
}

const struct cv_damage *cv_damage_to_container(const struct cv_content *content)
{
	return content->damage.count ? &content->damage.items[0] : NULL;
}
