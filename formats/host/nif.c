/*
 * The ErlNifEntry that an Erlang NIF's nif_init returns (erl_nif.h). It has no symbol, and is found through its
 * pointer to the name of the VM variant. Where it is built at run time, as Rustler does, nothing is claimed.
 */
#include <string.h>

#include "formats/host/elf.h"
#include "formats/host/search.h"

#define VM_VARIANT "beam.vanilla"

/* The entry starts with two ints. Each later field takes a word; these count words from there. */
#define VERSION_SIZE 8
enum { MODULE_WORD = 0, VARIANT_WORD = 7, MIN_ERTS_WORD = 10 };
#define API_MAJOR 2
#define FIRST_MINOR_WITH_MIN_ERTS 14

/* A file has one entry, so more candidates than this are noise. */
#define MOST_CANDIDATES 8

struct addresses {
	uint64_t items[MOST_CANDIDATES];
	size_t count;
};

struct finder {
	const struct cv_elf *elf;
	struct addresses names; /* of VM_VARIANT */
	struct addresses slots; /* that point to one of them */
};

static bool add_address(struct addresses *addresses, uint64_t address)
{
	if (addresses->count < MOST_CANDIDATES)
		addresses->items[addresses->count++] = address;
	return addresses->count < MOST_CANDIDATES;
}

static bool add_hit(void *addresses, const struct cv_hit *hit)
{
	return add_address(addresses, hit->address);
}

static int add_relocated_slot(void *state, const struct cv_elf_relocation *relocation, struct cv_error *err)
{
	struct finder *finder = state;

	(void)err;
	for (size_t i = 0; i < finder->names.count; i++) {
		if (relocation->type == finder->elf->machine->relative &&
		    (uint64_t)relocation->addend == finder->names.items[i])
			add_address(&finder->slots, relocation->address);
	}
	return 0;
}

/* Relocations without addends, and packed ones, leave the address in the slot itself. */
static int find_filled_slots(struct finder *finder, struct cv_error *err)
{
	struct cv_host_file *file = finder->elf->file;
	size_t word = file->host->bits / 8;
	uint8_t bytes[MOST_CANDIDATES][sizeof(uint64_t)];
	struct cv_slice needles[MOST_CANDIDATES];
	struct cv_search search = { needles, finder->names.count, add_hit, &finder->slots, NULL };
	cv_regions variables = cv_host_file_regions(file, CV_REGION_VARIABLES);

	for (size_t i = 0; i < finder->names.count; i++) {
		for (size_t at = 0; at < word; at++)
			bytes[i][file->host->big_endian ? word - 1 - at : at] =
				(uint8_t)(finder->names.items[i] >> (8 * at));
		needles[i] = (struct cv_slice){ bytes[i], word };
	}
	return cv_search_run(&search, file, &variables, err);
}

static int read_string_field(const struct cv_elf *elf, uint64_t address, const char *what, const char **out,
			     struct cv_error *err)
{
	struct cv_pointer pointer = { .address = address };
	cv_pointers pointers = { &pointer, 1, 1 };
	struct cv_range range;

	CV_TRY(cv_host_file_locate(elf->file, address, what, &range, err));
	CV_TRY(cv_host_file_uint(elf->file, range.offset, elf->file->host->bits / 8, what, &pointer.target, err));
	CV_TRY(cv_elf_relocate(elf, &pointers, err));
	return pointer.target ? cv_host_file_string(elf->file, pointer.target, what, out, err) : 0;
}

/* Fills @nif if @slot is the variant field of an entry. */
static int read_entry(const struct cv_elf *elf, uint64_t slot, struct cv_nif *nif, struct cv_error *err)
{
	uint64_t word = elf->file->host->bits / 8;
	uint64_t fields = slot - VARIANT_WORD * word;
	struct cv_range range;
	uint64_t major;
	uint64_t minor;

	if (cv_host_file_locate(elf->file, fields - VERSION_SIZE, "the NIF entry", &range, err) < 0)
		return 0;
	CV_TRY(cv_host_file_uint(elf->file, range.offset, 4, "the NIF's major version", &major, err));
	CV_TRY(cv_host_file_uint(elf->file, range.offset + 4, 4, "the NIF's minor version", &minor, err));
	if (major < API_MAJOR || major > UINT8_MAX || minor > UINT8_MAX)
		return 0;
	nif->api = cv_version_of((uint32_t)major, (uint32_t)minor);
	CV_TRY(read_string_field(elf, fields + MODULE_WORD * word, "the NIF's module", &nif->module, err));
	if (major == API_MAJOR && minor < FIRST_MINOR_WITH_MIN_ERTS)
		return 0;
	return read_string_field(elf, fields + MIN_ERTS_WORD * word, "the NIF's oldest VM", &nif->min_erts, err);
}

int cv_elf_read_nif(struct cv_elf *elf, struct cv_error *err)
{
	struct cv_host_file *file = elf->file;

	if (file->host->type != CV_HOST_LIBRARY || !cv_exports_find(&file->host->exports, "nif_init"))
		return 0;

	struct cv_nif *nif = cv_arena_new(file->context->arena, struct cv_nif);
	struct finder finder = { .elf = elf };
	struct cv_slice variant = { (const uint8_t *)VM_VARIANT, sizeof(VM_VARIANT) };
	struct cv_search search = { &variant, 1, add_hit, &finder.names, NULL };
	cv_regions constants = cv_host_file_regions(file, CV_REGION_CONSTANTS);

	file->host->nif = nif;
	CV_TRY(cv_search_run(&search, file, &constants, err));
	CV_TRY(cv_elf_each_relocation(elf, add_relocated_slot, &finder, err));
	if (finder.names.count && !finder.slots.count)
		CV_TRY(find_filled_slots(&finder, err));
	for (size_t i = 0; i < finder.slots.count && !cv_version_known(nif->api); i++)
		CV_TRY(read_entry(elf, finder.slots.items[i], nif, err));
	return 0;
}
