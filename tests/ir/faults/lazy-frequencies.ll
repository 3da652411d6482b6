; Block frequencies are not computed for functions with no candidate, other than for the callers
; whose heat a candidate needs.
; REQUIRES: x86_64
; RUN: env FUNCSPEC_OPTIONS=dump=summaries %opt -passes=funcspec -disable-output %s 2>&1 | FileCheck %s
target triple = "x86_64-unknown-linux-gnu"

; CHECK-DAG: function bystander: {{.*}}allowed, pinned{{$}}
define dso_local i32 @bystander(i32 %x, i32 %by) {
  %result = call i32 @never_given_a_constant(i32 %x, i32 %by)
  ret i32 %result
}

; CHECK-DAG: function never_given_a_constant: {{.*}}allowed{{$}}
define internal i32 @never_given_a_constant(i32 %x, i32 %by) noinline {
entry:
  br label %loop
loop:
  %value = phi i32 [ %x, %entry ], [ %quotient, %loop ]
  %quotient = udiv i32 %value, %by
  %more = icmp ugt i32 %quotient, %by
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %quotient
}

define dso_local i32 @divide(i32 %x, i32 %by) noinline {
  %quotient = udiv i32 %x, %by
  ret i32 %quotient
}

; CHECK-DAG: function asks: {{.*}}, weighed{{$}}
define dso_local i32 @asks(i32 %x) {
  %result = call i32 @divide(i32 %x, i32 10)
  ret i32 %result
}
