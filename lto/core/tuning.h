/* Every heuristic number and every limit, with its unit and its reason. None affects whether the
 * output is correct. The two of budget=auto set the size of the budget, and so does
 * FS_LEAST_BYTES_PER_COST, as the base of a percentage. */
#ifndef FUNCSPEC_CORE_TUNING_H
#define FUNCSPEC_CORE_TUNING_H

/* ---- The budget ---- */

#define FS_AUTO_BUDGET_PERCENT 10.0
#define FS_AUTO_BUDGET_BYTES 16384
/* The least cycles that a clone must save per byte. Below this, a guess of heat is mostly noise. */
#define FS_MIN_GAIN 0.3
/* The least gain per byte, as a share of the run: 1,000 bytes must save 0.1% of it. */
#define FS_MIN_GAIN_SHARE 1e-6
/* Cycles per byte that a byte is worth even with min-gain=0, so that the smaller plan wins ties. */
#define FS_LEAST_BYTE_WORTH 1e-6
/* Factors by which a remedy allows for a clone to be larger than this link found it. An estimate
 * does not foresee unrolling. */
#define FS_MEASURED_REMEDY_MARGIN 1.1
#define FS_ESTIMATED_REMEDY_MARGIN 2.0
/* Bytes per unit of the target's size cost: what a clone is expected to take before its trial. */
#define FS_EXPECTED_BYTES_PER_COST 4.5
/* Bytes per unit of size cost that no program falls below: the base of a percentage budget. */
#define FS_LEAST_BYTES_PER_COST 2.0
/* A smaller budget first tries the clones that a budget of this size would choose, since an
 * estimated size can be too high by the second figure's factor. */
#define FS_SCOUTING_BYTES 10240
#define FS_MOST_OVERESTIMATE 5
/* A function's prologue, epilogue and alignment. */
#define FS_FRAME_BYTES 24
/* How far a plan may outgrow its measured bytes: a share of each clone, and so much for each call
 * that goes to one and for each instruction in that call's block. A plan that is nearer than this
 * to its budget is checked. */
#define FS_ALLOWANCE_SHARE 0.125
#define FS_ALLOWANCE_BYTES_PER_CALL 64
#define FS_ALLOWANCE_BYTES_PER_INSTRUCTION 8
/* Bytes expected in a host per guard and per value tested or passed, until the host is measured. */
#define FS_GUARD_BYTES 24
#define FS_GUARD_BYTES_PER_VALUE 8

/* ---- Heat ---- */

/* Calls per run of a function that code outside the link may call: a library's entry point or a
 * callback. `main` and constructors run once. */
#define FS_EXPORTED_HEAT 64.0
/* Calls that a sort makes to its comparison. */
#define FS_CALLBACK_REPEATS 256.0
/* Iterations of a loop with no known count, if it is entered once in a run. They fall with this
 * power of its entries, so that heat does not measure the depth of loops and calls. */
#define FS_MAIN_LOOP_TRIPS 256.0
#define FS_TRIPS_DECAY 0.4
/* Scales the guessed iterations of a loop with no counter, such as a search or a list walk. */
#define FS_SEARCH_SHARE 0.4
/* The fewest guessed iterations of a loop that holds loops or calls, and the range for others. */
#define FS_LEAST_OUTER_TRIPS 3.0
#define FS_LEAST_INNER_TRIPS 8.0
#define FS_MOST_INNER_TRIPS 32.0
/* A known trip count above the first figure is replaced by its geometric mean with that figure,
 * since the guesses that it competes with are low too. One above the second is a wrapped bound. */
#define FS_LONG_TRIPS 128.0
#define FS_MOST_CREDIBLE_TRIPS (1u << 28)
/* Each sign that one side of a branch shows multiplies that side's odds by a factor. These come
 * from a logistic regression on 6,271 branches of the benchmark's `tuning` and corpus programs. */
// clang-format off
#define FS_BRANCH_SIGNS(X) \
  X(LOOPS, 2.34)           /* it alone leads to a loop */ \
  X(CALLS, 0.76)           /* or to a call */ \
  X(MAY_GROW, 0.50)        /* or to code that may move a buffer to a larger one */ \
  X(GROWS, 0.29)           /* it is sure to do that */ \
  X(OUTGROWN, 0.01)        /* and does so because a count has reached a limit: set, not fitted */ \
  X(ALLOCATES, 0.31)       /* or to allocate */ \
  X(PRINTS, 0.17)          /* or to print */ \
  X(COUNTED_OUT, 0.14)     /* a counter in memory has reached its mark: `--n == 0` */ \
  X(EQUALS_VARIABLE, 0.67) /* two variables are equal */ \
  X(EQUALS_CONSTANT, 0.35) /* a variable is one particular number */ \
  X(ZERO, 0.68)            /* or zero */ \
  X(NOT_POSITIVE, 0.22)    /* or below 1 */ \
  X(NULL_POINTER, 0.52)    /* a pointer is null */ \
  X(NULL_RESULT, 0.11)     /* a call has returned null */ \
  X(BY_DEFAULT, 4.10)      /* an option has its default value */
// clang-format on
/* The odds are also multiplied by a power of the ratio of the work that follows the two sides. A
 * branch that runs only once mostly chooses between the job and giving up, so its power is
 * higher. */
#define FS_MOST_WORK_RATIO 100.0
#define FS_WORK_POWER 0.15
#define FS_ONCE_WORK_POWER 0.5
/* A global with at most this many stores is taken for an option, initialized to its default. */
#define FS_MOST_OPTION_STORES 3
/* The odds of leaving a loop, and of a path that never returns, as LLVM has them. */
#define FS_EXIT_ODDS (1.0 / 31)
#define FS_FAILURE_ODDS 1e-6
/* LLVM's own probability for a branch is kept if it is at least this high. */
#define FS_FIRM_PROBABILITY 0.8
/* A trial that beats its estimate by this share of the unit's time has found an unforeseen gain. */
#define FS_SURPRISING_SHARE 0.2
/* With guessed counts, an estimate may exceed what the compiled clone shows by this factor. */
#define FS_GUESSED_SLACK 4
/* The work that a call stands for besides its callee's, as a size cost. */
#define FS_CALL_WORK 10.0
/* When two versions of a loop with no known count are compared, each runs this many iterations of
 * the source's loop. */
#define FS_PLAIN_TRIPS 32.0
/* Recursive calls per call, at most: a recursion is then ten times as hot as its entry. */
#define FS_RECURSION_SHARE 0.9
/* Sweeps over a recursive group; 0.9^40 leaves 1.5% of its heat unaccounted for. */
#define FS_RECURSION_SWEEPS 40
/* Calls per run. Keeps long chains of nested loops finite. */
#define FS_MOST_HEAT 1e15

/* ---- Cycles: what the target's cost model does not price ---- */

/* A simple instruction, on a core that retires a few at once. The unit of the target's costs. */
#define FS_CYCLES_PER_COST 0.5
/* A conditional branch, with its share of mispredictions, and a jump through a table. */
#define FS_BRANCH_CYCLES 0.75
#define FS_SWITCH_CYCLES 3.0
/* Targets price a scalar division like an addition. These are latencies of recent cores. */
#define FS_DIVIDE_CYCLES 14.0
#define FS_MAGIC_DIVIDE_CYCLES 4.0
/* A multiplication that becomes a shift or part of an address. */
#define FS_MULTIPLY_CYCLES 1.0
/* A variable that a loop keeps in memory, where each iteration waits for the last one's store. */
#define FS_FORWARDING_CYCLES 1
/* A call, its return, and the registers saved around it. */
#define FS_CALL_CYCLES 5.0
/* What an indirect call costs over a direct one. */
#define FS_INDIRECT_CYCLES 1.5
/* A call to memcpy or its kin, against the few moves that a short known length needs. */
#define FS_COPY_CALL_CYCLES 12.0
#define FS_SHORT_COPY_BYTES 128
/* A call to strchr or its kin, against a lookup in a table or a few comparisons. LLVM compares a
 * string in line only up to this length. */
#define FS_STRING_CALL_CYCLES 12.0
#define FS_SHORT_STRING_BYTES 2
/* The cycles for each byte that strspn passes over. */
#define FS_SPAN_CYCLES 2.5
/* A call that raises a float to a whole power, against the few products of a known one. */
#define FS_POWER_CALL_CYCLES 12.0
/* Unshared pointers count as a gain only if the code that could then be hoisted has this size cost,
 * and is this share of its loop. Even then, only the third figure's share of its cycles is
 * saved. */
#define FS_LEAST_HOISTED_COST 4
#define FS_LEAST_HOISTED_SHARE 0.12
#define FS_HOISTED_CYCLES_SHARE 0.5
/* A loop that gains from hoisting is kept scalar above this size cost. Its vector versions would be
 * ten times as large. */
#define FS_MOST_WIDENED_COST 80
/* Entering and leaving a loop, with its share of a mispredicted exit. */
#define FS_LOOP_ENTRY_CYCLES 3.0
/* Size cost of a loop laid out flat, up to which LLVM does so at -O3. */
#define FS_FULL_UNROLL_COST 300
/* The size cost up to which a trial has a triangular nest laid out flat. It counts the vector,
 * unrolled and remainder versions of the inner loop, of which each copy keeps only some. */
#define FS_NEST_UNROLL_COST 900
/* The share of its time that a flattened loop saves by hoisted loads, packed lanes and overlap. */
#define FS_UNROLLED_SHARE 0.2
/* Size cost up to which a callee is expected to inline, and beyond which no trial asks. */
#define FS_INLINE_COST 60
#define FS_MOST_INLINE_COST 400
/* Cycles per byte executed in a call: a second copy of code competes with the first for the
 * instruction cache and the predictors. A loop pays it once, straight code on every byte. */
#define FS_CROWDING_CYCLES_PER_BYTE (1.0 / 128)
/* Compiling the same code again moves its time by this share either way, through register
 * allocation and layout. So a smaller estimated gain is no reason for a second copy. */
#define FS_RECOMPILATION_SHARE 0.02
/* Testing one value in a guard, and passing one value in or out of a region. */
#define FS_TEST_CYCLES 0.75
#define FS_PASS_CYCLES 0.5
/* Testing for one of the targets of a call: its address takes a register, and the branch may vary.
 */
#define FS_TARGET_TEST_CYCLES 1.5
/* Entering a region's clone: a second prologue and, unless the region is a tail, the host's
 * spills. */
#define FS_TAIL_CALL_CYCLES 3.0
#define FS_PART_CALL_CYCLES 8.0

/* ---- Proposals ---- */

/* A fact stays in a binding if it brings this share of the gain, or of the shrinkage. */
#define FS_FACT_SHARE 0.02
#define FS_FACT_BYTES_SHARE 0.1
/* A guard tests a value if it brings this share: each test splits the clones or may fail. */
#define FS_TESTED_FACT_SHARE 0.08
#define FS_TESTED_FACT_BYTES_SHARE 0.3
/* How often a value is one of its known constants, when input can reach it too. */
#define FS_MIXED_CONFIDENCE 0.25
/* The least share of a guard's entries that is taken to have none of the hinted values. */
#define FS_LEAST_UNHINTED_SHARE 0.01
/* The most distinct constants that still count as few. */
#define FS_MOST_HINT_VALUES 10
/* A region is extended to the function's end, where it needs no exits, if that makes it at most
 * this many times as large, plus this size cost. */
#define FS_TAIL_GROWTH 1.25
#define FS_TAIL_SLACK_COST 24
/* A loop that cannot run more often than this is taken for the remainder of an unrolled one. */
#define FS_REMAINDER_TRIPS 64

/* ---- Profiles ---- */

/* A measured value is worth a guard's attention if one constant has this share of its samples. */
#define FS_STEADY_SHARE 0.05
/* A probe's tuples are scaled up to all of its visits, as if they covered at least this share. */
#define FS_KEPT_SAMPLE_SHARE 0.5
/* A measured value needs no guard if direct calls pass it as a constant on this share of entries.
 */
#define FS_TOLD_SHARE 0.9
/* A measured guard also asks for the program's hinted constants, on this share of its entries.
 * Another input may choose constants that the recorded runs did not. */
#define FS_UNSEEN_SHARE 0.02
/* Up to this many measured values count even if each was seen once. If there are more, each must
 * recur this often on average. */
#define FS_FEW_MEASURED_VALUES 4
#define FS_LEAST_RECURRENCE 4
/* A rarer tuple is dropped. It is low, since one entry in a thousand may do much of the work. */
#define FS_LEAST_TUPLE_SHARE 0.001
/* Places in a function that may get a probe. Which of them are hot is not known yet. */
#define FS_MOST_PROBES 256

/* ---- Selection ---- */

/* A move is tried in place of all its group's clones if it alone saves this share of their gain. */
#define FS_RIVAL_SHARE 0.5

/* ---- Limits. docs/limits.md lists those that a link can report. ---- */

#define FS_MOST_CANDIDATES 64  /* per function or region */
#define FS_MOST_CHAIN_DEPTH 32 /* calls that a constant is followed down */
#define FS_MOST_RECURSION 16   /* bindings of one function along one chain */
#define FS_MOST_THINNING 5     /* halvings of heat down to which a recursion is followed */
#define FS_MOST_RESULT_DEPTH 3 /* calls that a constant result is followed up */
#define FS_MOST_INTERSECTED 12 /* hottest bindings of a function that are intersected */
#define FS_MOST_PATHS 48       /* moves that start at one candidate */
#define FS_MOST_MOVE_CLONES 64
#define FS_MOST_CELLS 64          /* memory cells followed in a function: one bit each */
#define FS_MOST_WANTED 128        /* slots of other kinds, in a function */
#define FS_MOST_CELL_HOPS 8       /* calls that the demand for a cell is passed up */
#define FS_MOST_GLOBAL_HOPS 2     /* the same for a global, which any caller could supply */
#define FS_MOST_WRITES 48         /* distinct writes in a function's effects */
#define FS_MOST_EFFECT_DEPTH 8    /* calls that effects are followed down */
#define FS_MOST_CELL_BLOCKS 20000 /* blocks in a function whose memory is followed */
#define FS_MOST_WALK_SWEEPS 64    /* passes over a function before its walk gives up */
#define FS_MOST_EVOLVED_LOOPS                                                                      \
  512 /* in a function: scalar evolution is quadratic in a row of them */
#define FS_MOST_SIMULATED_TRIPS 32
#define FS_MOST_PATTERN_TRIPS 64         /* iterations that are laid out over a pattern */
#define FS_MOST_PEELED_INSTRUCTIONS 8000 /* in those iterations, before they are folded */
#define FS_MOST_PEELED_COST 1200         /* size cost of those iterations, once folded */
#define FS_MOST_EXPRESSION_DEPTH 12
#define FS_MOST_SCANNED 512    /* instructions searched for a proof that a load is safe */
#define FS_MOST_REGIONS 24     /* per function */
#define FS_MOST_GUARD_SLOTS 16 /* values considered for a guard */
#define FS_MOST_TUPLES 16      /* per guard */
#define FS_SCREENED_TUPLES 3   /* tuples on which each value's worth is judged */
#define FS_MOST_CONDITIONS 32  /* branches above a guard that are checked against its tuples */
#define FS_MOST_LATE_CHECK_COST 1000 /* size of a clone that may hold a generic copy of itself */
#define FS_MOST_CALLERS 256          /* calls examined for where an argument comes from */
#define FS_MOST_PROMOTED_TARGETS 3   /* of an indirect call that a clone makes direct */
#define FS_MOST_ALLOCATOR_COST 300   /* size of a function that may be taken for an allocator */
#define FS_MOST_LIVE_OUTS 16
#define FS_MOST_INLINE_ROUNDS 3
#define FS_MOST_SET_ITEMS 32     /* in a value set */
#define FS_MOST_SET_STEPS 4      /* operations between a literal and a hint */
#define FS_MOST_SET_OFFSETS 4    /* into one object of unknown size, in a value set */
#define FS_MOST_SET_CELLS 1024   /* per object */
#define FS_MOST_TABLE_ROWS 32    /* of an array indexed by a variable */
#define FS_MOST_TABLE_BYTES 4096 /* of an initializer that is read for hints */
#define FS_MOST_CALL_TARGETS 8   /* of an indirect call, for following demand */
#define FS_MOST_TRIAL_ROUNDS 12
#define FS_SETTLING_ROUNDS 3 /* further rounds, which measure only guards and originals */
#define FS_CURVE_POINTS 8
#define FS_MEMOS_PER_CANDIDATE 32 /* prices that a selection remembers, at 40 bytes each */
#define FS_MOST_MEMOS 32768

/* ---- Fuel: a floor plus so much per instruction of the module, and never a clock ---- */

#define FS_WALK_FUEL 4000000 /* instructions visited by estimates */
#define FS_WALK_FUEL_RATE 100
#define FS_ESTIMATE_SETUP_FUEL 100 /* an estimate's fixed cost, in instructions */
/* Placing guards in one function may use this share of the fuel for all guards, and at least
 * FS_LEAST_HOST_FUEL. */
#define FS_HOST_FUEL_SHARE 0.125
#define FS_LEAST_HOST_FUEL 250000
#define FS_SELECT_FUEL 3000000 /* sites priced in one selection */
#define FS_SELECT_FUEL_RATE 20
#define FS_MEMO_FUEL 2 /* recalling a price, in sites */
/* A unit of trial fuel is the time that a stock link spends on one instruction. */
#define FS_TRIAL_FUEL 24000
#define FS_TRIAL_FUEL_RATE 0.05
/* Trial fuel per byte of a budget that the user set: whoever asks for more code waits for it. */
#define FS_TRIAL_FUEL_PER_BYTE 1
/* What a clone costs in its trial and in the program: a fixed part, and a part for each byte. */
#define FS_CLONE_FUEL 80
#define FS_CLONE_FUEL_PER_BYTE 0.4
/* The fuel to compile a function unchanged: a fixed part, and a rate for each instruction. A
 * function with deferred loops has its own rate. */
#define FS_COMPILE_FUEL 40
#define FS_COMPILE_FUEL_RATE 0.7
#define FS_DEFERRED_FUEL_RATE 2.0

/* A frugal link has only guessed heat, and most such links gain nothing. So its work keeps in
 * proportion to the stock link's. */
#define FS_FRUGAL_WALK_FUEL 700000
#define FS_FRUGAL_WALK_FUEL_RATE 70
#define FS_FRUGAL_SELECT_FUEL 200000
#define FS_FRUGAL_TRIAL_FUEL 1200
#define FS_FRUGAL_TRIAL_FUEL_RATE 0.35
/* A trial that confirms a gain of this share of its unit's time earns back a multiple of its fuel,
 * while the spare fuel lasts. */
#define FS_LARGE_GAIN_SHARE 0.3
#define FS_REWARD_FACTOR 2
#define FS_SPARE_FUEL 10000
/* The share of the run that a function's clones must save for each unit of fuel that compiling the
 * function takes: about 0.3% to put a guard in 1,000 instructions. */
#define FS_MIN_GAIN_PER_FUEL 2e-6

/* stress=SEED: the share of reachable candidates taken, and the most clones. */
#define FS_STRESS_SHARE 0.75
#define FS_STRESS_CLONES 200

#endif
