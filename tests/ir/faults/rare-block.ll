; A block that is rarer than its function's entry does not weigh zero. The only gain here is in a
; block that runs on one call in a hundred.
; REQUIRES: x86_64
; RUN: env FUNCSPEC_OPTIONS=dump=estimate %opt -passes=funcspec -S %s 2>%t | FileCheck %s
; RUN: FileCheck %s --check-prefix=WEIGHT <%t
target triple = "x86_64-unknown-linux-gnu"

; WEIGHT: saves {{.*}} x 0.01 {{.*}}%quotient = udiv
define dso_local i32 @seldom_divides(i32 %x, i32 %by) noinline {
  %special = icmp eq i32 %x, 77
  br i1 %special, label %rare, label %exit, !prof !{!"branch_weights", i32 1, i32 99}
rare:
  %a = load volatile i32, ptr @input
  %b = load volatile i32, ptr @input
  %quotient = udiv i32 %a, %by
  %rest = urem i32 %b, %by
  %sum = add i32 %quotient, %rest
  ret i32 %sum
exit:
  ret i32 %x
}

@input = global i32 0

; CHECK: call i32 @seldom_divides.funcspec.
define dso_local void @run() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call i32 @seldom_divides(i32 %i, i32 16)
  %next = add nuw i32 %i, 1
  %more = icmp ult i32 %next, 100000
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
