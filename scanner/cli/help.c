#include "scanner/cli/help.h"

#include "scanner/report/common/terminal.h"

#define OPTION_COLUMN 28

static void print_program(struct cv_output *out)
{
	fputs("cuvet tells, from the files alone, whether a CUDA artifact will load and launch on a machine.\n",
	      out->file);
	cv_terminal_print(out, CV_BOLD, "\nUsage\n");
	for (const struct cv_command *const *command = cv_commands; *command; command++) {
		cv_terminal_print(out, CV_PLAIN, "  cuvet %-7s %-11s ", (*command)->name, (*command)->arguments);
		cv_terminal_wrap(out, OPTION_COLUMN, (*command)->summary);
	}
	fputs("  cuvet COMMAND --help      its options and more examples\n"
	      "  cuvet --version\n\n"
	      "An INPUT is a wheel, archive, package, container image, directory or binary, or - for standard input.\n",
	      out->file);
	cv_terminal_print(out, CV_BOLD, "\nExamples\n");
	for (const struct cv_command *const *command = cv_commands; *command; command++)
		cv_terminal_print(out, CV_PLAIN, "  %s\n", (*command)->examples[0]);
	cv_terminal_print(out, CV_BOLD, "\nExit status\n");
	fputs("  0  done, and nothing failed\n"
	      "  1  a check failed, or a diff regressed\n"
	      "  2  wrong usage, an input that cannot be opened, or output that cannot be written\n"
	      "  3  something that matters could not be read or decided\n",
	      out->file);
}

static void print_command(struct cv_output *out, const struct cv_command *command)
{
	cv_option_list options = cv_options_of(out->arena, command->bit);

	cv_terminal_print(out, CV_PLAIN, "cuvet %s %s [OPTIONS]\n", command->name, command->arguments);
	cv_terminal_print(out, CV_PLAIN, "  %s\n", command->summary);
	cv_terminal_print(out, CV_BOLD, "\nOptions\n");
	cv_vec_each(option, &options) {
		const char *letter = option->letter ? cv_arena_printf(out->arena, "-%c,", option->letter) : "";
		const char *usage =
			cv_arena_printf(out->arena, "%3s --%s %s", letter, option->name, option->value ?: "");
		const char *repeat = option->type == CV_OPTION_LIST ? "; repeatable" : "";

		cv_terminal_print(out, CV_PLAIN, "  %-*s ", OPTION_COLUMN - 3, usage);
		cv_terminal_wrap(out, OPTION_COLUMN, cv_arena_printf(out->arena, "%s%s", option->help, repeat));
	}
	if (command->formats) {
		cv_terminal_print(out, CV_BOLD, "\nFormats\n");
		cv_terminal_print(out, CV_PLAIN, "  %s\n", command->formats);
	}
	cv_terminal_print(out, CV_BOLD, "\nExamples\n");
	for (const char *const *example = command->examples; *example; example++)
		cv_terminal_print(out, CV_PLAIN, "  %s\n", *example);
}

void cv_help_print(struct cv_output *out, const struct cv_command *command)
{
	if (command)
		print_command(out, command);
	else
		print_program(out);
}
