#include "plugin/gcc/flags.h"

#include "plugin/support/support.h"

#define CLANG FS_FOR_CLANG
#define FLANG FS_FOR_FLANG
#define BOTH (FS_FOR_CLANG | FS_FOR_FLANG)
#define KEEP FS_FLAG_KEEP, NULL
#define REPLACE(words) FS_FLAG_REPLACE, words
#define DEFAULT(words) FS_FLAG_DEFAULT, words
#define NEEDLESS FS_FLAG_REPLACE, ""
#define DROP FS_FLAG_DROP, NULL
#define REFUSE(why) FS_FLAG_REFUSE, why
/* -fNAME and -fno-NAME, with or without a value. */
#define F(names) "-f?(no-)@(" names ")?(=*)"
#define M(names) "-m?(no-)@(" names ")?(=*)"

static const struct fs_flag_rule rules[] = {
    /* LTO */
    {"-flto=@(+([0-9])|auto|jobserver)", BOTH, REPLACE("-flto")},
    {F("use-linker-plugin"), BOTH, NEEDLESS},
    {F("lto-@(partition|compression-level|odr-type-merging|report*)|linker-output"), BOTH, DROP},

    /* Profiles; gcc/profile.c has the two passes. */
    {F("profile-@(correction|partial-training|reorder-functions|values|abs-path|dir|reproducible)|"
       "branch-probabilities|vpt"),
     BOTH, DROP},
    {"-fauto-profile=*", CLANG, REPLACE("-fprofile-sample-use=")},

    /* The specs files of Debian and Fedora. Position-independent programs are LLVM's default. */
    {"?(-)-specs=*/no-pie-compile.specs", BOTH, DEFAULT("-fno-PIE")},
    {"?(-)-specs=*/no-pie-link.specs", BOTH, DEFAULT("-fno-PIE -no-pie")},
    {"?(-)-specs=*/@(pie-@(compile|link).specs|redhat-hardened-@(cc1|ld))", BOTH, NEEDLESS},
    {"?(-)-specs=*/redhat-@(annobin-*|hardened-ld-errors|package-notes)", BOTH, DROP},
    {"?(-)-specs?(=*)", BOTH, REFUSE("a specs file can change any flag, and only GCC reads one")},
    {"-fplugin?(-arg)[=-]*annobin*", BOTH, DROP},
    {"-fhardened", CLANG,
     DEFAULT("-D_GLIBCXX_ASSERTIONS -D_FORTIFY_SOURCE=3 -ftrivial-auto-var-init=zero "
             "-fstack-protector-strong -fstack-clash-protection -Wl,-z,relro,-z,now")},

    /* Other spellings */
    {"-ftree-loop-vectorize", BOTH, REPLACE("-fvectorize")},
    {"-fno-tree-loop-vectorize", BOTH, REPLACE("-fno-vectorize")},
    {"-funroll-all-loops", BOTH, REPLACE("-funroll-loops")},
    {"-fmax-errors=*", CLANG, REPLACE("-ferror-limit=")},
    {"-fconstexpr-@(ops|loop)-limit=*", CLANG, REPLACE("-fconstexpr-steps=")},
    {"-fno-diagnostics-show-caret", CLANG, REPLACE("-fno-caret-diagnostics")},
    {"-fstack-protector-explicit", CLANG, REPLACE("-fstack-protector-all")},
    {"-mindirect-branch=thunk?(-inline)", CLANG, REPLACE("-mretpoline")},
    {"-mindirect-branch=thunk-extern", CLANG, REPLACE("-mretpoline-external-thunk")},
    {"-mno-direct-extern-access", CLANG, REPLACE("-fno-direct-access-external-data")},
    {"-fsignaling-nans", CLANG, REPLACE("-ftrapping-math")},
    {"-mabm", CLANG, REPLACE("-mlzcnt -mpopcnt")},
    {"-fconcepts?(-ts)", CLANG, DEFAULT("-std=gnu++20")},
    /* It keeps a library's memset or memcpy from being compiled into a call of itself. */
    {"-fno-tree-loop-distribute-patterns", CLANG,
     REPLACE("-fno-builtin-memset -fno-builtin-memcpy -fno-builtin-memmove -fno-builtin-strlen")},

    /* A build under -Werror that turns a warning off must turn off clang's name for it too. */
    {"-Wno-?(error=)nonnull-compare", CLANG,
     REPLACE("-Wno-tautological-pointer-compare -Wno-pointer-bool-conversion "
             "-Wno-tautological-undefined-compare -Wno-undefined-bool-conversion")},
    {"-Wno-?(error=)maybe-uninitialized", CLANG,
     REPLACE("-Wno-sometimes-uninitialized -Wno-conditional-uninitialized")},
    {"-Wno-?(error=)discarded-qualifiers", CLANG,
     REPLACE("-Wno-incompatible-pointer-types-discards-qualifiers")},
    {"-Wno-?(error=)class-memaccess", CLANG,
     REPLACE("-Wno-nontrivial-memaccess -Wno-dynamic-class-memaccess")},
    {"-Wno-?(error=)stringop-overflow", CLANG, REPLACE("-Wno-fortify-source")},
    {"-Wno-?(error=)literal-suffix", CLANG, REPLACE("-Wno-reserved-user-defined-literal")},
    {"-Wno-?(error=)terminate", CLANG, REPLACE("-Wno-exceptions")},

    /* What would change the program */
    {"-fsingle-precision-constant", BOTH, REFUSE("constants would be double, and not float")},
    {"-funsigned-bitfields", BOTH, REFUSE("plain bit-fields would be signed")},
    {"-fno-toplevel-reorder", BOTH, REFUSE("LTO does not keep functions and variables in order")},
    {"-f@(gnu-tm|openacc-dim=*|plan9-extensions|cond-mismatch)", BOTH,
     REFUSE("LLVM lacks this extension of the language")},
    {"-f@(leading-underscore|call-@(used|saved)-*|sso-struct=*)", BOTH,
     REFUSE("the code would not have the ABI that it asks for")},
    {"-m@(pc32|pc64|sseregparm|96bit-long-double)", BOTH,
     REFUSE("floating point would not have the precision or the ABI that it asks for")},

    /* The optimizer's passes and their knobs */
    {F("tree-?(slp-)vectorize|loop-interchange|split-@(stack|lto-unit|machine-functions|dwarf-*)"),
     BOTH, KEEP},
    {F("@(tree|ipa|ira|lra|ssa|sched|sched2|schedule|sel-sched|loop|move-loop|cse|rerun)-*|"
       "gcse*|graphite*|modulo-sched*|selective-scheduling*|shrink-wrap*|if-conversion*|"
       "peephole*|reorder-*|devirtualize?(-at-ltrans)|isolate-erroneous-paths-*"),
     BOTH, DROP},
    {F("split-@(ivs-in-unroller|loops|paths|wide-types*)|align-@(jumps|labels)|"
       "inline-@(atomics|limit|small-functions|functions-called-once)|"
       "@(early|indirect|partial)-inlining|?(simd-|vect-)cost-model|stack-reuse|"
       "@(aggressive|unsafe)-loop-optimizations|@(peel|unswitch)-loops|version-loops-for-strides"),
     BOTH, DROP},
    {F("allocation-dce|allow-store-data-races|auto-inc-dec|bit-tests|branch-count-reg|"
       "caller-saves|code-hoisting|combine-stack-adjustments|compare-elim|conserve-stack|"
       "cprop-registers|crossjumping|dce|default-inline|defer-pop|delayed-branch|"
       "delete-dead-exceptions|dse|expensive-optimizations|fold-simple-inlines|force-@(addr|mem)|"
       "float-store|fp-int-builtin-inexact|inline-limit-*|unconstrained-commons|"
       "forward-propagate|function-cse|guess-branch-probability|hoist-adjacent-loads|ivopts"),
     BOTH, DROP},
    {F("lifetime-dse|limit-function-alignment|live-range-shrinkage|merge-constants|nothrow-opt|"
       "optimize-@(strlen|register-move)|predictive-commoning|prefetch-loop-arrays|"
       "printf-return-value|ree|regmove|rename-registers|reschedule-modulo-scheduled-loops|"
       "section-anchors|stdarg-opt|store-merging|strength-reduce|thread-jumps|toplevel-reorder|"
       "tracer|unit-at-a-time|unroll-completely-grow-size|variable-expansion-in-unroller|web|"
       "whole-program|declone-ctor-dtor|enforce-eh-specs|gnu-unique|harden-*"),
     BOTH, DROP},
    {"--param=ssp-buffer-size=*", CLANG, KEEP},
    {"--param=*", BOTH, DROP},
    {"-falign-@(functions|loops)=*:*", BOTH, DROP},
    {"-f?(no-)align-loops", BOTH, DROP},
    {M("accumulate-outgoing-args|align-stringops|avx256-split-unaligned-*|branch-cost|8bit-idiv|"
       "fancy-math-387|inline-stringops-dynamically|mem@(cpy|set)-strategy|move-max|push-args|"
       "stringop-strategy|stv|indirect-branch-register"),
     BOTH, DROP},

    /* Diagnostics and debug information */
    {F("analyzer*|opt-info*|dump-@(tree|ipa|rtl|analyzer)*|callgraph-info|checking|compare-debug*|"
       "diagnostics-@(plain-output|urls|show-@(caret|cwe|labels|path-depths)|generate-patch)|"
       "track-macro-expansion|pretty-templates|concepts-diagnostics-depth|large-source-files|"
       "var-tracking*|merge-debug-strings|emit-@(struct|class)-debug-*|canonical-system-headers|"
       "working-directory|pch-deps"),
     BOTH, DROP},
    /* clang would record the paths too, even that of -ffile-prefix-map; GCC leaves them out. */
    {"-g?(no-)record-gcc-switches", BOTH, DROP},
    {"-g?(no-)@(statement-frontiers|variable-location-views*|inline-points|as-loc*|describe-dies)",
     BOTH, DROP},

    /* gfortran's flags. flang is as lenient as these ask for, and keeps locals on the stack. */
    {"-f@(free-line-length-*|allow-argument-mismatch|allow-invalid-boz|no-range-check|range-check|"
     "no-second-underscore|no-f2c|recursive|automatic|dollar-ok|cray-pointer|dec-structure|"
     "all-intrinsics|sign-zero|protect-parens|max-identifier-length=*|coarray=none)",
     FLANG, NEEDLESS},
    {"-std=@(legacy|gnu|f95|f2003|f2008*|f2023)", FLANG, NEEDLESS},
    {"-@(pipe|Wp,-[DU]_@(FORTIFY_SOURCE|GLIBCXX_ASSERTIONS)*|fexceptions|static-libquadmath)",
     FLANG, NEEDLESS},
    {"-static-libgfortran", FLANG, REPLACE("-static-libflangrt")},
    {"-ggdb*", FLANG, REPLACE("-g")},
    {"-O[sgz]", FLANG, REPLACE("-O2")},
    {"-finit-@(local-zero|@(integer|real|logical|character)=*)", FLANG,
     REFUSE("flang would leave local variables uninitialized")},
    {"-f@(f2c|second-underscore|pack-derived|short-enums|record-marker=8)", FLANG,
     REFUSE("flang would use another ABI or file format")},
    {"-f@(real|integer)-+([0-9])-@(real|integer)-*", FLANG,
     REFUSE("flang would leave the kinds as they are")},
    {"-ffpe-trap=*", FLANG, REFUSE("the program would run on after a floating-point exception")},
    {"-W@([lap],*|error|fatal-errors)", FLANG, KEEP},
    {"-W@(all|extra|format*|error=*|date-time|conversion*|surprising|tabs|aliasing|ampersand|"
     "implicit-*|unused*|?(maybe-)uninitialized|intrinsic*|line-truncation|character-truncation|"
     "underflow|array-temporaries|compare-reals|realloc-lhs*|pedantic|shadow)",
     FLANG, NEEDLESS},
    {"-W", FLANG, NEEDLESS},
    {F("backtrace|check|check-array-temporaries|bounds-check|fpe-summary|max-errors|"
       "max-@(stack-var-size|array-constructor)|frontend-*|external-blas|inline-*|"
       "aggressive-function-elimination|@(file|debug|macro)-prefix-map|stack-protector*|"
       "stack-clash-protection|cf-protection|?(asynchronous-)unwind-tables|plt|align-functions|"
       "@(function|data)-sections|strict-aliasing|math-errno|finite-math-only|trapping-math|"
       "unsafe-math-optimizations|semantic-interposition|diagnostics-show-option|message-length"),
     FLANG, DROP},
    {"-@(m?(no-)omit-leaf-frame-pointer|mtls-dialect=*|mfpmath=sse|msse?(2)|mbranch-protection=*)",
     FLANG, DROP},

    {"*", BOTH, KEEP},
};

const struct fs_flag_rule *fs_rule_for_flag(const char *flag, enum fs_compiler compiler) {
  const struct fs_flag_rule *rule = rules;
  while (!(rule->compilers & compiler) || !fs_matches(flag, rule->pattern))
    rule++;
  return rule;
}

const char *const fs_gcc_leniency[] = {
    "-Wno-error=implicit-function-declaration",
    "-Wno-error=implicit-int",
    "-Wno-error=int-conversion",
    "-Wno-error=incompatible-pointer-types",
    "-Wno-error=incompatible-function-pointer-types",
    "-Wno-error=return-mismatch",
    "-Wno-error=register",
    "-Wno-error=c++11-narrowing",
    "-Wno-error=reserved-user-defined-literal",
    NULL,
};
