#include "formats/base/sort.h"

#include <stdlib.h>
#include <string.h>

#include "formats/base/alloc.h"

#define DIGITS 256

/* Up to this many, counting digits costs more than comparing. */
#define FEW_KEYS 48
#define FEW_TEXTS 8
#define SHORT_LIST 256

/* Texts that agree for longer are left to the comparison, which bounds the recursion. */
#define DEEPEST 256

#define PREFETCH_LEAD 32

static void sort_by_insertion(struct cv_keyed *items, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		struct cv_keyed item = items[i];
		size_t place = i;

		for (; place && items[place - 1].key > item.key; place--)
			items[place] = items[place - 1];
		items[place] = item;
	}
}

/* Groups @items by the byte of their keys at @shift, and sets where each group ends. */
static void distribute(struct cv_keyed *items, size_t count, unsigned shift, size_t ends[DIGITS])
{
	size_t next[DIGITS];

	memset(ends, 0, DIGITS * sizeof(*ends));
	for (size_t i = 0; i < count; i++)
		ends[items[i].key >> shift & (DIGITS - 1)]++;
	for (size_t digit = 0, end = 0; digit < DIGITS; digit++) {
		next[digit] = end;
		ends[digit] = end += ends[digit];
	}
	for (size_t digit = 0; digit < DIGITS; digit++) {
		while (next[digit] < ends[digit]) {
			/* Each swap puts one item in its group. None waits for the one before, so their misses overlap.
			 */
			for (size_t i = next[digit]; i < ends[digit]; i++) {
				struct cv_keyed item = items[i];
				size_t place = next[item.key >> shift & (DIGITS - 1)]++;

				items[i] = items[place];
				items[place] = item;
			}
		}
	}
}

/* NOLINTNEXTLINE(misc-no-recursion): each level settles eight bits of the keys. */
void cv_sort_keyed(struct cv_keyed *items, size_t count)
{
	uint64_t differing = 0;
	size_t ends[DIGITS];

	if (count <= FEW_KEYS) {
		sort_by_insertion(items, count);
		return;
	}
	for (size_t i = 1; i < count; i++)
		differing |= items[i].key ^ items[0].key;
	if (!differing)
		return;
	distribute(items, count, (unsigned)CV_MAX(56 - __builtin_clzll(differing), 0), ends);
	for (size_t digit = 0, start = 0; digit < DIGITS; start = ends[digit++]) {
		if (ends[digit] - start > 1)
			cv_sort_keyed(items + start, ends[digit] - start);
	}
}

struct list {
	char *items;
	size_t size;
	int (*compare)(const void *, const void *);
};

static const char *text_of(const struct list *list, size_t index)
{
	return *(const char *const *)(const void *)(list->items + index * list->size);
}

/* Its first eight bytes as a number that sorts as they do. */
static uint64_t key_of(const char *text)
{
	uint64_t key = 0;

	for (size_t i = 0; i < sizeof(key); i++) {
		key = key << 8 | (uint8_t)*text;
		text += *text != 0;
	}
	return key;
}

static int compare_indexed(const void *left, const void *right, void *context)
{
	const struct list *list = context;

	return list->compare(list->items + ((const struct cv_keyed *)left)->index * list->size,
			     list->items + ((const struct cv_keyed *)right)->index * list->size);
}

/* Sorts an @order of texts whose first @depth bytes are the same. */
/* NOLINTNEXTLINE(misc-no-recursion): see DEEPEST. */
static void sort_texts(struct list *list, struct cv_keyed *order, size_t count, size_t depth)
{
	for (size_t i = 0; i < count; i++) {
		if (i + PREFETCH_LEAD < count)
			__builtin_prefetch(text_of(list, order[i + PREFETCH_LEAD].index) + depth);
		order[i].key = key_of(text_of(list, order[i].index) + depth);
	}
	cv_sort_keyed(order, count);
	for (size_t start = 0, end = 0; start < count; start = end) {
		uint64_t key = order[start].key;

		while (end < count && order[end].key == key)
			end++;
		if (end - start > FEW_TEXTS && (uint8_t)key && depth < DEEPEST)
			sort_texts(list, order + start, end - start, depth + sizeof(key));
		else if (end - start > 1)
			qsort_r(order + start, end - start, sizeof(*order), compare_indexed, list);
	}
}

/* Moves the items into @order, a word of all at a time, with the keys as room. */
static void arrange(const struct list *list, struct cv_keyed *order, size_t count)
{
	for (size_t part = 0; part < list->size; part += sizeof(uintptr_t)) {
		for (size_t i = 0; i < count; i++)
			memcpy(&order[i].key, list->items + order[i].index * list->size + part, sizeof(uintptr_t));
		for (size_t i = 0; i < count; i++)
			memcpy(list->items + i * list->size + part, &order[i].key, sizeof(uintptr_t));
	}
}

void cv_sort_by_text(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
	struct list list = { items, size, compare };

	if (count <= SHORT_LIST) {
		cv_vec_sort_items(items, count, size, compare);
		return;
	}

	CV_AUTO(alloc) struct cv_keyed *order = cv_alloc_resize(NULL, count, sizeof(*order));

	for (size_t i = 0; i < count; i++)
		order[i].index = i;
	sort_texts(&list, order, count, 0);
	arrange(&list, order, count);
}
