/* Relocations, as far as they say where a pointer leads or which symbols are in use. */
#include <inttypes.h>
#include <stdlib.h>

#include "formats/host/elf.h"

struct visitor {
	cv_elf_relocation_visit *visit;
	void *state;
	uint64_t base; /* what the addresses count from */
};

static int visit_table(const struct cv_elf *elf, Elf_Type type, struct cv_range range, const struct visitor *visitor,
		       struct cv_error *err)
{
	/* 64-bit MIPS stores a symbol and three one-byte types, which only big-endian order reads as the others do. */
	bool swapped = elf->header.e_machine == EM_MIPS && elf->file->host->bits == 64 && !elf->file->host->big_endian;
	CV_AUTO(elf_table) struct cv_elf_table table = cv_elf_table_over(elf, type, range, "a relocation");
	union cv_elf_record record;
	int status;

	while ((status = cv_elf_table_next(&table, &record, err)) > 0) {
		uint32_t high = (uint32_t)GELF_R_SYM(record.rela.r_info);
		uint32_t low = (uint32_t)GELF_R_TYPE(record.rela.r_info);
		struct cv_elf_relocation relocation = { visitor->base + record.rela.r_offset,
							swapped ? __builtin_bswap32(high) : low, swapped ? low : high,
							record.rela.r_addend, type == ELF_T_RELA };

		CV_TRY(visitor->visit(visitor->state, &relocation, err));
	}
	return status;
}

static int visit_dynamic(const struct cv_elf *elf, const struct visitor *visitor, bool only_symbolic,
			 struct cv_error *err)
{
	static const int64_t tags[][3] = {
		{ DT_RELA, DT_RELASZ, DT_RELACOUNT },
		{ DT_REL, DT_RELSZ, DT_RELCOUNT },
		{ DT_JMPREL, DT_PLTRELSZ, DT_NULL },
	};

	for (size_t i = 0; i < CV_COUNT(tags); i++) {
		uint64_t form = (uint64_t)tags[i][0];
		struct cv_range range;
		uint64_t relative = 0;
		uint64_t address;
		uint64_t size;

		if (!cv_elf_dynamic_value(elf, tags[i][0], &address) || !cv_elf_dynamic_value(elf, tags[i][1], &size) ||
		    !size)
			continue;
		if (form == DT_JMPREL)
			cv_elf_dynamic_value(elf, DT_PLTREL, &form);
		CV_TRY(cv_host_file_locate(elf->file, address, "a table of relocations", &range, err));
		if (only_symbolic)
			cv_elf_dynamic_value(elf, tags[i][2], &relative);

		Elf_Type type = form == DT_REL ? ELF_T_REL : ELF_T_RELA;
		uint64_t skipped = CV_MIN(cv_elf_records(elf, type, 0, relative).size, CV_MIN(size, range.size));

		CV_TRY(visit_table(elf, type, (struct cv_range){ range.offset + skipped, size - skipped }, visitor,
				   err));
	}
	return 0;
}

int cv_elf_each_relocation(const struct cv_elf *elf, cv_elf_relocation_visit *visit, void *state, struct cv_error *err)
{
	return visit_dynamic(elf, &(struct visitor){ visit, state, 0 }, false, err);
}

int cv_elf_each_symbolic_relocation(const struct cv_elf *elf, cv_elf_relocation_visit *visit, void *state,
				    struct cv_error *err)
{
	return visit_dynamic(elf, &(struct visitor){ visit, state, 0 }, true, err);
}

struct relocating {
	const struct cv_elf *elf;
	cv_pointers *pointers;
	struct cv_range symbols;
};

static int symbol_address(const struct relocating *job, uint32_t index, uint64_t *out, struct cv_error *err)
{
	const struct cv_elf *elf = job->elf;
	uint64_t size = cv_elf_record_size(elf, ELF_T_SYM);
	union cv_elf_record record;

	if (index >= job->symbols.size / size)
		return cv_error_set(err, elf->file->cut ? CV_ETRUNCATED : CV_ECORRUPT,
				    "offset 0x%" PRIx64 ": expected symbol %u, which a relocation names, in this table",
				    job->symbols.offset, index);
	CV_TRY(cv_elf_read_record(elf, ELF_T_SYM, job->symbols.offset + index * size, "a symbol", &record, err));
	*out = record.symbol.st_value;
	if (elf->header.e_type == ET_REL && record.symbol.st_shndx < elf->section_headers.count)
		*out += elf->section_headers.items[record.symbol.st_shndx].sh_offset;
	return 0;
}

static int compare_address(const void *address, const void *pointer)
{
	return CV_COMPARE(*(const uint64_t *)address, ((const struct cv_pointer *)pointer)->address);
}

static int apply(void *state, const struct cv_elf_relocation *relocation, struct cv_error *err)
{
	const struct relocating *job = state;
	const struct cv_elf_machine *machine = job->elf->machine;
	struct cv_pointer *pointer = bsearch(&relocation->address, job->pointers->items, job->pointers->count,
					     sizeof(*pointer), compare_address);
	uint64_t base = 0;

	if (!pointer || !relocation->type)
		return 0;
	if (relocation->type == machine->pointer)
		CV_TRY(symbol_address(job, relocation->symbol, &base, err));
	else if (relocation->type != machine->relative)
		return 0;
	pointer->target = base + (relocation->has_addend ? (uint64_t)relocation->addend : pointer->target);
	return 0;
}

/* An object file has a table for each section. Only those of variables can hold pointers. */
static int relocate_object(struct relocating *job, struct cv_error *err)
{
	const struct cv_elf *elf = job->elf;
	const GElf_Shdr *headers = elf->section_headers.items;
	uint64_t total = 0;

	cv_vec_each(section, &elf->section_headers) {
		if ((section->sh_type != SHT_RELA && section->sh_type != SHT_REL) ||
		    CV_MAX(section->sh_info, section->sh_link) >= elf->section_headers.count ||
		    (headers[section->sh_info].sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) != SHF_ALLOC)
			continue;
		if (__builtin_add_overflow(total, section->sh_size, &total) || total > elf->file->view->size)
			return cv_error_set(err, CV_ECORRUPT,
					    "offset 0x%" PRIx64 ": expected tables of relocations that fit the file",
					    section->sh_offset);

		struct visitor visitor = { apply, job, headers[section->sh_info].sh_offset };

		job->symbols =
			(struct cv_range){ headers[section->sh_link].sh_offset, headers[section->sh_link].sh_size };
		CV_TRY(visit_table(elf, section->sh_type == SHT_REL ? ELF_T_REL : ELF_T_RELA,
				   (struct cv_range){ section->sh_offset, section->sh_size }, &visitor, err));
	}
	return 0;
}

int cv_elf_relocate(const struct cv_elf *elf, cv_pointers *pointers, struct cv_error *err)
{
	struct relocating job = { elf, pointers, elf->symbols };

	if (!pointers->count)
		return 0;
	if (elf->header.e_type == ET_REL)
		return relocate_object(&job, err);
	return cv_elf_each_relocation(elf, apply, &job, err);
}
