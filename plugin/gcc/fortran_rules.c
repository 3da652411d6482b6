/* gfortran's flags, and what flang makes of the common ones where clang differs. */
#include "plugin/gcc/rules.h"

const struct fs_flag_rule fs_fortran_rules[] = {
    /* Hardening. What flang lacks is refused, unless it is among a distribution's default flags. */
    {"-@(fcf-protection=none|mbranch-protection=none|Wp,-[DU]_@(FORTIFY_SOURCE|GLIBCXX_ASSERT)*)",
     NEEDLESS},
    {"-@(fstack-protector?(-strong)|fstack-clash-protection|fcf-protection?(=*)|"
     "mbranch-protection=*)",
     .action = FS_FLAG_WARN},
    {"-f@(trivial-auto-var-init=uninitialized|zero-call-used-regs=skip|check=no-all)", NEEDLESS},
    REFUSE_ON("stack-protector*|stack-clash-protection|zero-call-used-regs|trapv|check|"
              "bounds-check|trivial-auto-var-init",
              NO_CHECKS),

    /* Floating point */
    {"-ffinite-math-only", REPLACE("-fno-honor-nans -fno-honor-infinities")},
    {"-fno-finite-math-only", REPLACE("-fhonor-nans -fhonor-infinities")},
    {"-funsafe-math-optimizations",
     REPLACE("-fassociative-math -freciprocal-math -fno-signed-zeros -fapprox-func")},
    {"-fno-unsafe-math-optimizations",
     REPLACE("-fno-associative-math -fno-reciprocal-math -fsigned-zeros -fno-approx-func")},
    {"-fcx-limited-range", REPLACE("-fcomplex-arithmetic=basic")},
    {"-fcx-fortran-rules", REPLACE("-fcomplex-arithmetic=improved")},
    {"-fno-cx-@(limited-range|fortran-rules)", REPLACE("-fcomplex-arithmetic=full")},
    {"-ffpe-trap=?(none)", NEEDLESS},
    {"-ffpe-trap=*", REFUSE("the program would run on after a floating-point exception")},
    REFUSE_ON("trapping-math|rounding-math",
              "flang assumes that nothing traps, and that rounding is to nearest"),
    REFUSE_OFF("sign-zero", "negative zeros would keep their sign"),

    /* Variables */
    {"-fno-strict-aliasing", REPLACE("-mllvm -disable-fir-alias-tags -mllvm -disable-tbaa")},
    {"-fmax-stack-var-size=0", REPLACE("-fno-automatic")},
    {"-fmax-stack-var-size=?????*", DROP}, /* about gfortran's default, or more */
    {"-fmax-stack-var-size=*", REFUSE("local arrays would be on the stack, and not static")},
    REFUSE_ON("init-@(local-zero|derived|integer|real|logical|character)",
              "flang would leave local variables uninitialized"),
    REFUSE_ON("@(real|integer)-+([0-9])-@(real|integer)-+([0-9])|default-real-1[06]",
              "flang would leave the kinds as they are"),

    /* ABIs, file formats and extensions */
    {"-f@(record-marker=4|coarray=none|tail-call-workaround=0)", NEEDLESS},
    REFUSE_ON("f2c|second-underscore|pack-derived|short-enums|record-marker|max-subrecord-length|"
              "module-private|tail-call-workaround|semantic-interposition",
              "flang would use another ABI or file format"),
    REFUSE_OFF("align-commons|pad-source", "flang would add the padding all the same"),
    {"-fcoarray=*", REFUSE(NO_EXTENSION)},
    REFUSE_ON("dec|dec-@(blank-format-item|char-conversions|format-defaults)|pre-include|"
              "allow-leading-underscore|building-libgfortran|openmp-allocators",
              NO_EXTENSION),
    REFUSE_ON("c-prototypes?(-external)", NO_OUTPUT),

    /* flang is as lenient as these ask for, or gives an error. It keeps locals on the stack. */
    {F("free-line-length-*|allow-@(argument-mismatch|invalid-boz)|range-check|recursive|dollar-ok|"
       "cray-pointer|dec-@(structure|include|intrinsic-ints|math|static)|all-intrinsics|"
       "max-identifier-length|math-errno|exceptions|common|strict-aliasing"),
     NEEDLESS},
    {"-@(fautomatic|fprotect-parens|fno-backtrace|pipe|static-libquadmath)", NEEDLESS},
    {"-std=@(legacy|gnu|f95|f2003|f2008*|f202[3y])", NEEDLESS},
    {"-static-libgfortran", REPLACE("-static-libflangrt")},
    {"-m64", NEEDLESS, .when = "--target=x86_64-*"}, /* flang 19 lacks it */
    {"-ggdb*", REPLACE("-g")},
    {"-O[sgz]", REPLACE("-O2")},

    /* flang fails on the name of a warning that it does not have. */
    {"-W@([lap],*|error|fatal-errors)", KEEP},
    {"-W?(no-)@(all|extra|format*|error=*|date-time|conversion*|surprising|tabs|aliasing|ampersand|"
     "implicit-*|unused*|?(maybe-)uninitialized|intrinsic*|@(line|character)-truncation|underflow|"
     "array-temporaries|compare-reals|realloc-lhs*|pedantic|shadow|align-commons|zerotrip|"
     "argument-mismatch|c-binding-type|do-subscript|frontend-*|function-elimination|"
     "integer-division|missing-include-dirs|overwrite-recursive|real-q-constant|return-type|"
     "target-lifetime|undefined-do-loop|use-without-only)",
     NEEDLESS},
    {"-W", NEEDLESS},

    /* Speed, size and diagnostics */
    {F("backtrace|check-array-temporaries|fpe-summary|max-@(errors|array-constructor)|"
       "frontend-@(optimize|loop-interchange)|external-blas|@(blas|inline)-matmul-limit|"
       "inline-@(arg-packing|intrinsics|functions)|inline|aggressive-function-elimination|"
       "protect-parens|test-forall-temp|whole-file|debug-aux-vars|@(file|debug|macro)-prefix-map|"
       "?(asynchronous-)unwind-tables|plt|align-@(functions|loops)|@(function|data)-sections|"
       "diagnostics-show-option|message-length|ident"),
     DROP},
    {"-@(m?(no-)omit-leaf-frame-pointer|mtls-dialect=*|mfpmath=sse|msse?(2))", DROP},

    {F("automatic|backslash|convert|d-lines-as-@(code|comments)|default-@(double|integer|real)-8|"
       "@(fixed|free)-form|fixed-line-length-*|implicit-none|intrinsic-modules-path|realloc-lhs|"
       "repack-arrays|stack-arrays|underscoring|unsigned"),
     KEEP},
    {"-@(?(no)cpp|cpp=*|J*|std=f2018)", KEEP},
    {0},
};
