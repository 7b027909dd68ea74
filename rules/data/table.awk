# Turns a table of tab-separated rows into C initializers, one for each row:
#     { .sm = "87", .family = "Ampere", .last_driver = NULL },
# The first line names the columns. "-" becomes NULL. Lines that start with "#", and the columns that are only for
# people (source, checked, note, unverified), are left out.
BEGIN { FS = "\t" }
{ sub(/\r$/, "") }
/^#/ || /^$/ { next }
!columns { columns = split($0, name); next }
NF != columns {
	printf "%s:%d: %d fields, but %d columns\n", FILENAME, FNR, NF, columns > "/dev/stderr"
	exit 1
}
{
	printf "{"
	for (i = 1; i <= NF; i++) {
		if (name[i] ~ /^(source|checked|note|unverified)$/)
			continue
		value = $i
		gsub(/["\\?]/, "\\\\&", value)
		printf " .%s = %s,", name[i], value == "-" ? "NULL" : "\"" value "\""
	}
	print " },"
}
