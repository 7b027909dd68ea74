/* Sets the C library's heap up for a program that fills tens of megabytes once, and ends. */
#ifndef CV_CLI_HEAP_H
#define CV_CLI_HEAP_H

/** Call first. It changes nothing but speed, and does nothing where the system does not offer it. */
void cv_heap_setup(void);

#endif
