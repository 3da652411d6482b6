/* GCC's flags for C and C++, and what clang makes of the common ones where flang differs. */
#include "plugin/gcc/rules.h"

#define IN_BSS "-fno-zero-initialized-in-bss"
#define CHECKS_STACK "-fstack-check?(=!(no))"

const struct fs_flag_rule fs_c_rules[] = {
    /* Hardening */
    {"-fhardened", .action = FS_FLAG_HARDEN},
    {CHECKS_STACK, REPLACE("-fstack-clash-protection")},
    {"-fno-stack-clash-protection", NEEDLESS, .when = CHECKS_STACK},
    {"-fstack-protector-explicit", REPLACE("-fstack-protector-all")},
    {"--param=ssp-buffer-size=*", KEEP},
    {"-funreachable-traps",
     REPLACE("-fsanitize=unreachable,return -fsanitize-trap=unreachable,return")},
    {"-fstrict-flex-arrays", REPLACE("-fstrict-flex-arrays=3")},
    {"-fno-strict-flex-arrays", REPLACE("-fstrict-flex-arrays=0")},
    {"-mindirect-branch=thunk?(-inline)", REPLACE("-mretpoline")},
    {"-mindirect-branch=thunk-extern", REPLACE("-mretpoline-external-thunk")},
    {"-mindirect-branch-register", NEEDLESS, .when = "-mindirect-branch=thunk*"},
    {"-mcet-switch", REPLACE("-fno-jump-tables")},
    {F("trampoline-impl"), NEEDLESS}, /* clang has no nested functions */

    /* Bitcode cannot carry this flag, so its file is compiled to machine code. */
    {IN_BSS, REPLACE(IN_BSS " -fno-lto")},
    {"-flto?(=*)", NEEDLESS, .when = IN_BSS},

    /* What the optimizer may assume */
    {"-fstack-reuse=@(none|named_vars)", REPLACE("-Xclang -disable-lifetime-markers")},
    {"-fno-ipa-strict-aliasing", REPLACE("-fno-strict-aliasing")},
    {"-f@(signaling-nans|no-fp-int-builtin-inexact)", REPLACE("-ftrapping-math")},
    {"-fno-assume-sane-operators-new-delete", REPLACE("-fno-assume-sane-operator-new")},
    {"-f@(no-malloc-dce|malloc-dce=0)",
     REPLACE("-fno-builtin-malloc -fno-builtin-calloc -fno-builtin-aligned_alloc "
             "-fno-builtin-free")},
    /* It keeps a library's memset or memcpy from being compiled into a call of itself. */
    {"-fno-tree-loop-distribute-patterns",
     REPLACE("-fno-builtin-memset -fno-builtin-memcpy -fno-builtin-memmove -fno-builtin-strlen")},
    {F("assume-sane-operators-new-delete"), NEEDLESS},

    /* Other spellings */
    {"-fauto-profile=*", REPLACE("-fprofile-sample-use=")},
    {"-fmax-errors=*", REPLACE("-ferror-limit=")},
    {"-fmin-function-alignment=*", REPLACE("-falign-functions=")},
    {"-fno-diagnostics-show-caret", REPLACE("-fno-caret-diagnostics")},
    {"-fconcepts?(-ts)", DEFAULT("-std=gnu++20")},
    {"-fno-hosted", REPLACE("-ffreestanding")},
    {"-fno-freestanding", REPLACE("-fhosted")},
    {"-mno-direct-extern-access", REPLACE("-fno-direct-access-external-data")},
    {"-mabm", REPLACE("-mlzcnt -mpopcnt")},
    {"-mno-abm", REPLACE("-mno-lzcnt")},
    /* clang has one limit, on all the steps of an evaluation, and it is 32 bits wide. GCC's limit
     * on one loop leaves its default for all operations, 2^25, in force. */
    {"-fconstexpr-ops-limit=??????????*", REPLACE("-fconstexpr-steps=2147483647")},
    {"-fconstexpr-ops-limit=*", REPLACE("-fconstexpr-steps=")},
    {"-fconstexpr-loop-limit=*", DEFAULT("-fconstexpr-steps=33554432")},

    /* A build under -Werror that turns a warning off must turn off clang's name for it too. */
    {"-Wno-?(error=)nonnull-compare",
     REPLACE("-Wno-tautological-pointer-compare -Wno-pointer-bool-conversion "
             "-Wno-tautological-undefined-compare -Wno-undefined-bool-conversion")},
    {"-Wno-?(error=)maybe-uninitialized",
     REPLACE("-Wno-sometimes-uninitialized -Wno-conditional-uninitialized")},
    {"-Wno-?(error=)discarded-qualifiers",
     REPLACE("-Wno-incompatible-pointer-types-discards-qualifiers")},
    {"-Wno-?(error=)class-memaccess",
     REPLACE("-Wno-nontrivial-memaccess -Wno-dynamic-class-memaccess")},
    {"-Wno-?(error=)stringop-overflow", REPLACE("-Wno-fortify-source")},
    {"-Wno-?(error=)literal-suffix", REPLACE("-Wno-reserved-user-defined-literal")},
    {"-Wno-?(error=)terminate", REPLACE("-Wno-exceptions")},

    /* Languages and ABIs that clang does not have */
    {"-fabi-?(compat-)version=@(0|[1-9][0-9])", NEEDLESS},
    {"-f@(sso-struct=native|vtable-verify=none)", NEEDLESS},
    {"-frange-for-ext-temps", NEEDLESS, .when = "-std=*++2[36bc]"},
    {"-fstrict-volatile-bitfields", NEEDLESS, .when = "--target=@(arm|thumb|aarch64)*"},
    REFUSE_ON("single-precision-constant", "constants would be double, and not float"),
    {"-f@(unsigned|no-signed)-bitfields", REFUSE("plain bit-fields would be signed")},
    REFUSE_ON("range-for-ext-temps", "temporaries would not last for the whole loop"),
    REFUSE_ON("vtable-verify|vtv-@(counts|debug)", NO_CHECKS),
    REFUSE_ON("abi-?(compat-)version|sso-struct|wide-exec-charset", ANOTHER_ABI),
    REFUSE_ON("plan9-extensions|cond-mismatch|contract*|implicit-constexpr|constexpr-fp-except|"
              "allow-parameterless-variadic-functions|gimple|building-libgcc|search-include-path",
              NO_EXTENSION),
    REFUSE_OFF("new-@(inheriting-ctors|ttp-matching)|immediate-escalation|extended-identifiers",
               "clang has only the newer rules of the language"),
    REFUSE_OFF("weak", ANOTHER_ABI),
    {"-@(A*|-assert?(=*))", REFUSE("clang has no assertions in its preprocessor")},
    {"-aux-info?(=*)", REFUSE(NO_OUTPUT)},

    /* clang acts so anyway. Where it is less lenient than these ask, it gives an error. */
    {F("?(un)signed-bitfields|permissive|concepts?(-ts)|coroutines|ext-numeric-literals|"
       "strong-eval-order|for-scope|permitted-flt-eval-methods"),
     NEEDLESS},
    /* The size of the code, diagnostics, and flags that GCC has retired */
    {F("implicit-?(inline-)templates|implement-inlines|extern-tls-init|nonansi-builtins|"
       "use-cxa-get-exception-ptr|declone-ctor-dtor|enforce-eh-specs|fold-simple-inlines|"
       "nothrow-opt|constexpr-cache-depth|max-include-depth|concepts-diagnostics-depth|"
       "track-macro-expansion|pretty-templates|canonical-system-headers|pch-deps|debug-cpp|stats|"
       "lang-info-*|emit-@(struct|class)-debug-*|optional-diags|chkp-*|cilkplus|"
       "check-pointer-bounds|all-virtual|?(alt-)external-templates|conserve-space|repo|xref|"
       "deduce-init-list|default-inline|enum-int-equiv|friend-injection|guiding-decls|honor-std|"
       "huge-objects|labels-ok|mudflap?(ir|th)|name-mangling-version-*|new-abi|nonnull-objects|"
       "squangle|strict-prototype|this-is-variable|vtable-@(gc|thunks)"),
     DROP},
    {"-fhandle-exceptions", REPLACE("-fexceptions")},
    {"-fno-handle-exceptions", REPLACE("-fno-exceptions")},

    {F("access-control|aligned-new|asm|builtin?(-*)|char8_t|constexpr-depth|const-string-class|"
       "deps-@(file|format|target)|directives-only|dollars-in-identifiers|elide-@(constructors|"
       "type)|"
       "exec-charset|freestanding|hosted|gnu-keywords|gnu89-inline|lax-vector-conversions|"
       "module-@(file|header|implicit-inline|lazy|mapper|only|version-ignore)|modules?(-ts)|"
       "ms-extensions|objc-abi-version|operator-names|pch-preprocess|rtti|short-wchar|"
       "?(un)signed-char|sized-deallocation|strict-@(enums|flex-arrays)|tabstop|"
       "template-@(backtrace-limit|depth?(-*))|threadsafe-statics|use-cxa-atexit|"
       "visibility-@(inlines-hidden|ms-compat)"),
     KEEP},
    {"-f@(?(no-)protect-parens|call-saved-x*|no-auto-profile)", KEEP}, /* clang's own */
    {"-@(std=@(c|gnu[0-9+]|iso)*|stdlib=*|?(-)@(ansi|trigraphs|traditional-cpp)|nostdinc++)", KEEP},
    {0},
};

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
