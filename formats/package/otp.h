/* OTP applications. APP/ebin/NAME.app describes one, which owns all under APP/priv, where its NIFs are. */
#ifndef CV_PACKAGE_OTP_H
#define CV_PACKAGE_OTP_H

#include "formats/package/package.h"

/**
 * The application to which @input belongs, when it is a priv directory on disk or lies in one, and so holds no
 * .app file itself; or NULL. This is the only file that is read from outside an input.
 */
struct cv_package *cv_otp_application_around(struct cv_arena *arena, const struct cv_input *input,
					     const struct cv_limits *limits);

#endif
