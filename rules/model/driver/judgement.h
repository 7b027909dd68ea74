/* What the driver does with each unit of one file on one GPU, and what that adds up to. */
#ifndef CV_DRIVER_JUDGEMENT_H
#define CV_DRIVER_JUDGEMENT_H

#include "rules/assess/coverage.h"

struct cv_judged_unit {
	const struct cv_unit *unit;
	struct cv_choice choice;
	bool widest;	  /* spans the most SM majors, so it is built for whatever the file is meant to run on */
	bool lacks_ptx;	  /* set by a survey: the target demands PTX that it does not have */
	bool specialised; /* has "a" or "f" code, so it is meant for some GPUs only */
};

struct cv_judgement {
	const struct cv_file *file;
	struct cv_gpu gpu;
	CV_VEC(struct cv_judged_unit) units; /* none when the file is not judged */
	size_t outcomes[CV_OUTCOMES];	     /* how many units have each */
	enum cv_outcome outcome;	     /* the best among the widest units */
	unsigned majors;		     /* that the widest span */
	bool specialised; /* half of the units are, or all of the widest: it is a module for particular GPUs */
	bool nvidia;
	bool feature;			/* NVIDIA's, and its kernels run only for one special feature */
	bool lacks_ptx;			/* set by a survey: all the widest units do */
	bool last_hope;			/* set by a survey: it stands for a bundle in which no code runs on the GPU */
	const struct cv_file *stand_in; /* set by a survey: what serves the GPU, so that this file need not */
};

struct cv_judgement cv_judgement_of(struct cv_arena *arena, const struct cv_file *file, struct cv_gpu gpu);

/** Whether it is no fault that @judged has no code for the GPU while the widest units have. */
static inline bool cv_judgement_excuses(const struct cv_judgement *judgement, const struct cv_judged_unit *judged)
{
	return judgement->nvidia || judged->specialised;
}

/** Whether NVIDIA's library has cubins for the GPU, beside which its PTX is for rare cases. */
static inline bool cv_judgement_spares_ptx(const struct cv_judgement *judgement)
{
	return judgement->nvidia && judgement->outcomes[CV_RUNS_NATIVE] > 0;
}

/** The first unit with @outcome, a widest one if there is any; or NULL. */
const struct cv_judged_unit *cv_judgement_first(const struct cv_judgement *judgement, enum cv_outcome outcome);

enum cv_cover cv_judgement_cover(const struct cv_judgement *judgement);

#endif
