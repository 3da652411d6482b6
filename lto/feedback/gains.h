/* gain=SYMBOL:PERCENT: choosing clones by what `funcspec train` measured.
 *
 * Training measures the clones of a wide plan, which has more room than the budget and asks less of
 * each byte. A link with gains makes that same plan again, corrects its estimates, and then selects
 * on the user's terms. */
#ifndef FUNCSPEC_FEEDBACK_GAINS_H
#define FUNCSPEC_FEEDBACK_GAINS_H

#include "lto/clone/decide.h"

/* Each replaces fs_decide. fs_decide_widely leaves the wide plan, which may pass the budget. */
void fs_decide_widely(struct fs_planner *planner);
void fs_decide_by_gains(struct fs_planner *planner);

#endif
