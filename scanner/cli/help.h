/* --help, printed from the tables of commands and options. */
#ifndef CV_CLI_HELP_H
#define CV_CLI_HELP_H

#include "scanner/cli/command.h"
#include "scanner/report/report.h"

/** The help of @command, or of the program when it is NULL. */
void cv_help_print(struct cv_output *out, const struct cv_command *command);

#endif
