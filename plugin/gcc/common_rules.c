/* The flags that GCC has for every language. The table of the language is asked first. */
#include "plugin/gcc/rules.h"

const struct fs_flag_rule fs_common_rules[] = {
    /* GCC applies the level first, wherever it stands, and LLVM lets it undo -fno-fast-math. */
    {"-Ofast", DEFAULT("-Ofast")},
    {"-@([OW]*|g?([0-3]))", KEEP},

    /* LTO */
    {"-flto=@(+([0-9])|auto|jobserver)", REPLACE("-flto")},
    {F("use-linker-plugin|random-seed|multiflags"), NEEDLESS},
    {F("lto-@(partition|compression-level|odr-type-merging|report*|incremental*)|linker-output|"
       "whole-program"),
     DROP},

    /* Profiles; profile.c has the two passes. */
    {"-fprofile-dir=*", KEEP, .when = "@(-fprofile-arcs|?(-)-coverage)"},
    {F("profile-@(correction|partial-training|reorder-functions|values|abs-path|dir|reproducible|"
       "prefix-@(map|path)|report)|branch-probabilities|vpt|auto-profile|path-coverage-limit"),
     DROP},
    REFUSE_ON("profile|profile-@(info-section|note)|@(condition|path)-coverage|"
              "instrument-functions-@(once|exclude-*-list)",
              "the program would not be instrumented as it asks"),

    /* The specs files of Debian and Fedora. Position-independent programs are LLVM's default. */
    {"?(-)-specs=*/no-pie-compile.specs", DEFAULT("-fno-PIE")},
    {"?(-)-specs=*/no-pie-link.specs", DEFAULT("-fno-PIE -no-pie")},
    {"?(-)-specs=*/@(pie-@(compile|link).specs|redhat-hardened-@(cc1|ld))", NEEDLESS},
    {"?(-)-specs=*/redhat-@(annobin-*|hardened-ld-errors|package-notes)", DROP},
    {"?(-)-specs?(=*)", REFUSE("a specs file can change any flag, and only GCC reads one")},
    {"-@(fplugin?(-arg)[=-]*annobin*|iplugindir=*)", DROP},

    /* Hardening that LLVM lacks */
    {"-f@(stack-check=no|strub=@(disable|relaxed)|zero-init-padding-bits=standard|"
     "trampoline-impl=stack)",
     NEEDLESS},
    REFUSE_ON("hardened|harden-@(compares|conditional-branches|control-flow-redundancy)|"
              "stack-check|stack-limit*|unreachable-traps|sanitize-sections|asan-shadow-offset",
              NO_CHECKS),
    REFUSE_ON("strub|zero-init-padding-bits", "the memory would not be cleared"),
    REFUSE_ON("trampoline-impl", "trampolines would need an executable stack"),

    /* What would change the program */
    {"-fno-aggressive-loop-optimizations", DEFAULT("-fwrapv")},
    {"-f@(no-trapv|stack-reuse=all|inline)", NEEDLESS},
    {"-f@(float-store|excess-precision=standard)", NEEDLESS, .when = "-mfpmath=sse"},
    {"-f@(float-store|excess-precision=standard)",
     REFUSE("the x87 would keep more precision than the types have"), .when = ON_X87},
    REFUSE_ON("non-call-exceptions", "an exception from a signal handler would not be caught"),
    REFUSE_ON("stack-reuse", "a variable's memory would be reused once its scope has ended"),
    REFUSE_ON("signaling-nans", "operations on signaling NaNs would be optimized away"),
    REFUSE_ON("keep-@(inline|static)-functions|keep-gc-roots-live",
              "LLVM would remove what it asks to keep"),
    REFUSE_ON("live-patching", "functions could not be patched one at a time"),
    REFUSE_ON("strict-volatile-bitfields", "bit-fields might be accessed with another width"),
    REFUSE_ON("inline-stringops", "the code would call the C library's string functions"),
    REFUSE_ON("gnu-tm|openacc-dim|offload-@(abi*|options)", NO_EXTENSION),
    REFUSE_ON("leading-underscore|call-@(used|saved)-*|gnu-unique|inhibit-size-directive",
              ANOTHER_ABI),
    {"-fmin-function-alignment=*", REFUSE(ANOTHER_ABI)},
    REFUSE_OFF("sync-libcalls", ANOTHER_ABI),
    REFUSE_OFF("toplevel-reorder", "LTO does not keep functions and variables in order"),
    REFUSE_OFF("allocation-dce|malloc-dce", "unused allocations would be removed"),
    REFUSE_OFF("ipa-strict-aliasing", "types would tell pointers apart across functions"),
    REFUSE_OFF("fp-int-builtin-inexact", "rounding to an integer might raise `inexact`"),
    REFUSE_ON("dump-@(ada|go)-spec*|ada-spec-parent", NO_OUTPUT),
    {"-@(?(-)dumpbase?(-ext)|imulti@(arch|lib)|remap|quiet|lang-asm|version|-output-pch=*|"
     "f@(wpa|resolution|ltrans-output-list|self-test)=*)",
     REFUSE("it is for GCC's own passes and files")},

    /* Other spellings */
    {"-ftree-loop-vectorize", REPLACE("-fvectorize")},
    {"-fno-tree-loop-vectorize", REPLACE("-fno-vectorize")},
    {"-funroll-all-loops", REPLACE("-funroll-loops")},

    /* The optimizer's passes and their knobs. LLVM never adds a racing store, and never removes
     * the stores before a constructor. */
    {F("tree-?(slp-)vectorize|loop-interchange"), KEEP},
    {F("@(tree|ipa|ira|lra|ssa|sched|sched2|schedule|sel-sched|loop|move-loop|cse|rerun)-*|"
       "gcse*|graphite*|modulo-sched*|selective-scheduling*|shrink-wrap*|if-conversion*|"
       "peephole*|reorder-*|devirtualize?(-at-ltrans)|isolate-erroneous-paths-*|hardcfr-*|"
       "@(dis|en)able-@(tree|rtl|ipa)-*|openmp-target-simd-clone"),
     DROP},
    {F("split-@(ivs-in-unroller|loops|paths|wide-types*)|align-@(jumps|labels)|"
       "inline-@(atomics|limit?(-*)|small-functions|functions-called-once)|"
       "@(early|indirect|partial)-inlining|?(simd-|vect-)cost-model|unroll-all-loops|"
       "@(aggressive|unsafe)-loop-optimizations|@(peel|unswitch)-loops|version-loops-for-strides"),
     DROP},
    {F("allow-store-data-races|auto-inc-dec|avoid-store-forwarding|bit-tests|branch-count-reg|"
       "caller-saves|code-hoisting|combine-stack-adjustments|compare-elim|conserve-stack|"
       "cprop-registers|crossjumping|?(ext-)dce|defer-pop|delayed-branch|delete-dead-exceptions|"
       "dse|expensive-optimizations|float-store|fold-mem-offsets|forward-propagate|function-cse|"
       "guess-branch-probability|hoist-adjacent-loads|ivopts|late-combine-instructions|"
       "lifetime-dse|limit-function-alignment|live-range-shrinkage|merge-constants|"
       "optimize-@(crc|strlen)|predictive-commoning|prefetch-loop-arrays|printf-return-value|ree|"
       "rename-registers|reschedule-modulo-scheduled-loops|section-anchors|stdarg-opt|"
       "store-merging|thread-jumps|tracer|trampolines|unconstrained-commons|unit-at-a-time|"
       "unroll-completely-grow-size|variable-expansion-in-unroller|web"),
     DROP},
    {"-@(-param=*|falign-@(functions|loops)=*:*|f?(no-)align-loops)", DROP},

    /* Diagnostics and debug information */
    {"-fdiagnostics-@(color*|format=@(clang|msvc|vi|sarif)|parseable-fixits|show-template-tree)",
     KEEP},
    {F("analyzer*|opt-info*|dump-*|callgraph-info|checking|compare-debug*|dbg-cnt*|report-bug|"
       "diagnostics-@(plain-output|urls|generate-patch|column-*|escape-format|format|path-format|"
       "minimum-margin-width|@(add|set)-output|all-candidates|json-formatting|text-art-charset|"
       "show-@(caret|cwe|labels|path-depths|location|rules|event-links|highlight-colors))|"
       "?(pre-ipa-|post-ipa-)mem-report?(-wpa)|time-report-details|large-source-files|"
       "var-tracking*|merge-debug-strings|working-directory|canon-prefix-map|dwarf2-cfi-asm|"
       "eliminate-unused-debug-symbols"),
     DROP},
    /* clang would record the paths too, even that of -ffile-prefix-map; GCC leaves them out. */
    {"-g?(no-)record-gcc-switches", DROP},
    {"-g?(no-)@(statement-frontiers|variable-location-views*|inline-points|as-loc*|describe-dies|"
     "internal-reset-location-views|coff*|prune-btf)",
     DROP},

    /* Flags that GCC has retired, and those of its other languages */
    {F("argument-?(no)alias*|branch-target-load-optimize?(2)|btr-bb-exclusive|check-data-deps|"
       "eliminate-dwarf2-dups|force-@(addr|mem)|optimize-register-move|regmove|[sz]ee|"
       "strength-reduce|function-attribute-list|gnu|printf|profile-@(generate-sampling|reusedist)|"
       "regs-graph|ripa|slp-vectorize-aggressive|spec-constr-count"),
     DROP},
    {F("@(go|m2|rust|doc|cobol)-*|RTS|gnat-encodings|bounds-check|building-libphobos-tests|"
       "checkaction|cppprog|debug|def|defaultbyte|extern-std|gen-module-list|indicator-column|libs|"
       "location|mod|object-path|only|runtime-modules|save-mixins|target-@(ar|ranlib)|use-list|"
       "version|require-return-statement|objc-@(atdefs|call-cxx-cdtors|new-property)"),
     DROP},
    {"-@(g?(no-)@(ant|nat*)|H[df]|Xf|dump-@(body|level)=*|symbol=*|copyext|dialect|preprocess)",
     DROP},

    /* The same in LLVM */
    {F("PIC|PIE|pic|pie|plt|lto|fat-lto-objects|use-ld|plugin*|common|exceptions|ident|visibility|"
       "semantic-interposition|@(function|data)-sections|?(asynchronous-)unwind-tables|"
       "fixed-!(form|line-length-*)|omit-frame-pointer|align-@(functions|loops)|patchable-function-"
       "entry|split-stack|tls-model|"
       "@(pcc|reg)-struct-return|pack-struct|short-enums|zero-initialized-in-bss|check-new|"
       "keep-static-consts|merge-all-constants|inline?(-functions)|unroll-loops|jump-tables|"
       "optimize-sibling-calls|devirtualize-speculatively|open@(acc|mp|mp-simd)"),
     KEEP},
    {F("@(fast|associative|reciprocal|rounding|trapping)-math|finite-@(math-only|loops)|math-errno|"
       "unsafe-math-optimizations|signed-zeros|cx-@(fortran-rules|limited-range)|fp-contract|"
       "excess-precision|strict-@(aliasing|overflow)|delete-null-pointer-checks|trapv|"
       "wrapv?(-pointer)"),
     KEEP},
    {F("stack-@(protector*|clash-protection|usage)|cf-protection|zero-call-used-regs|sanitize*|"
       "trivial-auto-var-init|instrument-functions|test-coverage|"
       "profile-@(arcs|generate|use|update|@(exclude|filter)-files)"),
     KEEP},
    {F("@(debug|file|macro)-prefix-map|debug-types-section|eliminate-unused-debug-types|"
       "diagnostics-@(color|parseable-fixits|show-@(line-numbers|option|template-tree))|"
       "message-length|max-errors|show-column|input-charset|preprocessed|syntax-only|verbose-asm|"
       "record-gcc-switches|save-optimization-record|time-report|?(target-)help"),
     KEEP},
    {"-g?(no-)?(btf|ctf|codeview|column-info|dwarf*|gdb*|?(gnu-)pubnames|@(split|strict)-dwarf|"
     "stabs*|toggle|vms|xcoff*|z?(=*))",
     KEEP},
    /* The driver and the preprocessor */
    {"-@([BCEFHMPdopvwx]*|i@(dirafter|macros|nclude|prefix|quote|sys|withprefix)*|nostdinc|undef|"
     "save-temps*)",
     KEEP},
    {"--@(all-warnings|comments*|completion=*|debug|?(un)define-macro*|*dependencies|dump*|embed-*|"
     "extra-warnings|?(target-)help*|imacros*|include*|no-@(line-commands|standard-includes|"
     "warnings)|optimize|output*|pedantic*|preprocess|profile|trace-includes|verbose|version)",
     KEEP},
    {0},
};
