/* Records of either class and byte order, converted by libelf and widened to one form. */
#include <inttypes.h>
#include <pthread.h>
#include <string.h>

#include "formats/host/elf.h"

union narrow_record {
	Elf32_Ehdr header;
	Elf32_Phdr segment;
	Elf32_Shdr section;
	Elf32_Dyn dynamic;
	Elf32_Sym symbol;
	Elf32_Rela relocation;
};

static void start_libelf(void)
{
	elf_version(EV_CURRENT);
}

size_t cv_elf_record_size(const struct cv_elf *elf, Elf_Type type)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, start_libelf);
	return (elf->file->host->bits == 64 ? elf64_fsize : elf32_fsize)(type, 1, EV_CURRENT);
}

struct cv_range cv_elf_records(const struct cv_elf *elf, Elf_Type type, uint64_t offset, uint64_t count)
{
	struct cv_range range = { offset, 0 };

	if (__builtin_mul_overflow(count, cv_elf_record_size(elf, type), &range.size))
		range.size = UINT64_MAX;
	return range;
}

static void widen_header(const Elf32_Ehdr *in, GElf_Ehdr *out)
{
	*out = (GElf_Ehdr){ .e_type = in->e_type,
			    .e_machine = in->e_machine,
			    .e_phoff = in->e_phoff,
			    .e_shoff = in->e_shoff,
			    .e_phentsize = in->e_phentsize,
			    .e_phnum = in->e_phnum,
			    .e_shentsize = in->e_shentsize,
			    .e_shnum = in->e_shnum,
			    .e_shstrndx = in->e_shstrndx };
}

static void widen(Elf_Type type, union cv_elf_record *record)
{
	union narrow_record in;

	memcpy(&in, record, sizeof(in));
	if (type == ELF_T_EHDR) {
		widen_header(&in.header, &record->header);
	} else if (type == ELF_T_PHDR) {
		const Elf32_Phdr *p = &in.segment;

		record->segment = (GElf_Phdr){ p->p_type,  p->p_flags,	p->p_offset, p->p_vaddr,
					       p->p_paddr, p->p_filesz, p->p_memsz,  p->p_align };
	} else if (type == ELF_T_SHDR) {
		const Elf32_Shdr *s = &in.section;

		record->section = (GElf_Shdr){ s->sh_name, s->sh_type, s->sh_flags, s->sh_addr,	     s->sh_offset,
					       s->sh_size, s->sh_link, s->sh_info,  s->sh_addralign, s->sh_entsize };
	} else if (type == ELF_T_DYN) {
		record->dynamic = (GElf_Dyn){ in.dynamic.d_tag, { in.dynamic.d_un.d_val } };
	} else if (type == ELF_T_SYM) {
		const Elf32_Sym *s = &in.symbol;

		record->symbol =
			(GElf_Sym){ s->st_name, s->st_info, s->st_other, s->st_shndx, s->st_value, s->st_size };
	} else if (type == ELF_T_REL || type == ELF_T_RELA) {
		const Elf32_Rela *r = &in.relocation;

		record->relocation =
			(GElf_Rela){ r->r_offset, GELF_R_INFO(ELF32_R_SYM(r->r_info), ELF32_R_TYPE(r->r_info)),
				     r->r_addend };
	}
}

void cv_elf_table_init(struct cv_elf_table *table, const struct cv_elf *elf, Elf_Type type, struct cv_range range,
		       const char *what)
{
	table->elf = elf;
	table->type = type;
	table->what = what;
	table->rest = range;
	table->offset = range.offset;
	table->record_size = cv_elf_record_size(elf, type);
	table->batch_size = 0;
	table->position = 0;
}

/* Takes the records that are there, so that a table that is cut or runs into device code fails only at that place. */
static int read_batch(struct cv_elf_table *table, struct cv_error *err)
{
	const struct cv_host_file *file = table->elf->file;
	struct cv_range run = cv_view_next_run(file->view, table->rest);
	size_t size = run.offset == table->rest.offset ? (size_t)CV_MIN(run.size, sizeof(table->batch)) : 0;

	size = CV_MAX(size - size % table->record_size, table->record_size);
	CV_TRY(cv_view_read(file->view, table->rest.offset, table->batch, size, table->what, err));

	Elf_Data data = { .d_buf = table->batch, .d_type = table->type, .d_version = EV_CURRENT, .d_size = size };
	unsigned encoding = file->host->big_endian ? ELFDATA2MSB : ELFDATA2LSB;

	if (!(file->host->bits == 64 ? elf64_xlatetom : elf32_xlatetom)(&data, &data, encoding))
		return cv_error_set(err, CV_EUNSUPPORTED, "offset 0x%" PRIx64 ": %s: %s", table->rest.offset,
				    table->what, elf_errmsg(-1));
	table->batch_size = size;
	table->position = 0;
	return 0;
}

int cv_elf_table_next(struct cv_elf_table *table, union cv_elf_record *out, struct cv_error *err)
{
	if (table->rest.size < table->record_size)
		return 0;
	if (table->position == table->batch_size)
		CV_TRY(read_batch(table, err));
	memset(out, 0, sizeof(*out));
	memcpy(out, (const char *)table->batch + table->position, table->record_size);
	if (table->elf->file->host->bits == 32)
		widen(table->type, out);
	table->offset = table->rest.offset;
	table->position += table->record_size;
	table->rest.offset += table->record_size;
	table->rest.size -= table->record_size;
	return 1;
}

uint32_t cv_elf_table_peek(const struct cv_elf_table *table, size_t lead)
{
	size_t position = table->position + lead * table->record_size;
	uint32_t word = 0;

	if (position + sizeof(word) <= table->batch_size)
		memcpy(&word, (const char *)table->batch + position, sizeof(word));
	return word;
}

int cv_elf_read_record(const struct cv_elf *elf, Elf_Type type, uint64_t offset, const char *what,
		       union cv_elf_record *out, struct cv_error *err)
{
	struct cv_elf_table table;

	memset(out, 0, sizeof(*out));
	cv_elf_table_init(&table, elf, type, cv_elf_records(elf, type, offset, 1), what);
	CV_TRY(cv_elf_table_next(&table, out, err));
	return 0;
}
