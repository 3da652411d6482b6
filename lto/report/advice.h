/* What a user could change, other than the plugin's numbers, to lift a refusal. */
#ifndef FUNCSPEC_REPORT_ADVICE_H
#define FUNCSPEC_REPORT_ADVICE_H

#include "lto/ir/body.h"

/* One or two sentences of advice. There is some for every reason. */
const char *fs_advice_for(const struct fs_body *body, enum fs_reason reason);

#endif
