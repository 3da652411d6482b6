/* GCC's -m flags for x86. Those of other machines go to LLVM's compiler as they are. */
#include "plugin/gcc/rules.h"

const struct fs_flag_rule fs_machine_rules[] = {
    {"-mfused-madd", REPLACE("-ffp-contract=fast")},
    {"-mno-fused-madd", REPLACE("-ffp-contract=off")},
    {"-mprefer-avx128", REPLACE("-mprefer-vector-width=128")},
    {"-mintel-syntax", REPLACE("-masm=intel")},

    {"-m128bit-long-double", REFUSE(ANOTHER_ABI), .when = "@(-m32|--target=i?86-*)"},
    {"-m@(128bit-long-double|pc80|ieee-fp|glibc|fp-ret-in-387|direct-extern-access|"
     "@(preferred|incoming)-stack-boundary=4|indirect-branch=keep|instrument-return=none|lam=none)",
     NEEDLESS},
    {"-mno-@(sseregparm|vect8-ret-in-mem|cld|force-@(drap|indirect-call)|needed|record-return|"
     "cet-switch|manual-endbr|indirect-branch-register|android|intel-syntax)",
     NEEDLESS},
    {M("pc@(32|64|80)|sseregparm|@(96|128)bit-long-double|vect8-ret-in-mem"),
     REFUSE("floating point would not have the precision or the ABI that it asks for")},
    {M("@(preferred|incoming)-stack-boundary|force-@(drap|indirect-call)|cld|align-data|needed|lam|"
       "address-mode|direct-extern-access|glibc|uclibc|musl|bionic|android"),
     REFUSE(ANOTHER_ABI)},
    {M("indirect-branch?(-register)|cet-switch|manual-endbr"),
     REFUSE("indirect branches would not be protected as it asks")},
    {M("fentry-@(name|section)|instrument-return|record-return"),
     REFUSE("the program would not be instrumented as it asks")},

    /* Tuning, and flags that GCC or LLVM has retired */
    {M("accumulate-outgoing-args|align-@(stringops|functions|jumps|loops)|avx256-split-unaligned-*|"
       "branch-cost|8bit-idiv|fancy-math-387|inline-@(all-stringops|stringops-dynamically)|stv|"
       "mem@(cpy|set)-strategy|@(move|store)-max|push-args|stringop-strategy|tune-ctrl|default|"
       "dispatch-scheduler|dump-tune-features|call-ms2sysv-xlogues|relax-cmpxchg-loop|veclibabi|"
       "noreturn-no-callee-saved-registers|unroll-only-small-loops|prefer-avx128|ieee-fp|"
       "mitigate-rop|mpx|pcommit|3dnow?(a)|constant-cfstrings|fix-and-continue"),
     DROP},

    {"-main=*", DROP}, /* COBOL's */

    {M("16|32|64|x32|abi|arch|cpu|tune|asm|cmodel|large-data-threshold|fpmath|80387|fp-ret-in-387|"
       "@(hard|soft)-float|long-double-*|align-double|ms-bitfields|regparm|rtd|iamcu|red-zone|"
       "general-regs-only|stackrealign|stack-@(arg-probe|protector-guard*)|skip-rax-setup|"
       "tls-@(dialect|direct-seg-refs)|omit-leaf-frame-pointer|fentry|@(nop|record)-mcount|"
       "branch-protection|function-return|harden-sls|indirect-branch-cs-prefix|recip|daz-ftz|"
       "partial-vector-fp-math|"
       "prefer-vector-width|vzeroupper|gather|scatter"),
     KEEP},
    /* Instruction sets */
    {M("@(avx|sse|ssse|amx|apx|xsave|bmi|fma|sha|sm[34]|mov|rd|cl|prefetch|mwait)*|abm|adx|aes|"
       "cmpccxadd|crc32|cx16|enqcmd|evex512|f16c|fsgsbase|fxsr|gfni|hle|hreset|?(wide)kl|lwp|lzcnt|"
       "mmx|pclmul|pconfig|pku|popcnt|prfchw|ptwrite|raoint|rtm|sahf|serialize|sgx|shstk|tbm|"
       "tsxldtrk|uintr|usermsr|vaes|vpclmulqdq|waitpkg|wbnoinvd|xop"),
     KEEP},
    {0},
};
